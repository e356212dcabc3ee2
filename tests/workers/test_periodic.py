from types import SimpleNamespace

import pytest

from workers import periodic


@pytest.mark.parametrize(
    ("seconds", "beats"),
    [(0.01, list(range(60))), (0.47, [0, 10, 20, 30, 40, 50]), (90, [0, 25, 50])],
)
def test_a_check_comes_the_more_seldom_the_longer_it_takes(monkeypatch, seconds, beats):
    clock = [0.0]
    monkeypatch.setattr(periodic, "time", SimpleNamespace(monotonic=lambda: clock[0]))

    def check():
        clock[0] += seconds
        return True

    spared = periodic.sparingly(check)
    checked = [beat for beat in range(60) if spared()]
    assert checked == beats
