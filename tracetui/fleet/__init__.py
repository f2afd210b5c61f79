"""Questions across runs: is it one fault or many, who else got the value, and where should a check go?"""

from tracetui.fleet.carrying import search, search_all
from tracetui.fleet.checks import Bounds, Check, bounds
from tracetui.fleet.origins import Group, groups
from tracetui.fleet.usual import Baseline, Comparison, baseline, rerank

__all__ = [
    "Baseline",
    "Bounds",
    "Check",
    "Comparison",
    "Group",
    "baseline",
    "bounds",
    "groups",
    "rerank",
    "search",
    "search_all",
]
