from ml.answers import from_json
from server.registry.live import promote
from tests.server.clinic import rectangle
from workers.handlers import train

LEFT_HALF = from_json(rectangle(10, 8, 10, 16))


def verdict(shop, model):
    return shop.lead.get(f"models/{model.pk}")["verdict"]


def test_a_worse_model_stays_off_and_says_why(shop):
    shop.stock()
    good, bad = shop.train(recipe="threshold"), shop.train(recipe="left-half")
    assert shop.live() == good
    assert "worse than version 1: dice 0.6667 against 1.0000" in verdict(shop, bad)


def test_test_patients_have_no_say(shop):
    for photo in shop.stock(test=9)["test"]:
        shop.label(photo, "tongue", LEFT_HALF)
    first, second = shop.train(recipe="left-half"), shop.train(recipe="threshold")
    assert second.card.test.headline.value < first.card.test.headline.value
    assert shop.live() == second


def test_the_live_model_is_judged_on_todays_validation_patients(shop):
    photos = shop.stock()
    first = shop.train(recipe="threshold")
    for photo in photos["validation"][:4]:
        shop.label(photo, "tongue", LEFT_HALF)
    second = shop.train(recipe="left-half")
    assert second.card.validation.headline.value < first.card.validation.headline.value
    assert shop.live() == second


def test_a_provisional_model_is_replaced_without_comparison(shop):
    shop.stock(validation=4)
    shop.train(recipe="threshold")
    shop.labeled(1, split="validation")
    assert shop.train(recipe="left-half").live


def test_a_person_may_decide_either_way(shop):
    shop.stock()
    assert not shop.train(promote="never").live
    shop.train()
    assert shop.train(recipe="left-half", promote="always").live


def test_a_choice_made_during_training_is_not_overruled(shop, monkeypatch):
    shop.stock()
    first, _ = shop.train(), shop.train()
    store = train.store_folder
    monkeypatch.setattr(train, "store_folder", lambda *a: promote(first, None) or store(*a))
    assert "made live during its training" in verdict(shop, shop.train())
    assert shop.live() == first


def test_rolling_back_replaces_the_proposals(shop):
    shop.stock()
    photo = shop.unlabeled()
    good, bad = shop.train(), shop.train(recipe="left-half", promote="always")
    shop.work()
    assert shop.proposal(photo).model_id == bad.pk
    assert shop.lead.post(f"models/{good.pk}/promote")["live"]
    assert shop.proposal(photo) is None
    shop.work()
    assert shop.proposal(photo).answer == rectangle(10, 8, 20, 16)


def test_a_demoted_model_takes_its_proposals_along(shop):
    shop.stock()
    photo, model = shop.unlabeled(), shop.train()
    shop.work()
    assert not shop.lead.post(f"models/{model.pk}/demote")["live"]
    assert shop.proposal(photo) is None
