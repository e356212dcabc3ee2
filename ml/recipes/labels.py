"""The labels that a recipe gets to learn from. Those that teach nothing are refused."""

from collections import Counter
from collections.abc import Mapping, Sequence

from ml.answers import Boxes, Choice, Mask
from ml.dataset.manifest import Target
from ml.dataset.samples import Example
from ml.messages import Message, Refusal, titled
from ml.recipes.contract import Task


def drawn_masks(task: Task) -> list[Mask]:
    masks = [mask for example in task.train if (mask := example.label_as(Mask)).area]
    if not masks:
        raise Refusal(
            'Every mask of "{key}" is empty, so there is nothing to learn. '
            "Draw the region on some photos first.",
            key=titled(task.target.key),
        )
    return masks


def count_boxes(key: str, examples: Sequence[Example]) -> list[int]:
    """By photo. Refuses where there are none at all."""
    counts = [len(example.label_as(Boxes).boxes) for example in examples]
    if not any(counts):
        raise Refusal(
            'No photo has a box for "{key}", so there is nothing to learn. '
            "Label some photos that show one first.",
            key=titled(key),
        )
    return counts


def count_options(target: Target, examples: Sequence[Example]) -> dict[str, int]:
    counts = Counter(example.label_as(Choice).option for example in examples)
    if not counts:
        raise Refusal(
            'No labeled photo has anything inside its "{within}" mask. Correct those masks first.',
            within=titled(target.within or ""),
        )
    if len(counts) == 1:
        raise Refusal(
            'Every label of "{key}" is the same option, so there is nothing to tell apart. '
            "Label photos that show another option.",
            key=titled(target.key),
        )
    # A retired option may still be among the labels.
    return {each: counts[each] for each in (*target.options, *sorted(counts)) if each in counts}


def report_gaps(task: Task, used: Sequence[Example], counts: Mapping[str, int]) -> None:
    log = task.progress.log
    # Readers who must stay blind may see the log, so it names no option.
    if unseen := len(set(task.target.options) - counts.keys()):
        log(
            Message(
                "Options that no training photo shows: {count}. The model never gives those "
                "answers. Label photos that show them.",
                count=unseen,
            )
        )
    if empty := len(task.train) - len(used):
        log(Message("Photos left out because their mask is empty: {count}.", count=empty))
    if task.target.within and (unmasked := sum(each.sample.within is None for each in used)):
        log(
            Message(
                "Photos with no mask: {count}. What is in their middle stands in for it. "
                "For a better model, draw their masks or make a mask model live.",
                count=unmasked,
            )
        )
