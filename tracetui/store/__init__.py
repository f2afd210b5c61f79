"""The runs in a set of sources: where each one's records are, and the run itself when it is asked for.

`survey` reads blocks of the sources on every core, `glance` says which runs their records belong to, and
`index` keeps that. `loading` builds one run with the real reader. `live` keeps a screen up to date.
"""

from tracetui.store.store import Store

__all__ = ["Store"]
