"""Stand-ins for pretrained networks, with the same stages but few channels and random weights."""

import io

import timm
from PIL import Image
from timm.models.resnet import BasicBlock, ResNet
from timm.models.vgg import VGG

from ml.nn import weights
from ml.progress import Silent
from ml.protocols.outcome import Outcome
from ml.protocols.run import Request, Run
from ml.recipes.contract import Budget
from tests.ml.protocols.toys import without_default


def use_tiny_networks(patch, folder):
    """As on a machine that has neither ResNet-101's weights nor AlexNet's."""
    for name in (weights.RESNET_18, weights.RESNET_50, weights.VGG_16, weights.DENSENET_121):
        (folder / name).mkdir(parents=True)
        (folder / name / weights.FILE).write_text(name)
    patch.setenv("GLOSSA_WEIGHTS", str(folder))
    patch.setattr(timm, "create_model", _tiny)


def _tiny(name, output_stride=32, **_):
    if name.startswith("vgg"):
        network = VGG([4, "M"] * 5, num_classes=0, mlp_ratio=0.01)
    else:
        blocks = (2 if name.startswith("resnet50") else 1, 1, 1, 1)
        network = ResNet(BasicBlock, blocks, 0, output_stride=output_stride, channels=(8,) * 4)
    network.pretrained_cfg = {"mean": (0.5,) * 3, "std": (0.25,) * 3}
    return network


def png(pixels):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG")
    return file.getvalue()


def start(protocol, dataset, **use):
    return Run(dataset, Request(without_default(protocol), use, Budget.QUICK))


def finish(run):
    """The outcome, and what each unit left."""
    store = {}
    for name, unit in run.units.items():
        store[name] = run.perform(unit, store.__getitem__, "cpu", Silent()).to_bytes()
    return Outcome(run, store.__getitem__), store
