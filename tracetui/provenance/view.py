"""What a model call had in front of it, and what the record lacks of that."""

import weakref
from collections.abc import Iterator
from typing import Any

from msgspec import UNSET, Struct

from tracetui.assembly import result_of, seen
from tracetui.assembly.contexts import calls_answered, result_part
from tracetui.assembly.tree import holds
from tracetui.conventions import advice
from tracetui.model import Gap, Part, Run, Step
from tracetui.provenance.answer import Missing
from tracetui.provenance.contents import Contents, Hit, nested
from tracetui.provenance.values import Value


class Item(Struct, eq=False):
    """One part of a context."""

    part: Part
    step: Step | None
    """The tool that a result or a call belongs to, or the span that holds a message."""
    contents: Contents
    inferred: bool = False
    """The record of the context has a gap, and order alone suggests that this was in it."""


class View(Struct, eq=False):
    step: Step
    items: list[Item]
    missing: list[Missing]
    """Empty when the whole context is on record."""


class Reading:
    """A run's payloads and contexts, each made searchable once. Get it with `run.derived(Reading)`."""

    def __init__(self, run: Run) -> None:
        self.run: Run = weakref.proxy(run)
        """The run holds this, and a cycle would leave both to the garbage collector."""
        self._contents: dict[Any, Contents] = {}
        self._results: dict[Step, Contents] = {}
        self._named: dict[Step, tuple[Item, Item]] = {}
        self._items: dict[tuple[Part, Step | None], Item] = {}
        self._views: dict[Step, View] = {}

    def contents(self, payload: Any) -> Contents:
        key = payload if type(payload) is str else id(payload)
        return self._contents.get(key) or self._contents.setdefault(key, Contents(payload))

    def arguments(self, tool: Step) -> Contents:
        return self.contents(tool.arguments)

    def result(self, tool: Step) -> Contents:
        """All that a tool gave back: its result or its error, and the span's own metadata about it."""
        if tool not in self._results:
            result = result_of(self.run, tool)
            self._results[tool] = self._beside_metadata(
                tool, (tool.error or UNSET) if result is UNSET else result
            )
        return self._results[tool]

    def _beside_metadata(self, tool: Step, result: Any) -> Contents:
        return Contents(result, nested(tool.metadata)) if tool.metadata else self.contents(result)

    def written(self, step: Step, value: Value) -> list[Hit]:
        """Where a model call's output, or a message, holds the value."""
        hits = []
        for part in step.output:
            hits += self.contents(part.content).hits(value)
        return hits

    def view(self, step: Step) -> View:
        if step not in self._views:
            self._views[step] = self._view(step)
        return self._views[step]

    def _view(self, step: Step) -> View:
        context = step.context
        by_ids = bool(context and context.result_ids is not None)
        items: list[Item] = []
        for part, source in seen(self.run, step):
            if part.kind == "result" and source and (by_ids or part.content is UNSET):
                items += self._as_named(source)[not by_ids :]
            else:
                items.append(self._items.get((part, source)) or self._item(part, source))
        gaps = list(context.gaps) if context else [Gap("context", "its context is not recorded")]
        if by_ids and not gaps and not any(item.part.role == "user" for item in items):
            fix = "record run.input and run.system_prompt on the run's root span"
            gaps.append(Gap("context", "the user's words and the system prompt are not on record", fix))
        gaps += _unanswered([item.part for item in items]) if not by_ids and not gaps else []
        missing = [missing_at(step, gap) for gap in gaps]
        if by_ids or not gaps:
            missing += self._unreadable(step, items, by_ids)
        if gaps and not by_ids:
            items = self._with_inferred(step, items)
        return View(step, items, list(dict.fromkeys(missing)))

    def _item(self, part: Part, source: Step | None) -> Item:
        tool = source if part.kind == "result" else None
        contents = self._beside_metadata(tool, part.content) if tool else self.contents(part.content)
        return self._items.setdefault((part, source), Item(part, source, contents))

    def _as_named(self, tool: Step) -> tuple[Item, Item]:
        """A result that a context only names was there with the call that it answers."""
        if tool not in self._named:
            result = result_part(self.run, tool)
            call = Part(kind="call", role="assistant", content=tool.arguments, tool=tool.name)
            self._named[tool] = (
                Item(call, tool, self.arguments(tool)),
                Item(result, tool, self._beside_metadata(tool, result.content)),
            )
        return self._named[tool]

    def _unreadable(self, step: Step, items: list[Item], by_ids: bool) -> Iterator[Missing]:
        for item in items:
            part = item.part
            if part.kind == "opaque":
                yield missing_at(step, Gap("context", f"its context holds {part.content}"))
            elif part.kind == "result" and item.step and (by_ids or part.content is UNSET):
                yield from result_gaps(item.step, item.contents)
            elif part.kind == "result" and part.content is UNSET:
                what = f"the result {part.call_id} was in its context, and no span of this run has it"
                yield missing_at(step, Gap("span", what, "open the file that holds the lost span too"))
            elif item.contents.loss and part.kind != "schema":
                yield missing_at(step, Gap("context", f"part of its context is {item.contents.loss}"))

    def _with_inferred(self, step: Step, items: list[Item]) -> list[Item]:
        """Adds what the run shows to have come before, where the record of the context may have lost it."""
        caller = step.caller
        earlier = [s for s in self.run.timeline if s.position < step.position and not holds(s, step)]
        earlier = [s for s in earlier if s.caller is caller]
        recorded = {item.step: item for item in items if item.part.kind == "result" and item.step}
        words = [item for item in items if item.part.role in ("system", "user")]
        inferred = self._opening_words(step, earlier, words) + words
        for tool in earlier:
            held = recorded.get(tool)
            if tool.kind == "tool" and not (held and held.part.content == tool.result is not UNSET):
                inferred += [Item(i.part, tool, i.contents, inferred=True) for i in self._as_named(tool)]
        if len(inferred) == len(words):
            return items
        return _in_run_order(inferred, [item for item in items if item not in words], step)

    def _opening_words(self, step: Step, earlier: list[Step], known: list[Item]) -> list[Item]:
        first = next((s for s in earlier if s.kind == "model"), None)
        parts = [(p, holder) for holder in step.ancestors() for p in holder.shared]
        parts += [(p, first) for p in first.context.parts] if first and first.context else []
        return [
            Item(part, holder, self.contents(part.content), inferred=True)
            for part, holder in parts
            if part.role in ("system", "user") and all(part.content != item.part.content for item in known)
        ]


