from tests.talk import calls, conversation, fails, run_of, span
from tracetui.assembly import seen


def tool(span_id, start, error=None, parent="root", **arguments):
    return span(span_id, parent, start, error=error, name="tool.pay", tool__input=arguments, tool__output="")


ROOT = span("root", end=100)


def test_a_finished_record_replaces_a_running_one_in_either_order():
    running = {key: value for key, value in span("a", "root").items() if key != "end_time"}
    for records in ((running, span("a", "root")), (span("a", "root"), running)):
        run = run_of(ROOT, *records)
        assert (len(run.steps), run.summary.status) == (2, "ok")
    assert run_of(ROOT, running).summary.status == "running"


def test_lost_parents_and_cycles_leave_one_tree_with_every_span():
    run = run_of(span("x", "y", 1), span("y", "x", 2), span("orphan", "lost", 3), ROOT)
    assert [(s.span.span_id, s.depth) for s in run.steps] == [("root", 0), ("x", 1), ("y", 2), ("orphan", 1)]


def test_deep_nesting_and_reversed_siblings():
    deep = run_of(*(span(f"s{i}", f"s{i - 1}" if i else None, i) for i in reversed(range(5000))))
    assert deep.steps[-1].depth == 4999
    wide = run_of(span("c", "root", 3), span("b", "root", 2), span("a", "root", 1), ROOT)
    assert [step.span.span_id for step in wide.steps] == ["root", "a", "b", "c"]


def test_the_symptom_is_the_deepest_failure_under_a_green_root():
    run = run_of(ROOT, span("step", "root", 1, 9, error="x"), tool("pay", 2, "no funds", "step"))
    assert (run.symptom.span.span_id, run.summary.status, run.summary.error) == ("pay", "failed", "no funds")


def test_only_the_same_call_recovers_a_failure():
    assert run_of(ROOT, tool("a", 1, "busy", n=5), tool("b", 3, n=5)).summary.status == "ok"
    assert run_of(ROOT, tool("a", 1, "busy", n=5), tool("b", 3, n=6)).summary.status == "failed"
    run = run_of(ROOT, tool("z", 0, "bad", n=1), tool("a", 1, "busy", n=5), tool("b", 3, n=5))
    assert run.symptom.span.span_id == "z"


def test_a_call_id_that_every_turn_uses_joins_its_own_turn():
    run = conversation(calls("get", {"n": 1}, "one"), calls("get", {"n": 2}, "two"), fails("n", 3))
    assert [s.asker.span.span_id for s in run.timeline if s.kind == "tool"] == ["1", "3", "5"]
    assert [(p.content, s.span.span_id) for p, s in seen(run, run.by_id["5"]) if s] == [
        ("one", "2"),
        ("two", "4"),
    ]


def test_an_asker_is_a_guess_when_the_steps_say_that_one_is_lost():
    model = span("m", "root", 1, step__index=1, gen_ai__input__tool_results=[])
    asked = [span(f"t{n}", "root", 2 * n, step__index=n, tool__input={}) for n in (1, 2)]
    assert [s.asked for s in run_of(ROOT, model, *asked).timeline[1:]] == ["only call", "order"]
