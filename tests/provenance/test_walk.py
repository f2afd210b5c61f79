import pytest

import tracetui
from tests.talk import calls, conversation, fails, finds, run_of, says, span, walked
from tracetui import bundled, provenance
from tracetui.model import NotFound

CLAIMS = bundled.folder("sample_traces") / "claims.jsonl"


def test_the_claims_run_is_walked_to_the_doubtful_reading():
    walk = tracetui.walk(CLAIMS)
    assert [(hop.span_id, hop.value, hop.link) for hop in walk.path] == [
        ("i2", "-4500", "argument"),
        ("i0", "-4500", "derived"),
        ("f2", "20500", "computed"),
        ("f0", "205", "copied"),
        ("d2", "205", "entered"),
    ]
    origin = walk.origin
    assert (walk.verdict, origin.tool, origin.step, origin.field) == (
        "traced",
        "ocr_document",
        4,
        "damage_area_cm2",
    )
    assert origin.signals == ["confidence 0.38, mean 0.81"]
    assert walk.path[1].operands == ["20500", "25000"]
    assert {"a2", "e2", "g2"} <= {branch.span_id for branch in walk.ruled_out}
    assert not {"b2", "d2", "f2"} & {branch.span_id for branch in walk.ruled_out}


@pytest.mark.parametrize(
    ("value", "verdict", "origin"),
    [
        ("POL-55310", "traced", "b2"),
        (20500, "traced", "d2"),
        ("CLM-91077", "traced", "r0"),
        (2050, "absent", None),
    ],
)
def test_any_value_of_the_claims_run(value, verdict, origin):
    walk = tracetui.walk(CLAIMS, value=value)
    assert (walk.verdict, walk.origin and walk.origin.span_id) == (verdict, origin)


def test_later_calls_that_received_the_value_are_listed():
    walk = tracetui.walk(CLAIMS, span="a2", value="CLM-91077")
    assert [place.span_id for place in walk.forward] == ["b2", "c2", "e2", "f2", "i2"]


def test_a_span_that_is_not_there_is_said_to_be_so():
    with pytest.raises(NotFound, match="no span zz"):
        provenance.walk(conversation(), span_id="zz")


def test_an_invented_id_is_laid_at_its_first_writer_through_the_echo():
    walk = walked(
        fails("id", "doc_5e6f7a8b"), calls("open", {"id": "doc_5e6f7a8b"}, "Error: no doc_5e6f7a8b")
    )
    assert (walk.verdict, walk.origin.span_id) == ("fabricated", "1")
    assert [hop.link for hop in walk.path] == ["argument", "copied", "echoed", "invented"]


def test_a_placeholder_is_fabricated_though_its_words_were_said():
    walk = walked(says("user", "Use the March folder."), fails("folder_id", "the id of the March folder"))
    assert walk.verdict == "fabricated"


def test_a_claim_in_the_final_answer_is_fabricated():
    assert walked(says("assistant", "I created ticket T-4471."), value="T-4471").verdict == "fabricated"


def test_a_common_value_needs_a_name_that_agrees():
    assert walked(finds({"page": 1}), finds({"retries": 1}), fails("bags", 1)).verdict == "hypothesis"
    assert walked(finds({"page": 1}), finds({"bags": 1}), fails("bags", 1)).origin.span_id == "4"


@pytest.mark.parametrize(
    ("result", "total", "expression"),
    [
        ({"a": {"price": 412.18}, "b": {"price": 77.31}}, 489.49, "412.18 + 77.31"),
        ({"price": 412.18, "quantity": 7}, 2885.26, "412.18 × 7"),
        ({"price": 412.18, "tax_percent": 8.25}, 446.18, "round(412.18 × (1 + 8.25%))"),
        (
            {"items": [{"price": 12.31, "qty": 3}, {"price": 40.07, "qty": 2}]},
            117.07,
            "12.31 × 3 + 40.07 × 2",
        ),
        ({"paid": 120.55, "cost": 310.12}, -189.57, "120.55 − 310.12"),
    ],
)
def test_exact_arithmetic_is_a_link(result, total, expression):
    walk = walked(finds(result), fails("amount", total))
    assert (walk.verdict, walk.origin.span_id) == ("traced", "2")
    assert expression in walk.path[1].why


