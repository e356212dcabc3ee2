import pytest

from ml.answers import Choice, from_json
from tests.server.clinic import rectangle


def test_versions_are_compared_on_the_same_patients(shop):
    shop.stock()
    first = shop.train(recipe="left-half")
    shop.stock(train=0, validation=2, test=3)
    second = shop.train(recipe="threshold")
    versus = shop.lead.get(f"models/{second.pk}/versus/{first.pk}")
    assert versus["validation"]["difference"]["value"] == pytest.approx(1 / 3)
    # The older one answered the new validation patients when it was judged, but no new test ones.
    assert (versus["validation"]["first"]["n"], versus["test"]["second"]["n"]) == (7, 5)


def test_an_older_version_is_rated_again_where_the_label_has_changed(shop):
    redrawn = shop.stock()["test"][0]
    first = shop.train()
    shop.label(redrawn, "tongue", from_json(rectangle(10, 8, 10, 16)))
    versus = shop.lead.get(f"models/{shop.train().pk}/versus/{first.pk}")["test"]
    assert versus["first"]["value"] == pytest.approx((4 + 2 / 3) / 5)
    assert versus["difference"]["value"] == pytest.approx(0)


def test_models_of_different_questions_are_not_compared(shop):
    shop.stock("tongue", "color")
    one, other = shop.train("tongue"), shop.train("color")
    refused = shop.lead.get(f"models/{one.pk}/versus/{other.pk}", 400)
    assert "different questions" in refused["detail"]


def test_the_curve_shows_that_labels_still_help(shop):
    shop.stock("color", validation=0)
    for _ in range(12):
        shop.label(shop.unlabeled("purple", split="validation"), "color", Choice("purple"))
    shop.train("color")
    assert shop.lead.get("learning/color/curve")["trend"] == "unclear"
    for _ in range(4):
        shop.label(shop.unlabeled("purple"), "color", Choice("purple"))
    shop.train("color")
    curve = shop.lead.get("learning/color/curve")
    points = [
        (p["photos"], p["validation"]["metrics"]["accuracy"]["value"]) for p in curve["points"]
    ]
    assert points == [(4, 0), (8, 1)]
    assert curve["trend"] == "helping"


def test_a_few_patients_on_whom_two_versions_agree_prove_no_plateau(shop):
    shop.stock("color")
    shop.train("color")
    shop.labeled(4, ["color"])
    shop.train("color")
    curve = shop.lead.get("learning/color/curve")
    assert (curve["gain"]["difference"]["value"], curve["trend"]) == (0, "unclear")


def test_worst_cases_come_first_with_both_answers(shop):
    odd = shop.stock()["validation"][2]
    shop.label(odd, "tongue", from_json(rectangle(10, 8, 10, 16)))
    worst, *others = shop.lead.get(f"models/{shop.train().pk}/worst")["results"]
    assert (worst["photo"], worst["rating"]) == (odd.pk, pytest.approx(2 / 3))
    assert (worst["answer"], worst["final"]) == (rectangle(10, 8, 20, 16), rectangle(10, 8, 10, 16))
    assert [case["rating"] for case in others] == [1] * 4


def test_calibration_sets_confidence_against_accuracy(shop):
    shop.stock("color")
    (only,) = shop.lead.get(f"models/{shop.train('color', recipe='always-red').pk}/calibration")
    assert (only["confidence"], only["photos"]) == (pytest.approx(0.95), 5)
    assert only["observed"]["low"] < only["quality"] == 3 / 5 < only["observed"]["high"]


def test_uptake_counts_accepted_proposals_and_seconds_saved(shop):
    shop.stock()
    shop.lead.set("fissures", retired=True)
    for split in ["train"] * 4 + ["test"] * 3:
        shop.unlabeled(split=split)
    model = shop.train()
    assert shop.lead.get(f"models/{model.pk}/uptake")["accepted"] is None
    shop.work()
    annotator, own = shop.person("ann", "annotator"), rectangle(9, 8, 20, 16)
    aided, unaided = [(True, 4), (True, 4), (True, 4), (False, 20)], [30, 40, 5000]
    while assignment := annotator.next():
        proposal = assignment["asks"][0]["proposal"]
        accept, seconds = aided.pop() if proposal else (False, unaided.pop())
        answer = proposal["answer"] if accept else own
        reply = {"question": "tongue", "answer": answer, "revision": 0, "seconds": seconds}
        annotator.post(f"assignments/{assignment['id']}/readings", {"replies": [reply], "count": 0})
    found = shop.lead.get(f"models/{model.pk}/uptake")
    assert (found["shown"], found["accepted"]["value"]) == (4, 0.75)
    assert (found["seconds_with"], found["seconds_without"]) == (8, 35)
    assert found["seconds_saved"]["value"] == 27


def test_the_card_can_be_traced_and_keeps_a_title_as_text(shop):
    shop.stock()
    shop.study.title = "<script>舌</script>"
    shop.study.save()
    model = shop.train()
    card = shop.lead.get(f"models/{model.pk}/card").decode()
    for part in (
        model.dataset.fingerprint,
        "not a medical device",
        "patients: 5",
        "&lt;script&gt;舌",
    ):
        assert part in card
    assert "<script>" not in card


def test_the_network_can_be_downloaded(shop):
    shop.stock()
    response = shop.lead.request("get", f"models/{shop.train().pk}/onnx")
    assert b"".join(response.streaming_content) == b"the same in every version"
    assert "pilot-tongue-v1.onnx" in response.headers["Content-Disposition"]
