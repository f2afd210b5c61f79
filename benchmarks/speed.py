"""Times the installed tracetui against its goals, its floors and other viewers, and prints Markdown.

Every timed answer is checked, and a wrong one makes the exit status 1. It needs Linux. lnav, otel-tui and
toolong's `tl` are measured if they are on PATH.

python benchmarks/speed.py --size 100 --only launch,index
"""

import argparse
import os
import platform
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from timing import at_rest, live, rows, wide
from timing.processes import Wrong

GROUPS = {
    group.__name__: group
    for group in (
        at_rest.floors,
        at_rest.launch,
        at_rest.calm,
        at_rest.index,
        at_rest.search,
        at_rest.memory,
        at_rest.small,
        live.append,
        live.keys,
        live.long_run,
        live.stream,
        live.alert,
        at_rest.recorder,
        at_rest.others,
        at_rest.tenfold,
    )
}


def options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    names = [*GROUPS, "wide"]
    words = {"type": lambda text: text.split(","), "metavar": "A,B"}
    parser.add_argument("--size", type=int, default=1000, metavar="MB", help="of the big file; default: 1000")
    parser.add_argument("--wide-size", type=float, default=2, metavar="MB", help="the usual size; default: 2")
    parser.add_argument(
        "--repeats", type=int, default=3, metavar="N", help="to take the median of; default: 3"
    )
    parser.add_argument("--only", default=names, help=", ".join(names), **words)
    parser.add_argument("--shapes", default=[], help="the wide rows whose names hold one of these", **words)
    args = parser.parse_args()
    if unknown := set(args.only) - set(names):
        parser.error(f"no such rows: {', '.join(unknown)}")
    return args


def machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    cores = f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else platform.machine()}"
    return (
        f"{cores}, {memory:.0f} GB, Linux, Python {platform.python_version()}; load {os.getloadavg()[0]:.1f}"
    )


def goals(setting: rows.Setting, names: list[str]) -> Iterator[rows.Row]:
    for name in names:
        try:
            yield from GROUPS[name](setting)
        except Wrong as error:
            yield name, "", "", f"**WRONG**: {error}"


def main() -> int:
    args = options()
    # The ssh rows use the server that the tests start.
    sys.path.append(str(Path(__file__).parents[1]))
    print(machine())
    right = True
    with tempfile.TemporaryDirectory(prefix="tracetui-speed-") as folder:
        setting = rows.Setting(Path(folder), args.size, args.repeats)
        if names := [name for name in GROUPS if name in args.only]:
            right &= rows.print_table(rows.HEADINGS, goals(setting, names))
        if "wide" in args.only:
            right &= rows.print_table(wide.HEADINGS, wide.rows(setting, args.wide_size, args.shapes))
    return 0 if right else 1


if __name__ == "__main__":
    sys.exit(main())
