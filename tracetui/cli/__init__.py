"""The command line. A command's module is imported only when it is used, so that each starts quickly."""

import argparse
import gc
import io
import os
import re
import sys
from importlib import import_module

from tracetui import __version__
from tracetui.model import NotFound, TraceError
from tracetui.plain import masked, visible

COMMANDS = {
    "debug": "open the debugger and follow the sources; this is the default command",
    "demo": "open the debugger on a bundled run, arriving live",
    "runs": "list the runs, one line each",
    "walk": "walk a value back to where it entered",
    "search": "find every run and span that carries a value",
    "audit": "judge each step against the contract, and each repeated action",
    "triage": "walk every failed run and print its alert",
    "bounds": "say which check would have stopped a value sooner",
    "completion": "print a shell's completion script",
}


class _Parser(argparse.ArgumentParser):
    def __init__(self, prog: str, description: str = "", epilog: str = "", usage: str | None = None) -> None:
        super().__init__(prog, usage, description, epilog, formatter_class=_Help, allow_abbrev=False)
        # argparse takes `-4,500` and `-$45` for options, and here they are values.
        self._negative_number_matcher = re.compile(r"-[\d$£€.]")


class _Help(argparse.RawDescriptionHelpFormatter):
    def __init__(self, prog: str) -> None:
        # A fixed width, because finding the terminal's costs an import of shutil on every run.
        super().__init__(prog, width=80)


def command_parser(name: str) -> argparse.ArgumentParser:
    module = import_module(f"tracetui.cli.{name}")
    prog = "tracetui" if name == "debug" else f"tracetui {name}"
    examples = "\n".join(f"  {line.strip()}" for line in module.EXAMPLE.strip().splitlines())
    parser = _Parser(prog, f"{COMMANDS[name][0].upper()}{COMMANDS[name][1:]}.", f"example:\n{examples}")
    module.configure(parser)
    parser.set_defaults(run=module.run)
    return parser


def _overview() -> str:
    commands = "\n".join(f"  {name:<11} {summary}" for name, summary in COMMANDS.items())
    return (
        "usage: tracetui SOURCE... [--trace ID] [--value V] [--theme NAME]\n"
        "       tracetui COMMAND ...\n\n"
        "A terminal debugger for LLM-agent traces: it shows where the bad value entered.\n"
        "A source is a file, a folder, user@host:path, or - for standard input.\n\n"
        f"commands:\n{commands}\n\n"
        "options:\n  -h, --help  show this help; after a command, that command's\n"
        "  --version   show the version\n\n"
        "example:\n  tracetui demo\n  tracetui traces.jsonl"
    )


def _dispatch(argv: list[str]) -> int:
    if not argv or argv[0] in ("-h", "--help"):
        print(_overview(), file=sys.stdout if argv else sys.stderr)
        return 0 if argv else 2
    if argv[0] == "--version":
        print(f"tracetui {__version__}")
        return 0
    name, rest = (argv[0], argv[1:]) if argv[0] in COMMANDS else ("debug", argv)
    args = command_parser(name).parse_intermixed_args(rest)
    status: int = args.run(args)
    sys.stdout.flush()
    return status


def _fail(message: str, status: int) -> int:
    print(f"tracetui: {visible(masked(message))}", file=sys.stderr)
    return status


def main(argv: list[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # Reading allocates millions of objects and few cycles, and the default collects every 700.
    gc.set_threshold(50_000, 100)
    try:
        return _dispatch(sys.argv[1:] if argv is None else argv)
    except TraceError as error:
        return _fail(str(error), 1 if isinstance(error, NotFound) else 2)
    except BrokenPipeError:
        # Python flushes stdout again at exit, and would complain a second time.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        return _fail(f"{error.filename or 'cannot go on'}: {error.strerror or error}", 2)
    except Exception as error:
        if os.environ.get("TRACETUI_TRACEBACK"):
            raise
        # An exception's text can quote the trace, so only its type is shown.
        return _fail(f"internal error ({type(error).__name__}); TRACETUI_TRACEBACK=1 shows where", 70)


def program() -> int:
    status = main()
    # The process is about to end, so what it built need not be searched for cycles on the way out.
    gc.freeze()
    return status
