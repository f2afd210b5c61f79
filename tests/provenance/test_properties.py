"""What must hold of every walk, tried on each kind of constructed fault."""

import re
from random import Random

import pytest
from msgspec import structs

from benchmarks.walks.cases import CONFIDENT, mark
from benchmarks.walks.constructed import tellings
from benchmarks.walks.faults import FAULTS
from benchmarks.walks.scoring import answer
from tracetui.model import TraceError

every_fault = pytest.mark.parametrize("fault", FAULTS)
# Without the model call that wrote it, the next stage's prompt is just like one that a user typed.
LOSS_LEAVES_NO_MARK = {"one_stages_invention_is_the_next_ones_prompt"}
IDS = re.compile(r"(?:(?<=0x)|\b)(?:[0-9a-f]{32}|(?![0-9]{16})[0-9a-f]{16})\b|(?<=call_)[0-9a-f]{12}")


def as_spans(fault):
    """The fault in one of the dialects that have a record for each span."""
    told = [
        (case, recording) for case, recording in tellings(fault, "test").values() if not recording.span_ids
    ]
    case, recording = Random(fault).choice(told)
    return case, recording.records


def with_records(case, records):
    return structs.replace(case, text="\n".join(records) + "\n")


def conclusion(walk):
    return walk.verdict, walk.symptom.value, walk.origin and walk.origin.span_id


@every_fault
def test_every_dialect_gives_the_right_answer(fault, tmp_path):
    faults = {
        dialect: mark(answer(case, tmp_path).walk, case.truth).faults
        for dialect, (case, _) in tellings(fault, "test").items()
    }
    assert faults == {dialect: {} for dialect in faults}


@every_fault
def test_the_order_of_records_changes_nothing(fault, tmp_path):
    case, records = as_spans(fault)
    shuffled = with_records(case, Random(fault).sample(records, len(records)))
    assert conclusion(answer(shuffled, tmp_path).walk) == conclusion(answer(case, tmp_path).walk)


@every_fault
def test_other_ids_change_nothing(fault, tmp_path):
    case, _ = as_spans(fault)
    random = Random(fault)
    ids = {old: random.randbytes(len(old) // 2).hex() for old in IDS.findall(case.text)}
    other = structs.replace(
        case,
        text=IDS.sub(lambda match: ids[match[0]], case.text),
        trace_id=ids[case.trace_id],
        span_id=ids.get(case.span_id),
    )
    verdict, value, origin = conclusion(answer(case, tmp_path).walk)
    assert conclusion(answer(other, tmp_path).walk) == (verdict, value, ids.get(origin, origin))


@pytest.mark.parametrize("fault", [fault for fault in FAULTS if fault not in LOSS_LEAVES_NO_MARK])
def test_losing_a_record_never_adds_confidence(fault, tmp_path):
    case, records = as_spans(fault)
    whole = answer(case, tmp_path).walk
    pinned = structs.replace(case, span_id=whole.symptom.span_id or None, value=whole.symptom.value)
    for lost in range(len(records)):
        try:
            walk = answer(with_records(pinned, records[:lost] + records[lost + 1 :]), tmp_path).walk
        except TraceError:
            continue  # The lost record was the one that the walk starts from.
        assert walk.verdict == whole.verdict or walk.verdict not in CONFIDENT, f"without record {lost}"
