"""Checks `triage` on a fleet with planted faults: at rest, then live through rotations and a kill.

    python benchmarks/triage.py [RUNS]

It exits with an error unless every failed run gets its one right alert, and no other run gets any.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from tracetui.fleet import sample

TRACETUI = [sys.executable, "-m", "tracetui"]

# For each fault: the verdict, the origin's span, and the group.
TRUTH = {
    "misread": ("traced", "t2", "entered at ocr_document.damage_area_cm2"),
    "invented": ("fabricated", "m4", "fabricated by the model, for fetch_policy.policy_id"),
    "mistyped": ("traced", "r0", "entered in the user's words, and failed at fetch_claim.claim_id"),
    "delegated": ("traced", "t1", "entered at search_garages.garage_id"),
    "unrecorded": ("unknown", None, "unknown: no origin, failed at fetch_policy.policy_id"),
}


class Wrong(AssertionError):
    pass


class Service:
    """`triage --follow --json` as a process, with its output in files that outlive it."""

    def __init__(self, folder, *arguments, stdin=subprocess.DEVNULL):
        self._out, self._err = folder / "alerts.out", folder / "notices.out"
        with self._out.open("ab") as out, self._err.open("wb") as err:
            command = [*TRACETUI, "triage", "--follow", "--json", *map(str, arguments)]
            self.process = subprocess.Popen(command, stdin=stdin, stdout=out, stderr=err, cwd=folder)

    def __enter__(self):
        try:
            self.until(lambda: "following" in self.notices)
        except Wrong:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    @property
    def alerts(self):
        return [json.loads(line) for line in self._out.read_text().split("\n")[:-1]]

    @property
    def count(self):
        return self._out.read_bytes().count(b"\n")

    @property
    def notices(self):
        return self._err.read_text()

    def until(self, condition, seconds=120):
        deadline = time.monotonic() + seconds
        while not condition():
            if time.monotonic() > deadline or (self.process.poll() is not None and not condition()):
                raise Wrong(f"gave up waiting, after {self.count} alerts: {self.notices[-2000:]}")
            time.sleep(0.02)

    def stop(self):
        self.process.terminate()
        return self.process.wait(60)


def append(path, spans):
    with path.open("a") as file:
        file.writelines(json.dumps(span) + "\n" for span in spans)


def check_alerts(alerts, failed, rootless):
    counts = Counter(alert["trace_id"] for alert in alerts)
    if counts != Counter(failed.keys()):
        raise Wrong(f"missed {len(failed.keys() - counts)}; extra {counts - Counter(failed.keys())}")
    for alert in alerts:
        name = alert["trace_id"]
        said = alert["verdict"], alert["origin"] and alert["origin"]["span_id"]
        if said != TRUTH[failed[name]][:2] or alert["complete"] == (name in rootless):
            raise Wrong(f"run {name}, {failed[name]}: {said}, complete={alert['complete']}")
        if (alert["key"], alert["revision"]) != (name, 1):
            raise Wrong(f"run {name} came as {alert['key']}, revision {alert['revision']}")


def at_rest(folder, spans, failed, rootless):
    path = folder / "whole.jsonl"
    append(path, spans)
    lines = subprocess.check_output([*TRACETUI, "triage", path, "--json"], text=True).splitlines()
    check_alerts([json.loads(line) for line in lines], failed, rootless)
    text = subprocess.check_output([*TRACETUI, "triage", path], encoding="utf-8")
    for fault, count in Counter(failed.values()).items():
        if f" {count:,} of {len(failed):,} {TRUTH[fault][2]}\n" not in text:
            raise Wrong(f"no group of {count} for {fault}")


def live(folder, spans, failed, rootless, quiet):
    """Returns how many alerts the kill made it repeat, and the second process's peak memory in MB."""
    path = folder / "live.jsonl"
    append(path, sample.interleaved(sample.runs(100, seed=2)))  # history, which pages nobody
    parts = [spans[len(spans) * n // 6 : len(spans) * (n + 1) // 6] for n in range(6)]
    arguments = (path, "--state", folder / "state")

    def ended_in(count):
        roots = (span for part in parts[:count] for span in part if not span["parent_span_id"])
        return sum(span["trace_id"] in failed for span in roots)

    with Service(folder, *arguments) as service:
        append(path, parts[0])
        path.rename(folder / "live.jsonl.1")
        append(path, parts[1])
        before = ended_in(2)
        service.until(lambda: service.count >= before)
        append(path, parts[2])
        service.until(lambda: service.count > before)
    append(path, parts[3])
    path.rename(folder / "live.jsonl.2")
    append(path, parts[4])
    with Service(folder, *arguments, "--quiet-time", quiet) as service:
        shutil.copy(path, folder / "live.jsonl.3")
        os.truncate(path, 0)
        append(path, parts[5])
        service.until(lambda: service.count >= len(failed))
        service.until(lambda: failed.keys() <= {alert["trace_id"] for alert in service.alerts})
        peak = _peak_memory(service.process.pid)
        service.stop()
    alerts = service.alerts
    once = list({json.dumps(alert): alert for alert in alerts}.values())
    if len(alerts) - len(once) > 1:
        raise Wrong(f"one kill repeated {len(alerts) - len(once)} alerts")
    check_alerts(once, failed, rootless)
    return len(alerts) - len(once), peak


def _peak_memory(pid):
    status = Path(f"/proc/{pid}/status")
    return int(status.read_text().partition("VmHWM:")[2].split()[0]) // 1024 if status.exists() else None


def accept(folder, count, quiet=5):
    runs = list(sample.runs(count))
    failed = {run.trace_id: run.fault for run in runs if run.failed}
    # The process of every tenth misread run dies before it writes its root.
    rootless = set([name for name, fault in failed.items() if fault == "misread"][::10])
    spans = [s for s in sample.interleaved(runs) if s["parent_span_id"] or s["trace_id"] not in rootless]
    at_rest(folder, spans, failed, rootless)
    repeated, peak = live(folder, spans, failed, rootless, quiet)
    return (
        f"{count:,} runs, {len(failed):,} failed, {len(rootless):,} with no root: one right alert each,"
        f" at rest and live. Repeated after the kill: {repeated}. Peak memory of the service: {peak} MB."
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print(accept(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 10_000))
