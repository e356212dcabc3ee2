import pytest

from server.patients.consent import Statement, record_consent
from server.patients.models import Purpose
from tests.server.clinic import HEIGHT, QUESTIONS, WIDTH, Clinic, rectangle

BOX = {"box": {"x": 2, "y": 3, "width": 40, "height": 20}}
TOP_HALF = rectangle(0, 0, WIDTH, HEIGHT // 2)
COATING = """
[questions.coating]
kind = "mask"
within = "tongue"
answered_by = "physician"
hide_outside = true
"""


@pytest.fixture
def photo(clinic):
    return clinic.photo()


@pytest.fixture
def route(ann, photo, network, work):
    """Of an assignment of Ann's that is ready."""
    route = f"assignments/{ann.next()['id']}"
    ann.post(f"{route}/embedding")
    work()
    return route


def test_a_box_gives_a_mask_that_can_be_submitted(clinic, ann, photo, route):
    answer = ann.post(f"{route}/mask", BOX)
    assert answer == TOP_HALF
    ann.answer(ann.next(), tongue=answer)
    assert clinic.case(photo, "tongue").label.answer == TOP_HALF


def test_a_click_refines_the_mask_that_is_sent(ann, route):
    clicks = [{"x": 30, "y": 28, "inside": False}]
    assert ann.post(f"{route}/mask", {"clicks": clicks, **rectangle(0, 0, WIDTH, 40)}) == TOP_HALF


def test_a_prompt_is_not_kept_waiting_for_its_embedding(ann, photo):
    ann.post(f"assignments/{ann.next()['id']}/mask", BOX, status=409)


@pytest.mark.parametrize(
    "prompt",
    [
        {},
        {"box": {"x": 2, "y": 3, "width": 0, "height": 20}},
        {"box": {"x": 60, "y": 3, "width": 10, "height": 20}},
        {"clicks": [{"x": -1, "y": 3, "inside": True}]},
        {"clicks": [{"x": "nan", "y": 3, "inside": True}]},
        {"clicks": [{"x": 1, "y": 3, "inside": True}] * 33},
        {**BOX, "mask": {"width": 10**5, "height": 10**5, "runs": [10**10]}},
        {**BOX, "mask": {"width": WIDTH, "height": HEIGHT, "runs": [5, 5]}},
    ],
)
def test_a_prompt_that_does_not_fit_the_photo_is_refused(ann, route, prompt):
    ann.post(f"{route}/mask", prompt, status=400)


def test_another_readers_assignment_does_not_exist(clinic, route):
    bo = clinic.person("bo", "annotator")
    bo.post(f"{route}/embedding", status=404)
    bo.post(f"{route}/mask", BOX, status=404)


@pytest.mark.parametrize(("purpose", "status"), [(Purpose.TRAIN, 409), (Purpose.LABEL, 404)])
def test_an_embedding_is_of_no_use_once_consent_ends(ann, photo, route, purpose, status):
    record_consent(photo.patient, Statement([purpose], "call", given=False), None)
    ann.post(f"{route}/mask", BOX, status=status)


def test_only_a_mask_question_can_be_clicked_on(clinic, ann, lead, photo):
    physician = clinic.person("doc", "physician")
    physician.post(f"assignments/{physician.next()['id']}/embedding", status=400)
    lead.post(f"cases/{clinic.case(photo, 'color').pk}/embedding", status=400)


def test_an_adjudicator_clicks_on_a_case_unless_it_is_hidden(clinic, lead, photo, route):
    case = f"cases/{clinic.case(photo, 'tongue').pk}"
    assert lead.post(f"{case}/embedding")["ready"]
    assert lead.post(f"{case}/mask", BOX) == TOP_HALF
    clinic.person("both", "adjudicator", "annotator").post(f"{case}/mask", BOX, status=404)
    clinic.person("other", "researcher").post(f"{case}/mask", BOX, status=403)
    Clinic("elsewhere").person("far", "adjudicator").post(f"{case}/mask", BOX, status=404)


def test_the_network_sees_no_more_of_a_blanked_picture_than_its_reader(network, work):
    clinic = Clinic(file=QUESTIONS + COATING)
    lead = clinic.person("lead", "lead", "adjudicator")
    tongue = clinic.case(clinic.photo(), "tongue")
    lead.rule(tongue, "edit", answer=rectangle(0, 0, 32, HEIGHT))
    lead.post(f"cases/{tongue.pk}/embedding")
    work()

    physician = clinic.person("doc", "physician")
    route = f"assignments/{physician.next()['id']}"
    physician.post(f"{route}/mask", BOX, status=409)
    physician.post(f"{route}/embedding")
    work()
    whole, blanked = network.seen
    assert whole[:, 40:].std() > 30
    assert (blanked[:, 40:] == 119).all()
    assert physician.post(f"{route}/mask", BOX) == rectangle(0, 0, 32, HEIGHT // 2)

    # An embedding that was made inside a wider mask would tell of what is now hidden.
    lead.rule(tongue, "edit", answer=rectangle(0, 0, 16, HEIGHT))
    physician.post(f"{route}/mask", BOX, status=409)
