import json
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.sources.helpers import lines, record
from tracetui.formats import block, framing
from tracetui.sources.segment import spool, write

SPANS = [
    {"name": f"é{n}", "trace_id": "t", "span_id": f"s{n}", "links": [{"trace_id": "u"}], "text": '}\n{"]\\'}
    for n in range(4)
]
PLAIN = [json.dumps(span, ensure_ascii=False) for span in SPANS]
INDENTED = [json.dumps(span, indent=4) for span in SPANS]
PRINTS = [
    "starting up",
    "[INFO] 3 of 4",
    "{'a': 1}",
    "{\n  a: 1\n}",
    "[1, 2]",
    'sending {"messages": [{"role": "user", "content": "hi"}]}',
    'an "unclosed { quote',
    "\x1b[32mok\x1b[0m",
]


def prefixed(prefix, records):
    return "".join(f"{prefix}{line}\n" for text in records for line in ["hello", *text.split("\n")])


def among_prints(records):
    return "".join("\n".join([*PRINTS, text, ""]) for text in records)


SHAPES = {
    "lines": "\n".join(PLAIN) + "\n",
    "no final newline": "\n".join(PLAIN),
    "windows": "\ufeff" + "\r\n".join(PLAIN) + "\r\n",
    "joined windows files": "".join(f"\ufeff{text}\r\n" for text in PLAIN),
    "blank lines": "\n\n" + "\n\n".join(PLAIN) + "\n\n",
    "back to back": "".join(PLAIN),
    "json-seq": "".join(f"\x1e{text}\n" for text in PLAIN),
    "hole of zeros": "\0" * 3000 + "\n".join(PLAIN),
    "indented": "\n".join(INDENTED) + "\n",
    "indented, glued": "".join(INDENTED),
    "indented, windows": "\ufeff" + "\n".join(INDENTED).replace("\n", "\r\n"),
    "prints": among_prints(PLAIN),
    "indented, prints": among_prints(INDENTED),
    "print with no newline": "".join(f"working...{text}\n" for text in PLAIN),
    "indented, print with no newline": "".join(f"working...{text}\n" for text in INDENTED),
    "logger": prefixed("2026-11-03 08:13:41,010 INFO [otel] ", PLAIN),
    "syslog": prefixed("Nov  3 08:13:41 box agent[311]: ", PLAIN),
    **{
        f"{name}{', indented' if records is INDENTED else ''}": prefixed(prefix, records)
        for records in (PLAIN, INDENTED)
        for name, prefix in {
            "kubectl": "[pod/agent-7d9/app] ",
            "kubectl with timestamps": "[pod/agent-7d9/app] 2026-11-03T08:13:41.010000000Z ",
            "docker": "2026-11-03T08:13:41.010000000Z ",
            "compose": "agent-1  | ",
            "compose in colour": "\x1b[36magent-1  | \x1b[0m",
            "cri": "2026-11-03T08:13:41.01+01:00 stdout F ",
        }.items()
    },
}


def segment_of(data, final=True):
    segment = spool("test")
    write(segment, data.encode() if isinstance(data, str) else data, 0)
    segment.grow()
    segment.final = final
    return closing(segment)


def take(framer, stop=None):
    return [
        found
        for batch in framer.batches(stop)
        for found in zip(batch.offsets, batch.lengths, batch.records, strict=True)
    ]


def records(data):
    with segment_of(data) as segment:
        found = take(framing.Framer(segment))
        for offset, length, text in found:
            assert framing.reread(segment, offset, length) == text
        return [text for _, _, text in found]


def values(data):
    return [json.loads(text) for text in records(data)]


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_same_records(shape):
    assert values(SHAPES[shape]) == SPANS


@pytest.mark.parametrize("shape", SHAPES)
def test_records_that_arrive_a_few_bytes_at_a_time_are_given_once_and_whole(shape):
    data, found = SHAPES[shape].encode(), []
    with segment_of(b"", final=False) as segment:
        framer = framing.Framer(segment)
        for at in range(0, len(data), 3):
            write(segment, data[at : at + 3], at)
            segment.grow()
            found += take(framer)
    assert [json.loads(text) for _, _, text in found] == SPANS


@pytest.mark.parametrize("shape", SHAPES)
def test_cutting_at_any_boundary_loses_and_repeats_nothing(shape):
    with segment_of(SHAPES[shape]) as segment:
        whole = take(framing.Framer(segment))
        for cut in {framing.boundary(segment, offset) for offset in range(0, segment.size, 5)} - {None}:
            assert take(framing.Framer(segment), cut) + take(framing.Framer(segment, cut)) == whole


@pytest.mark.parametrize("shape", ["lines", "windows", "blank lines", "indented", "kubectl, indented"])
def test_there_is_a_boundary_after_each_record(shape):
    with segment_of(SHAPES[shape]) as segment:
        assert len({framing.boundary(segment, offset) for offset in range(segment.size)} - {None}) >= len(
            SPANS
        )


