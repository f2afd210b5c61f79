"""However a file is read, the answers are those of decoding all of it and building every run."""

import json
import random

import pytest
from msgspec.structs import replace

from tests.store import traffic
from tests.store.traffic import append, outline, plainly, write
from tracetui import formats
from tracetui.assembly import build_run
from tracetui.store import Store, ending, rare

TOOL = {"gen_ai.operation.name": "execute_tool"}
ERROR_IN_AN_EVENT = {"gen_ai.choice": {"message": json.dumps([{"text": '{"error": "no such account"}'}])}}
SEEDS = range(25)
SPELLINGS = (str, str, str, str.upper, traffic.as_base64)
LAYOUTS = ({}, {}, {"separators": (",", ":")}, {"sort_keys": True})


def awkward_run(rng, number):
    label = rng.choice([None, None, f"ticket-{number}"])
    spans = traffic.run(number, rng.choice(traffic.ENDINGS), rng.randrange(40) * 50, rng.randrange(4), label)
    trace, start = spans[0]["trace"] if spans else traffic.trace_id(number), rng.randrange(2000)
    extras = [
        [traffic.model(trace, "inner", start, "the same call, one layer down", parent="m0")],
        [traffic.span(trace, "http", "POST", start, start + 1, parent="m0")],
        [traffic.span(trace, "second", "another root", start, start + 1, parent=None)],
        [traffic.span(trace, "raise", "parse", start, start + 1, events={"exception": {}})],
        [traffic.span(trace, "told", "pay", start, start + 1, attributes=TOOL, events=ERROR_IN_AN_EVENT)],
        [traffic.span(trace, "typed", "parse", start, start + 1, attributes={"error.type": "Timeout"})],
        [traffic.span(trace, "named", "turn", start, start + 1, attributes={"session.id": "session-1"})],
        [traffic.span(trace, "hangs", "wait", start, None)],
        [traffic.span(trace, "link", "call", start, start + 1, links=[traffic.trace_id(0)])],
        [traffic.model(trace, "twin", spans[0]["start"] if spans else 0, "begun at the same instant")],
        rng.sample(spans, min(2, len(spans))),
        [one | {"end": None} for one in spans if "error" not in one],
    ]
    for extra in extras:
        if rng.random() < 0.1:
            spans = extra + spans if rng.random() < 0.5 else spans + extra
    return spans


def records_of(seed):
    rng = random.Random(seed)
    runs = [spans for number in range(rng.randrange(6, 16)) if (spans := awkward_run(rng, number))]
    at_once, style = rng.choice([1, 1, 3, 20]), rng.choice(["otlp", "batches", "flat", "mixed"])
    spans = []
    while runs:
        chosen = rng.choice(runs[:at_once])
        spans.append(chosen.pop(0))
        runs = [own for own in runs if own]
    records = []
    while spans:
        form = rng.choice(["otlp", "batches", "flat", "indented"]) if style == "mixed" else style
        count = rng.randrange(1, 12) if form == "batches" else 1
        taken, spans = spans[:count], spans[count:]
        if form in ("flat", "indented"):
            records.append(traffic.flat(taken[0], indent=2 if form == "indented" else None))
        else:
            spell = rng.choice(SPELLINGS) if style == "mixed" else str
            records.append(traffic.otlp(taken, spell, **rng.choice(LAYOUTS) if form == "batches" else {}))
        if rng.random() < 0.03:
            records.append(rng.choice(["starting worker 3\n", "\n", '{"level": "info", "msg": "hello"}\n']))
    return records


def last_activity(run):
    return max(step.span.end or step.span.start for step in run.steps)


def check(store, records):
    expected = plainly(records)
    assert {summary.trace_id: summary for summary in store.runs()} == {
        t: r.summary for t, r in expected.items()
    }
    failed = {trace for trace, run in expected.items() if run.summary.status == "failed"}
    assert set(store.failed()) == failed
    for trace, run in expected.items():
        assert outline(store.run(trace)) == outline(run)
    latest = store.latest()
    assert latest.trace_id in (failed or expected)
    assert last_activity(latest) == max(last_activity(expected[trace]) for trace in failed or expected)
    first = traffic.trace_id(0)
    linking = {t for t, run in expected.items() if t != first and any(s.span.links for s in run.steps)}
    assert {run.trace_id for run in store.linking_to(first)} == linking
    assert not store.damage


@pytest.mark.parametrize("seed", SEEDS)
def test_indexed(seed, tmp_path):
    records = records_of(seed)
    with Store([write(tmp_path / "t", "".join(records))]) as store:
        check(store, records)


@pytest.mark.parametrize("seed", SEEDS)
def test_in_blocks_on_several_cores(seed, tmp_path, forking):
    records = records_of(seed)
    with Store([write(tmp_path / "t", "".join(records))]) as store:
        if seed % 2:
            store.scan()
        check(store, records)


@pytest.mark.parametrize("seed", SEEDS)
def test_arriving_in_pieces_cut_anywhere(seed, tmp_path, small_blocks):
    records, rng = records_of(seed), random.Random(seed)
    text, path = "".join(records), write(tmp_path / "t", "")
    with Store([path], follow=True) as store:
        while text:
            size = rng.choice([7, 500, 9000])
            append(path, text[:size])
            text = text[size:]
            for entry in store.scan()[:1]:
                store.run(entry.trace_id)
            if size == 9000:
                store.runs()
        check(store, records)