def test_a_sum_with_a_rival_is_only_a_candidate():
    prices = [finds({"price": price}) for price in (1100.25, 2250.12, 3020.30, 330.07)]
    walk = walked(*prices, fails("amount", 3350.37))
    assert (walk.verdict, walk.origin) == ("hypothesis", None)
    assert {frozenset(c.operands) for c in walk.candidates[:2]} == {
        frozenset(["1100.25", "2250.12"]),
        frozenset(["3020.3", "330.07"]),
    }


def test_operands_from_two_tools_tie():
    walk = walked(finds({"price": 1100.25}), finds({"fee": 31.17}), fails("amount", 1131.42))
    assert (walk.verdict, walk.origin) == ("traced", None)
    assert {suspect.span_id for suspect in walk.suspects} == {"2", "4"}


def test_a_stated_subtotal_is_a_hop_of_its_own():
    walk = walked(
        finds({"a": {"price": 412.18}, "b": {"price": 77.31}, "fee": 9.63}),
        says("assistant", "The subtotal is $489.49."),
        says("user", "Go on."),
        fails("amount", 499.12),
    )
    assert [hop.link for hop in walk.path] == ["argument", "derived", "derived", "entered"]


@pytest.mark.parametrize(
    ("reading", "origin"),
    [
        ({"area": 205, "confidence": 0.31}, "2"),
        ({"area": 205, "area_confidence": "low"}, "2"),
        ({"area": 205, "truncated": True}, "2"),
        ("area: 205 cm2 (confidence 38%)\ndepth: 3", "2"),
        ("area: 205 cm2, depth: 3 (confidence 38%)", "4"),
        ({"area": 205, "warnings": ["page 2 is folded"]}, "2"),
        ({"area": 205, "depth": 3, "depth_confidence": 0.2}, "4"),
        ({"area": {"value": 205, "confidence": 0.95}, "depth": {"value": 3, "confidence": 0.2}}, "4"),
        ({"area": 205, "fraud_score": 0.02, "min_confidence": 0.2}, "4"),
    ],
)
def test_only_a_warning_about_the_value_passed_on_moves_the_origin(reading, origin):
    walk = walked(finds(reading), calls("estimate", {"area": 205}, {"cost": 20711}), fails("cost", 20711))
    assert (walk.verdict, walk.origin.span_id) == ("traced", origin)


@pytest.mark.parametrize(
    "turns",
    [
        (says("user", "It is 2026-05-01. Book May 20th."), fails("date", "2023-05-20")),
        (says("user", "Book tomorrow."), fails("date", "2026-05-02")),
        (says("user", "Book for José Müller."), fails("name", "Jose Muller")),
        (finds({"folder": "vault7", "file": "scan.pdf"}), fails("path", "vault7/scan.pdf")),
        (finds("\n".join(f"{line}\tpass" for line in range(1, 400))), fails("timeout", 317)),
        (says("user", "What is the weather in Leeds?"), fails("query", "Leeds weather", "timed out")),
    ],
)
def test_what_could_have_been_reshaped_gets_no_origin(turns):
    walk = walked(*turns)
    assert (walk.verdict, walk.origin) == ("hypothesis", None)


def test_a_redacted_result_is_a_gap_and_not_a_dead_branch():
    walk = walked(finds("__REDACTED__"), fails("id", "K-99812"))
    assert (walk.verdict, walk.origin) == ("unknown", None)
    assert walk.missing and "2" not in {branch.span_id for branch in walk.ruled_out}


def test_of_several_arguments_the_invented_one_is_picked_and_the_choice_is_said():
    walk = walked(finds({"id": "K-99812"}), fails("card", "C-55501", "refused", id="K-99812", mode="fast"))
    assert (walk.verdict, walk.symptom.value) == ("fabricated", "C-55501")
    assert "picked" in walk.notes[0]
    assert "K-99812" in {suspect.value for suspect in walk.suspects}


