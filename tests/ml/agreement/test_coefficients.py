from dataclasses import fields

import krippendorff
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ml.agreement.bootstrap import Figure
from ml.agreement.coefficients import choice_agreement
from ml.agreement.ratings import Ratings
from ml.messages import Refusal


def rated(*readers, options=None, **settings):
    """A string per reader, with a character per item; a dot is an item they did not read."""
    rows = [
        (str(item), str(reader), answer)
        for reader, answers in enumerate(readers)
        for item, answer in enumerate(answers)
        if answer != "."
    ]
    return Ratings.from_rows(rows, options, **settings)


def test_fleiss_diagnoses_give_the_published_values(raters):
    result = choice_agreement(Ratings.from_rows(raters("diagnoses")))
    assert result.fleiss_kappa.estimate.value == pytest.approx(0.4302, abs=5e-5)
    assert result.krippendorff_alpha.estimate.value == pytest.approx(0.4334, abs=5e-5)
    assert result.gwet_ac1.estimate.value == pytest.approx(0.4479, abs=5e-5)
    assert {o.option: round(o.fleiss_kappa.estimate.value, 3) for o in result.options} == {
        "Depression": 0.245,
        "Personality Disorder": 0.245,
        "Schizophrenia": 0.520,
        "Neurosis": 0.471,
        "Other": 0.566,
    }


def test_missing_readings_give_the_values_of_gwets_package():
    """The four raters and twelve units that come with irrCAC, and its results for them."""
    result = choice_agreement(rated("123321412...", "1233224125..", ".33323422513", "12332441251."))
    assert result.percent_agreement.estimate.value == pytest.approx(0.818182, abs=1e-6)
    assert result.fleiss_kappa.estimate.value == pytest.approx(0.761169, abs=1e-6)
    assert result.gwet_ac1.estimate.value == pytest.approx(0.775444, abs=1e-6)
    assert result.krippendorff_alpha.estimate.value == pytest.approx(0.743421, abs=1e-6)
    assert (result.items, result.readings, result.fleiss_kappa.estimate.n) == (11, 40, 11)


@pytest.mark.parametrize("seed", range(5))
def test_alpha_is_that_of_the_krippendorff_package(seed):
    random = np.random.default_rng(seed)
    table = (random.integers(3, size=40) + random.integers(2, size=(5, 40))).astype(float)
    table[random.random(table.shape) < 0.5] = np.nan
    readers = ["".join("." if np.isnan(a) else str(int(a)) for a in row) for row in table]
    result = choice_agreement(rated(*readers, options="01234", ordered=True))
    for level, figure in ("nominal", result.krippendorff_alpha), ("ordinal", result.ordinal_alpha):
        expected = krippendorff.alpha(table, level_of_measurement=level)
        assert figure.estimate.value == pytest.approx(expected)


def test_an_option_is_scored_as_a_yes_or_no_question():
    readers = "aabbccabca", "abbbcaab..", "aacbc..bca"
    option = choice_agreement(rated(*readers)).options[0]
    binary = choice_agreement(rated(*(reader.replace("c", "b") for reader in readers)))
    assert option.fleiss_kappa.estimate.value == pytest.approx(binary.fleiss_kappa.estimate.value)
    assert option.gwet_ac1.estimate.value == pytest.approx(binary.gwet_ac1.estimate.value)


def test_specific_agreement_is_twice_the_shared_choices_over_all_of_them():
    option = choice_agreement(rated("aaaabbbbbb", "aaababbbba")).options[0]
    assert option.specific_agreement.estimate.value == pytest.approx(2 * 3 / (4 + 5))
    assert option.share.estimate.value == pytest.approx(9 / 20)


def test_specific_agreement_is_as_uncertain_as_the_few_items_that_got_the_option():
    rare = choice_agreement(rated("a" * 5 + "b" * 39, "b" * 44)).options[0].specific_agreement
    # Clopper-Pearson for 0 of 5.
    assert (rare.estimate.n, rare.estimate.high) == (5, pytest.approx(0.522, abs=0.001))


def test_an_option_that_one_patient_got_is_not_blamed_on_too_few_readings():
    rare = choice_agreement(rated("a" + "b" * 43, "b" * 44)).options[0].specific_agreement
    assert rare.estimate is None
    assert "chosen for only one patient" in str(rare.reason)


def test_a_repeat_is_not_a_second_reader():
    rows = [(item, reader, reader) for item in "123" for reader in "aaab"]
    assert choice_agreement(Ratings.from_rows(rows)).percent_agreement.estimate.value == 0


def test_kappa_has_a_reason_and_no_value_when_every_answer_is_the_same():
    result = choice_agreement(rated("aaaa", "aaaa", options="ab"))
    assert result.fleiss_kappa.estimate is None
    assert "All answers are the same" in str(result.fleiss_kappa.reason)
    assert result.gwet_ac1.estimate.value == 1


@settings(derandomize=True, max_examples=80, deadline=None)
@given(st.lists(st.text("abc.", max_size=5), max_size=4))
@pytest.mark.filterwarnings("error")
def test_any_table_gives_finite_figures_or_reasons(readers):
    result = choice_agreement(rated(*readers, options="abc", ordered=True))
    values = [getattr(part, f.name) for part in (result, *result.options) for f in fields(part)]
    for figure in (value for value in values if isinstance(value, Figure)):
        assert (figure.estimate is None) == (figure.reason is not None)
        if estimate := figure.estimate:
            assert -np.inf < estimate.low <= estimate.value <= estimate.high <= 1


def test_an_answer_outside_the_options_is_refused():
    with pytest.raises(Refusal, match='"c" is not among the options: a, b'):
        rated("abc", options="ab")


def test_free_text_is_refused():
    with pytest.raises(Refusal, match="201 different answers"):
        Ratings.from_rows(("1", str(n), str(n)) for n in range(201))
