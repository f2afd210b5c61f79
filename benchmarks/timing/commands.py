"""Each command on a workload, with the check that its answer is right."""

import re

from .processes import TRACETUI, Finished, require, run
from .workloads import BAD_VALUE, FREQUENT_VALUE, ORIGIN, RARE_VALUE, Workload

CHAIN = rf"(PROVISIONAL|TRACED) +{BAD_VALUE}"
VERDICT = rf"TRACED +{BAD_VALUE} +entered at .{{0,20}}{ORIGIN}"


def runs(workload: Workload, source: str) -> Finished:
    done = run(TRACETUI, "runs", source, "--json")
    found = [listed["status"] == "failed" for listed in done.objects]
    require(
        (len(found), sum(found)) == (workload.runs, workload.failed), f"{sum(found)} of {len(found)} failed"
    )
    return done


def require_origin(answer: dict) -> None:
    origin = (answer["origin"] or {}).get("tool")
    require(
        (answer["verdict"], origin) == ("traced", ORIGIN),
        f"{answer['verdict']} at {origin}: {answer['missing']}",
    )


def walk(workload: Workload, source: str) -> Finished:
    done = run(TRACETUI, "walk", source, "--json")
    (answer,) = done.objects
    require(answer["trace_id"] == workload.latest, "not the latest failure")
    require_origin(answer)
    return done


def search(workload: Workload, source: str, value: str = RARE_VALUE) -> Finished:
    done = run(TRACETUI, "search", value, source, "--json")
    found = len({carrier["trace_id"] for carrier in done.objects})
    require(found == (workload.frequent if value == FREQUENT_VALUE else 1), f"found in {found} runs")
    return done


def audit(workload: Workload, source: str) -> Finished:
    done = run(TRACETUI, "audit", source, "--trace", workload.latest, "--json")
    (answer,) = done.objects
    require(answer["trace_id"] == workload.latest and answer["steps"], "no steps audited")
    return done


def triage(workload: Workload, source: str) -> Finished:
    done = run(TRACETUI, "triage", source, "--json")
    alerts = done.objects
    require(len({a["trace_id"] for a in alerts}) == len(alerts) == workload.failed, f"{len(alerts)} alerts")
    for alert in alerts:
        require_origin(alert)
    return done


def bounds(workload: Workload, source: str) -> Finished:
    # With few runs, the right answer is to propose nothing.
    done = run(TRACETUI, "bounds", source, "--json", statuses=(0, 1))
    require(workload.runs < 100 or re.search(rb"cents.*minimum", done.output), "no minimum on the amount")
    return done


HEADLESS = (runs, walk, search, audit, triage, bounds)
