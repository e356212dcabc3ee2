import pytest

from ml.pretraining import plan
from ml.recipes.contract import Budget
from server.registry.models import Pretraining
from tests.ml.recipes.conftest import pretrained  # noqa: F401
from tests.server.registry.conftest import command, meanwhile, shop  # noqa: F401


@pytest.fixture(autouse=True)
def tiny(pretrained, monkeypatch):  # noqa: F811
    """The real network, for twelve steps on ten tiny pictures at most."""
    monkeypatch.setattr(plan, "FEWEST_PHOTOS", 4)
    for budget in Budget:
        limits = plan.Limits(photos=10, side=32, batch=2, steps=12, passes=100)
        monkeypatch.setitem(plan.LIMITS, budget, limits)


@pytest.fixture
def pretrain(shop):  # noqa: F811
    def run():
        job = shop.lead.post("pretrainings", {}, status=202)
        shop.work("pretrain")
        job = shop.lead.get(f"jobs/{job['id']}")
        assert job["state"] == "done", job["error"]
        return Pretraining.objects.get(pk=job["result"]["pretraining"])

    return run


@pytest.fixture
def log_of(shop):  # noqa: F811
    return lambda job: " ".join(line["text"] for line in shop.lead.get(f"jobs/{job.pk}/log"))
