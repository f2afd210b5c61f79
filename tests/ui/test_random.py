"""Seeded random keys, clicks, resizes and appends: nothing crashes, and every frame fills the window."""

import random

import pytest

from tests.ui.desk import Desk
from tracetui.cli.demo import samples
from tracetui.ui import keys
from tracetui.ui.line import width

KEYS = [name for section in keys.SECTIONS.values() for key in section for name in key.names.split()]
SIZES = [(80, 24), (160, 48), (20, 5), (69, 13), (1, 1), (40, 60), (250, 9)]


def pound(desk, chance, steps, append=lambda: None):
    size = (80, 24)
    for _ in range(steps):
        roll = chance.random()
        if roll < 0.05:
            size = chance.choice(SIZES)
            desk.session.resize(*size)
        elif roll < 0.1:
            desk.session.point(
                chance.randrange(size[0]),
                chance.randrange(size[1]),
                chance.choice([-1, 0, 0, 1]),
                chance.choice([1, 2]),
            )
        elif roll < 0.2:
            append()
        else:
            desk.session.press(chance.choice([*KEYS, *"205内", "enter", "enter", "escape", "tab", "w"]))
        if chance.random() < 0.5:
            desk.wait()
        assert {width(line) for line in desk.lines} == {size[0]}
        assert len(desk.lines) == size[1]


@pytest.mark.parametrize("name", samples())
def test_a_sample_arriving(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    data, chance = samples()[name].read_bytes(), random.Random(name)
    pieces = iter([data[at : at + len(data) // 7] for at in range(0, len(data), len(data) // 7)])
    with open("trace", "ab", buffering=0) as file, Desk("trace") as desk:
        pound(desk, chance, 400, lambda: file.write(next(pieces, b"")))


def test_every_key_on_an_empty_file(tmp_path):
    (tmp_path / "empty").touch()
    with Desk(tmp_path / "empty", size=(20, 5)) as desk:
        for name in KEYS:
            desk.press(f"{name} {name} escape escape")
            assert "WAITING" in desk.screen
