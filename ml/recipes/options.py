"""Which options a recipe for choices gets to learn, and what it lacks."""

from collections import Counter
from collections.abc import Mapping, Sequence

from ml.answers import Choice
from ml.dataset.manifest import Target
from ml.dataset.samples import Example
from ml.messages import Message, Refusal
from ml.recipes.contract import Task


def count_options(target: Target, examples: Sequence[Example]) -> dict[str, int]:
    counts = Counter(example.label_as(Choice).option for example in examples)
    if not counts:
        raise Refusal(
            'No labeled photo has anything inside its "{within}" mask. Correct those masks first.',
            within=target.within or "",
        )
    if len(counts) == 1:
        raise Refusal(
            'Every label of "{key}" is the same option, so there is nothing to tell apart. '
            "Label photos that show another option.",
            key=target.key,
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
