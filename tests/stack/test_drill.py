"""The fault drill's short form: each fault once."""

import warnings

import pytest

from benchmarks.faults.drill import drill


@pytest.mark.parametrize("kind", ["cluster", "embedded"])
def test_nothing_is_lost_or_doubled_whatever_breaks(programs, open_folder, kind):
    try:
        result = drill(kind, open_folder, None)
    finally:
        for log in open_folder.glob("*.log"):
            print(f"== {log.stem}\n{log.read_text(errors='replace')[-10_000:]}")
    assert result.violations == []
    assert result.hit_a_job
    if "fill_the_disk" not in result.recoveries:
        warnings.warn("The disk was not filled: that needs the right to mount.", stacklevel=1)
