"""Real frameworks' traces of sub-agents, handoffs, parallel calls and invented values. See capture.py."""

from pathlib import Path

import pytest

from tests.frameworks.scenarios import INVENTED, REAL
from tracetui import provenance
from tracetui.store import Store

CAPTURES = sorted((Path(__file__).parent / "captures").glob("*.gz"))


def captures(invented):
    chosen = [file for file in CAPTURES if ("invented" in file.name) == invented]
    return pytest.mark.parametrize("file", chosen, ids=lambda file: file.name.removesuffix(".jsonl.gz"))


def walked(file):
    """The walk from the failure, and the run that holds its origin."""
    with Store([str(file)]) as store:
        walk = provenance.walk(store.latest(), others=store)
        assert walk.origin, f"{walk.verdict}: {walk.missing}"
        return walk, store.run(walk.origin.trace_id)


@captures(invented=False)
def test_a_real_id_is_traced_to_the_call_that_returned_it(file):
    walk, run = walked(file)
    origin = run.by_id[walk.origin.span_id]
    assert (walk.verdict, walk.symptom.value) == ("traced", REAL)
    assert (origin.name, origin.arguments) == ("find_parcel", {"depot": "Leeds"})


@captures(invented=True)
def test_an_invented_id_is_laid_at_the_model_call_that_first_wrote_it(file):
    walk, run = walked(file)
    lookup = next(step for step in run.timeline if step.name == "find_parcel")
    writer = next(step for step in run.timeline if step.kind == "model" and step.position > lookup.position)
    assert (walk.verdict, walk.symptom.value) == ("fabricated", INVENTED)
    assert walk.origin.span_id == writer.span.span_id