def test_a_chain_as_long_as_the_run_needs_no_recursion():
    steps = [calls("next", {"n": 100_003 + 7 * i}, {"n": 100_010 + 7 * i}) for i in range(600)]
    walk = walked(finds({"n": 100_003, "confidence": 0.1}), *steps, fails("n", 100_003 + 7 * 600))
    assert (walk.origin.span_id, len(walk.path)) == ("2", 1203)


@pytest.mark.parametrize(
    ("trace", "asker", "value", "verdict", "near"),
    [
        ("0", None, "255", "traced", None),
        ("26", None, "credit_card_7334", "fabricated", "7334"),
        ("70", "18", "credit_card_5634230", "fabricated", "gift_card_5634230"),
        ("150", "24", "certificate_7504069", "traced", None),
    ],
)
def test_worked_cases_from_real_runs(corpus, trace, asker, value, verdict, near):
    with tracetui.load(corpus / "public/tau-bench/gpt-4o-airline.json") as traces:
        # These name the message that asks; its result is the next one.
        walk = tracetui.walk(traces, trace, asker and str(int(asker) + 1))
    assert (walk.symptom.value, walk.verdict) == (value, verdict)
    assert near is None or [near] in [candidate.operands for candidate in walk.candidates]


def test_a_sub_agent_that_hangs_beside_its_tool_is_entered():
    task = "find the parcel for the depot"
    run = run_of(
        span("root", end=100, run__input="Ship it."),
        span(
            "ask", "root", 1, 50, tool__input={"task": task}, tool__output="It is PX-48291", tool__call_id="a"
        ),
        span("agent", "root", 2, 49, run__input=task),
        span("m1", "agent", 3, gen_ai__input__tool_results=[]),
        span("find", "agent", 5, tool__input={}, tool__output={"id": "PX-48291"}, tool__call_id="b"),
        span("m2", "agent", 7, gen_ai__input__tool_results=["b"]),
    )
    assert provenance.walk(run, "ask", "PX-48291").origin.span_id == "find"


@pytest.mark.parametrize(
    "extra", [{"partial_refund": True}, {"hazard_warning": "flammable"}, {"warnings": "0"}]
)
def test_a_business_fact_is_no_warning(extra):
    walk = walked(
        finds({"area": 205, **extra}), calls("price", {"area": 205}, {"cost": 711}), fails("cost", 711)
    )
    assert walk.origin.span_id == "4"


def test_a_call_whose_result_message_is_lost_is_a_gap():
    assert (
        walked(finds({"id": "K-99812"})[:1], says("user", "Go on."), fails("id", "K-99812")).verdict
        == "unknown"
    )


def test_a_postcode_is_not_an_id_without_its_prefix():
    assert walked(says("user", "My zip is 94107."), fails("account", "ACC-94107")).verdict == "fabricated"


@pytest.mark.parametrize("repair", [1000, 11000, 20500, 90000])
@pytest.mark.parametrize("deductible", [5000, 25000, 75000])
def test_round_amounts_are_linked_where_the_prompt_gives_the_formula(repair, deductible):
    walk = walked(
        says("system", "The payout is the repair cost less the deductible."),
        finds({"deductible_cents": deductible, "limit_cents": 1450000, "parts": ["a", "b"]}),
        finds({"repair_cents": repair, "premium_cents": 48000}),
        fails("payout_cents", repair - deductible),
    )
    assert (walk.verdict, walk.path[1].operands) == ("traced", [str(repair), str(deductible)])


def test_a_value_is_found_whole_in_a_very_long_text():
    filler = "line 120500 of a log, at 20.5 ms\n" * 3000
    assert walked(finds(f"{filler}total 2,050 due\n{filler}"), fails("size", 2050)).verdict == "traced"
    assert walked(finds(f"{filler}ref K-20501\n{filler}"), fails("id", "K-2050")).candidates[0].operands == [
        "K-20501"
    ]
