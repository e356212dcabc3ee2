from datetime import timedelta

from django.core.files.storage import default_storage
from django.utils import timezone

from ml import answers
from ml.answers import Choice
from ml.messages import Refusal
from server.labeling.models import Case
from server.labeling.proposals import propose
from server.patients.models import Purpose
from server.selection import ranking
from server.selection.models import Features
from server.selection.runs import rank_due_queues, request_ranking, start_due_survey
from tests.server.clinic import choice, rectangle
from tests.server.registry.workshop import RECTANGLE, picture

MASK = answers.from_json(rectangle(*RECTANGLE))


def masked(shop, count, color="red", **options):
    photos = [shop.unlabeled(color, **options) for _ in range(count)]
    for photo in photos:
        shop.label(photo, "tongue", MASK)
    return photos


def queue(question="color"):
    waiting = Case.objects.filter(question__key=question, wanted__gt=0)
    return list(waiting.order_by("priority", "rank").values_list("photo", flat=True))


def send_to_the_back(photos):
    for photo in photos:
        photo.cases.update(rank=0.99999 + photo.pk / 1e12)


def test_with_nobody_asking_a_reader_first_meets_one_photo_of_each_look(shop, idle):
    masked(shop, 28)
    rare = masked(shop, 3, "pale"), masked(shop, 3, "purple")
    send_to_the_back([*rare[0], *rare[1]])
    idle()
    reader = shop.person("reader", "physician")
    for _ in range(4):
        reader.read(color=choice("red"))
    met = set(Case.objects.filter(votes=1).values_list("photo", flat=True))
    assert all(met & {photo.pk for photo in look} for look in rare)


def test_only_consenting_train_patients_are_looked_at_or_moved(shop, idle):
    own = masked(shop, 30)
    others = [
        *masked(shop, 6, split="test"),
        *masked(shop, 3, split="validation"),
        *masked(shop, 3, consent=[Purpose.LABEL]),
    ]
    fixed = Case.objects.filter(photo__in=others).order_by("pk").values_list("rank", flat=True)
    ranks, before = list(fixed), queue()
    idle()
    assert queue() != before
    assert list(fixed.all()) == ranks
    assert [queue().index(photo.pk) for photo in others] == [before.index(p.pk) for p in others]
    described = Features.objects.exclude(maker__endswith="patches").values_list("photo", flat=True)
    assert set(described) == {photo.pk for photo in own}


def test_sampled_cases_and_those_in_a_readers_hands_stay_where_they_are(shop):
    photos = masked(shop, 5)
    shop.lead.post("questions/color/sample", {"size": 2})
    shop.person("reader", "physician").next()
    stay = Case.objects.filter(question__key="color", sampled=True)
    shop.person("other", "annotator").next()
    held = Case.objects.filter(seats__isnull=False)
    before = set((stay | held).values_list("pk", "rank"))
    for question in shop.study.questions.all():
        ranking.bring_forward(question, [photo.pk for photo in photos][::-1])
        ranking.bring_forward(question, [photo.pk for photo in photos])
    assert set((stay | held).values_list("pk", "rank")) == before


def test_a_photo_between_two_options_comes_first_once_there_are_labels(shop, idle):
    shop.labeled(20, ("tongue", "color"))
    masked(shop, 15), masked(shop, 15, "pale")
    between = shop.photo(pixels=picture("red") // 2 + picture("pale") // 2)
    shop.label(between, "tongue", MASK)
    send_to_the_back([between])
    idle()
    assert between.pk in queue()[:2]


def test_boxes_follow_the_confidence_of_their_proposals(shop, idle):
    photos = [*masked(shop, 4, "purple"), *masked(shop, 28)]
    for photo in photos:
        shop.label(photo, "color", Choice("red"))
        sure = 0.2 if photo in photos[:4] else 0.9
        propose(shop.case(photo, "fissures").pk, answers.Boxes(()), sure, None)
    send_to_the_back(photos[:4])
    idle()
    assert queue("fissures")[0] in {photo.pk for photo in photos[:4]}


def test_ten_more_labels_or_a_new_model_renew_the_order_from_the_same_features(shop, idle, looks):
    photos = masked(shop, 40)
    idle()
    looks.clear()
    assert idle() == []
    for photo, option in zip(photos[:10], ["red", "pale"] * 5, strict=True):
        shop.label(photo, "color", Choice(option))
    assert idle() == ["rank"]
    shop.train("color")
    assert "rank" in idle()
    assert looks == []


def test_a_short_queue_is_left_alone(shop, idle):
    masked(shop, 5)
    assert idle() == []


def test_a_lost_file_is_left_out_and_not_tried_again(shop, idle):
    lost, *_ = masked(shop, 31)
    default_storage.delete(lost.file("original"))
    assert idle().count("describe") == 1
    lines = shop.study.jobs.get(kind="describe").log.values_list("message", flat=True)
    assert [line["values"] for line in lines] == [{"photo": str(lost.pk)}]


def test_describing_gives_way_to_a_waiting_job(shop, looks):
    shop.labeled(30)
    request_ranking(shop.study)
    shop.work()
    start_due_survey()
    shop.lead.post("models", {"target": "tongue"}, status=202)
    shop.work("describe")
    assert looks == []


def test_missing_weights_fail_one_job_with_the_cause_and_leave_the_queue_random(shop, monkeypatch):
    def refuse(name):
        raise Refusal("No weights.")

    monkeypatch.setattr("workers.describing.weights_file", refuse)
    masked(shop, 30)
    before = queue()
    for _ in range(4):
        rank_due_queues()
        start_due_survey()
        shop.work()
    assert shop.study.jobs.get(kind="describe").error["template"] == "No weights."
    assert queue() == before


def test_a_queue_that_takes_long_to_order_is_ordered_more_seldom(shop, settings):
    settings.JOB_LEASE_SECONDS = 30
    masked(shop, 30)
    last, ended = request_ranking(shop.study), timezone.now() - timedelta(seconds=60)
    for seconds, queued in [(9, False), (5, True)]:
        times = {"started_at": ended - timedelta(seconds=seconds), "finished_at": ended}
        shop.study.jobs.filter(pk=last.pk).update(state="done", **times)
        rank_due_queues()
        assert shop.study.jobs.filter(state="queued").exists() == queued
