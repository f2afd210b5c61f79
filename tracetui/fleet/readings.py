"""The fields of a tool call, named so that they can be compared from one run to the next."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from msgspec import UNSET

from tracetui import payloads
from tracetui.assembly import result_of
from tracetui.model import Cut, Run, Step
from tracetui.plain import is_secret_key
from tracetui.provenance.names import field_of

Side = Literal["argument", "result", "attribute"]
_SIDES: tuple[Side, ...] = ("argument", "result", "attribute")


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
    for side, payload in zip(_SIDES, (step.arguments, result, step.metadata or UNSET), strict=True):
        for path, value in payloads.leaves(payload):
            lost = isinstance(value, str) and (isinstance(value, Cut) or payloads.redacted(value))
            if not lost and (field := _field(step.name, side, path)):
                yield field, value


@lru_cache(4096)
def _field(tool: str, side: Side, path: payloads.Path) -> Field | None:
    """None for a credential."""
    field = Field(tool, side, tuple(0 if isinstance(key, int) else key for key in path))
    return None if is_secret_key(field.name) else field
