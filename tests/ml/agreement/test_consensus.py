from itertools import combinations, permutations, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ml.agreement.consensus import Outcome, Rule, Verdict, agree, decide
from ml.answers import Box, Boxes, CannotAssess, Choice, Mask
from ml.messages import Refusal


def choices(letters):
    return [CannotAssess(f"reason {i}") if c == "?" else Choice(c) for i, c in enumerate(letters)]


def strip(start):
    """Two strips of 100 pixels that start d apart have a Dice of 1 - d / 100."""
    return Mask(200, 1, (start, 100, 100 - start))


def boxes(*lefts):
    return Boxes(tuple(Box(left, 0, 10, 10) for left in lefts))


@pytest.mark.parametrize(
    ("needed", "seats", "letters", "verdict", "answer", "wanted"),
    [
        (2, 3, "", "pending", None, 2),
        (2, 3, "a", "pending", None, 1),
        (2, 3, "aa", "final", Choice("a"), 0),
        (2, 3, "ab", "pending", None, 1),
        (2, 3, "abb", "final", Choice("b"), 0),
        (2, 3, "abc", "disputed", None, 0),
        (2, 3, "?a?", "not_assessable", CannotAssess(), 0),
        (2, 3, "?aa", "final", Choice("a"), 0),
        (3, 3, "ab", "disputed", None, 0),
        (3, 5, "abc", "pending", None, 2),
        (3, 5, "abcd", "disputed", None, 0),
        (2, 4, "aabb", "disputed", None, 0),
        (2, 5, "aabb", "pending", None, 1),
        (2, 5, "aabbb", "final", Choice("b"), 0),
        (1, 1, "a", "final", Choice("a"), 0),
        (8, 15, "abababababababa", "final", Choice("a"), 0),
    ],
)
def test_choices_are_counted(needed, seats, letters, verdict, answer, wanted):
    assert decide(Rule(needed, seats), choices(letters)) == Outcome(verdict, answer, wanted)


def test_read_all_keeps_asking_whatever_the_verdict():
    assert decide(Rule(2, 3, read_all=True), []).wanted == 3
    assert decide(Rule(2, 3, read_all=True), choices("aa")) == Outcome("final", Choice("a"), 1)
    assert decide(Rule(3, 3, read_all=True), choices("ab")) == Outcome("disputed", None, 1)


@pytest.mark.parametrize(
    ("needed", "seats"), [(k, n) for n in range(1, 6) for k in range(1, n + 1)]
)
def test_unconditional_is_the_fewest_readers_after_whom_asking_can_stop(needed, seats):
    rule = Rule(needed, seats)
    stops = (
        count
        for count in range(seats + 1)
        for letters in product("abcd", repeat=count)
        if not decide(rule, choices(letters)).wanted
    )
    assert rule.unconditional == next(stops)


def test_masks_agree_at_exactly_the_threshold():
    assert agree(Rule(2, 3), strip(0), strip(10))
    assert not agree(Rule(2, 3), strip(0), strip(11))


def test_a_chain_of_agreeing_pairs_is_not_a_group():
    chain = [strip(0), strip(9), strip(13)]
    assert decide(Rule(3, 3), chain).verdict == Verdict.DISPUTED
    assert decide(Rule(2, 3), chain).answer == strip(11)


def test_boxes_agree_only_when_all_pair_up():
    assert agree(Rule(2, 3), boxes(0, 50), boxes(51, 1))
    assert agree(Rule(2, 3), boxes(), boxes())
    assert not agree(Rule(2, 3), boxes(0, 50), boxes(0))
    assert not agree(Rule(2, 3), boxes(0, 1), boxes(0, 50))


drawn = st.lists(st.integers(0, 30).map(strip), max_size=4) | st.lists(
    st.lists(st.integers(0, 8), max_size=2).map(lambda lefts: boxes(*lefts)), max_size=4
)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(drawn, st.integers(1, 4))
def test_the_order_of_the_answers_does_not_matter(answers, needed):
    assert len({decide(Rule(needed, 4), order) for order in permutations(answers)}) == 1


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.integers(0, 40), min_size=1, max_size=9))
def test_wanted_is_what_the_largest_group_lacks(starts):
    largest = max(
        size
        for size in range(1, len(starts) + 1)
        for group in combinations(starts, size)
        if max(group) - min(group) <= 10
    )
    outcome = decide(Rule(10, 15), [strip(start) for start in starts])
    assert outcome.wanted == (10 - largest if largest + 15 - len(starts) >= 10 else 0)


@pytest.mark.parametrize("arguments", [(0, 3), (4, 3), (2, 16), (2, 3, 0), (2, 3, 0.9, 1.5)])
def test_an_impossible_rule_is_refused(arguments):
    with pytest.raises(Refusal):
        Rule(*arguments)
