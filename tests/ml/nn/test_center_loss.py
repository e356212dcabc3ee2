import pytest
import torch

from ml.nn.center_loss import CenterLoss

FEATURES = [[3.0, 2.0], [5.0, 6.0], [0.0, -4.0]]
CLASSES = torch.tensor([0, 0, 1])
CENTERS = [[1.0, 1.0], [2.0, 0.0], [7.0, 7.0]]


@pytest.fixture
def center_loss():
    loss = CenterLoss(classes=3, width=2)
    loss.centers.copy_(torch.tensor(CENTERS))
    return loss


def test_the_loss_is_half_the_mean_squared_distance_from_the_old_centers(center_loss):
    # The offsets are (2, 1), (4, 5) and (-2, -4).
    assert center_loss(torch.tensor(FEATURES), CLASSES).item() == pytest.approx((5 + 41 + 20) / 6)


def test_centers_move_by_the_papers_rule_and_an_absent_class_stays(center_loss):
    with torch.autocast("cpu", torch.bfloat16):
        center_loss(torch.tensor(FEATURES), CLASSES)
    # Δc₀ = ((-2, -1) + (-4, -5)) / (1 + 2) and Δc₁ = (2, 4) / (1 + 1). Half of each is taken off.
    assert center_loss.centers.tolist() == [[2, 2], [1.5, -1], [7, 7]]


def test_each_feature_is_drawn_straight_to_its_center(center_loss):
    features = torch.tensor(FEATURES, requires_grad=True)
    center_loss(features, CLASSES).backward()
    torch.testing.assert_close(features.grad, torch.tensor([[2, 1], [4, 5], [-2, -4]]) / 3)


def test_validation_photos_do_not_move_the_centers(center_loss):
    center_loss.eval()(torch.tensor(FEATURES), CLASSES)
    assert center_loss.centers.tolist() == CENTERS
