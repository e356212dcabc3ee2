from datetime import date

import pytest

from ml.messages import Refusal
from server.exchange.cells import parse_date, parse_number, parse_yes_no


@pytest.mark.parametrize("text", ["23.5", "23,5", "２３．５", "2.35E+01", "+23.50"])
def test_a_number_is_read_however_it_is_typed(text):
    assert parse_number(text) == 23.5


@pytest.mark.parametrize("text", ["inf", "nan", "1e999", "about 23", "#DIV/0!", "1_000", "1,2,3"])
def test_what_is_no_finite_number_is_refused(text):
    with pytest.raises(Refusal, match="not a number"):
        parse_number(text)


def test_a_comma_that_could_mark_thousands_is_refused():
    with pytest.raises(Refusal, match=r"could be 1234 or 1\.234"):
        parse_number("1,234")


@pytest.mark.parametrize(
    "text",
    [
        *("2026-03-14", "2026/3/14", "2026年3月14日", "20260314", "14.03.2026", "14/03/2026"),
        *("3/14/2026", "14 Mar 2026", "March 14, 2026", "2026-03-14T09:30:00", "46095"),
    ],
)
def test_a_date_that_can_mean_only_one_day_is_read(text):
    assert parse_date(text) == date(2026, 3, 14)


@pytest.mark.parametrize("text", ["2026-02-30", "14/03/26", "2026", "soon", "13/13/2026"])
def test_what_is_no_whole_date_is_refused(text):
    with pytest.raises(Refusal, match="not a date"):
        parse_date(text)


def test_the_missing_value_code_minus_one_is_no_yes():
    assert parse_yes_no("1")
    with pytest.raises(Refusal, match="neither yes nor no"):
        parse_yes_no("-1")
