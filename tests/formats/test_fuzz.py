"""Seeded damage to real traces. FUZZ_ROUNDS=500 makes a longer run."""

import gzip
import json
import os
import random
import re
from contextlib import suppress
from pathlib import Path

import pytest

from tests.formats.test_containers import SPELLINGS
from tests.messages.test_spellings import EXCHANGES
from tracetui import api, formats, provenance
from tracetui.assembly import build_run
from tracetui.model import TraceError

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 8))
TESTS = Path(__file__).parent.parent
FILES = [
    TESTS.parent / "sample_traces" / "claims.jsonl",
    *sorted((TESTS / "data" / "captured").glob("*.gz")),
    *sorted((TESTS / "frameworks" / "captures").glob("*.parallel.*")),
]
files = pytest.mark.parametrize("file", FILES, ids=lambda file: file.name.partition(".jsonl")[0])
ODD = [
    None,
    True,
    0,
    -1,
    1e308,
    float("nan"),
    10**30,
    "",
    "x",
    "\ud800",
    "[",
    "{'a",
    [],
    {},
    [[]],
    [None],
    {"a": {}},
]


def records_in(file):
    text = (gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()).decode()
    return [json.loads(record) for record in re.split(r"\n(?=\{)", text)]


def places(holder):
    """Every (container, key) below a value."""
    found, pending = [], [holder]
    for container in pending:
        for key in list(container) if isinstance(container, dict) else range(len(container)):
            found.append((container, key))
            if isinstance(container[key], dict | list):
                pending.append(container[key])
    return found


def mistype(value, rng):
    """Replace or remove one value, which may be inside JSON text."""
    everywhere = places(value)
    container, key = rng.choice(everywhere)
    held = container[key]
    texts = [(c, k) for c, k in everywhere if isinstance(c[k], str) and c[k].startswith(('{"', '[{"'))]
    if texts and rng.random() < 0.5:
        container, key = rng.choice(texts)
        try:
            inner = [json.loads(container[key])]
        except ValueError:
            return
        mistype(inner, rng)
        container[key] = json.dumps(inner[0] if inner else None)
    elif rng.random() < 0.2:
        del container[key]
    else:
        container[key] = json.loads(json.dumps(rng.choice([*ODD, [held], {"content": held}])))


def read_and_walk(records):
    spans = []
    for record in records:
        try:
            spans += formats.decode(json.dumps(record).encode())
        except (formats.Unreadable, formats.Foreign):
            continue
    run = build_run(spans)
    for step in run.timeline:
        assert step.kind == "tool" or step.context is not None
    with suppress(TraceError):
        provenance.walk(run)


def copies(records):
    text = json.dumps(records)
    while True:
        yield json.loads(text)


@files
def test_wrong_types_in_a_real_trace_raise_nothing_else(file):
    for seed, records in zip(range(ROUNDS), copies(records_in(file)), strict=False):
        rng = random.Random(seed)
        for _ in range(10):
            mistype([rng.choice(records)], rng)
        read_and_walk(records)


@pytest.mark.parametrize("sample", [*SPELLINGS.values(), *EXCHANGES.values()], ids=[*SPELLINGS, *EXCHANGES])
def test_wrong_types_in_any_container_or_message_raise_nothing_else(sample):
    for seed, records in zip(range(ROUNDS * 8), copies([sample]), strict=False):
        mistype(records, random.Random(seed))
        read_and_walk(records)


def tear_a_line(records, rng):
    lines = [json.dumps(record) for record in records]
    index = rng.randrange(len(lines))
    start = rng.randrange(2, len(lines[index]))
    lines[index] = lines[index][:start] + rng.choice(["", "\0\0\0" + lines[index][start + 40 :]])
    return lines


def change_payloads(records, rng, change):
    held = [(c, k) for c, k in places(records) if isinstance(c[k], str) and c[k].startswith(("{", "["))]
    for container, key in rng.sample(held, min(len(held), rng.choice([1, 5, 50]))):
        container[key] = change(container[key])
    return [json.dumps(record) for record in records]


def cut_payloads(records, rng):
    return change_payloads(records, rng, lambda text: text[: rng.randint(min(3, len(text)), len(text))])


def redact_payloads(records, rng):
    return change_payloads(records, rng, lambda text: "[REDACTED]")


@files
@pytest.mark.parametrize("damage", [tear_a_line, cut_payloads, redact_payloads])
def test_damage_never_gives_another_confident_answer(file, damage, tmp_path):
    sound = api.walk(file)
    for seed, records in zip(range(ROUNDS), copies(records_in(file)), strict=False):
        damaged = tmp_path / f"{seed}.jsonl"
        damaged.write_text("\n".join(damage(records, random.Random(seed))) + "\n")
        try:
            walk = api.walk(damaged, value=sound.symptom.value)
        except TraceError:
            continue
        assert walk.verdict != "fabricated", seed
        if walk.verdict == "traced":
            assert walk.origin and walk.origin.span_id == sound.suspects[0].span_id, seed
