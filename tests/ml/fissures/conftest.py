"""Narrow networks, and studies of blotched squares with a bar that tells their class."""

from dataclasses import replace

import numpy as np
import pytest
from torch import nn

from ml.answers import Box, Boxes, Choice, Kind, Mask
from ml.dataset.manifest import Manifest, Split, Target
from ml.dataset.write import Entry, write_dataset
from ml.fissures import extractors, regimes
from ml.fissures.regimes import Cell, Course, DetectorRegime, Freezing, Length
from ml.imaging.encode import encode_png
from ml.nn import ssd
from ml.nn.weights import RESNET_18
from ml.recipes.contract import Budget
from tests.ml.protocols.tiny_networks import use_tiny_networks

BARS = {"heat": (120, 0, 0), "blood": (0, 90, 0), "spleen": (0, 0, 150)}
QUESTIONS = (
    Target("tongue_mask", Kind.MASK),
    Target("fissures", Kind.BOXES, within="tongue_mask"),
    Target("syndrome", Kind.CHOICE, tuple(BARS), within="tongue_mask"),
)
WIDTH = 16


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    whole = ssd.SSDFeatureExtractorVGG

    def narrow(layers, highres):
        parts = whole(layers, highres)
        parts.scale_weight = nn.Parameter(parts.scale_weight[:WIDTH] / 5)
        for layer in parts.modules():
            if isinstance(layer, nn.Conv2d):
                layer.weight = nn.Parameter(layer.weight[:WIDTH, :WIDTH].clone())
                layer.bias = nn.Parameter(layer.bias[:WIDTH] * 0)
                # Passing its input on, a frozen layer keeps what a pretrained one would.
                nn.init.dirac_(layer.weight)
                if layer.in_channels == 3:
                    nn.init.kaiming_normal_(layer.weight)
        return parts

    cell = Cell(rate=0.01, weight_decay=0.1, dropout=0, batch=16)
    classifiers = regimes.ClassifierRegime(
        32,
        Course((replace(cell, rate=1e-7), cell), Length(1, 40)),
        Course((cell,), Length(1, 60), freezing=Freezing(60)),
        Length(1, 30),
    )
    with pytest.MonkeyPatch.context() as patch:
        use_tiny_networks(patch, tmp_path_factory.mktemp("weights"))
        patch.setitem(extractors.STOCK, extractors.Family.INCEPTION, (RESNET_18, "layer2"))
        patch.setattr(ssd, "SSDFeatureExtractorVGG", narrow)
        patch.setattr(ssd, "CHANNELS", [WIDTH] * 6)
        patch.setattr(ssd, "_load_vgg", lambda _: "timm/narrow")
        patch.setitem(
            regimes.DETECTORS, Budget.QUICK, DetectorRegime(64, Freezing(150), Length(20))
        )
        patch.setitem(regimes.CLASSIFIERS, Budget.QUICK, classifiers)
        yield


@pytest.fixture(scope="session")
def barred(tmp_path_factory):
    """A patient's two photos are the same picture, so any leak between them shows."""

    def write(patients=48, shuffled=False, **labels):
        random = np.random.default_rng(0)
        classes = list(BARS) * (patients // len(BARS))
        named = random.permutation(classes).tolist() if shuffled else classes
        inside = np.zeros((90, 130), bool)
        inside[10:80, 60:120] = True
        entries = []
        for patient, (shown, label) in enumerate(zip(classes, named, strict=True)):
            blotches = random.normal((220, 170, 170), 8, (9, 13, 3))
            pixels = blotches.clip(0, 255).astype(np.uint8).repeat(10, 0).repeat(10, 1)
            x, y = random.integers((64, 14), (92, 34)).tolist()
            pixels[y : y + 42, x : x + 24] = BARS[shown]
            answers = {
                "tongue_mask": Mask.from_array(inside),
                "fissures": Boxes((Box(x, y, 24, 42),)),
                "syndrome": Choice(label),
            }
            split = Split.TEST if patient < 6 else Split.VALIDATION if patient < 12 else Split.TRAIN
            for photo in (f"{patient}a", f"{patient}b"):
                content = encode_png(pixels)
                entries.append(
                    Entry(photo, ".png", content, str(patient), split, labels=answers | labels)
                )
        folder = tmp_path_factory.mktemp("dataset")
        write_dataset(folder, Manifest("bars", folder.name, QUESTIONS), entries)
        return folder

    return write
