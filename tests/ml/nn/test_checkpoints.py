import pytest
import torch
from torch import nn
from torch.nn import functional

from ml.nn.canvases import Deck
from ml.nn.loop import Validation, optimize
from ml.nn.schedule import Method, Schedule
from ml.progress import Silent
from ml.resuming import resumable
from tests.ml.nn.keepers import FolderKeeper, Killed

STEPS = 25


def train_two(method=Method.ADAMW, seed=0):
    """Gives all that the work shows of itself, and how many batches it took."""
    torch.manual_seed(seed)
    pictures, classes, deck = torch.randn(13, 3, 6, 6), torch.randint(2, (13,)), Deck(13, "cpu")
    shown, checked, batches = [], [], []

    def train():
        layers = nn.Conv2d(3, 4, 3), nn.BatchNorm2d(4), nn.Dropout(), nn.Flatten(), nn.Linear(64, 2)
        network = nn.Sequential(*layers)

        def loss(step, count):
            batches.append(chosen := deck.deal(count))
            return functional.cross_entropy(network(pictures[chosen]), classes[chosen])

        # Highest at the start, so that the best state is not the last.
        def score():
            return (functional.cross_entropy(network(pictures), classes).item(),) * 2

        def watch(*point):
            shown.append(point)

        schedule = Schedule(STEPS, 4, 0.01, 0.01, method=method)
        validation = Validation(score, 7, watch=lambda *point: checked.append(point))
        optimize(network, loss, schedule, Silent(), validation=validation, watch=watch)
        return [tensor.tolist() for tensor in network.state_dict().values()]

    return (train(), train(), shown, checked, deck.deal(20).tolist()), len(batches)


@pytest.mark.parametrize(
    ("method", "steps"),
    [(Method.ADAMW, 13), (Method.ADAM, 20), (Method.SGD, STEPS), (Method.SGD, STEPS + 16)],
)
def test_work_that_is_begun_again_goes_on_from_its_checkpoints_to_the_same_numbers(
    method, steps, tmp_path
):
    unbroken, _ = train_two(method)
    with pytest.raises(Killed), resumable(FolderKeeper(tmp_path, killed_after=steps)):
        train_two(method)
    with resumable(FolderKeeper(tmp_path)) as resumption:
        resumed, batches = train_two(method)
    assert resumed == unbroken
    # Taking up a network costs one batch.
    assert batches == 2 * STEPS - steps + (1 if steps <= STEPS else 2)
    assert resumption.seconds_spared > 0


@pytest.mark.parametrize("change", [{"seed": 1}, {"method": Method.SGD}])
def test_other_first_weights_or_another_schedule_do_not_take_up_the_checkpoint(change, tmp_path):
    with pytest.raises(Killed), resumable(FolderKeeper(tmp_path, killed_after=13)):
        train_two()
    with resumable(FolderKeeper(tmp_path)):
        other = train_two(**change)
    assert other == train_two(**change)


@pytest.mark.parametrize("left", [0, 100, -100])
def test_a_checkpoint_that_is_cut_short_is_not_used(left, tmp_path):
    with pytest.raises(Killed), resumable(FolderKeeper(tmp_path, killed_after=13)):
        train_two()
    (file,) = tmp_path.iterdir()
    file.write_bytes(file.read_bytes()[:left])
    with resumable(FolderKeeper(tmp_path)):
        again = train_two()
    assert again == train_two()
