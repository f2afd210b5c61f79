import json
import os

import pytest

from tests.store import traffic
from tests.store.traffic import EPOCH, MS, append, lines, run, trace_id, transcript, write
from tracetui import formats
from tracetui.formats import block, framing
from tracetui.model import NotFound, TraceError
from tracetui.store import Store, loading, shares, survey


def ids(runs):
    return [one.trace_id for one in runs]


@pytest.fixture
def opened(tmp_path):
    stores = []

    def open_texts(*texts, follow=False):
        paths = [write(tmp_path / f"{'abc'[n]}.jsonl", text) for n, text in enumerate(texts)]
        stores.append(Store(paths, follow=follow))
        return stores[-1]

    yield open_texts
    for store in stores:
        store.close()


@pytest.fixture
def decodes(monkeypatch):
    """The size of each record that reaches the real reader."""
    sizes, decode = [], formats.decode
    monkeypatch.setattr(
        formats, "decode", lambda record, at=0: sizes.append(len(record)) or decode(record, at)
    )
    return sizes


def test_runs_are_listed_oldest_first_whatever_their_place_in_the_file(opened):
    assert ids(opened(lines(run(2), run(0), run(1))).runs()) == [trace_id(n) for n in range(3)]


@pytest.mark.parametrize(
    ("endings", "latest"),
    [
        (["red", "ok", "ok"], 0),
        (["red", "green error", "ok"], 1),
        (["red", "recovered", "ok"], 0),
        (["recovered", "handled", "ok"], 2),
    ],
)
def test_latest_is_the_last_failure_that_stood(opened, endings, latest):
    store = opened(lines(*(run(n, ending) for n, ending in enumerate(endings))))
    assert store.latest().trace_id == trace_id(latest)


def test_of_runs_with_the_same_clock_the_one_written_last_is_latest(opened):
    assert opened(lines(run(1, "red", start=0), run(0, "red", start=0))).latest().trace_id == trace_id(0)


def test_of_runs_with_no_clock_in_one_document_the_last_is_latest(opened):
    steps = [{"trace_id": f"trial-{n}", "seq": 1, "action": "pay", "obs_verbatim": "paid"} for n in (1, 2, 3)]
    assert opened(json.dumps(steps)).latest().trace_id == "trial-3"


def test_only_the_runs_that_matter_reach_the_real_reader(opened, decodes):
    store = opened(lines(run(0, "red"), *map(run, range(1, 30))))
    assert len(store.runs()) == 30
    assert len(decodes) == len(run(0, "red"))


def test_find_takes_an_id_a_prefix_or_a_label(opened):
    store = opened(lines(run(0, label="ticket-7"), run(1, words="Refund order 12")))
    assert (
        store.find(trace_id(1).upper()) == store.find("0002") == store.find("Refund order 12") == trace_id(1)
    )
    assert store.find("ticket-7") == trace_id(0)
    with pytest.raises(NotFound, match="ticket-8"):
        store.find("ticket-8")
    with pytest.raises(TraceError, match="any of 2 runs"):
        store.find("000")


def test_a_run_is_joined_across_sources(opened):
    spans = run(0, "red")
    store = opened(lines(spans[:3]), "".join(map(traffic.flat, spans[2:])))
    [summary] = store.runs()
    assert (summary.spans, summary.status) == (len(spans), "failed")


def test_log_records_join_their_spans_and_are_no_run_alone(opened):
    spans = [traffic.span(trace_id(0), "m", "chat", 0, 5, None, {"gen_ai.operation.name": "chat"})]
    body = {"kvlistValue": {"values": [{"key": "content", "value": {"stringValue": "Pay INV-9"}}]}}
    ids_of_span = {key: traffic.otlp_span(spans[0])[key] for key in ("traceId", "spanId")}
    record = {"eventName": "gen_ai.user.message", "body": body, **ids_of_span}
    logs = json.dumps({"resourceLogs": [{"scopeLogs": [{"logRecords": [record]}]}]}) + "\n"
    assert [(s.label, s.spans) for s in opened(logs, lines(spans)).runs()] == [("Pay INV-9", 1)]
    with pytest.raises(TraceError, match="only log records"):
        opened(logs).runs()


def test_neighbours_are_found_by_time_and_narrowed_by_text(opened):
    store = opened(
        lines(
            run(0, start=0, steps=50),
            run(1, start=100, words='Pay "Zoë"\ntoday'),
            run(2, start=120),
            run(3, start=9000),
        )
    )
    inside = EPOCH + 90 * MS, EPOCH + 200 * MS
    assert ids(store.within(*inside)) == [trace_id(1), trace_id(2)]
    assert ids(store.within(*inside, text='Pay "Zoë"\ntoday')) == [trace_id(1)]
    assert ids(store.within(*inside, text="Pay something else")) == []
    assert ids(store.around(*inside)) == ids(store.around(*inside, text="Pay invoice")) == [trace_id(0)]
    assert store.get("unknown") is None


