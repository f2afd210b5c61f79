import json
import time

from tracetui.formats import framing


def record(number, pad=0):
    return json.dumps({"trace_id": "t", "span_id": f"s{number}", "n": number, "pad": "x" * pad}).encode()


def lines(numbers, pad=0):
    return b"".join(record(number, pad) + b"\n" for number in numbers)


def append(path, data):
    with open(path, "ab") as file:
        file.write(data)


class Reader:
    """Takes each record from the sources once, as the store does."""

    def __init__(self, sources, marks=()):
        self.sources, self.marks = sources, marks
        self.framers = {}
        self.records, self.refused = [], []

    def take(self):
        self.sources.refresh()
        for segment in self.sources.segments:
            if segment.start:
                continue
            if segment not in self.framers:
                self.framers[segment] = framing.Framer(segment, segment.resume_at(self.marks))
            for batch in self.framers[segment].batches():
                self.records += batch.records
                self.refused += [reason for _, reason in batch.refused]
        return self.numbers

    @property
    def numbers(self):
        return [json.loads(record)["n"] for record in self.records]

    def until(self, condition):
        deadline = time.monotonic() + 60
        while self.take() is not None and not condition():
            assert time.monotonic() < deadline, (self.numbers[-5:], self.sources.state, self.sources.notices)
            self.sources.wait()
        return self.numbers

    def until_count(self, count):
        return self.until(lambda: len(self.records) >= count)
