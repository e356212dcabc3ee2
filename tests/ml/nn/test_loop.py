import pytest
import torch
from torch import nn

from ml.messages import Diverged, Refusal
from ml.nn import loop
from ml.nn.device import choose_device
from ml.nn.loop import optimize
from ml.nn.schedule import Schedule

SCHEDULE = Schedule(steps=200, batch=6, rate=0.1, backbone_rate=0.0, weight_decay=0.0)


def fit_a_line(progress, memory=6):
    """Learn y = 3x - 1, on a device that holds only so many points."""
    torch.manual_seed(0)
    network = nn.Linear(1, 1)
    points = torch.linspace(-1, 1, 6)[:, None]
    dealt = 0

    def loss(step, count):
        nonlocal dealt
        if count > memory:
            raise torch.OutOfMemoryError
        x = points[dealt % 6 :][:count]
        dealt += count
        return (network(x) - (3 * x - 1)).square().mean()

    curve = optimize(network, loss, SCHEDULE, progress)
    return (network.weight.item(), network.bias.item()), curve


def test_the_loop_learns_and_reports_to_the_end(progress):
    line, curve = fit_a_line(progress)
    assert line == pytest.approx((3, -1), abs=0.03)
    assert curve[-1] < curve[0] / 100
    assert progress.shares[-1] == 1


def test_running_out_of_memory_splits_the_batch_and_changes_nothing_else(progress, monkeypatch):
    monkeypatch.setattr(loop, "half_precision", lambda device: None)
    _, whole = fit_a_line(progress)
    _, split = fit_a_line(progress, memory=2)
    assert split == pytest.approx(whole, abs=1e-4)
    assert progress.lines[0] == "Memory ran out. Going on with 3 photos at once."


def test_no_memory_for_one_photo_is_refused(progress):
    with pytest.raises(Refusal, match="even one photo"):
        fit_a_line(progress, memory=0)


def test_a_loss_that_is_no_number_ends_training(progress):
    network = nn.Linear(1, 1)
    with pytest.raises(Diverged, match="step 10"):
        optimize(network, lambda *_: network.weight.sum() * torch.nan, SCHEDULE, progress)


@pytest.fixture
def card_too_new(monkeypatch):
    def no_kernel(*arguments, **options):
        raise RuntimeError("CUDA error: no kernel image is available.\nMore detail.")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.backends.cuda, "is_built", lambda: True)
    monkeypatch.setattr(torch, "ones", no_kernel)


@pytest.mark.usefixtures("card_too_new")
def test_an_unusable_card_gives_the_cpu_and_says_why(progress):
    assert choose_device("auto", progress) == "cpu"
    assert "no kernel image is available. Update the NVIDIA driver" in progress.lines[0]


@pytest.mark.usefixtures("card_too_new")
@pytest.mark.parametrize(("device", "cause"), [("cuda:0", "no kernel"), ("gpu", "not a device")])
def test_a_device_asked_for_by_name_is_never_swapped_for_another(progress, device, cause):
    with pytest.raises(Refusal, match=cause):
        choose_device(device, progress)
