"""The `k of n` rule: a pure function from the answers so far to an outcome."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import combinations

from ml.agreement.fusion import fuse_boxes, fuse_masks, in_fixed_order
from ml.agreement.overlap import dice, match_boxes, similarity
from ml.answers import Answer, Boxes, CannotAssess, Mask
from ml.messages import Refusal

MAX_SEATS = 15


@dataclass(frozen=True, slots=True)
class Rule:
    """`needed` of `seats` readers must agree. `read_all` asks them all, whatever they answer."""

    needed: int
    seats: int
    min_dice: float = 0.9
    min_iou: float = 0.5
    read_all: bool = False

    def __post_init__(self) -> None:
        if not 1 <= self.needed <= self.seats <= MAX_SEATS:
            raise Refusal(
                'The rule "{needed} of {seats}" cannot be used. Give two numbers from 1 to {most},'
                ' the first no larger than the second, such as "2 of 3".',
                needed=self.needed,
                seats=self.seats,
                most=MAX_SEATS,
            )
        for name, value in ("min_dice", self.min_dice), ("min_iou", self.min_iou):
            if not 0 < value <= 1:
                raise Refusal(
                    "{name} is {value}. Give a number above 0 and at most 1.",
                    name=name,
                    value=value,
                )

    @property
    def unconditional(self) -> int:
        """How many readers are asked whatever they answer.

        The soonest a photo is final is after `needed` readers who all agree; the soonest it is
        disputed is after `seats - needed + 2` who all differ.
        """
        return self.seats if self.read_all else min(self.needed, self.seats - self.needed + 2)


class Verdict(StrEnum):
    PENDING = "pending"
    FINAL = "final"
    DISPUTED = "disputed"
    NOT_ASSESSABLE = "not_assessable"


@dataclass(frozen=True, slots=True)
class Outcome:
    verdict: Verdict
    answer: Answer | None
    """The fused answer when final, `CannotAssess()` when not assessable, and otherwise None."""
    wanted: int
    """How many more readers to ask now."""


def agree(rule: Rule, a: Answer, b: Answer) -> bool:
    """Masks agree at `min_dice`, boxes when they all pair up at `min_iou`, the rest when equal."""
    if isinstance(a, Mask) and isinstance(b, Mask):
        return dice(a, b) >= rule.min_dice
    if isinstance(a, Boxes) and isinstance(b, Boxes):
        count = len(a.boxes)
        return count == len(b.boxes) and count == len(match_boxes(a.boxes, b.boxes, rule.min_iou))
    return a == b


def decide(rule: Rule, answers: Sequence[Answer]) -> Outcome:
    """The outcome of the answers given so far, in whatever order.

    Answers agree as a group when every pair in it does. The largest group wins once it has `needed`
    members, unless a group of other readers is as large.
    """
    answers = in_fixed_order(answers)
    groups = _largest_groups(rule, answers)
    tied = any(first.isdisjoint(second) for first, second in combinations(groups, 2))
    missing = max(rule.needed - len(groups[0]), int(tied))
    free = max(rule.seats - len(answers), 0)
    regardless = free if rule.read_all else 0
    if missing > free:
        return Outcome(Verdict.DISPUTED, None, regardless)
    if missing:
        return Outcome(Verdict.PENDING, None, regardless or missing)
    winners = _closest([[answers[index] for index in sorted(group)] for group in groups])
    if isinstance(winners[0], CannotAssess):
        return Outcome(Verdict.NOT_ASSESSABLE, CannotAssess(), regardless)
    return Outcome(Verdict.FINAL, _fuse(rule, winners), regardless)


def _largest_groups(rule: Rule, answers: Sequence[Answer]) -> list[frozenset[int]]:
    """The maximum cliques of the graph of agreeing answers, by Bron and Kerbosch's search."""
    allies: list[set[int]] = [set() for _ in answers]
    for i, j in combinations(range(len(answers)), 2):
        if agree(rule, answers[i], answers[j]):
            allies[i].add(j)
            allies[j].add(i)

    def grow(group: frozenset[int], candidates: set[int]) -> Iterator[frozenset[int]]:
        if not candidates:
            yield group
            return
        pivot = max(candidates, key=lambda index: len(allies[index] & candidates))
        for index in sorted(candidates - allies[pivot]):
            yield from grow(group | {index}, candidates & allies[index])
            candidates = candidates - {index}

    groups = list(grow(frozenset(), set(range(len(answers)))))
    size = max(map(len, groups))
    return [group for group in groups if len(group) == size]


def _closest(groups: Sequence[list[Answer]]) -> list[Answer]:
    """Groups that share a reader do not contradict each other, and the most alike one stands."""
    if len(groups) == 1:
        return groups[0]
    return max(groups, key=lambda group: sum(similarity(*pair) for pair in combinations(group, 2)))


def _fuse(rule: Rule, group: Sequence[Answer]) -> Answer:
    if masks := [answer for answer in group if isinstance(answer, Mask)]:
        return fuse_masks(masks)
    if readings := [answer for answer in group if isinstance(answer, Boxes)]:
        return fuse_boxes(readings, len(readings), rule.min_iou)
    return group[0]
