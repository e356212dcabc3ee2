def test_a_model_goes_live_only_when_promoted(shop, command):
    shop.stock("color", test=6)
    trained = command("retrain", "pilot", "color", "--budget", "quick")
    assert trained["live"] is False
    assert trained["test"]["accuracy"].keys() == {"value", "low", "high", "n"}
    assert (trained["test"]["accuracy"]["n"], trained["validation"]["accuracy"]["n"]) == (6, 5)
    assert command("promote", trained["model"])["live"] is True
    worse = command("retrain", "pilot", "color", "--recipe", "always-red", "--promote", text=True)
    assert "It is worse than version 1" in worse
    assert "not a medical device" in worse
    assert [model["live"] for model in command("models", "pilot")["models"]] == [False, True]


def test_an_unknown_model_is_refused(command):
    assert "no model 99" in command("promote", 99, status=1)["error"]


def test_status_counts_patients_labels_and_proposals(shop, command):
    shop.stock()
    shop.unlabeled()
    shop.unlabeled(consent=[])
    model = shop.train()
    shop.work()
    status = command("status", "pilot")
    assert status["splits"] == {"train": 6, "validation": 5, "test": 5}
    assert status["consent"] == {"label": 15, "train": 15, "share": 15}
    tongue = status["questions"]["tongue"]
    assert [tongue[name] for name in ("final", "pending", "without_consent", "proposals")] == [
        14,
        1,
        1,
        1,
    ]
    assert status["live"]["tongue"]["model"] == model.pk
    assert "dice 1.000" in command("status", "pilot", text=True)
