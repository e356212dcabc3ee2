from dataclasses import replace

import pytest

from ml.answers import Kind, Mask
from ml.dataset.manifest import Manifest, Split, Target
from ml.dataset.write import Entry, write_dataset
from ml.imaging.synthetic import draw_tongue
from ml.messages import Refusal
from ml.nn.whole_photos import WholePhotos
from ml.progress import Silent
from ml.protocols import report
from ml.protocols.run import Run
from ml.protocols.segmentation import PROTOCOL, procedure
from ml.protocols.units import Done
from ml.recipes.contract import Budget
from tests.ml.protocols.tiny_networks import finish, png, start, use_tiny_networks

NETWORKS = ["segtongue", "fcn", "u-net", "segnet", "deeplabv3-plus"]


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    def entry(number):
        tongue, split = draw_tongue(number, 64, 48), Split.TEST if number < 5 else Split.TRAIN
        labels = {"outline": Mask.from_array(tongue.mask)}
        return Entry(str(number), ".png", png(tongue.pixels), str(number), split, labels=labels)

    folder = tmp_path_factory.mktemp("dataset")
    manifest = Manifest("drawn", "drawn", (Target("outline", Kind.MASK),))
    write_dataset(folder, manifest, map(entry, range(17)))
    with pytest.MonkeyPatch.context() as patch:
        use_tiny_networks(patch, tmp_path_factory.mktemp("weights"))
        for budget, effort in procedure.EFFORTS.items():
            patch.setitem(procedure.EFFORTS, budget, replace(effort, width=128, most_steps=3))
        yield folder


@pytest.fixture(scope="module")
def finished(dataset):
    return finish(start(PROTOCOL, dataset))


def test_every_network_is_scored_on_every_photo_and_the_best_on_the_test_patients(finished):
    outcome, _ = finished
    arms = outcome.findings.arms
    assert [arm.key for arm in arms] == NETWORKS
    for arm in arms:
        assert sorted(int(each.sample.photo) for each in arm.examples) == list(range(5, 17))
    assert outcome.final.key == max(arms, key=lambda arm: arm.metrics["dice"].value).key
    assert [each.sample.photo for each in outcome.final.examples] == list("01234")


def test_the_report_names_the_backbone_and_has_the_papers_figures(finished):
    outcome, _ = finished
    written = report.compose(outcome)
    keys = {getattr(part, "key", None) for part in written.parts}
    assert {"leads", "folds", "photos", "loss", "cost"} <= keys
    assert "built on ResNet-18" in str(outcome.findings.methods[0])


def test_a_unit_gives_the_same_masks_in_a_process_that_has_done_nothing_before(finished, dataset):
    _, store = finished
    run = start(PROTOCOL, dataset)
    again = run.perform(run.units["segtongue/1"], store.__getitem__, "cpu", Silent())
    first = Done.from_bytes(store["segtongue/1"])
    assert again.values["predictions"] == first.values["predictions"]


def test_at_full_a_network_validates_on_patients_apart_from_those_it_learns_and_is_scored_on(
    dataset, monkeypatch
):
    asked, among = [], WholePhotos.among
    monkeypatch.setattr(WholePhotos, "among", lambda *a: asked.append(set(a[1])) or among(*a))
    request = start(PROTOCOL, dataset, backbone="resnet50").request
    run = Run(dataset, replace(request, budget=Budget.FULL))
    run.perform(run.units["segnet/0"], {}.__getitem__, "cpu", Silent())
    checked, learned, scored = asked
    assert scored == set(run.cohort.folds[0].scored)
    assert sorted([*checked, *learned, *scored]) == list(range(12))


def test_a_backbone_with_no_weights_is_refused_before_any_training(dataset):
    run = start(PROTOCOL, dataset, backbone="resnet101")
    first, *trainings = run.procedure.units()
    assert all(unit.needs for unit in trainings)
    with pytest.raises(Refusal, match=r"resnet101.*another backbone: resnet18, resnet50"):
        run.perform(first, {}.__getitem__, "cpu", Silent())
