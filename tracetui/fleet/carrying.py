"""Who else got the value: every run and span that carries it. Bytes narrow it down; the matcher decides."""

from collections.abc import Callable, Iterator

from tracetui import provenance
from tracetui.model import Run
from tracetui.provenance.answer import Carrier
from tracetui.store import Store
from tracetui.store.store import Result


def search(store: Store, value: str) -> Iterator[tuple[Run, list[Carrier]]]:
    """Newest first, as they are found."""
    for run in store.holding(provenance.needles(value)):
        if carriers := provenance.carriers(run, value):
            yield run, carriers


def search_all(store: Store, value: str, keep: Callable[[Run, list[Carrier]], Result]) -> Iterator[Result]:
    """The same on every core. Runs do not cross between processes, so `keep` takes what is wanted of each."""

    def look(run: Run) -> list[Result]:
        carriers = provenance.carriers(run, value)
        return [keep(run, carriers)] if carriers else []

    return (kept for found in store.map(look, provenance.needles(value)) for kept in found)
