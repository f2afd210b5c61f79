"""`tracetui triage`: an alert for each failed run, at rest or as a service."""

import argparse
import signal
import sqlite3
import sys
from contextlib import ExitStack, closing

from tracetui import fleet
from tracetui.cli.common import add_sources, notice, opened, progress
from tracetui.model import NotFound, TraceError
from tracetui.plain import counted
from tracetui.report import fleet as report
from tracetui.report import json_line
from tracetui.triage import annotate
from tracetui.triage.alerts import Alert, Herald, alert_for
from tracetui.triage.delivery import Courier
from tracetui.triage.outputs import refuse_sources
from tracetui.triage.service import Service, Settings
from tracetui.triage.state import State

EXAMPLE = """
tracetui triage traces.jsonl
tracetui triage traces.jsonl --follow --state triage.state --exec ./page.sh
"""

_TRIES = 3


def configure(parser: argparse.ArgumentParser) -> None:
    add_sources(parser)
    add = parser.add_argument
    add("--json", action="store_true", help="print one walk object for each failed run")
    add("--annotate", metavar="OUT", help="write a copy with each chain on its run's root span")
    add("--exec", metavar="COMMAND", help="give each alert to this shell command, as JSON on standard input")
    add("--exec-timeout", metavar="SECONDS", type=positive, default=30, help="then stop it and retry (30)")
    add("--follow", action="store_true", help="keep running, and alert on runs that finish from now on")
    add("--state", metavar="FILE", help="with --follow: resume from here after a restart, losing no alert")
    add("--quiet-time", metavar="SECONDS", type=positive, default=60, help="wait this long for a root (60)")
    add("--spool", metavar="MB", type=positive, default=256, help="keep this much of recent runs (256)")


def positive(text: str) -> float:
    if not 0 < float(text) < 1e9:
        raise ValueError(text)
    return float(text)


def run(args: argparse.Namespace) -> int:
    if args.state is not None and not args.follow:
        raise TraceError("--state needs --follow")
    if args.annotate is not None and args.follow:
        raise TraceError("--annotate copies what is there now, and cannot be used with --follow")
    if args.exec is not None and not args.exec.strip():
        raise TraceError("--exec is empty, so no alert would be delivered")
    if args.state is not None:
        refuse_sources(args.state, args.sources)
    try:
        return _triage(args)
    except sqlite3.Error as error:
        raise TraceError(f"cannot use {args.state or 'the spool in TMPDIR'}: {error}") from None


def _triage(args: argparse.Namespace) -> int:
    with ExitStack() as stack:
        state = stack.enter_context(closing(State(args.state)))
        courier = Courier(args.exec, args.exec_timeout, state, notice) if args.exec else None
        if courier:
            stack.callback(courier.close)
        return (_follow if args.follow else _at_rest)(args, state, courier)


def _shown(alert: Alert, args: argparse.Namespace) -> str:
    return json_line(alert.record) if args.json else f"{alert.text}\n"


def _at_rest(args: argparse.Namespace, state: State, courier: Courier | None) -> int:
    with opened(args) as store:
        segments = store.sources.segments
        if args.annotate is not None:
            refuse_sources(args.annotate, [*args.sources, *(segment.name for segment in segments)])
        store.scan(progress())
        alerts = list(store.map(lambda run: alert_for(run, store), failed=True))[::-1]
        if args.annotate is not None:
            roots = {alert.root: annotate.attributes(alert.record) for alert in alerts}
            annotate.write_copy(args.annotate, segments, roots)
            notice(f"wrote {args.annotate}, with {counted(len(roots), 'run')} annotated")
    if not alerts:
        raise NotFound("no run failed")
    lines: list[str] = []
    herald = Herald(state, lambda alert: lines.append(_shown(alert, args)), post=bool(courier))
    for alert in alerts:
        herald.announce(alert)
    if not args.json:
        lines.append(report.groups(fleet.groups(alert.walk for alert in alerts), len(store.index.entries)))
    try:
        print(*lines, sep="\n", flush=True)
    finally:  # `| head` must not cost the pager its alerts.
        _deliver(courier)
    return 0


def _follow(args: argparse.Namespace, state: State, courier: Courier | None) -> int:
    def show(alert: Alert) -> None:
        # In one write, so that a kill cannot come between a line and its end.
        sys.stdout.write(f"{_shown(alert, args)}\n")
        sys.stdout.flush()

    herald = Herald(state, show, post=bool(courier))
    settings = Settings(specs=args.sources, quiet=args.quiet_time, spool=int(args.spool * 2**20))
    service = Service(settings, state, herald, courier, notice)

    def stop(*_: object) -> None:
        service.stopping = True

    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, stop)
    service.run()
    if not service.stopping:
        _deliver(courier)
    elif courier:
        courier.tend()
        courier.close()
        if left := state.undelivered():
            fate = f"kept in {args.state}" if state.durable else "lost; --state would keep them"
            notice(f"{counted(left, 'undelivered alert')} {fate}")
    return 0


def _deliver(courier: Courier | None) -> None:
    if not courier:
        return
    # Leaving by an exception ends the commands that are still running.
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda caught, _: sys.exit(128 + caught))
    if lost := courier.drain(_TRIES):
        raise TraceError(f"{counted(lost, 'alert')} not delivered after {_TRIES} tries")