@pytest.mark.parametrize("seed", SEEDS[:10])
def test_end_first(seed, tmp_path, small_blocks, watch):
    records = records_of(seed)
    path = write(tmp_path / "t", "".join(records))
    with Store([path]) as store:
        latest, failed = store.latest().trace_id, len(store.failed())
        glimpse = ending.last_run(store.sources.segments)
    expected = plainly(records)
    assert glimpse.by_id.keys() <= expected[glimpse.trace_id].by_id.keys()
    screen = watch(path)
    final = screen.until(lambda now: (now.runs, now.failed, now.progress) == (len(expected), failed, None))
    assert final.run.trace_id == latest
    assert screen.snapshots[0].provisional
    for now in screen.snapshots:
        assert now.provisional or outline(now.run) == outline(expected[now.run.trace_id])


@pytest.mark.parametrize("seed", SEEDS)
def test_scanned_for_by_id(seed, tmp_path, small_blocks):
    records = records_of(seed)
    with Store([write(tmp_path / "t", "".join(records))]) as store:
        found = {trace: (store.scan_for(trace), run) for trace, run in plainly(records).items()}
    assert any(scanned for scanned, _ in found.values())
    for scanned, run in found.values():
        assert not scanned or outline(scanned) == outline(run)


@pytest.mark.parametrize("seed", SEEDS[:12])
def test_holding_misses_no_run_with_a_needle(seed, tmp_path, forking):
    records = records_of(seed)
    expected = {t for t, run in plainly(records).items() if any("INV-3," in repr(s.span) for s in run.steps)}
    with Store([write(tmp_path / "t", "".join(records))]) as store:
        before_the_index = list(store.map(lambda run: run.trace_id, [b"inv-3,", b"nowhere"]))
        assert [run.trace_id for run in store.holding([b"inv-3,"])] == before_the_index
    assert set(before_the_index) >= expected


@pytest.mark.parametrize("seed", SEEDS)
def test_a_rare_value_is_found_in_whole_runs_without_the_index(seed, tmp_path, forking, monkeypatch):
    monkeypatch.setattr(rare, "LEAST_BYTES", 0)
    records = records_of(seed)
    # The first record has to be a span, or the file is left to the index.
    records.insert(0, traffic.lines(traffic.run(99)))
    halves = [
        write(tmp_path / name, "".join(part)) for name, part in (("a", records[:9]), ("b", records[9:]))
    ]
    expected = plainly(records)
    for text in ("INV-3,", "INV-5,", "nowhere"):
        with Store(halves) as store:
            found = dict(store.map(lambda run: (run.trace_id, outline(run)), [text.lower().encode()]))
            assert not store.ready
        assert found.keys() >= {
            t for t, run in expected.items() if any(text in repr(s.span) for s in run.steps)
        }
        assert found == {trace: outline(expected[trace]) for trace in found}


def test_every_outside_trace_has_the_summary_of_its_full_run(corpus):
    for path in sorted(corpus.glob("captured/*.claims*.otlp.jsonl")):
        records = path.read_text().splitlines()
        if ".logs." in path.name:
            continue
        with Store([str(path)]) as store:
            assert {s.trace_id: s for s in store.runs()} == {
                t: r.summary for t, r in plainly(records).items()
            }


def transcript(rng, number):
    call = {"id": "c", "type": "function", "function": {"name": "pay", "arguments": "{}"}}
    result = rng.choice(["paid", "Error: closed", '{"error": null}', '{"error": "closed"}', "no error"])
    messages = [
        {"role": rng.choice(["system", "user", "assistant"]), "content": f"Ticket {number}"},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c", "content": result},
    ]
    return rng.choice([messages, {"messages": messages}, {"traj": messages, "id": f"talk-{number}"}])


@pytest.mark.parametrize("seed", SEEDS[:6])
def test_transcripts_that_are_indexed_unread(seed, tmp_path, forking):
    rng = random.Random(seed)
    records = [json.dumps(transcript(rng, number)) + "\n" for number in range(40)]
    path = write(tmp_path / "t", "".join(records))
    with Store([path]) as unread, Store([path]) as read:
        expected = read.runs()
        assert unread.failed() == [summary.trace_id for summary in expected if summary.status == "failed"]
        assert unread.runs() == expected
    plain = [build_run(formats.decode(record.encode())).summary for record in records]
    assert [replace(s, trace_id="") for s in expected] == [replace(s, trace_id="") for s in plain]


@pytest.mark.parametrize("seed", SEEDS[:6])
def test_step_records_have_the_summary_of_their_full_run(seed, tmp_path, forking):
    rng = random.Random(seed)
    extras = [{}] * 6 + [
        {"error_code": "none"},
        {"error_code": "E_CLOSED"},
        {"obs_verbatim": "Error: closed"},
    ]
    steps = [
        {"trace_id": f"run-{number}", "seq": seq, "action": f"tool_{seq}", "args_verbatim": {"id": number}}
        | rng.choice(extras)
        for number in range(30)
        for seq in rng.sample(range(12), rng.randrange(1, 6))
    ]
    if seed % 2:
        rng.shuffle(steps)
    records = [json.dumps(step) + "\n" for step in steps]
    expected = {trace: run.summary for trace, run in plainly(records).items()}
    assert {summary.status for summary in expected.values()} == {"ok", "failed"}
    with Store([write(tmp_path / "t", "".join(records))]) as store:
        assert {summary.trace_id: summary for summary in store.runs()} == expected