@pytest.mark.parametrize(
    "text", [json.dumps(SPANS, indent=2), json.dumps(SPANS, indent=0), f"[\n{PLAIN[0]},\n{PLAIN[1]}\n]"]
)
def test_a_document_is_one_record_with_no_boundary_inside(text):
    assert values(text) == [json.loads(text)]
    with segment_of(text) as segment:
        assert {framing.boundary(segment, offset) for offset in range(1, segment.size)} == {None}


@pytest.mark.parametrize("indent", [None, 2])
def test_nan_and_lone_surrogates_do_not_end_a_record(indent):
    spans = [{"a": float("nan"), "b": [-float("inf")]}, {"a": "\ud800"}]
    texts = [json.dumps(span, indent=indent) for span in spans]
    assert records("".join(texts)) == [text.encode() for text in texts]


@pytest.mark.parametrize("keep", range(3, len(PLAIN[1]) - 8, 4))
def test_a_cut_line_is_passed_on_with_its_line_number_and_spares_its_neighbours(keep):
    with segment_of("\n".join(["a print", PLAIN[0], PLAIN[1][:keep], *PLAIN[2:]])) as segment:
        found = take(framing.Framer(segment))
        assert [text.strip().decode() for _, _, text in found] == [
            PLAIN[0],
            PLAIN[1][:keep].strip(),
            *PLAIN[2:],
        ]
        assert segment.line_at(found[1][0]) == 3


@pytest.mark.parametrize("damaged", [INDENTED[1].replace('"t",', '"t'), INDENTED[1][:90], INDENTED[1][:-1]])
def test_objects_inside_a_broken_indented_record_are_not_records(damaged):
    found = records("\n".join([INDENTED[0], damaged, INDENTED[2]]))
    assert len(found) == 3
    assert [json.loads(found[0]), json.loads(found[2])] == [SPANS[0], SPANS[2]]


def test_glued_records_are_told_apart():
    first, second = record(1), record(2)
    assert framing.unglued(first + second + b"\n", 10) == [(10, first), (10 + len(first), second)]
    assert framing.unglued(first[:25] + second, 0) == [(0, first[:25]), (25, second)]
    assert framing.unglued(first[:25] + b"}\n", 0) == []


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("wrap", [lambda items: items, lambda items: {"data": items, "meta": {"page": 1}}])
def test_a_big_list_comes_one_element_at_a_time(indent, wrap):
    spans = [{"span_id": n, "pad": "x" * 5000} for n in range(300)]
    assert values(json.dumps(wrap(spans), indent=indent) + "\n") == spans


def test_the_parts_of_a_big_otlp_document_are_documents():
    parts = [{"resource": {"attributes": []}, "scopeSpans": [{"pad": "x" * 5000}]}] * 300
    assert values(json.dumps({"resourceSpans": parts})) == [{"resourceSpans": [part]} for part in parts]


def test_a_long_conversation_stays_whole():
    messages = [{"role": "user", "content": "x" * 5000}] * 300
    assert values(json.dumps(messages)) == [messages]


def test_a_line_of_20_mb_is_one_record():
    assert [len(text) > 20 << 20 for text in records(lines([1]) + lines([2], 20 << 20) + lines([3]))] == [
        False,
        True,
        False,
    ]


@pytest.mark.parametrize("tail", [1, 700_000])
def test_a_record_over_the_limit_is_refused_and_the_rest_is_read(monkeypatch, tail):
    monkeypatch.setattr(framing, "RECORD_LIMIT", 2 << 20)
    with segment_of(lines([1]) + lines([2], (2 << 20) + tail) + lines([3])) as segment:
        batches = list(framing.Framer(segment).batches())
    assert [json.loads(text)["n"] for batch in batches for text in batch.records] == [1, 3]
    assert [refusal for batch in batches for refusal in batch.refused] == [
        (len(lines([1])), "the record is over the limit of 2 MB")
    ]


@pytest.mark.parametrize("line", [b"[\n", b"{\n", b'{"a":[\n'])
def test_endless_nesting_does_not_hide_the_records_after_it(line):
    assert records(line * 2010 + b"end\n" + lines([1]))[-1] == lines([1])


def test_a_very_long_print_is_not_held_in_memory():
    assert records(b"." * 3 * block.BIG_LIST + b"\n" + lines([1])) == [lines([1])]


@settings(max_examples=150)
@given(
    st.sampled_from(sorted(SHAPES)),
    st.lists(st.tuples(st.integers(0, 9999), st.binary(max_size=3)), max_size=4),
)
def test_damaged_bytes_give_records_that_are_in_order_and_do_not_overlap(shape, edits):
    data = bytearray(SHAPES[shape].encode())
    for at, replacement in edits:
        data[at % len(data) : at % len(data) + 2] = replacement
    with segment_of(bytes(data)) as segment:
        end = 0
        for offset, length, _ in take(framing.Framer(segment)):
            assert offset >= end and length > 0
            end = offset + length
        assert end <= len(data)
