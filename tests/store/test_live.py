import gzip
import json
import os

from tests.store.traffic import append, lines, run, trace_id, transcript, write
from tracetui.sources import content
from tracetui.store import Store, ending


def test_the_end_comes_first_and_an_early_failure_replaces_it(tmp_path, small_blocks, watch):
    screen = watch(write(tmp_path / "t", lines(run(0, "red"), *map(run, range(1, 30)))))
    final = screen.until(lambda now: now.run and now.progress is None)
    first = screen.snapshots[0]
    assert (first.provisional, first.run.trace_id) == (True, trace_id(29))
    before_the_index = next(now for now in screen.snapshots if not now.provisional)
    assert (before_the_index.run.trace_id, before_the_index.runs) == (trace_id(0), 0)
    assert final.run.trace_id == trace_id(0)
    assert (final.runs, final.failed, final.latest_failed, final.progress) == (30, 1, trace_id(0), None)


def test_the_look_back_takes_the_last_failure_that_stood_in_any_source(tmp_path, small_blocks):
    endings = {3: "red", 12: "green error", 20: "recovered"}
    runs = [run(number, endings.get(number, "ok")) for number in range(60)]
    with Store([write(tmp_path / "a", lines(*runs[:15])), write(tmp_path / "b", lines(*runs[15:]))]) as store:
        assert ending.earlier_failure(store.sources.segments).trace_id == trace_id(12)
        assert ending.earlier_failure(store.sources.segments[1:]) is None


def test_a_compressed_file_is_unpacked_before_it_is_indexed(tmp_path, small_blocks, watch, monkeypatch):
    monkeypatch.setattr(content, "_STEP", 4000)
    monkeypatch.setattr(content, "_PIECE", 4000)
    text = lines(*(run(number, "red" if number == 398 else "ok") for number in range(400)))
    (tmp_path / "t").write_bytes(gzip.compress(text.encode()))
    screen = watch(str(tmp_path / "t"))
    screen.until(lambda now: (now.runs, now.progress) == (400, None))
    assert screen.snapshots[0].provisional
    verdict = next(now for now in screen.snapshots if not now.provisional)
    assert (verdict.run.trace_id, verdict.runs) == (trace_id(398), 0)


def test_a_tail_that_looks_whole_is_completed_by_the_scan(tmp_path, small_blocks, watch):
    spread = run(40, "red")
    screen = watch(write(tmp_path / "t", lines(spread[:2], *map(run, range(30)), spread[2:])))
    screen.showing(trace_id(40), spans=len(spread))
    assert len(screen.snapshots[0].run.steps) == len(spread) - 2


def test_the_verdict_comes_before_the_index_unless_another_run_links_to_it(tmp_path, small_blocks):
    helper = run(1)
    helper[-1]["links"] = [trace_id(2)]
    with Store([write(tmp_path / "t", lines(run(0, "red"), helper, run(2, "red")))]) as store:
        assert store.scan_for(trace_id(2)) is None
        assert store.scan_for(trace_id(0)).summary.status == "failed"
        assert (store.linking_to(trace_id(0)), store.index.entries) == ([], {})
        assert [one.trace_id for one in store.linking_to(trace_id(2))] == [trace_id(1)]


def test_a_transcript_at_the_end_is_given_no_index_until_it_is_counted(tmp_path, small_blocks):
    text = "".join(json.dumps(transcript(f"task {n} " + "x" * 900)) + "\n" for n in range(60))
    with Store([write(tmp_path / "t", text)]) as store:
        glimpse = ending.last_run(store.sources.segments)
    assert (glimpse.trace_id, glimpse.summary.label[:7]) == (ending.UNNUMBERED, "task 59")


def test_a_missing_file_is_waited_for_and_spans_appear_as_written(tmp_path, watch):
    path, spans = str(tmp_path / "t"), run(0)
    screen = watch(path)
    assert screen.until(lambda now: not now.provisional).run is None
    append(path, lines(spans[:2]))
    assert screen.showing(trace_id(0), spans=2).run.summary.status == "running"
    append(path, lines(spans[2:]))
    assert screen.showing(trace_id(0), spans=len(spans)).run.summary.status == "ok"


def test_a_failure_that_arrives_takes_the_screen_whatever_its_clock_says(tmp_path, watch):
    path = write(tmp_path / "t", lines(run(5, "red")))
    screen = watch(path)
    shown = screen.showing(trace_id(5)).run
    append(path, lines(run(6)))
    assert screen.until(lambda now: now.runs == 2).run is shown
    append(path, lines(run(1, "green error")))
    assert screen.showing(trace_id(1)).failed == 2


def test_a_failure_that_recovers_gives_the_screen_back(tmp_path, watch):
    path, spans = write(tmp_path / "t", lines(run(0, "red"))), run(1, "recovered")
    screen = watch(path)
    append(path, lines(spans[:-2]))
    screen.showing(trace_id(1))
    append(path, lines(spans[-2:]))
    assert screen.showing(trace_id(0)).failed == 1


def test_a_pinned_run_stays_while_failures_are_counted(tmp_path, watch):
    path = write(tmp_path / "t", lines(run(0), run(1)))
    screen = watch(path, trace="0001")
    screen.showing(trace_id(0))
    append(path, lines(run(2, "red"), run(3, "recovered")))
    now = screen.until(lambda now: (now.runs, now.failed) == (4, 1))
    assert (now.run.trace_id, now.latest_failed) == (trace_id(0), trace_id(2))
    screen.live.focus(None)
    screen.showing(trace_id(2))


def test_a_run_that_is_asked_for_is_shown_when_it_comes(tmp_path, watch):
    path = write(tmp_path / "t", lines(run(0)))
    screen = watch(path, trace="ticket-9")
    assert screen.until(lambda now: "ticket-9" in now.problem).run is None
    append(path, lines(run(1, label="ticket-9")))
    assert screen.showing(trace_id(1)).problem == ""


def test_a_run_goes_on_across_a_rotation(tmp_path, watch):
    path, spans = str(tmp_path / "t"), run(0, "red")
    append(path, lines(spans[:3]))
    screen = watch(path)
    screen.showing(trace_id(0), spans=3)
    os.rename(path, tmp_path / "t.1")
    append(path, lines(spans[3:]))
    assert screen.showing(trace_id(0), spans=len(spans)).notices


def test_a_file_with_no_traces_says_what_it_holds(tmp_path, watch):
    watch(write(tmp_path / "t", '{"resourceMetrics": []}\n')).until(lambda now: "OTLP metrics" in now.problem)


def test_damage_is_counted_as_it_arrives(tmp_path, watch):
    path = write(tmp_path / "t", lines(run(0, "unfinished")))
    screen = watch(path)
    screen.showing(trace_id(0))
    append(path, '{"name": "tool.pay", "attrib\n')
    assert screen.until(lambda now: now.run.damage).damage == 1
