"""The fields of a tool call, named so that they can be compared from one run to the next."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from msgspec import UNSET

from tracetui import payloads
from tracetui.assembly import result_of
from tracetui.model import Cut, Run, Step
from tracetui.plain import is_secret_key
from tracetui.provenance.names import field_of

Side = Literal["argument", "result", "attribute"]


class Field(NamedTuple):
    tool: str
    side: Side
    path: tuple[str | int, ...]
    """Every list index is 0: the items of a list are one field."""

    @property
    def name(self) -> str:
        if self.side == "attribute" and len(self.path) == 1:
            return field_of(tuple(str(self.path[0]).split(".")))
        return payloads.field_name(self.path).replace("[0]", "[]")

    def __str__(self) -> str:
        return full_name(self.tool, self.name)


def full_name(tool: str, field: str | None) -> str:
    return tool + ("" if not field or field.startswith("[") else ".") + (field or "")


def readings(step: Step, run: Run | None = None) -> Iterator[tuple[Field, Any]]:
    """Each whole scalar of a tool step. With the run, also a result that only a later context recorded."""
    if step.kind != "tool":
        return
    result = UNSET if step.error is not None else result_of(run, step) if run else step.result
    sides: dict[Side, Any] = {"argument": step.arguments, "result": result, "attribute": step.metadata}
    for side, payload in sides.items():
        for path, value in payloads.leaves(payload) if payload is not UNSET else ():
            field = Field(step.name, side, tuple(0 if isinstance(key, int) else key for key in path))
            lost = isinstance(value, Cut) or (isinstance(value, str) and payloads.redacted(value))
            if not lost and not is_secret_key(field.name):
                yield field, value
