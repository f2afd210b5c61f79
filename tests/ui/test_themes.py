import math
from itertools import combinations

import pytest
from rich.color import Color, ColorSystem

from tracetui.model import TraceError
from tracetui.ui import theme

LEAST_CONTRAST = {"dark": 4.5, "light": 4.5, "colour-blind": 4.5, "high-contrast": 7}
# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
DEFICIENCIES = {
    "protanopia": ((0.152, 1.053, -0.205), (0.115, 0.786, 0.099), (-0.004, -0.048, 1.052)),
    "deuteranopia": ((0.367, 0.861, -0.228), (0.280, 0.673, 0.047), (-0.012, 0.043, 0.969)),
    "tritanopia": ((1.256, -0.077, -0.179), (-0.078, 0.931, 0.148), (0.005, 0.691, 0.304)),
}


def linear(colour, system=ColorSystem.TRUECOLOR):
    channels = Color.parse(colour).downgrade(system).get_truecolor().normalized
    return [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]


def contrast(*colours, system):
    weights = (0.2126, 0.7152, 0.0722)
    dark, light = sorted(sum(map(float.__mul__, weights, linear(c, system))) for c in colours)
    return (light + 0.05) / (dark + 0.05)


def test_five_themes_are_bundled():
    assert set(theme.names()) == {*LEAST_CONTRAST, "terminal"}


@pytest.mark.parametrize("system", [ColorSystem.TRUECOLOR, ColorSystem.EIGHT_BIT])
@pytest.mark.parametrize("name", LEAST_CONTRAST)
def test_every_ink_is_readable_dead_branches_too_and_with_256_colours(name, system):
    colours = theme.load(name).colours
    on_ground = {ink: contrast(colours[ink], colours["background"], system=system) for ink in theme.INKS}
    on_cursor = {ink: contrast(colours[ink], colours["cursor"], system=system) for ink in theme.INKS}
    assert {ink: ratio for ink, ratio in on_ground.items() if ratio < LEAST_CONTRAST[name]} == {}
    assert {ink: ratio for ink, ratio in on_cursor.items() if ratio < 3} == {}
    assert on_ground["dead"] < on_ground["muted"] < on_ground["text"]


@pytest.mark.parametrize("matrix", DEFICIENCIES.values(), ids=DEFICIENCIES)
def test_the_colour_blind_theme_keeps_the_roles_apart(matrix):
    def seen(colour):
        return [max(sum(map(float.__mul__, row, linear(colour))), 0) ** (1 / 2.2) for row in matrix]

    colours = theme.load("colour-blind").colours
    for one, other in combinations(("origin", "carrier", "symptom", "dead"), 2):
        assert math.dist(seen(colours[one]), seen(colours[other])) > 0.25, (one, other)


def test_the_terminal_theme_uses_only_the_sixteen_colours():
    assert all(
        (Color.parse(colour).number or 0) < 16 and "#" not in colour
        for colour in theme.load("terminal").colours.values()
    )


def test_a_users_file_changes_only_what_it_names(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text('extends = "light"\norigin = "#ff00ff"\n', "utf-8-sig")
    assert theme.load(str(path)).colours == theme.load("light").colours | {"origin": "#ff00ff"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('origin = "reddish"', "origin = reddish is not"),
        ('orign = "red"', "no colour is called orign"),
        ("origin = #fff", "is not TOML"),
        ('extends = "neon"', "extends must be one of"),
    ],
)
def test_a_bad_file_names_its_fault(tmp_path, content, message):
    (tmp_path / "bad.toml").write_text(content)
    with pytest.raises(TraceError, match=message):
        theme.load(str(tmp_path / "bad.toml"))
