"""The runs in a set of sources: where each one's records are, and the run itself when it is asked for.

To index, `scanner` cuts the sources into blocks and `workers` run a `survey` of each, in which `glance`
says which runs the records belong to; `index` and `damage` keep the result. To open a run, `loading` hands
its `shares` of the records to the real reader. `live` keeps a screen up to date, starting from `ending`.
`rare` finds the runs that hold a rare value without the index.
"""

from tracetui.store.index import Entry
from tracetui.store.store import Store

__all__ = ["Entry", "Store"]
