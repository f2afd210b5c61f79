import pytest

from tracetui.store import turns


@pytest.fixture
def naps(monkeypatch):
    """A clock that stands still, and the sleeps that are asked of it."""
    asked = []
    monkeypatch.setattr(turns, "_claimed_until", 0.0)
    monkeypatch.setattr(turns, "time", type("Clock", (), {"monotonic": lambda: 100.0, "sleep": asked.append}))
    return asked


def test_with_no_key_pressed_nothing_waits(naps):
    assert list(turns.among(range(5000))) == list(range(5000))
    assert not naps


def test_a_long_pass_waits_for_a_key_and_a_short_one_does_not(naps):
    turns.claim()
    assert list(turns.among(range(10))) == list(range(10))
    assert not naps
    assert list(turns.among(range(2500))) == list(range(2500))
    assert len(naps) == 2
    assert all(0 < seconds < 0.02 for seconds in naps)
