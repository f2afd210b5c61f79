"""Where a value came from: typed matching, arithmetic, warnings and the walk."""

from tracetui.provenance.carrying import carriers
from tracetui.provenance.matching import marks
from tracetui.provenance.prefilter import needles
from tracetui.provenance.tokens import literals
from tracetui.provenance.values import spell
from tracetui.provenance.walking import walk

__all__ = ["carriers", "literals", "marks", "needles", "spell", "walk"]
