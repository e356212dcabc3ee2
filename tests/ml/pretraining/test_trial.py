import pytest
import torch
from safetensors.torch import load_file, save_file

from ml.dataset.manifest import Split
from ml.dataset.read import Dataset
from ml.pretraining.trial import try_backbone
from ml.recipes.contract import Budget


@pytest.fixture(scope="module")
def blind(untrained, tmp_path_factory):
    """A backbone that gives the same features for every photo."""
    path = tmp_path_factory.mktemp("blind") / "blind.safetensors"
    save_file({name: torch.zeros_like(each) for name, each in load_file(untrained).items()}, path)
    return path


@pytest.fixture(scope="module")
def dataset(drawn):
    """Its test patients' photos cannot be read, so no trial may try to."""
    dataset = Dataset(drawn(train=10, validation=6, test=5))
    for sample in dataset.samples(Split.TEST):
        (dataset.folder / "photos" / f"{sample.photo}.png").write_bytes(b"")
    return dataset


@pytest.mark.parametrize("key", ["mask", "boxes"])
def test_a_backbone_that_sees_nothing_loses_on_validation_patients(pretrained, dataset, blind, key):
    trial = try_backbone(dataset, key, blind)
    assert (trial.metric, trial.difference.n) == ("dice", 6)
    assert trial.second.value < trial.first.value


def test_a_choice_is_tried_by_its_own_recipe(pretrained, dataset, untrained, progress):
    trial = try_backbone(dataset, "choice", untrained, budget=Budget.QUICK, progress=progress)
    assert (trial.metric, trial.difference.n) == ("accuracy", 6)
    assert progress.shares
    assert not progress.lines


def test_four_validation_patients_decide_nothing(drawn, blind):
    assert try_backbone(Dataset(drawn(train=4, validation=4, test=5)), "mask", blind) is None
