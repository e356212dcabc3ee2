import pytest

from ml.messages import Refusal
from server.jobs.models import Job
from server.registry.loop import start_due_training
from server.registry.proposing import tend_live_models


@pytest.fixture(autouse=True)
def _imports_are_long_over(settings):
    settings.JOB_LEASE_SECONDS = 0


def turn(shop):
    """One pass of each worker. Gives the state of each training that it ran."""
    tend_live_models()
    start_due_training()
    return [job.state for job in shop.work() if job.kind == "train"]


def standing(shop):
    return shop.lead.get("learning")[0]


def test_a_question_retrains_at_ten_labels_and_at_each_further_quarter(shop):
    trained_at = []
    for count in range(1, 23):
        shop.labeled(1)
        trained_at += [count for _ in turn(shop)]
    assert trained_at == [10, 13, 17, 22]
    assert (standing(shop)["labels"], standing(shop)["next_at"]) == (22, 28)


def test_labels_go_in_and_proposals_come_out(shop):
    photo = shop.unlabeled()
    shop.labeled(10)
    turn(shop)
    assert shop.live().automatic
    assert shop.proposal(photo).model_id == shop.live().pk


def test_nothing_trains_while_an_import_goes_on(shop, settings):
    settings.JOB_LEASE_SECONDS = 3600
    shop.labeled(10)
    assert turn(shop) == []


def test_labels_that_cannot_be_learned_start_no_job(shop):
    shop.labeled(10, split="test")
    assert turn(shop) == []
    assert "too few labels" in standing(shop)["obstacle"]


def test_a_failed_run_waits_for_more_labels(shop, meanwhile):
    def fail(task):
        raise Refusal("The weights could not be downloaded.")

    meanwhile.append(fail)
    shop.labeled(10)
    assert turn(shop) + turn(shop) == ["failed"]
    meanwhile.clear()
    shop.labeled(3)
    assert turn(shop) == ["done"]


def test_the_lead_alone_can_make_a_question_manual(shop):
    shop.labeled(10)
    queued = start_due_training()
    shop.person("rita", "researcher").call("put", "learning/tongue/loop", {"automatic": False}, 403)
    assert shop.lead.call("put", "learning/tongue/loop", {"automatic": False})["next_at"] is None
    assert shop.lead.get(f"jobs/{queued.pk}")["state"] == "canceled"
    assert turn(shop) == []
    shop.lead.call("put", "learning/tongue/loop", {"automatic": True})
    assert turn(shop) == ["done"]


def test_a_persons_run_makes_the_automatic_one_needless(shop):
    shop.labeled(10)
    automatic = start_due_training()
    own = shop.train(recipe="left-half")
    assert Job.objects.get(pk=automatic.pk).state == "canceled"
    assert "gave way" in shop.lead.get(f"jobs/{automatic.pk}/log")[0]["text"]
    assert turn(shop) == []
    assert shop.live() == own


def test_an_automatic_run_that_gave_way_to_another_question_comes_back(shop):
    shop.labeled(10, ["tongue", "color"])
    assert start_due_training().params["target"] == "tongue"
    assert start_due_training() is None
    shop.train("color")
    assert shop.live("tongue") is None
    assert turn(shop) == ["done"]
    assert shop.live("tongue")


def test_the_loop_keeps_to_the_live_models_recipe(shop):
    shop.labeled(10)
    shop.train(recipe="left-half")
    shop.labeled(3)
    turn(shop)
    assert (shop.live().version, shop.live().card.trace.recipe) == (2, "left-half")


def test_a_rollback_is_not_undone_by_the_next_pass_or_by_a_run_under_way(shop):
    shop.labeled(10)
    turn(shop)
    first = shop.live()
    shop.labeled(3)
    turn(shop)
    shop.labeled(4)
    assert start_due_training()
    shop.lead.post(f"models/{first.pk}/promote")
    assert turn(shop) == []
    assert shop.live() == first


def test_after_a_withdrawal_a_clean_model_is_trained(shop):
    photo, *_ = shop.labeled(12)
    turn(shop)
    shop.withdraw(photo)
    assert turn(shop) == ["done"]
    assert (shop.live().card.photos, shop.live().has_lapsed) == (11, False)


def test_a_model_that_is_not_to_go_live_puts_the_loop_off_only_once_it_is_promoted(shop):
    shop.labeled(12)
    tryout = shop.train(promote="never")
    assert standing(shop)["next_at"] == 10
    shop.lead.post(f"models/{tryout.pk}/promote")
    assert standing(shop)["next_at"] == 15
