"""The networks against the papers' descriptions, and against the libraries that they come from."""

import pytest
import timm
import torch
from safetensors import safe_open
from torch import nn
from torchvision.models.detection import ssd300_vgg16
from torchvision.ops import box_iou

from ml.fissures.extractors import BLOCKS, STOCK, Family, Scope, Stock
from ml.fissures.regimes import CLASSIFIERS, DETECTORS, Cell
from ml.messages import Refusal
from ml.nn.backbone import Backbone
from ml.nn.cost import Cost, measure
from ml.nn.schedule import Method
from ml.nn.ssd import Ssd, multibox_loss
from ml.nn.tonguenet import TongueNet
from ml.nn.weights import VGG_16, weights_file
from ml.recipes.contract import Budget


def count(network):
    return sum(each.numel() for each in network.parameters())


def edges(boxes):
    return torch.cat([boxes[:, :2] - boxes[:, 2:], boxes[:, :2] + boxes[:, 2:]], dim=1)


@pytest.fixture(scope="module")
def ssd():
    return Ssd(300, pretrained=False)


@pytest.fixture(scope="module")
def stock_ssd():
    with torch.device("meta"):
        return ssd300_vgg16(weights_backbone=None, num_classes=2)


@pytest.mark.parametrize(("scope", "blocks"), [(Scope.GLOBAL, 7), (Scope.LOCAL, 8)])
@pytest.mark.parametrize("side", [300, 128])
def test_tonguenet_has_the_blocks_and_the_features_of_the_paper(scope, blocks, side):
    network = TongueNet(3, side, BLOCKS[scope], dropout=0.2)
    kinds = [nn.Conv2d, nn.BatchNorm2d, nn.ReLU, nn.MaxPool2d, nn.Dropout]
    assert [list(map(type, block)) for block in network.early] == [kinds] * blocks
    assert [block[0].kernel_size[0] for block in network.early] == [5, 5] + [3] * (blocks - 2)
    assert {(block[3].kernel_size, block[3].stride) for block in network.early} == {(2, 2)}
    logits, features = network(torch.rand(2, 3, side, side))
    assert (logits.shape, features.shape) == ((2, 3), (2, 128))


def test_inception_has_415_times_the_parameters_of_the_local_tonguenet():
    with torch.device("meta"):
        inception = timm.create_model("inception_v3", num_classes=3)
    assert round(count(inception) / count(TongueNet(3, 300, 8, 0.2))) == 415


@pytest.mark.parametrize("family", [Family.RESNET, Family.INCEPTION])
def test_a_stock_network_in_two_halves_gives_the_features_of_the_whole(family):
    try:
        whole = Backbone(STOCK[family][0]).eval()
    except Refusal as refusal:
        pytest.skip(str(refusal))
    photos = torch.rand(1, 3, 96, 96)
    _, features = Stock(family, 3, 0.2).eval()(photos)
    torch.testing.assert_close(features, whole.body(whole.standardized(photos)))


def test_ssd300_has_8732_default_boxes_and_the_parameters_of_torchvisions(ssd, stock_ssd):
    assert ssd.anchors.shape == (8732, 4)
    assert count(ssd) == count(stock_ssd)
    assert sum(isinstance(each, nn.Conv2d) for each in ssd.backbone.modules()) == 13 + 2


def test_ssd_starts_from_vgg_16_and_a_seed_gives_the_same_one_every_time():
    try:
        file = weights_file(VGG_16)
    except Refusal as refusal:
        pytest.skip(str(refusal))
    states = []
    for _ in range(2):
        torch.manual_seed(0)
        states.append(Ssd().state_dict())
    assert all(map(torch.equal, *(state.values() for state in states)))
    with safe_open(file, "pt") as public:
        assert states[0]["backbone.late.5.weight"].equal(public.get_tensor("features.28.weight"))


@pytest.mark.parametrize("side", [each.side for each in DETECTORS.values()][:2])
def test_ssd_answers_once_for_each_default_box(side):
    network = Ssd(side, pretrained=False).to("meta")
    logits, offsets = network(torch.empty(1, 3, side, side, device="meta"))
    assert logits.shape[1] == offsets.shape[1] == len(network.anchors)


def test_the_loss_and_the_decoding_are_torchvisions(ssd, stock_ssd):
    torch.manual_seed(0)
    logits, offsets = torch.randn(2, 8732, 2), torch.randn(2, 8732, 4)
    first = torch.tensor([[0.11, -0.23, 0.21, 0.47], [-0.62, 0.53, 0.013, 0.29]])
    boxes = torch.stack([first, torch.tensor([[0.31, 0.17, 0.52, 0.33], [0, 0, 0, 0]])])
    true, anchors = [edges(boxes[0]), edges(boxes[1, :1])], edges(ssd.anchors)
    expected = stock_ssd.compute_loss(
        [{"boxes": each, "labels": torch.ones(len(each), dtype=torch.long)} for each in true],
        {"cls_logits": logits, "bbox_regression": offsets},
        [anchors] * 2,
        [stock_ssd.proposal_matcher(box_iou(each, anchors)) for each in true],
    )
    assert multibox_loss(logits, offsets, ssd.anchors, boxes).item() == pytest.approx(
        sum(expected.values()).item(), rel=1e-4
    )
    decoded = stock_ssd.box_coder.decode_single(offsets[0], anchors)
    torch.testing.assert_close(ssd.candidates(logits, offsets)[0, :, 1:], decoded)


def test_a_false_alarm_on_a_photo_with_no_box_costs_something(ssd):
    calm, offsets = torch.tensor([9.0, 0]).repeat(1, 8732, 1), torch.zeros(1, 8732, 4)
    alarmed = calm.clone()
    alarmed[0, 100] = torch.tensor([0, 9.0])
    losses = [multibox_loss(x, offsets, ssd.anchors, torch.zeros(1, 1, 4)) for x in (calm, alarmed)]
    assert losses == pytest.approx([0, 9], abs=0.01)


def test_the_full_budget_is_the_schedule_of_the_paper():
    detector, classifiers = DETECTORS[Budget.FULL], CLASSIFIERS[Budget.FULL]
    plan = detector.schedule(1820)
    assert (plan.steps, plan.batch, plan.rate, plan.weight_decay) == (50_000, 50, 1e-4, 5e-4)
    assert (plan.method, detector.side, classifiers.side) == (Method.SGD, 300, 300)
    assert detector.freezing.copies(1820) == classifiers.stock.freezing.copies(505) == 0
    best = Cell(rate=0.0001, weight_decay=0.1, dropout=0.2, batch=60)
    assert best in classifiers.tonguenet.grid
    assert classifiers.tonguenet.schedule(best, photos=600).steps == 500 * 10


def test_the_cost_of_a_small_network_is_as_counted_by_hand():
    network = nn.Sequential(nn.Conv2d(3, 2, 3), nn.ReLU(), nn.Flatten(), nn.Linear(2 * 2 * 2, 5))
    parameters = (27 * 2 + 2) + (8 * 5 + 5)
    assert measure(network, 4) == Cost(parameters, 2 * (27 * 8 + 40), 4 * (parameters + 8 + 5))
