import pytest

from ml.answers import Choice, from_json
from ml.protocols.table import PROTOCOLS
from tests.ml.protocols import toys
from tests.server.clinic import rectangle
from tests.server.registry.conftest import command, shop  # noqa: F401
from tests.server.registry.workshop import RECTANGLE


@pytest.fixture(autouse=True)
def toy(monkeypatch):
    monkeypatch.setitem(PROTOCOLS, "toy", f"{toys.__name__}:TOY")


@pytest.fixture(autouse=True)
def undrawn(monkeypatch):
    """Drawing the figures is most of what a toy run costs, and is tested with the reports."""
    monkeypatch.setattr("ml.reports.edition.render", lambda chart, say, form="svg": b"<svg/>")


@pytest.fixture
def lab(shop):  # noqa: F811
    """Nine patients for the folds, of whom the `odd` one has a wrong label, and six to test."""
    shop.photos = shop.stock("tongue", "color", train=6, validation=2, test=6)
    shop.odd = shop.unlabeled("pale")
    shop.label(shop.odd, "color", Choice("red"))
    shop.label(shop.odd, "tongue", from_json(rectangle(*RECTANGLE)))
    return shop


def start(lab, status=202, **order):
    return lab.lead.post("runs", {"protocol": "toy", **order}, status)


def finished(lab, **order):
    run = start(lab, **order)
    lab.work("evaluate")
    run = lab.lead.get(f"runs/{run['id']}")
    assert run["job"]["state"] == "done", run["job"]["error"]
    return run