def test_neighbours_that_grow_or_arrive_later_are_found(opened, tmp_path):
    store = opened(lines(run(0, "unfinished", start=0), run(1, start=100)), follow=True)
    inside = EPOCH + 90 * MS, EPOCH + 200 * MS
    assert ids(store.around(*inside)) == []
    append(tmp_path / "a.jsonl", lines(run(0, start=0, steps=50)[-1:], run(2, start=120)))
    store.scan()
    assert ids(store.around(*inside)) == [trace_id(0)]
    assert ids(store.within(*inside)) == [trace_id(1), trace_id(2)]


def test_holding_leaves_out_the_runs_that_only_share_a_batch_with_the_needle(opened):
    store = opened(traffic.otlp([one for n in range(5) for one in run(n, "red" if n == 3 else "ok")]))
    assert ids(store.holding([b"inv-1,", b"inv-3,"])) == [trace_id(3), trace_id(1)]
    assert ids(store.holding([b"inv-1,", b"inv-3,"], failed=True)) == [trace_id(3)]


def test_transcripts_go_by_their_index_and_do_not_collide_across_files(opened, forking):
    many = "".join(json.dumps(transcript(f"task {n} " + "x" * 900)) + "\n" for n in range(30))
    store = opened(many, json.dumps([transcript("first"), transcript("second")]))
    assert ids(store.runs()) == [*map(str, range(30)), "b.jsonl:0", "b.jsonl:1"]
    assert store.run("17").summary.label.startswith("task 17 ")
    assert store.run("b.jsonl:1").summary.label == "second"
    assert {step.span.trace_id for step in store.run("b.jsonl:1").steps} == {"b.jsonl:1"}
    assert ids(store.holding([b"task 23 "])) == ["23"]


def test_step_records_with_no_run_id_are_one_run_for_each_file(opened):
    steps = '{"action": "pay", "args_verbatim": {}}\n' * 3
    assert [(s.trace_id, s.spans) for s in opened(steps, steps).runs()] == [
        ("steps", 3),
        ("b.jsonl:steps", 3),
    ]


def test_a_page_in_a_folder_that_quotes_a_legacy_log_is_no_run(tmp_path):
    write(tmp_path / "agent.log", "step 1: search — ok\nstep 2: pay — ok\n")
    write(
        tmp_path / "NOTES.md", "Our logs\nhave lines such as\n\n    step 4: refund — ok\n\nand little else.\n"
    )
    with Store([str(tmp_path)]) as store:
        assert [s.spans for s in store.runs()] == [2]


def test_a_legacy_log_is_followed(opened, tmp_path):
    store = opened("step 1: search — ok\nstep 2: pay — o", follow=True)
    assert [s.spans for s in store.runs()] == [1]
    append(tmp_path / "a.jsonl", "k\nstep 1: search — ok\n")
    store.scan()
    assert [(s.trace_id, s.spans) for s in store.runs()] == [("0", 2), ("1", 1)]


@pytest.mark.parametrize(
    "document",
    [
        json.dumps([transcript(f"task {n}") for n in range(40)]),
        traffic.otlp([one for n in range(40) for one in run(n)]),
    ],
    ids=["transcripts", "otlp"],
)
def test_one_document_is_not_decoded_again_for_every_run(opened, decodes, document):
    assert len(list(opened(document).holding())) == 40
    assert sum(decodes) < 3 * len(document)


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("envelope", ["resourceSpans", "spans", None])
def test_one_big_document_is_read_in_blocks(opened, forking, monkeypatch, envelope, indent):
    monkeypatch.setattr(block, "BIG_LIST", 5000)
    monkeypatch.setattr(block, "_LONG_BATCH", 8000)
    monkeypatch.setattr(framing, "_CHUNK", 4000)
    spans = [one for n in range(30) for one in run(n, "red" if n == 7 else "ok")]
    if envelope == "resourceSpans":
        elements = [
            json.loads(traffic.otlp(spans[at : at + 3]))[envelope][0] for at in range(0, len(spans), 3)
        ]
    else:
        elements = [json.loads(traffic.flat(one)) for one in spans]
    document = json.dumps({envelope: elements} if envelope else elements, indent=indent)
    store, expected = opened(document), traffic.plainly([document])
    assert len(survey.cuts(store.sources.segments[0])) > 5
    assert store.runs() == [one.summary for one in expected.values()]
    assert [traffic.outline(store.run(trace)) for trace in expected] == [
        *map(traffic.outline, expected.values())
    ]
    assert not store.damage


@pytest.mark.parametrize(
    ("sort_keys", "parsed"), [(False, 0), (True, 5)], ids=["usual", "trace id not first"]
)
def test_a_batch_is_gone_through_once_at_most_for_all_its_runs(opened, monkeypatch, sort_keys, parsed):
    layouts, layout_of = [], shares.layout_of
    monkeypatch.setattr(shares, "layout_of", lambda record: layouts.append(record) or layout_of(record))
    store = opened(
        "".join(
            traffic.otlp(side_by_side, sort_keys=sort_keys)
            for side_by_side in zip(*map(run, range(40)), strict=True)
        )
    )
    assert [len(one.steps) for one in store.holding()] == [5] * 40
    assert len(layouts) == parsed


