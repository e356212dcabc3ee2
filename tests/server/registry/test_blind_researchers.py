"""A researcher who also reads a question learns no label of it from its models."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.server.registry.workshop import Workshop


@pytest.fixture
def model(shop):
    shop.stock("color", "tongue")
    return shop.train("color")


@pytest.fixture
def reader(shop):
    return shop.person("both", "researcher", "physician")


def test_no_route_names_a_label(shop, model, reader):
    routes = ["learning", "learning/color/curve", "models", "datasets", "jobs", "scorings"]
    routes += [f"datasets/{model.dataset_id}{end}" for end in ("", "/items")]
    routes += [f"models/{model.pk}{end}" for end in ("", "/worst", "/card", "/calibration")]
    routes += [f"jobs/{job.pk}/log" for job in shop.study.jobs.all()]

    def naming(person):
        sent = {route: str(person.get(route)).replace("always-red", "") for route in routes}
        return [route for route in routes if "pale" in sent[route] or "purple" in sent[route]]

    assert len(naming(shop.lead)) == 6
    assert naming(reader) == []
    assert reader.get(f"models/{model.pk}/calibration") == []
    assert reader.get("learning")[2]["labels"] is None
    assert reader.get(f"models/{model.pk}")["test"]["metrics"]["accuracy"]["n"] == 5


def test_a_revealed_case_shows_among_the_worst(shop, model, reader):
    photo = model.dataset.items.filter(split="validation").first().photo
    reader.post(f"cases/{shop.case(photo).pk}/reveal")
    assert [case["photo"] for case in reader.get(f"models/{model.pk}/worst")["results"]] == [
        photo.pk
    ]


def test_attributes_stay_hidden_behind_their_model(shop, reader):
    for split in ["train"] * 2 + ["validation"] * 3:
        shop.unlabeled("red", split=split, age=70)
        shop.unlabeled("pale", split=split, age=30)
    model = shop.train("age")
    assert shop.lead.get(f"models/{model.pk}/worst")["count"] == 6
    assert reader.get(f"models/{model.pk}/worst")["count"] == 0


@pytest.mark.parametrize("route", ["predictions", "scorings/outside"])
def test_a_reader_cannot_ask_the_model_or_the_labels_directly(model, reader, route):
    form = {"target": "color", "files": [SimpleUploadedFile("predictions.csv", b"photo,answer")]}
    refused = reader.call("post", route, form, 400, format="multipart")
    assert "who does not read" in refused["detail"]


def test_a_model_belongs_to_its_study(shop, model):
    stranger = Workshop(key="other").lead
    stranger.get(f"models/{model.pk}", 404)
    stranger.post(f"models/{model.pk}/promote", status=404)
    stranger.get(f"datasets/{model.dataset_id}/items", 404)
