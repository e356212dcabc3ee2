"""The structure of the segmentation and color networks, at full size but with no numbers in it."""

from functools import partial

import pytest
import timm
import torch
from torch import nn

from ml.nn import backbone
from ml.nn.color_network import ColorNetwork, Trunk
from ml.nn.segnet import SegNet
from ml.nn.segtongue import SegTongue
from ml.nn.stock_segmenters import DeepLabV3Plus, Fcn, UNet
from ml.nn.weights import ALEXNET, DENSENET_121, RESNET_18, RESNET_101, VGG_16


@pytest.fixture(autouse=True)
def shapes_only(monkeypatch):
    create = timm.create_model

    def unloaded(name, pretrained, pretrained_cfg_overlay, **options):
        return create(name, **options)

    monkeypatch.setattr(timm, "create_model", unloaded)
    monkeypatch.setattr(backbone, "weights_file", str)
    monkeypatch.setattr(backbone, "identify", lambda name, path: name)
    with torch.device("meta"):
        yield


def layers(network, kind):
    return [each for each in network.modules() if isinstance(each, kind)]


def test_segtongue_has_resnet_101_with_the_papers_strides_and_dilations():
    network = SegTongue(RESNET_101)
    stages = [getattr(network.backbone.body, f"layer{number}") for number in (1, 2, 3, 4)]
    assert [len(stage) for stage in stages] == [3, 4, 23, 3]
    assert [stage[0].conv2.stride[0] for stage in stages] == [1, 2, 2, 1]
    assert [stage[-1].conv2.dilation[0] for stage in stages] == [1, 1, 1, 2]


def test_segtongue_has_a_pyramid_on_each_stage_and_fuses_from_deep_to_shallow():
    network, seen = SegTongue(RESNET_101), []
    for part in (*network.pyramids, *network.fusions):
        part.register_forward_hook(lambda _, given, __: seen.append(given[0].shape[1:]))
    assert network(torch.empty(2, 3, 384, 512)).shape == (2, 1, 384, 512)

    pyramids, fusions = seen[::2], seen[1::2]
    assert pyramids == [(2048, 24, 32), (1024, 24, 32), (512, 48, 64), (256, 96, 128)]
    assert [shape[1:] for shape in fusions] == [shape[1:] for shape in pyramids]
    for pyramid in network.pyramids:
        branches = [(each.kernel_size, each.dilation[0]) for each in pyramid.branches]
        assert branches == [((3, 3), rate) for rate in (6, 12, 18, 24)]


def test_segnet_mirrors_vgg_16_and_unpools():
    network = SegNet()
    widths = [64, 64, 128, 128, 256, 256, 256, 512, 512, 512, 512, 512, 512]
    assert [each.out_channels for each in layers(network.backbone, nn.Conv2d)] == widths
    assert [each.in_channels for each in layers(network.decoder, nn.Conv2d)] == widths[::-1]
    assert len(layers(network, nn.MaxUnpool2d)) == 5
    # As Badrinarayanan and others count them: 14.7 million in the encoder, and as many again.
    assert sum(each.numel() for each in network.parameters()) == pytest.approx(29.4e6, rel=0.005)


@pytest.mark.parametrize(
    "build", [SegNet, *(partial(each, RESNET_18) for each in (Fcn, UNet, DeepLabV3Plus))]
)
def test_each_rival_gives_one_logit_for_each_pixel(build):
    assert build()(torch.empty(2, 3, 384, 512)).shape == (2, 1, 384, 512)


@pytest.mark.parametrize(
    ("name", "convolutions", "dense"),
    [
        (ALEXNET, 5, [256 * 6 * 6, 1024, 1024]),
        (VGG_16, 13, [512 * 7 * 7, 1024, 1024]),
        (RESNET_18, 17 + 3, [512, 1024]),
        (DENSENET_121, 120, [1024, 1024]),
    ],
)
def test_each_classifier_has_dense_layers_of_1024_and_a_center_for_each_class(
    name, convolutions, dense
):
    network = ColorNetwork(Trunk(name, frozen=False), classes=4)
    logits, features = network(torch.empty(2, 3, 224, 224))
    assert (logits.shape, features.shape) == ((2, 4), (2, 1024))
    assert len(layers(network, nn.Conv2d)) == convolutions
    assert [each.in_features for each in layers(network, nn.Linear)] == dense
    assert network.center_loss.centers.shape == (4, 1024)
