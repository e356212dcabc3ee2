from ml.dataset.manifest import Split
from ml.dataset.read import Dataset
from ml.evaluation.scoring import compare
from ml.pretraining.plan import Plan
from ml.pretraining.probe import Crop, probe
from ml.pretraining.training import pretrain


def test_from_random_weights_its_features_beat_untrained_ones_on_a_linear_probe(
    drawn, untrained, tmp_path
):
    dataset, out = Dataset(drawn(train=24, test=16)), tmp_path / "backbone.safetensors"
    plan = Plan("quick", side=64, steps=80, batch=8, backbone_rate=2e-3)
    pretrain(dataset.samples(Split.TRAIN), plan, out, start=untrained, device="cpu")

    target = dataset.target("mask")
    train, unseen = (
        [Crop.of(example) for example in dataset.examples(target, split)]
        for split in (Split.TRAIN, Split.TEST)
    )
    before, after = (probe(file, train, unseen) for file in (untrained, out))
    found = compare(target, [crop.example for crop in unseen], before, after)
    assert found.difference.low > 0, found
