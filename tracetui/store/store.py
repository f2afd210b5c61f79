"""The store's face: lists, finds and opens runs. Every method may be called from any thread."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, starmap
from typing import TypeVar

from tracetui.assembly.run import label_from
from tracetui.formats.skim import trace_of
from tracetui.model import Damage, NotFound, Run, RunSummary, TraceError
from tracetui.plain import masked
from tracetui.sources import Gone, Sources
from tracetui.store import turns, workers
from tracetui.store.damage import numbered
from tracetui.store.ending import whole_run
from tracetui.store.index import Entry, last_of, newest_first, oldest_first
from tracetui.store.loading import Loader, Summariser
from tracetui.store.rare import rare_runs
from tracetui.store.records import PLACE_BYTES
from tracetui.store.scanner import Progress, Scanned, Scanner, descriptors
from tracetui.store.sieve import may_hold
from tracetui.store.survey import Wants

Result = TypeVar("Result")

JOB_RECORDS = 400
"""About how many records a worker is given to build runs from at a time."""
_SUMMARIES_AT_ONCE = 20_000
_NAMED = 4


class Store:
    """The first call that needs the index builds it. After that only `scan` takes in new data."""

    def __init__(self, specs: Sequence[str], follow: bool = False) -> None:
        self.sources = Sources(specs, follow=follow)
        self._follow = follow
        self._scanning = threading.RLock()
        self._unlinked: str | None = None
        """A run that `scan_for` found no link to."""
        self._start_afresh()

    def __enter__(self) -> "Store":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.sources.close()

    def scan(self, progress: Progress | None = None) -> list[Entry]:
        """Indexes whatever has not been read yet, and returns the runs that grew."""
        return _runs_among(self._scan(Wants(), progress).grown)

    def scan_for(self, trace_id: str) -> Run | None:
        """One run ahead of the index, ready to be walked without it. None if it has to wait for the index."""
        run = whole_run(self.sources.segments, trace_id)
        self._unlinked = run.trace_id if run else None
        return run

    def runs(self, progress: Progress | None = None) -> list[RunSummary]:
        """Oldest first."""
        entries = oldest_first(self._entries(Wants(summaries=True), progress).values())
        return self.summaries(entries)

    def listed(self) -> list[Entry]:
        """As `runs`, at once: each entry has its summary only if that has been made."""
        return oldest_first(self._entries().values())

    def summaries(self, entries: Sequence[Entry]) -> list[RunSummary]:
        known = [entry.summary for entry in entries]
        lacking = [entry for entry, summary in zip(entries, known, strict=True) if not summary]
        # Workers are sent all their jobs at the start, which for every run would double the index's memory.
        shares = (lacking[at : at + _SUMMARIES_AT_ONCE] for at in range(0, len(lacking), _SUMMARIES_AT_ONCE))
        fresh = chain.from_iterable(map(self._summarised, shares))
        return [summary or next(fresh) for summary in known]

    def failed(self) -> list[str]:
        """The ids of the failed runs, oldest first."""
        self._entries()
        summaries = self.summaries(oldest_first(self.index.suspects.values()))
        return [summary.trace_id for summary in summaries if summary.status == "failed"]

    def get(self, trace_id: str) -> Run | None:
        entry = self._entries().get(trace_id)
        return next(self._open([entry]), None) if entry else None

    def run(self, trace_id: str) -> Run:
        if not (entry := self._entries().get(trace_id)):
            raise NotFound(f"no run has the id {trace_id}")
        return self._load(entry)

    def find(self, query: str) -> str:
        """The id of the run that has this id, this start of one, or this label."""
        entries = self._entries()
        for spelling in (query, trace_of(query)):
            if spelling in entries:
                return spelling
        prefixes = (query, query.lower().removeprefix("0x") or query)
        found = [trace_id for trace_id in list(entries) if trace_id.startswith(prefixes)]
        if len(found) != 1:
            labels = {query, masked(query), label_from(query)} - {""}
            found = [summary.trace_id for summary in self.runs() if summary.label in labels] or found
        if not found:
            raise NotFound(f"no run has the id or label {query}")
        if len(found) > 1:
            named = ", ".join(found[:_NAMED]) + (", ..." if len(found) > _NAMED else "")
            raise TraceError(f"{query} could be any of {len(found)} runs: {named}")
        return found[0]

    def latest(self) -> Run:
        """The failed run that ended last, else the run that did."""
        entries = self._entries()
        suspects = newest_first(entry for entry in list(self.index.suspects.values()) if entry.failed)
        failed = next((run for run in self._open(suspects) if run.summary.status == "failed"), None)
        if not entries:
            raise NotFound("no runs yet")
        return failed or self._load(last_of(list(entries.values())))

    def holding(self, needles: Sequence[bytes] = (), failed: bool = False) -> Iterator[Run]:
        """The runs whose lower-cased bytes hold any needle, or all runs if there is none. Newest first."""
        return self.sweep(self._candidates(needles, failed), needles, failed)

    def sweep(
        self, entries: list[Entry], needles: Sequence[bytes] = (), failed: bool = False
    ) -> Iterator[Run]:
        """These runs, as far as they are still there. None is kept once the next is asked for."""
        for entry in entries:
            turns.give_way()
            with self._loader.briefly(entry):
                for run in self._open([entry] if self._loader.may_hold(entry, needles) else ()):
                    if not failed or run.summary.status == "failed":
                        yield run

    def map(
        self, work: Callable[[Run], Result], needles: Sequence[bytes] = (), failed: bool = False
    ) -> Iterator[Result]:
        """`work` on each run of `holding`, on every core if there are many. Its results must pickle."""

        def each(entries: list[Entry]) -> Iterator[Result]:
            return map(work, self.sweep(entries, needles, failed))

        rare = None if self._scanned else rare_runs(self.sources.segments, needles)
        entries = self._candidates(needles, failed) if rare is None else newest_first(rare)
        return workers.spread(each, _jobs(entries), fds=None)

    def linking_to(self, trace_id: str) -> Sequence[Run]:
        if trace_id == self._unlinked and not self._scanned:
            return []
        self._entries()
        return self._neighbours(self.index.linking.get(trace_id, {}).keys() - {trace_id})

    def within(self, start: int, end: int, text: str = "") -> Sequence[Run]:
        self._entries()
        return self._neighbours(self.index.clock.within(start, end), text)

    def around(self, start: int, end: int, text: str = "") -> Sequence[Run]:
        self._entries()
        return self._neighbours(self.index.clock.around(start, end), text)

    @property
    def ready(self) -> bool:
        """The index is built, so no call waits for it."""
        return self._scanned

    @property
    def damage(self) -> list[Damage]:
        """The unreadable records. A file that gave no span at all is no trace file, and has none."""
        return numbered(chain.from_iterable(self._scanner.flaws_in_traces()), self.sources.segments)

    @property
    def damage_count(self) -> int:
        return sum(map(len, self._scanner.flaws_in_traces()))

    @property
    def notices(self) -> list[str]:
        return self.sources.notices + (self._without_traces(named_only=True) if self.index.entries else [])

    @property
    def why_empty(self) -> str:
        """One line on why the sources gave no run, or "" if they gave nothing at all."""
        if self.index.has_logs:
            return "the sources hold only log records; name the file with their spans too"
        reasons = self._without_traces(named_only=True) or self._without_traces(named_only=False)
        return "; ".join(reasons[:2]) + (f"; and {len(reasons) - 2} more like these" if reasons[2:] else "")

    def _scan(self, wants: Wants, progress: Progress | None = None) -> Scanned:
        with self._scanning:
            if self._follow:
                self.sources.refresh()
            try:
                scanned = self._scanner.scan(wants, progress)
            except BaseException:
                # Half an index would give wrong answers to a caller that goes on after Ctrl+C.
                self._start_afresh()
                raise
            self._scanned = True
        return scanned

    def _start_afresh(self) -> None:
        self._scanner = Scanner(self.sources.segments)
        self.index = self._scanner.index
        self._loader = Loader(self.sources.segments, self._scanner.flaws)
        self._scanned = False

    def _entries(self, wants: Wants | None = None, progress: Progress | None = None) -> dict[str, Entry]:
        if not self._scanned:
            with self._scanning:
                if not self._scanned:
                    self._scan(wants or Wants(), progress)
        if not self.index.entries and not self._follow:
            raise TraceError(self.why_empty or "the sources hold no traces")
        return self.index.entries

    def _candidates(self, needles: Sequence[bytes], failed: bool) -> list[Entry]:
        with self._scanning:
            if not needles:
                found = list(self._entries().values())
            elif self._scanned:
                found = self._scanner.matching(needles)
            else:
                found = _runs_among(self._scan(Wants(needles=needles)).matches)
            self._entries()
        return newest_first([entry for entry in found if entry.failed] if failed else found)

    def _neighbours(self, trace_ids: Iterable[str], text: str = "") -> list[Run]:
        def fits(entry: Entry) -> bool:
            # The run that is being walked is its own neighbour, and a long one is not worth reading again.
            at_hand = len(entry.places) > JOB_RECORDS * PLACE_BYTES and self._loader.holds(entry)
            records = self._loader.records(entry) if text and not at_hand else None
            return not records or may_hold(records, text)

        entries = filter(None, map(self.index.entries.get, trace_ids))
        return list(self._open(filter(fits, oldest_first(entries))))

    def _open(self, entries: Iterable[Entry]) -> Iterator[Run]:
        """The runs whose bytes are still there."""
        for entry in entries:
            with suppress(Gone):
                yield self._load(entry)

    def _load(self, entry: Entry) -> Run:
        size = len(entry.places)
        run = self._loader.run(entry)
        _keep(entry, size, run.summary)
        return run

    def _summarised(self, entries: list[Entry]) -> list[RunSummary]:
        sizes = [len(entry.places) for entry in entries]
        segments, jobs = self.sources.segments, _jobs(entries)
        if len(jobs) < workers.FEWEST_JOBS:
            made: Iterable[RunSummary] = map(self._loader.summary, entries)
        else:
            made = workers.spread(Summariser(segments), jobs, descriptors(segments))
        return list(starmap(_keep, zip(entries, sizes, made, strict=True)))

    def _without_traces(self, named_only: bool) -> list[str]:
        segments = self.sources.segments
        reasons = sorted(self._scanner.without_traces().items())
        return [
            f"{segments[n].name}: {why}" for n, why in reasons if not (named_only and segments[n].in_folder)
        ]


def _runs_among(entries: list[Entry]) -> list[Entry]:
    return list({entry.trace_id: entry for entry in turns.among(entries) if not entry.logs_only}.values())


def _keep(entry: Entry, size: int, summary: RunSummary) -> RunSummary:
    """Another thread may have added to the run while it was being read."""
    if len(entry.places) == size:
        entry.summary = summary
    if (summary.trace_id, summary.start, summary.end) == (entry.trace_id, entry.start, entry.end):
        # One copy of each, which is half of what a summary weighs.
        summary.trace_id, summary.start, summary.end = entry.trace_id, entry.start, entry.end
    return summary


def _jobs(entries: list[Entry]) -> list[list[Entry]]:
    jobs: list[list[Entry]] = []
    room = 0
    for entry in entries:
        if room <= 0:
            jobs.append([])
            room = JOB_RECORDS
        jobs[-1].append(entry)
        room -= max(len(entry.places) // PLACE_BYTES, 10)
    return jobs
