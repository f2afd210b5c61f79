"""Generated trace files, and what a right answer about each one is."""

import gzip
import shutil
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import chain, islice, zip_longest
from pathlib import Path

import zstandard
from msgspec import Struct
from walks.story import EPOCH_MS, Story

from .writers import WRITERS

MB = 1_000_000
ORIGIN = "lookup_account"
BAD_VALUE, RARE_VALUE, FREQUENT_VALUE = "ACC-73315", "PKG-90417", "DEPOT-4417"
FAILS_EVERY, FREQUENT_EVERY, SPREAD_EVERY = 100, 10, 250

_TEMPLATES = 40
_TEMPLATE_ID = "f" * 32
_EPOCH = datetime.fromtimestamp(EPOCH_MS / 1000, UTC)
_LETTERS = bytes.maketrans(b"0123456789", b"abcdefghij")
_WORDS = "parcel left the depot late and the driver noted a dent in one corner of the box "


class Shape(Struct, frozen=True):
    format: str = "genai"
    steps: int = 4
    payload: int = 40
    """Characters of prose in a tool's result."""
    lanes: int = 8
    """How many runs are written at the same time."""
    forgetful: bool = False
    """Each model call sees only the last few results, so a run's size is linear in its steps."""
    document: tuple[str, str] | None = None
    """What goes around the records to make them one JSON document."""
    packing: str = ""
    batch: int = 0
    """OTLP spans to a line, as a batching exporter writes them."""


class Workload(Struct):
    path: Path
    size: int
    runs: int
    spans: int
    failed: int
    frequent: int
    latest: str
    """The trace id of the latest failed run."""


