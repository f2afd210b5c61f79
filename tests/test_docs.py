"""The manual's examples run, and print what it says they print."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    found = [
        pytest.param(block, id=f"{page.stem}-{number}")
        for page in PAGES
        for number, block in enumerate(
            re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.S | re.M)
        )
    ]
    return pytest.mark.parametrize("block", found)


@pytest.fixture
def run(tmp_path):
    for name in ("sample_traces", "examples"):
        (tmp_path / name).symlink_to(ROOT / name)
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    return lambda *command: subprocess.run(
        command, cwd=tmp_path, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )


@blocks("console")
def test_commands(block, run):
    """Each line shown must be printed. `...` stands for anything."""
    for example in re.split(r"^\$ ", block, flags=re.M)[1:]:
        command, *shown = example.splitlines()
        done = run("bash", "-o", "pipefail", "-c", command)
        assert done.returncode == 0, f"{command}\n{done.stderr}"
        for line in shown:
            pattern = ".*".join(re.escape(part.strip()) for part in line.split("..."))
            assert re.search(pattern, done.stdout + done.stderr), f"{command} does not print {line!r}"


@blocks("python")
def test_python(block, run):
    done = run(sys.executable, "-c", block)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", re.sub(r"```.*?```", "", page.read_text(), flags=re.S))
    assert [target for target in targets if not (page.parent / target).exists()] == []
