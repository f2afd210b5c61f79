"""Copies the sources with each failed run's chain on its root span, so that other viewers show it."""

import json
import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from typing import IO, Any

from tracetui import formats, payloads
from tracetui.formats import flat, framing, jaeger, mlflow
from tracetui.formats.fields import Record
from tracetui.model import SpanRef, TraceError
from tracetui.plain import visible
from tracetui.sources import Segment

Attributes = dict[str, str | int | bool]

PREFIX = "tracetui."
_CHUNK = 1 << 20
_OTLP_TYPES = {str: "stringValue", int: "intValue", bool: "boolValue"}
_JAEGER_TYPES = {str: "string", int: "int64", bool: "bool"}


def attributes(record: Record) -> Attributes:
    """From a walk's JSON object, which is already masked."""
    found = {
        "verdict": record["verdict"],
        "complete": record["complete"],
        "path": " ← ".join(f"{hop['name']} [{hop['span_id']}]" for hop in record["path"]),
        "missing": "; ".join(gap["what"] for gap in record["missing"]),
    }
    found |= {f"symptom.{key}": record["symptom"][key] for key in ("span_id", "name", "value")}
    if origin := record["origin"]:
        keys = ("trace_id", "span_id", "kind", "tool", "step", "field", "value", "status")
        found |= {f"origin.{key}": origin[key] for key in keys} | {
            "origin.signals": "; ".join(origin["signals"])
        }
    # Protobuf refuses a lone surrogate.
    spelled = {key: visible(value) if isinstance(value, str) else value for key, value in found.items()}
    return {PREFIX + key: value for key, value in spelled.items() if value is not None and value != ""}


def write_copy(out: str, segments: Sequence[Segment], roots: Mapping[SpanRef, Attributes]) -> None:
    """OUT appears whole or not at all. Everything but the records of the roots is copied byte for byte."""
    target = os.path.realpath(out)
    try:
        scratch = tempfile.TemporaryDirectory(prefix=".tracetui-", dir=os.path.dirname(target))
    except OSError as error:
        raise TraceError(f"cannot write {out}: {error.strerror}") from None
    with scratch as folder:
        descriptor, path = tempfile.mkstemp(dir=folder)
        with open(descriptor, "wb") as copy:
            done = _copy_all(segments, roots, copy)
        if lacking := next((root for root in roots if root not in done), None):
            raise TraceError(
                f"{out} was not written: the format of run {lacking.trace_id} has no span attributes."
                " --annotate takes OTLP, Jaeger, MLflow, console output and span lists"
            )
        os.replace(path, target)


def _copy_all(
    segments: Sequence[Segment], roots: Mapping[SpanRef, Attributes], copy: IO[bytes]
) -> set[SpanRef]:
    done: set[SpanRef] = set()
    for segment in segments:
        copied, traced = 0, not segment.in_folder
        begun = copy.tell()
        for offset, length, record, held in _records(segment):
            traced = traced or bool(held)
            if not roots.keys().isdisjoint(held):
                _copy(segment, copied, offset, copy)
                copy.write(_annotated(_as_written(segment, offset, length, record), roots, done))
                copied = offset + length
        _copy(segment, copied, segment.size, copy)
        if not traced:  # a folder's README is no part of its traces
            copy.truncate(copy.seek(begun))
        elif segment.size and segment.read(segment.size - 1, 1) != b"\n" and segment is not segments[-1]:
            copy.write(b"\n")
    return done


def _records(segment: Segment) -> Iterator[tuple[int, int, bytes, list[SpanRef]]]:
    """Each readable record, with the spans that it holds."""
    for batch in framing.Framer(segment).batches():
        for offset, length, record in zip(batch.offsets, batch.lengths, batch.records, strict=True):
            if (held := _held(record)) is not None:
                yield offset, length, record, held
            else:
                pieces = framing.unglued(record, offset)
                yield from ((at, len(piece), piece, _held(piece) or []) for at, piece in pieces)


def _held(record: bytes) -> list[SpanRef] | None:
    try:
        spans = formats.decode(record)
    except formats.Foreign:
        return []
    except formats.Unreadable as error:
        if not (spans := error.kept):
            return None
    return [SpanRef(span.trace_id, span.span_id) for span in spans if not span.fragment]


def _copy(segment: Segment, start: int, stop: int, copy: IO[bytes]) -> None:
    for offset in range(start, stop, _CHUNK):
        copy.write(segment.read(offset, min(_CHUNK, stop - offset)))


def _as_written(segment: Segment, offset: int, length: int, record: bytes) -> bytes:
    """The framer puts an element of a big OTLP document in an envelope, which the copy must not gain."""
    return segment.read(offset, length) if len(record) > length else record


def _annotated(record: bytes, roots: Mapping[SpanRef, Attributes], done: set[SpanRef]) -> bytes:
    pending = [value := payloads.loads(record)]
    for item in pending:
        if isinstance(item, list):
            pending += item
        elif isinstance(item, dict):
            # Links and log records name a span too, but have no name.
            if not (jaeger.matches(item) or ("name" in item and flat.matches(item))):
                pending += item.values()
                continue
            for root in roots.keys() & (_held(json.dumps(item).encode()) or ()):
                _add(item, roots[root])
                done.add(root)
    body = record.rstrip()
    return json.dumps(value, indent=2 if b"\n" in body else None).encode() + record[len(body) :]


def _add(span: Record, ours: Attributes) -> None:
    """In the span's own spelling, and in place of those from an earlier annotation."""
    held = span.get("attributes")
    if jaeger.matches(span):
        tags = [{"key": k, "type": _JAEGER_TYPES[type(v)], "value": v} for k, v in ours.items()]
        span["tags"] = _not_ours(span.get("tags")) + tags
    elif isinstance(held, list) or (
        held is None and {"startTimeUnixNano", "start_time_unix_nano"} & set(span)
    ):
        span["attributes"] = _not_ours(held) + [{"key": k, "value": _any_value(v)} for k, v in ours.items()]
    elif held is None and any(key.startswith("attributes.") for key in span):
        _replace(span, f"attributes.{PREFIX}", {f"attributes.{k}": v for k, v in ours.items()})
    else:
        spelled = {k: json.dumps(v) for k, v in ours.items()} if mlflow.matches(span) else ours
        span["attributes"] = _replace(held or {}, PREFIX, spelled)


def _not_ours(pairs: list[Record] | None) -> list[Record]:
    return [pair for pair in pairs or () if not str(pair["key"]).startswith(PREFIX)]


def _replace(holder: Record, prefix: str, ours: Mapping[str, Any]) -> Record:
    for key in [key for key in holder if key.startswith(prefix)]:
        del holder[key]
    holder.update(ours)
    return holder


def _any_value(value: str | int | bool) -> Record:
    return {_OTLP_TYPES[type(value)]: str(value) if type(value) is int else value}
