"""The six scorings on tau-bench's runs. The set has no provenance labels, so each one derives its own."""

from collections.abc import Iterator
from pathlib import Path
from random import Random

from . import real_amounts, real_ids, transcripts
from .cases import Case

SCORINGS = [
    real_ids.accepted_ids,
    real_ids.mutated_ids,
    real_amounts.hidden_sums,
    real_amounts.random_amounts,
    real_ids.respelled_by_user,
    real_ids.unnamed_mutations,
]


def cases(file: Path, half: str, seed: int) -> Iterator[Case]:
    calls = transcripts.calls(file, half)
    for scoring in SCORINGS:
        random = Random(seed)
        for call in calls:
            yield from scoring(call, random)
