import json
import re
from base64 import b64decode
from dataclasses import dataclass, field

import numpy as np
import pytest

from ml.answers import Kind
from ml.messages import Refusal
from ml.progress import Silent
from ml.reports.edition import Edition
from ml.selection.curves import Curves, Plan, Strategy
from ml.selection.learner import Guesses
from ml.selection.report import finding, report
from ml.selection.simulation import simulate


@dataclass
class Collector:
    """Scores by the share of valuable photos among those it knows, and is unsure of just those."""

    patients: list
    asked: list = field(default_factory=list)

    @property
    def evidence(self):
        looks = np.random.default_rng(0).normal(size=(len(self.patients), 8))
        return {"color": looks, "overall": looks}

    def guess(self, known, asked):
        self.asked.append((known, asked))
        share = np.full(len(asked), np.mean(known % 2))
        return Guesses((asked % 2).astype(float), share, 0 * share, [""] * len(asked))


@pytest.fixture(scope="module")
def replayed():
    learner = Collector([str(row // 2) for row in range(150)])
    return learner, simulate(learner, Plan(seeds=5, labels=40), Silent())


def test_each_strategy_earns_what_its_picks_are_worth(replayed):
    _, found = replayed
    curves = {curve.strategy: curve for curve in found.curves}
    assert (found.labels, found.half, found.patients) == ([10, 20, 30, 40], 20, 75)
    assert curves[Strategy.RANDOM].scores[-1].value == pytest.approx(0.5, abs=0.07)
    # Ten photos by chance, half of them valuable, and then thirty valuable ones.
    assert curves[Strategy.UNCERTAINTY].scores[-1].value == pytest.approx(35 / 40, abs=0.04)
    assert curves[Strategy.GLOSSA].gain.low > 0.1
    assert "beats random order" in str(finding(found))


def test_no_photo_of_a_held_out_patient_is_ever_learned_from(replayed):
    learner, _ = replayed
    for known, asked in learner.asked:
        held_out = asked[:30]
        assert len(set(known)) == len(known)
        assert not set(known // 2) & set(held_out // 2)


def test_five_seeds_score_every_patient_whichever_seed_is_first():
    learner = Collector([str(row) for row in range(50)])
    found = simulate(learner, Plan(seeds=5, labels=20, first_seed=3), Silent(), [Strategy.RANDOM])
    assert found.curves[0].scores[-1].value == pytest.approx(0.5, abs=0.1)


def test_the_real_learner_gains_from_reading_near_the_border(two_colors):
    both = (Strategy.RANDOM, Strategy.GLOSSA)
    found = simulate(two_colors(300), Plan(seeds=5, labels=60), Silent(), both)
    random, glossa = (np.mean([each.value for each in c.scores[2:]]) for c in found.curves)
    assert glossa > random


def test_too_few_patients_are_refused(two_colors):
    with pytest.raises(Refusal, match="at least 25"):
        simulate(two_colors(48, photos_each=2), Plan(), Silent())


def test_curves_survive_json(replayed):
    _, found = replayed
    assert Curves.from_json(json.loads(json.dumps(found.to_json()))) == found


def test_report_needs_no_other_file_and_keeps_text_as_text(replayed):
    _, found = replayed
    page = Edition(report(found, "<b>q</b>", Kind.CHOICE, [], {"seeds": "0..4"})).to_html()
    assert "&lt;b&gt;q" in page
    assert "<b>" not in page
    (source,) = re.findall(r'(?:src|href)="([^"]*)"', page)
    plot = b64decode(source.removeprefix("data:image/svg+xml;base64,")).decode()
    assert "Random order</text>" in plot