def _unanswered(parts: list[Part]) -> list[Gap]:
    """No provider takes a history with a call and no result, so that result was lost from the record."""
    calls = [part for part in parts if part.kind == "call" and part.call_id]
    if len(calls) <= sum(part.kind == "result" for part in parts):
        return []
    answered = set(calls_answered(parts).values())
    lost = next((call for call in calls if call not in answered), None)
    return [Gap("context", f"the result of its earlier call to {lost.tool} is not recorded")] if lost else []


def _in_run_order(inferred: list[Item], recorded: list[Item], step: Step) -> list[Item]:
    """Merges by when each item's tool ran. A recorded message goes with the result after it."""
    when = {
        item: item.step.position if item.part.role in ("tool", "assistant") and item.step else -1
        for item in inferred
    }
    position = step.position
    for item in reversed(recorded):
        position = item.step.position if item.step else position
        when[item] = position
    return sorted(recorded + inferred, key=when.__getitem__)


def title(step: Step, kind: str = "") -> str:
    kind = kind or step.kind
    if kind == "model":
        return "model call" if step.number is None else f"model call {step.number}"
    return {"user": "the user's words", "system": "the system prompt"}.get(kind, step.name or step.span.name)


def missing_at(step: Step, gap: Gap) -> Missing:
    contract_field = {"arguments": "action", "result": "observation"}.get(gap.field, "context")
    fix = gap.fix or advice(step.convention, contract_field)
    return Missing(span_id=step.span.span_id, name=title(step), field=gap.field, what=gap.what, fix=fix)


def result_gaps(tool: Step, result: Contents) -> list[Missing]:
    """What the record lacks of a result. One that is given as `x.value` attributes lacks nothing."""
    if tool.result is UNSET and (tool.error or any(key.endswith(".value") for key in tool.metadata)):
        return []
    gaps = [gap for gap in tool.gaps if gap.field == "result"]
    if not gaps and (tool.result is UNSET or result.loss):
        gaps = [Gap("result", f"the result of {tool.name} is {result.loss or 'not recorded'}")]
    return [missing_at(tool, gap) for gap in gaps]


def argument_gaps(tool: Step, arguments: Contents) -> list[Missing]:
    gaps = [gap for gap in tool.gaps if gap.field == "arguments"]
    if not gaps and (tool.arguments is UNSET or arguments.loss):
        gaps = [Gap("arguments", f"the arguments of {tool.name} are {arguments.loss or 'not recorded'}")]
    return [missing_at(tool, gap) for gap in gaps]
