"""Puts every step into one tree, whatever its parent ids say."""

from tracetui.model import Step

# Placing a lost span's children means a pass over the run, so past this many they go under the root.
_MOST_PLACED = 20


def arrange(steps: list[Step]) -> list[Step]:
    """Returns the steps in tree order, each with its place in the tree and in time set."""
    if all(step.span.order >= 0 for step in steps):
        steps.sort(key=_start_order)
    by_id = {step.span.span_id: step for step in steps}
    for position, step in enumerate(steps):
        step.position = position
        step.parent = by_id.get(step.span.parent_id) if step.span.parent_id else None
    ordered = _flatten(steps)
    if len(ordered) < len(steps):
        _break_cycles(steps)
        ordered = _flatten(steps)
    if _adopt_orphans(ordered):
        ordered = _flatten(steps)
    _count_calls_once(ordered)
    return ordered


def holds(outer: Step, inner: Step) -> bool:
    return outer.index <= inner.index <= outer.last


def _start_order(step: Step) -> tuple[int, int, int, bool, int]:
    span = step.span
    return span.start or 0, span.order, step.number or 0, step.kind == "tool", span.end or 0


def _flatten(steps: list[Step]) -> list[Step]:
    children: dict[Step | None, list[Step]] = {}
    for step in reversed(steps):
        children.setdefault(step.parent, []).append(step)
    ordered: list[Step] = []
    stack = children.get(None, [])
    while stack:
        step = stack.pop()
        step.index = step.last = len(ordered)
        parent = step.parent
        step.depth = parent.depth + 1 if parent else 0
        step.caller = parent and (parent if parent.kind == "tool" else parent.caller)
        ordered.append(step)
        stack.extend(children.get(step, ()))
    for step in reversed(ordered):
        if step.parent and step.last > step.parent.last:
            step.parent.last = step.last
    return ordered


def _break_cycles(steps: list[Step]) -> None:
    reached_from: dict[Step, Step] = {}
    for first in steps:
        step: Step | None = first
        while step and step not in reached_from:
            reached_from[step] = first
            step = step.parent
        if step and reached_from[step] is first:
            step.parent = None


def _adopt_orphans(ordered: list[Step]) -> bool:
    """Hangs the children of each lost span where that span must have been."""
    families: dict[str, list[Step]] = {}
    for step in ordered:
        if not step.parent and step.span.parent_id:
            families.setdefault(step.span.parent_id, []).append(step)
    root = next((step for step in ordered if not step.span.parent_id), None) if families else None
    if not root:
        return False
    for family in families.values():
        home = _home(family, root, ordered) if len(families) <= _MOST_PLACED else root
        for step in family:
            step.parent = home
    return True


def _home(family: list[Step], root: Step, ordered: list[Step]) -> Step:
    """The one tool that was running all through an agent's orphaned calls, else the root."""
    if not any(s.kind == "model" for step in family for s in ordered[step.index : step.last + 1]):
        return root
    start = min(step.span.start or 0 for step in family)
    end = max(step.span.end or step.span.start or 0 for step in family)
    tools = [
        step
        for step in ordered[root.index : root.last + 1]
        if step.kind == "tool" and (step.span.start or start) < start and end <= (step.span.end or 0)
    ]
    return tools[-1] if tools and all(holds(tool, tools[-1]) for tool in tools) else root


def _count_calls_once(ordered: list[Step]) -> None:
    """Two layers of instrumentation record one model call twice, one span inside the other."""
    inside: dict[Step, list[Step]] = {}
    outer_of: dict[Step, Step] = {}
    for step in ordered:
        parent = step.parent
        outer = parent and (outer_of.get(parent) or (parent if parent.kind == "model" else None))
        if outer and step.kind in ("model", "other"):
            outer_of[step] = outer
            if step.kind == "model":
                inside.setdefault(outer, []).append(step)
    for outer, inner in inside.items():
        answered = [step for step in inner if step.output]
        calls = answered if len(answered) > bool(outer.output) else [outer]
        for step in (outer, *inner):
            if step not in calls:
                step.kind = "other"
