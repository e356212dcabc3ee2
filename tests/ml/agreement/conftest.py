import csv

import pytest


@pytest.fixture
def raters(shared):
    """The rows of one of the published tables of answers by many raters."""

    def rows(name):
        with (shared / "raters" / f"{name}.csv").open(encoding="utf-8", newline="") as file:
            return [tuple(row) for row in csv.reader(file)][1:]

    return rows
