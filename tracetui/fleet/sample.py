"""A generated fleet of claims runs with planted faults, for `tracetui demo fleet` and the benchmarks."""

import heapq
import json
import random
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

FAULTS = {
    "misread": 0.06,  # OCR drops a digit, and the payout comes out negative
    "misread and paid": 0.02,  # the same under a small deductible: the run stays green, and underpays
    "invented": 0.015,  # the model makes up a policy id
    "mistyped": 0.01,  # the user asks about a claim that does not exist
    "delegated": 0.01,  # a sub-agent, in a linked trace, hands back a garage that has closed
    "unrecorded": 0.007,  # a bad policy id, from a model call whose context was not recorded
}
"""Each kind of fault, with its share of the runs."""

_EPOCH_MS = 1_793_692_800_000
_PROMPT = "You triage motor claims. The payout is the repair cost less the policy deductible."


class Planted:
    """The spans of one run and its sub-agent, in the order they were written, and the fault in them."""

    def __init__(self, rng: random.Random, start_ms: int, fault: str = "") -> None:
        self.trace_id = f"{rng.getrandbits(64):016x}"
        self.fault = fault
        self.failed = False
        self.spans: list[dict[str, Any]] = []
        self._rng = rng
        self._start = self._clock = start_ms
        self._calls: list[str] = []

    def call(self, tool: str, arguments: Any, result: Any = None, *, error: str = "", **more: Any) -> None:
        """One step: a model call, and the tool that it asked for."""
        step = len(self._calls) + 1
        asked: dict[str, Any] = {"step.index": step, "gen_ai.request.model": "m-large-2026-09"}
        if not (error and self.fault == "unrecorded"):
            asked["gen_ai.input.tool_results"] = list(self._calls)
        self._span("llm.completion", f"m{step}", asked)
        self._calls.append(f"call_{self._rng.getrandbits(32):08x}")
        did = {"step.index": step, "tool.call_id": self._calls[-1], "tool.input": arguments, **more}
        self._span(
            f"tool.{tool}", f"t{step}", did if result is None else did | {"tool.output": result}, error
        )

    def delegate(self, tool: str, task: str, garage: str) -> None:
        """A step whose tool runs a sub-agent in a trace of its own."""
        self.call(tool, {"task": task}, {"garage_id": garage})
        caller = self.spans[-1]
        agent = Planted(self._rng, caller["start_time"] + 1)
        agent.call("search_garages", {"cover": "comprehensive"}, {"garage_id": garage})
        agent.finish("run.garage_finder", task, {"run.output": garage})
        caller["end_time"] = self._clock = agent._clock + 1
        caller["links"] = [{"trace_id": agent.trace_id, "span_id": "r0"}]
        self.spans[-1:] = [*agent.spans, caller]

    def finish(self, name: str, task: str, attributes: dict[str, Any]) -> None:
        self._span(name, "r0", attributes | {"run.input": task}, "a tool failed" if self.failed else "")
        self.spans[-1] |= {"parent_span_id": None, "start_time": self._start}

    def _span(self, name: str, span_id: str, attributes: dict[str, Any], error: str = "") -> None:
        start = self._clock + 10
        self._clock = start + self._rng.randrange(300, 2500)
        self.failed |= bool(error)
        self.spans.append(
            {
                "name": name,
                "trace_id": self.trace_id,
                "span_id": span_id,
                "parent_span_id": "r0",
                "start_time": start,
                "end_time": self._clock,
                "status": {"code": "ERROR", "message": error} if error else {"code": "OK"},
                "attributes": attributes,
            }
        )


def lines() -> Iterator[str]:
    """The demo's fleet, as the lines of a trace file."""
    return (json.dumps(span) + "\n" for span in interleaved(runs(300)))


def runs(count: int, faults: Mapping[str, float] = FAULTS, seed: int = 1) -> Iterator[Planted]:
    """Runs in order of starting, about twenty going at any time, with each fault in its exact share."""
    rng = random.Random(seed)
    plan = [fault for fault, share in faults.items() for _ in range(round(share * count))]
    plan += [""] * (count - len(plan))
    rng.shuffle(plan)
    for index, fault in enumerate(plan):
        run = Planted(rng, _EPOCH_MS + index * 700, fault)
        claim = f"CLM-{91000 + index}"
        if fault == "mistyped":
            claim = claim.replace("9", "O", 1)
        _settle(run, claim, rng)
        about = {"run.label": claim, "run.system_prompt": _PROMPT}
        run.finish("run.claims_triage", f"Triage claim {claim}.", about)
        yield run


def interleaved(planted: Iterable[Planted]) -> Iterator[dict[str, Any]]:
    """Every span at the moment it ends, as an exporter writes them."""
    waiting: list[tuple[int, int, int, dict[str, Any]]] = []
    for index, run in enumerate(planted):
        while waiting and waiting[0][0] <= run.spans[-1]["start_time"]:
            yield heapq.heappop(waiting)[-1]
        for position, span in enumerate(run.spans):
            heapq.heappush(waiting, (span["end_time"], index, position, span))
    yield from (entry[-1] for entry in sorted(waiting))


def _settle(run: Planted, claim: str, rng: random.Random) -> None:
    if run.fault == "mistyped":
        run.call("fetch_claim", {"claim_id": claim}, error=f"NotFound: no claim {claim}")
        return
    policy, document = f"POL-{rng.randrange(50000, 60000)}", f"DOC-{rng.randrange(7000, 9000)}"
    deductible = {"misread": 25000, "misread and paid": 10000}.get(run.fault) or rng.choice((10000, 25000))
    found = {"policy_id": policy, "deductible_cents": deductible, "documents": [document]}
    run.call("fetch_claim", {"claim_id": claim}, found)
    area = _read_area(run, document, rng)
    run.call("estimate_repair", {"claim_id": claim, "damage_area_cm2": area}, {"repair_cents": area * 100})
    if run.fault in ("invented", "unrecorded"):
        policy = f"policy_{rng.getrandbits(24):06x}"
        run.call("fetch_policy", {"policy_id": policy}, error=f"NotFound: no policy {policy}")
    elif run.fault == "delegated":
        garage = f"GAR-{rng.randrange(100, 1000)}"
        run.delegate("find_garage", f"Find an approved garage for claim {claim}.", garage)
        run.call("book_repair", {"garage_id": garage}, error=f"BookingError: garage {garage} has closed")
    else:
        payout = area * 100 - deductible
        refusal = f"ValidationError: payout_cents must be non-negative, got {payout}" if payout < 0 else ""
        decision = {"claim_id": claim, "decision": "approve", "payout_cents": payout}
        run.call("write_decision", decision, None if refusal else {"written": True}, error=refusal)


def _read_area(run: Planted, document: str, rng: random.Random) -> int:
    if run.fault.startswith("misread"):
        # One form's template is misread the same way every time, so several runs share the value.
        area, confidence = rng.choice((205, 205, 205, 131, 187, 228, 243)), rng.uniform(0.28, 0.44)
    else:
        area, confidence = round(rng.triangular(700, 4600, 1900)), rng.uniform(0.78, 0.97)
    scores: dict[str, Any] = {
        "ocr.field.damage_area_cm2.value": area,
        "ocr.field.damage_area_cm2.confidence": round(confidence, 2),
        "ocr.mean_confidence": round(rng.uniform(0.79, 0.88), 2),
    }
    run.call("ocr_document", {"document_id": document}, **scores)
    return area