def test_a_word_in_one_span_of_a_big_batch_says_nothing_of_the_others(opened, decodes):
    spans = [one for number in range(30) for one in run(number, "green error" if number == 7 else "ok")]
    spans[3]["links"] = [trace_id(20), trace_id(21)]
    store = opened(traffic.otlp(spans))
    assert [one.trace_id for one in store.holding([b"inv-12,"])] == [trace_id(12)]
    assert len(decodes) == 5
    assert list(store.index.suspects) == [trace_id(7)]
    assert [one.trace_id for one in store.linking_to(trace_id(21))] == [trace_id(0)]


def test_a_growing_run_is_decoded_only_from_where_it_had_got_to(opened, tmp_path, decodes):
    spans = run(0, steps=10)
    store = opened(lines(spans[:-1]), follow=True)
    before = store.run(trace_id(0))
    assert store.run(trace_id(0)) is before
    append(tmp_path / "a.jsonl", lines(spans[-1:]))
    store.scan()
    assert (before.summary.status, store.run(trace_id(0)).summary.status) == ("running", "ok")
    assert len(decodes) == len(spans)


def test_opened_runs_are_let_go(opened, monkeypatch):
    monkeypatch.setattr(loading, "RUN_BYTES", 20_000)
    store = opened(lines(*map(run, range(20))))
    first = store.run(trace_id(0))
    assert all(store.run(trace_id(number)) for number in range(1, 20))
    assert store.run(trace_id(0)) is not first


def test_a_sweep_keeps_no_run_and_pushes_none_out(opened, monkeypatch):
    monkeypatch.setattr(loading, "RUN_BYTES", 20_000)
    store = opened(lines(*map(run, range(20))))
    first = store.run(trace_id(0))
    swept = list(store.holding())
    assert swept[-1] is first is store.run(trace_id(0))
    assert store.run(trace_id(1)) is not swept[-2]


def test_a_big_run_is_kept_however_many_small_ones_are_opened(opened, monkeypatch):
    monkeypatch.setattr(loading, "RUN_BYTES", 20_000)
    store = opened(lines(run(0, steps=30), *map(run, range(1, 20))))
    big = store.run(trace_id(0))
    assert all(store.run(trace_id(number)) for number in range(1, 20))
    assert store.run(trace_id(0)) is big


def test_a_run_whose_bytes_are_gone_says_so(opened, tmp_path):
    store = opened(lines(run(0), run(1)), follow=True)
    store.scan()
    write(tmp_path / "a.jsonl", lines(run(2)))
    store.scan()
    with pytest.raises(TraceError, match=r"cannot be read: .* gone"):
        store.run(trace_id(0))
    assert [s.name for s in store.runs()] == ["(gone)", "(gone)", "invoke_agent payer"]
    assert store.latest().trace_id == trace_id(2)


def test_an_interrupted_scan_leaves_no_half_index(opened, small_blocks):
    def interrupt(done, total):
        raise KeyboardInterrupt

    store = opened(lines(*map(run, range(10))))
    with pytest.raises(KeyboardInterrupt):
        store.scan(interrupt)
    assert len(store.runs()) == 10


def test_progress_rises_to_the_size_of_the_sources(opened, small_blocks):
    text, calls = lines(*map(run, range(10))), []
    opened(text).runs(lambda done, total: calls.append((done, total)))
    assert len(calls) > 3
    assert calls == sorted(calls)
    assert calls[-1] == (len(text), len(text))


def test_nothing_is_left_on_disk(opened, tmp_path, forking, monkeypatch):
    monkeypatch.chdir(tmp_path)
    opened(lines(*map(run, range(10)))).runs()
    assert os.listdir(tmp_path) == ["a.jsonl"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ('{"resourceMetrics": []}\n', "holds OTLP metrics"),
        ("just some words\n", "holds no traces"),
        ('{"trace_id": "a", "span_id": \n', "no record that can be read"),
    ],
)
def test_a_source_with_no_traces_names_the_cause(opened, text, cause):
    with pytest.raises(TraceError, match=f"a.jsonl: .*{cause}") as raised:
        opened(text).latest()
    assert not isinstance(raised.value, NotFound)


def test_a_named_source_with_no_traces_is_a_notice_and_one_in_a_folder_is_not(opened, tmp_path):
    store = opened(lines(run(0)), '{"resourceMetrics": []}\n{"broken": \n')
    store.runs()
    assert len(store.notices) == 1
    assert "b.jsonl" in store.notices[0]
    with Store([str(tmp_path)]) as folder:
        assert (len(folder.runs()), folder.notices, folder.damage) == (1, [], [])
