"""The floor for reading OTLP lines: one core, msgspec, and nothing decoded but trace ids and statuses."""

import sys

import msgspec


class Status(msgspec.Struct):
    code: int = 0


class Span(msgspec.Struct, rename="camel"):
    trace_id: str
    status: Status


class Scope(msgspec.Struct):
    spans: list[Span]


class Resource(msgspec.Struct, rename="camel"):
    scope_spans: list[Scope]


class Line(msgspec.Struct, rename="camel"):
    resource_spans: list[Resource]


def main(path: str) -> None:
    decode = msgspec.json.Decoder(Line).decode
    runs, failed = set(), set()
    with open(path, "rb", buffering=1 << 20) as file:
        for line in file:
            for resource in decode(line).resource_spans:
                for scope in resource.scope_spans:
                    for span in scope.spans:
                        runs.add(span.trace_id)
                        if span.status.code == 2:
                            failed.add(span.trace_id)
    print(len(runs), len(failed))


if __name__ == "__main__":
    main(sys.argv[1])
