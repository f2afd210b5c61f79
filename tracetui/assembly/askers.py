"""Finds the model call that asked for each tool. Call ids get reused and go missing."""

from collections import defaultdict

from msgspec import UNSET

from tracetui.assembly.sameness import same_arguments
from tracetui.assembly.tree import holds
from tracetui.conventions.gaps import hole
from tracetui.model import Part, Run, Step

Request = tuple[Step, Part]

# A tool runs soon after it is asked for, so older requests for the same id or name are not compared.
_RECENT = 64


def join_askers(run: Run) -> None:
    by_id: defaultdict[str, list[Request]] = defaultdict(list)
    waiting: defaultdict[str | None, list[Request]] = defaultdict(list)
    # By calling tool: a sub-agent's model calls do not ask for its caller's tools.
    earlier: defaultdict[Step | None, list[Step]] = defaultdict(list)
    unserved: defaultdict[str, list[Request]] = defaultdict(list)
    first_tools: dict[Step, Step] = {}
    for step in run.timeline:
        if step.kind == "model":
            earlier[step.caller].append(step)
            for part in step.output:
                if part.kind == "call":
                    waiting[part.tool].append((step, part))
                    by_id[part.call_id or ""].append((step, part))
                    unserved[part.call_id or ""].append((step, part))
            continue
        models = earlier[step.caller]
        if step.asked_by is not None:
            step.asker = run.by_id.get(step.asked_by) or (models[-1] if models else None)
            step.asked = "call id" if step.asked_by in run.by_id else "order"
            continue
        request = _by_call_id(step, by_id[step.call_id], unserved[step.call_id]) if step.call_id else None
        request = request or _by_arguments(step, waiting[step.name], models)
        if request:
            _serve(step, request)
            _strike(request, waiting[request[1].tool])
            _strike(request, unserved[request[1].call_id or ""])
        elif models and not step.asker:
            step.asker = _nearest(step, models[-_RECENT:])
            step.asked = "only call" if _alone(run, step, step.asker, models) else "order"
            first = first_tools.setdefault(step.asker, step)
            waited = (first.span.end or 0) <= (step.span.start or 0) and first is not step
            if waited and step.asked == "only call" and step.number is None:
                step.asked = "turn"


def _by_call_id(tool: Step, requests: list[Request], unserved: list[Request]) -> Request | None:
    def of_this_tool(found: list[Request]) -> list[Request]:
        return [r for r in found[-_RECENT:] if r[1].tool in (tool.name, None)]

    if len(unserved) == 1 and unserved[0][1].tool == tool.name:
        tool.asked = "call id"
        return unserved[0]
    fresh = of_this_tool(unserved)
    named = fresh or of_this_tool(requests) or requests[-1:]
    fresh = fresh or [r for r in named if r in unserved[-1:]]
    same = [r for r in named if same_arguments(r[1].content, tool.arguments)]
    # A request that was served is this tool's too only if it ran twice, with the same arguments.
    choices = same or fresh or (named if hole(tool.arguments) else [])
    if not choices:
        return None
    tool.asked = "call id"
    return _nearest_request(tool, choices)


def _by_arguments(tool: Step, requests: list[Request], models: list[Step]) -> Request | None:
    if same := [r for r in requests[-_RECENT:] if same_arguments(r[1].content, tool.arguments)]:
        tool.asked = "arguments"
        return _nearest_request(tool, same)
    if models and (latest := [r for r in requests[-_RECENT:] if r[0] is models[-1]]):
        tool.asked = "only call"
        if len(latest) > 1 and hole(tool.arguments):
            # The asker is certain, and which of its requests this tool served is not.
            tool.asker = models[-1]
            return None
        return latest[0]
    return None


def _strike(request: Request, waiting: list[Request]) -> None:
    if waiting and waiting[-1] == request:
        waiting.pop()
    elif request in (recent := waiting[-_RECENT:]):
        del waiting[-1 - recent[::-1].index(request)]


def _serve(tool: Step, request: Request) -> None:
    tool.asker, tool.request = request
    asked, received = request[1].content, tool.arguments
    if isinstance(received, dict) and not (tool.gaps or tool.handoff):
        return
    lacking = bool(hole(received)) and (received is UNSET or not hole(asked))
    unnamed = not isinstance(received, dict) and same_arguments(asked, received)
    if isinstance(asked, dict) and (lacking or unnamed):
        tool.arguments = asked
        tool.gaps = [gap for gap in tool.gaps if gap.field != "arguments"]


def _nearest_request(tool: Step, requests: list[Request]) -> Request:
    model = _nearest(tool, [model for model, _ in requests])
    return next(request for request in requests if request[0] is model)


def _nearest(tool: Step, models: list[Step]) -> Step:
    """The latest of the calls that are closest in the tree, so that agents side by side stay apart."""
    if len(models) > 1:
        for ancestor in tool.ancestors():
            for model in reversed(models):
                if holds(ancestor, model):
                    return model
    return models[-1]


def _alone(run: Run, tool: Step, model: Step, models: list[Step]) -> bool:
    """Whether no other call, on record or lost, can have asked for the tool."""
    if model.output or tool.read_context:
        return False
    if tool.number is not None and model.number is not None:
        return tool.number == model.number
    start = model.span.start or 0
    overlapping = any(
        other is not model and other.parent is model.parent and (other.span.end or 0) > start
        for other in models[-_RECENT:]
    )
    return not overlapping and not run.damage and tool.span.parent_id == model.span.parent_id
