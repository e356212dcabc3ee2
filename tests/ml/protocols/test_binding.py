from dataclasses import replace

import pytest

from ml.answers import Kind
from ml.dataset.manifest import Target
from ml.messages import Refusal, on_screen
from ml.protocols.binding import bind
from ml.protocols.table import PROTOCOLS, find_protocol
from tests.ml.protocols.toys import TOY

TONGUE, COATING = Target("tongue", Kind.MASK), Target("coat", Kind.MASK, within="tongue")
SHADE = Target("shade", Kind.CHOICE, ("light", "regular", "dark"), ordered=True, within="tongue")
MARKS = Target("marks", Kind.CHOICE, ("light", "severe"), within="tongue")
SEX = Target("sex", Kind.CHOICE, ("female", "male"))
KMEANS, DIABETES = find_protocol("color-kmeans"), find_protocol("diabetes")


def test_an_input_with_one_candidate_needs_no_use_and_brings_its_own_mask():
    binding = bind(TOY, [COATING, TONGUE, SHADE], [SEX], {})
    assert binding.keys == {"target": "shade", "mask": "tongue"}


def test_an_attribute_is_the_target_only_when_it_is_asked_for():
    assert bind(TOY, [TONGUE], [SEX], {"target": "sex"}).target.options == ("female", "male")
    with pytest.raises(Refusal, match=r"one of: sex\. On the command line: --use target=KEY"):
        bind(TOY, [TONGUE], [SEX], {})


@pytest.mark.parametrize(
    ("use", "words"),
    [
        ({}, "Choose one of: shade, marks"),
        ({"target": "tongue"}, 'takes a choice question, and "tongue" is a mask question'),
        ({"target": "shdae"}, '"shdae" cannot be the input "target". Choose one of: shade, marks'),
        (
            {"traget": "shade"},
            'no input "traget". With --use it takes: target, mask, wild, options',
        ),
        ({"target": "shade", "options": "dark,blue"}, 'has no option "blue"'),
        ({"target": "shade", "wild": "maybe"}, "Choose one of: yes, no"),
    ],
)
def test_what_is_unclear_or_wrong_is_refused_with_the_fix(use, words):
    with pytest.raises(Refusal, match=words):
        bind(TOY, [TONGUE, SHADE, MARKS], [], use)


def test_a_study_without_the_kind_of_question_is_told_to_add_one():
    with pytest.raises(Refusal, match=r"needs a boxes question.*Add one"):
        bind(find_protocol("fissure-detection"), [TONGUE, SHADE], [], {})


@pytest.mark.parametrize("use", [{}, {"deep_red": "dark"}])
def test_three_ordered_options_play_the_papers_classes_from_light_to_dark(use):
    binding = bind(KMEANS, [TONGUE, SHADE], [], use)
    assert binding.roles == {"light_red": "light", "red": "regular", "deep_red": "dark"}
    assert binding.by_order == (not use)


def test_unordered_options_are_never_guessed():
    with pytest.raises(Refusal, match=r"--use light_red=light\|regular\|dark --use red=") as caught:
        bind(KMEANS, [TONGUE, replace(SHADE, ordered=False)], [], {})
    in_a_form = str(on_screen(caught.value.message, {}.get))
    assert in_a_form.endswith("for each class. The others are left out.")


def test_naming_one_end_tells_which_way_the_options_run():
    backward = replace(SHADE, options=SHADE.options[::-1])
    binding = bind(KMEANS, [TONGUE, backward], [], {"deep_red": "dark"})
    assert binding.roles == {"light_red": "light", "red": "regular", "deep_red": "dark"}
    assert bind(KMEANS, [TONGUE, backward], [], {"red": "regular"}).by_order


def test_naming_the_positive_option_leaves_the_other_as_the_negative():
    binding = bind(DIABETES, [TONGUE, MARKS], [], {"positive": "light"})
    assert binding.roles == {"negative": "severe", "positive": "light"}


def test_one_option_cannot_play_two_classes():
    with pytest.raises(Refusal, match="an option of its own"):
        bind(KMEANS, [TONGUE, SHADE], [], {"red": "dark", "deep_red": "dark"})


@pytest.mark.parametrize("name", PROTOCOLS)
def test_each_protocol_is_listed_under_its_own_name_and_says_what_quick_cuts(name):
    protocol = find_protocol(name)
    assert protocol.name == name
    assert protocol.plans["quick"].cut or protocol.plans["quick"] == protocol.plans["full"]
