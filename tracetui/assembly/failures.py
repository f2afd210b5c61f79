"""Which failures were recovered, and which one is the symptom."""

from collections.abc import Hashable

from msgspec import UNSET

from tracetui.assembly.sameness import fingerprint
from tracetui.assembly.tree import holds
from tracetui.model import Run, Step


def find_symptom(run: Run) -> Step | None:
    failed = [step for step in run.steps if step.error is not None]
    if not failed:
        return None
    _mark_recovered(run, failed)
    standing = [step for step in failed if not step.recovered] or failed
    # In tree order, a step has a failure below it exactly when the next failure is in its subtree.
    following = [step.index for step in standing[1:]] + [len(run.steps)]
    innermost = [step for step, index in zip(standing, following, strict=True) if index > step.last]
    fatal: set[Step] = set()
    for step in standing:
        if not step.parent or step.parent in fatal:
            fatal.add(step)
    return max(innermost, key=lambda step: (step in fatal and step.depth > 0, step.depth, step.position))


def _mark_recovered(run: Run, failed: list[Step]) -> None:
    names = {step.name for step in failed}
    succeeded: dict[Hashable, Step] = {}
    retries: dict[Step, Step] = {}
    for step in reversed(run.timeline):
        if step.name in names and (call := _call(step)) is not None:
            if step.error is None and not step.span.running:
                succeeded[call] = step
            elif step.error is not None and call in succeeded:
                retries[step] = succeeded[call]
    for step, retry in retries.items():
        for inner in (step, *run.below(step)):
            inner.recovered = inner.error is not None
        # A wrapper that ended before the retry began was red only because of the first attempt.
        for wrapper in step.ancestors():
            if holds(wrapper, retry) or wrapper.kind == "tool":
                break
            wrapper.recovered = wrapper.error is not None
    for step in failed:
        parent = step.parent
        # A client's own attempts, inside a model call that went on to succeed.
        if step.kind == "other" and parent and parent.kind == "model" and parent.error is None:
            for inner in (step, *run.below(step)):
                inner.recovered = inner.error is not None


def _call(step: Step) -> Hashable:
    """What makes two steps the same call, or None where the record cannot tell."""
    if step.kind == "tool":
        if step.arguments is UNSET or any(gap.field == "arguments" for gap in step.gaps):
            return None if step.facts.arguments_hash is UNSET else (step.name, str(step.facts.arguments_hash))
        return step.name, fingerprint(step.arguments)
    context = step.context
    if not context or not (context.parts or context.result_ids is not None):
        return None
    last = fingerprint(context.parts[-1].content) if context.parts else None
    return step.name, len(context.parts), last, tuple(context.result_ids or ())
