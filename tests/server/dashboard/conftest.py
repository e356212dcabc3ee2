import pytest

from ml.answers import CannotAssess, Choice
from server.audit.models import audit
from server.labeling.eligibility import Desk
from server.labeling.imported import import_reading, reader_named
from server.labeling.models import Assignment
from server.labeling.queue import next_assignments
from server.labeling.readings import Reply, submit
from server.patients.consent import Statement, record_consent
from tests.server.clinic import Clinic, Person

COLOR = 'kind = "choice"\noptions = ["a", "b", "c"]\nordered = true'


def answer_for(said):
    """A letter stands for that option, and "?" for "cannot assess"."""
    if isinstance(said, str):
        return CannotAssess("dark") if said == "?" else Choice(said)
    return said


class Panel(Clinic):
    """A study with the one question `q`, whose photos are named 0, 1, 2 and so on."""

    def __init__(self, photos, question=COLOR, *settings, photos_each=1, key="pilot"):
        lines = ["[questions.q]", question, 'answered_by = "physician"', *settings]
        super().__init__(key, "\n".join(lines))
        self.lead = self.member("lead", "lead")
        self.question = self.study.questions.get()
        self.photos = []
        for number in range(photos):
            patient = self.photos[-1].patient if number % photos_each else None
            self.photos.append(self.photo(name=str(number), patient=patient))

    def case(self, number):
        return super().case(self.photos[number], "q")

    def member(self, name, *roles):
        return self.person(name, *roles or ["physician"]).member

    def imports(self, **answers):
        """An answer per photo from each reader, with "." where they gave none."""
        for name, own in answers.items():
            for number, said in enumerate(own):
                if said != ".":
                    import_reading(self.case(number).pk, reader_named(name), answer_for(said))
        audit(self.study.pk, None, "labels.import")

    def reads(self, name, answers, seconds=None, most=1000):
        """Work through the real queue, giving each photo offered its place in `answers`."""
        member = self.member(name)
        for _ in range(most):
            if not (offered := next_assignments(Desk(member), 1)):
                break
            assignment = Assignment.objects.get(pk=offered[0])
            said = answer_for(answers[int(assignment.photo.name)])
            submit(member, assignment, [Reply("q", said, seconds=seconds)])

    def withdraw(self, number, purpose):
        statement = Statement([purpose], "letter", given=False)
        record_consent(self.case(number).photo.patient, statement, None)

    def get(self, route, viewer=None):
        below = route if route == "progress" else f"questions/q/{route}"
        return Person(viewer or self.lead).request("get", below)

    def json(self, route, viewer=None):
        response = self.get(route, viewer)
        assert response.status_code == 200, response.content
        return response.json()

    def readers(self):
        return {reader["name"]: reader for reader in self.json("agreement/readers")["readers"]}

    def progress(self, viewer=None):
        return self.json("progress", viewer)[0]


@pytest.fixture
def make_panel(db):
    return Panel