def story(shape: Shape, seed: int, failure: str = "", planted: str = "") -> Story:
    """A run that looks an account up, and later refunds it. `failure` is "raised" or "green"."""
    told = Story(f"speed {seed}")
    agent = told.main
    agent.trace_id = _TEMPLATE_ID
    account = BAD_VALUE if failure else f"ACC-{10000 + seed}"
    for step in range(shape.steps - 2):
        length = shape.payload if step == 0 or shape.payload < MB else 40
        found = {"page": step, "note": (_WORDS * (length // len(_WORDS) + 1))[:length]}
        agent.call("read_page", {"page": step}, found | ({"route": planted} if planted and not step else {}))
        if shape.forgetful:
            del agent.history[1:-4]
    # The odd amount gives `bounds` a limit to find.
    order = {"customer": told.subject, "cents": 12 if failure else 2000 + 97 * seed}
    agent.call(ORIGIN, order, {"account": account})
    refusal = f"NotFound: no account {account}"
    result = {"error": refusal} if failure == "green" else {"refunded": True}
    agent.call("issue_refund", {"account": account}, result, refusal if failure == "raised" else None)
    return told


class Stamper:
    """Writes a few runs out properly, and makes the rest by changing their ids and clocks."""

    def __init__(self, shape: Shape) -> None:
        self.shape = shape
        self._templates: dict[tuple[int, str, str], bytes] = {}

    def run(self, number: int, failure: str = "", planted: str = "") -> list[bytes]:
        key = (number % _TEMPLATES, failure, planted)
        if key not in self._templates:
            self._templates[key] = "\0".join(self._write(story(self.shape, *key))).encode()
        text = self._templates[key].replace(_TEMPLATE_ID.encode(), trace_id(number).encode())
        # No two runs open with the same words, so that no cache flatters the figures.
        text = text.replace(b" today.", b" today, q%b." % (b"%d" % number).translate(_LETTERS))
        if number:
            hours = (
                f"{moment:%Y-%m-%dT%H}".encode() for moment in (_EPOCH, _EPOCH + timedelta(hours=number))
            )
            text = text.replace(*hours).replace(b"%d" % (EPOCH_MS // MB), b"%d" % (EPOCH_MS // MB + number))
        return text.split(b"\0")

    def _write(self, told: Story) -> list[str]:
        records = WRITERS[self.shape.format](told)
        if self.shape.document and self.shape.format == "genai":
            return [record.removeprefix('{"resourceSpans": [').removesuffix("]}") for record in records]
        return records


def trace_id(number: int) -> str:
    return f"{(number + 1) * 0x9E3779B97F4A7C15F39CC0605CEDC835 % (1 << 127) | 1 << 127:032x}"


def _plan(number: int, runs: int) -> tuple[str, str]:
    """A run's failure and planted value. The first fails, and so does one of the last."""
    fails = number % FAILS_EVERY == 0 or number == _latest(runs)
    failure = "" if not fails else "green" if number // FAILS_EVERY % 2 else "raised"
    if number == runs // 2:
        return failure, RARE_VALUE
    return failure, FREQUENT_VALUE if number % FREQUENT_EVERY == 1 else ""


def _latest(runs: int) -> int:
    return max(runs - 3, (runs - 1) // FAILS_EVERY * FAILS_EVERY)


def _records(stamper: Stamper, runs: int) -> Iterator[list[bytes]]:
    """Runs side by side. The latest failure starts the file, and some roots come half a file late."""
    latest = stamper.run(_latest(runs), *_plan(_latest(runs), runs))
    early = 1 if len(latest) > 2 else 0
    yield latest[:early]
    late: list[bytes] = []
    lanes = stamper.shape.lanes
    for first in range(0, runs, lanes):
        group = []
        for number in range(first, min(first + lanes, runs)):
            records = latest[early:] if number == _latest(runs) else stamper.run(number, *_plan(number, runs))
            if early and number % SPREAD_EVERY == 7 and number < runs // 2:
                late.append(records.pop())
            group.append(records)
        yield [record for turn in zip_longest(*group) for record in turn if record]
        if first >= runs * 3 // 4:
            yield late
            late = []
    yield late


def _batched(groups: Iterator[list[bytes]], size: int) -> Iterator[list[bytes]]:
    records = chain.from_iterable(groups)
    while some := list(islice(records, size)):
        opening = some[0][: some[0].index(b'"spans": [') + len(b'"spans": [')]
        spans = (record.removeprefix(opening).removesuffix(b"]}]}]}") for record in some)
        yield [opening + b", ".join(spans) + b"]}]}]}"]


def generate(path: Path, shape: Shape, size: int = 0) -> Workload:
    """A file of about this many bytes before any compression; with no size, of one run."""
    stamper = Stamper(shape)
    runs = max(1, size // sum(map(len, stamper.run(0, *_plan(0, 1)))))
    opening, closing = shape.document or ("", "\n")
    separator, lead = b"," if shape.document else b"\n", opening.encode()
    with path.open("wb") as file:
        groups = _records(stamper, runs)
        for records in filter(None, _batched(groups, shape.batch) if shape.batch else groups):
            file.write(lead + separator.join(records))
            lead = separator
        file.write(closing.encode())
    plain_size = path.stat().st_size
    if shape.packing:
        _pack(path, shape.packing)
    plans = [_plan(number, runs) for number in range(runs)]
    unnamed = shape.format.endswith(("-messages", "-functions"))
    return Workload(
        path,
        plain_size,
        runs,
        spans=runs * (2 * shape.steps + 1),
        failed=sum(bool(failure) for failure, _ in plans),
        frequent=sum(planted == FREQUENT_VALUE for _, planted in plans),
        latest=str(_latest(runs)) if unnamed else trace_id(_latest(runs)),
    )


def generate_calm(path: Path, size: int) -> None:
    """Only the first run fails."""
    stamper = Stamper(Shape())
    with path.open("wb") as file:
        for number in range(size // sum(map(len, stamper.run(0)))):
            file.write(b"\n".join(stamper.run(number, "" if number else "raised")) + b"\n")


def _pack(path: Path, packing: str) -> None:
    plain = path.rename(path.with_suffix(".plain"))
    packed = gzip.open(path, "wb", 3) if packing == "gzip" else zstandard.open(path, "wb")  # noqa: SIM115
    with plain.open("rb") as source, packed:
        shutil.copyfileobj(source, packed, 1 << 20)
    plain.unlink()
