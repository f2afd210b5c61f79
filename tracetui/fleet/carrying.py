"""Who else got the value: every run and span that carries it."""

from collections.abc import Iterator

from tracetui import provenance
from tracetui.model import Run
from tracetui.provenance.answer import Carrier
from tracetui.store import Store


def search(store: Store, value: str) -> Iterator[tuple[Run, list[Carrier]]]:
    """Newest first, as they are found. The bytes only narrow down the runs; the walk's matcher decides."""
    for run in store.holding(provenance.needles(value)):
        if carriers := provenance.carriers(run, value):
            yield run, carriers
