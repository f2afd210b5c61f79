import json

import pytest

from tests.store.traffic import append, flat, lines, otlp, run, trace_id, write
from tracetui.store import Store

NAMELESS = '{"name": "tool.pay", "attributes": {"tool.inp\n'


def damaged_runs(tmp_path, records):
    with Store([write(tmp_path / "t", "".join(records))]) as store:
        found = {s.trace_id: [damage.line for damage in store.run(s.trace_id).damage] for s in store.runs()}
    return {trace: at for trace, at in found.items() if at}


def three_runs():
    """Five lines each."""
    return [flat(one) for number in range(3) for one in run(number)]


def test_a_cut_line_weakens_only_the_run_that_it_names(tmp_path):
    records = three_runs()
    records[5] = records[5][:200] + "\n"
    assert damaged_runs(tmp_path, records) == {trace_id(1): [6]}


def test_a_line_that_names_no_run_weakens_the_run_around_it(tmp_path):
    records = three_runs()
    records.insert(7, NAMELESS)
    assert damaged_runs(tmp_path, records) == {trace_id(1): [8]}


def test_between_two_runs_it_could_belong_to_either(tmp_path):
    records = three_runs()
    records.insert(5, NAMELESS)
    assert damaged_runs(tmp_path, records) == {trace_id(0): [6], trace_id(1): [6]}


def test_a_run_with_no_root_may_have_gone_on_in_any_later_line(tmp_path):
    records = three_runs()
    records[4:5] = []
    records.insert(11, NAMELESS)
    assert damaged_runs(tmp_path, records) == {trace_id(0): [12], trace_id(2): [12]}


def test_a_cut_batch_may_have_held_the_runs_that_it_no_longer_names(tmp_path):
    first, second = run(0), run(1)
    records = [
        otlp([first[0], second[0]]),
        otlp([first[1], second[1]])[:300] + "\n",
        otlp(first[2:] + second[2:]),
    ]
    assert damaged_runs(tmp_path, records) == {trace_id(0): [2], trace_id(1): [2]}


def test_prints_and_glued_records_are_no_damage(tmp_path):
    records = three_runs()
    records[2] = records[2].rstrip()
    records.insert(7, "retrying in 2 s\n")
    with Store([write(tmp_path / "t", "".join(records))]) as store:
        assert ([s.spans for s in store.runs()], store.damage) == ([5, 5, 5], [])


def test_line_numbers_hold_across_blocks_and_workers(tmp_path, forking):
    records = lines(*map(run, range(20))).splitlines(keepends=True)
    broken = [3, 4, 40, 97]
    for number in broken:
        records[number - 1] = records[number - 1][:-30] + "\n"
    with Store([write(tmp_path / "t", "".join(records))]) as store:
        assert sum(summary.spans for summary in store.runs()) == 100 - len(broken)
        assert [damage.line for damage in store.damage] == broken


@pytest.mark.parametrize("odd", [float("nan"), "\ud800"])
def test_a_span_that_the_skim_cannot_take_is_kept(tmp_path, odd):
    records = three_runs()
    records[1] = json.dumps(json.loads(records[1]) | {"attributes": {"score": odd}}) + "\n"
    with Store([write(tmp_path / "t", "".join(records))]) as store:
        assert ([s.spans for s in store.runs()], store.damage) == ([5, 5, 5], [])


def test_a_span_that_only_the_real_reader_refuses_is_damage_to_its_run(tmp_path):
    records = lines(run(0, "red")).splitlines(keepends=True)
    records[1] = records[1].replace('"events": []', '"events": 5')
    with Store([write(tmp_path / "t", "".join(records))]) as store:
        assert [damage.line for damage in store.latest().damage] == [2]
        assert store.damage == store.latest().damage


def test_damage_that_comes_later_reopens_the_run(tmp_path):
    path = write(tmp_path / "t", lines(run(0, "unfinished")))
    with Store([path], follow=True) as store:
        assert not store.run(trace_id(0)).damage
        append(path, NAMELESS)
        store.scan()
        assert [damage.line for damage in store.run(trace_id(0)).damage] == [5]


def as_batch(spans):
    record = json.loads(otlp(spans))
    return record, [one for scope in record["resourceSpans"][0]["scopeSpans"] for one in scope["spans"]]


def as_list(spans):
    listed = [json.loads(flat(one)) for one in spans]
    return listed, listed


def as_mlflow(spans):
    _, listed = as_list(spans)
    return {"info": {}, "data": {"spans": listed}}, listed


def spans_and_damage(tmp_path, record):
    with Store([write(tmp_path / "t", json.dumps(record) + "\n")]) as store:
        runs = [store.run(summary.trace_id) for summary in store.runs()]
        assert len(store.damage) == 1
    return [(len(one.steps), len(one.damage)) for one in runs]


@pytest.mark.parametrize("form", [as_batch, as_list, as_mlflow])
@pytest.mark.parametrize(
    "fault",
    [{"start_time": "soon", "startTimeUnixNano": "soon"}, {"span_id": [], "spanId": [1]}, {"events": 5}],
)
def test_one_unreadable_span_is_a_loss_to_its_own_run_and_the_others_are_kept(tmp_path, form, fault):
    record, spans = form(run(0) + run(1))
    spans[6] |= fault
    assert spans_and_damage(tmp_path, record) == [(5, 0), (4, 1)]


def test_a_span_whose_trace_id_is_unreadable_may_have_been_of_any_run_beside_it(tmp_path):
    record, spans = as_batch(run(0) + run(1))
    spans[6]["traceId"] = {"id": 1}
    assert spans_and_damage(tmp_path, record) == [(5, 1), (4, 1)]
