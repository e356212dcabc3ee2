from ml.answers import from_json
from server.labeling.models import Assignment, Reading
from server.labeling.proposals import propose, withdraw_proposals
from tests.server.clinic import boxes, choice, let_leases_lapse, rectangle


def photo_of(assignment):
    return Assignment.objects.get(key=assignment["id"]).photo


def test_one_assignment_holds_all_of_a_readers_questions(clinic):
    clinic.photo()
    asks = clinic.person("both", "physician", "annotator").next()["asks"]
    assert [ask["question"] for ask in asks] == ["tongue", "fissures", "color"]


def test_asking_again_gives_the_photos_already_held_in_the_same_order(clinic):
    for _ in range(5):
        clinic.photo()
    reader = clinic.person("reader", "physician")
    two = reader.post("queue", {"count": 2})["assignments"]
    three = reader.post("queue", {"count": 3})["assignments"]
    assert three[:2] == two
    assert len({assignment["id"] for assignment in three}) == 3


def test_a_photo_one_reading_from_final_comes_first(clinic):
    for _ in range(12):
        clinic.photo()
    first, second = clinic.people(2, "physician")
    *_, last = first.post("queue", {"count": 4})["assignments"]
    first.answer(last, color=choice("red"))
    assert photo_of(second.next()) == photo_of(last)


def test_a_held_photo_is_not_called_done_and_is_free_once_its_lease_lapses(clinic):
    clinic.photo()
    first, second = clinic.people(2, "annotator")
    first.next()
    assert second.post("queue")["idle"] == "held_by_others"
    let_leases_lapse()
    assert second.next() is not None
    assert first.post("queue")["idle"] == "held_by_others"


def test_leaving_frees_a_photo_but_keeps_it_for_the_reader_if_nobody_takes_it(clinic):
    clinic.photo()
    first, second = clinic.people(2, "annotator")
    held = first.next()
    first.call("delete", "queue")
    assert first.next() == held
    assert second.next() is None
    first.call("delete", "queue")
    assert second.next() is not None


def test_a_lost_photo_comes_back_under_the_id_that_its_draft_has(clinic):
    clinic.photo()
    first, second = clinic.people(2, "annotator")
    held = first.next()
    let_leases_lapse()
    second.post(f"assignments/{second.next()['id']}/skip")
    assert first.next()["id"] == held["id"]


def test_a_late_answer_is_kept_without_a_vote_when_the_seats_are_full(clinic):
    photo = clinic.photo()
    slow, quick = clinic.people(2, "annotator")
    held = slow.next()
    let_leases_lapse()
    quick.read(tongue=rectangle(0, 0, 9, 9), fissures=boxes())
    slow.answer(held, tongue=rectangle(20, 20, 9, 9))
    case = clinic.case(photo, "tongue")
    assert (case.votes, case.label.answer) == (1, rectangle(0, 0, 9, 9))
    assert Reading.objects.filter(seat__case=case).count() == 2


def test_a_late_answer_votes_when_the_rule_still_wants_one(clinic):
    photo = clinic.photo()
    slow, second, third = clinic.people(3, "physician")
    held = slow.next()
    let_leases_lapse()
    second.read(color=choice("red"))
    third.read(color=choice("pale"))
    slow.answer(held, color=choice("pale"))
    assert clinic.case(photo).label.choice == "pale"


def test_a_skipped_photo_goes_to_others_and_comes_back_on_request(clinic):
    clinic.photo()
    reader = clinic.person("reader", "physician")
    assert reader.post(f"assignments/{reader.next()['id']}/skip")["idle"] == "skipped"
    assert reader.get("queue/workload") == {"today": 0, "total": 0, "left": 0, "skipped": 1}
    reader.call("delete", "queue/skips")
    reader.read(color=choice("red"))
    assert reader.get("queue/workload") == {"today": 1, "total": 1, "left": 0, "skipped": 0}


def test_a_question_left_unanswered_is_asked_again(clinic):
    clinic.photo()
    reader = clinic.person("reader", "annotator")
    reader.read(tongue=rectangle(0, 0, 9, 9))
    assert [ask["question"] for ask in reader.next()["asks"]] == ["fissures"]


def test_the_queue_says_why_it_is_empty(clinic, lead):
    reader = clinic.person("reader", "physician")
    assert reader.post("queue")["idle"] == "no_photos"
    clinic.photo(consent=[])
    assert reader.post("queue")["idle"] == "no_consent"
    clinic.photo()
    lead.set("color", hide_outside=True)
    assert reader.post("queue")["idle"] == "waiting_for_masks"
    lead.set("color", retired=True)
    assert reader.post("queue")["idle"] == "no_questions"


def test_a_reader_who_comes_back_gets_the_proposal_made_in_the_meantime(clinic):
    photo = clinic.photo()
    reader = clinic.person("reader", "annotator")
    assert reader.next()["asks"][0]["proposal"] is None
    reader.call("delete", "queue")
    propose(clinic.case(photo, "tongue").pk, from_json(rectangle(1, 1, 9, 9)), 0.9, 7)
    assert reader.next()["asks"][0]["proposal"]["answer"] == rectangle(1, 1, 9, 9)


def test_a_withdrawn_proposal_is_no_longer_sent_but_still_marks_the_reading(clinic):
    case = clinic.case(clinic.photo(), "tongue")
    propose(case.pk, from_json(rectangle(1, 1, 9, 9)), 0.9, 7)
    reader = clinic.person("reader", "annotator")
    reader.next()
    withdraw_proposals(case.question)
    assert reader.read(tongue=rectangle(1, 1, 9, 9))["asks"][0]["proposal"] is None
    assert Reading.objects.get().accepted
