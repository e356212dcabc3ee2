import re
from collections import Counter

import pytest
from django.contrib.auth import authenticate

from ml.messages import Refusal
from server.cli.demo import add_demo
from server.labeling.models import Reading
from server.registry.loop import start_due_training
from server.studies.models import Role, Study
from tests.server.clinic import Clinic, Person


def passwords(capsys):
    return dict(re.findall(r"^  (demo-\w+) +(\S+)$", capsys.readouterr().err, re.MULTILINE))


def test_the_demo_has_work_for_every_role_and_can_start_twice(db, capsys, settings):
    settings.JOB_LEASE_SECONDS = 0
    add_demo()
    first = passwords(capsys)
    add_demo()
    second = passwords(capsys)
    assert len({*first.values(), *second.values()}) == 2 * 8
    assert all(authenticate(username=name, password=word) for name, word in second.items())

    study = Study.objects.get()
    people = {member.user.username: Person(member) for member in study.members.all()}
    assert (study.synthetic, study.photos.count()) == (True, 64)
    assert {role for person in people.values() for role in person.member.roles} == set(Role.values)
    assert {question.kind for question in study.questions.all()} == {"mask", "boxes", "choice"}
    readers = set(Reading.objects.values_list("seat__reader__username", flat=True))
    assert readers
    assert all(name.startswith("simulated-") for name in readers)

    for name in ("annotator", "physician1", "physician2", "physician3"):
        assert people[f"demo-{name}"].next()
    assert study.cases.filter(status="disputed").count() == 6
    assert people["demo-coordinator"].get("photos", lacks="label")["count"] == 2
    questions = people["demo-researcher"].get("learning")[:4]
    assert [(each["labels"], each["obstacle"]) for each in questions] == [(40, None)] * 4
    assert start_due_training() is None
    # The tour's protocol needs three patients of each color outside the eight test patients.
    final = study.cases.filter(question__key="body_color", status="final")
    assert set(Counter(final.values_list("label__choice", flat=True)).values()) == {8}


def test_a_real_study_named_demo_is_left_alone(db):
    Clinic("demo")
    with pytest.raises(Refusal, match="A real study"):
        add_demo()
