"""A study of drawn tongues, part way through its work, with an account for each role."""

import random
from dataclasses import replace

from django.db import transaction

from ml.answers import Choice, Mask
from ml.imaging.encode import encode_jpeg
from ml.imaging.synthetic import DrawnTongue, draw_tongue
from ml.messages import Message, Refusal
from server.accounts.models import User
from server.accounts.users import change_password, create_user, find_user, random_password
from server.cli.command import say, stderr
from server.exchange.parallel import work_ahead
from server.labeling.cases import admit
from server.labeling.imported import import_final, import_reading, reader_named
from server.labeling.models import Case
from server.patients.consent import Statement, record_consent
from server.patients.models import Purpose
from server.patients.patients import enroll
from server.photos.models import Photo
from server.photos.pictures import Prepared, prepare
from server.photos.storing import storing
from server.registry.loop import wait_for_more_labels
from server.studies.files import read_template
from server.studies.members import add_roles
from server.studies.models import STAFF, Role, Study
from server.studies.studies import create_study

KEY = "demo"
TITLE = "Demo: drawn tongues, simulated readings"
ACCOUNTS = {
    "demo-lead": STAFF,
    "demo-coordinator": (Role.COORDINATOR,),
    "demo-annotator": (Role.ANNOTATOR,),
    "demo-physician1": (Role.PHYSICIAN,),
    "demo-physician2": (Role.PHYSICIAN,),
    "demo-physician3": (Role.PHYSICIAN,),
    "demo-adjudicator": (Role.ADJUDICATOR,),
    "demo-researcher": (Role.RESEARCHER,),
}
SIMULATED_READERS = ("simulated-reader-a", "simulated-reader-b", "simulated-reader-c")
SLIP_CHANCE = 0.3

# The first 40 fill two blocks of splits, which gives enough validation and test patients to score.
FINAL, DISPUTED, HALF_READ = range(40), range(40, 43), range(43, 48)
WITHOUT_CONSENT = range(62, 64)
# From this seed on, those 40 show each body color eight times: enough for a protocol's folds.
FIRST_SEED = 1379

TOUR = (
    Message("The whole loop in five minutes:"),
    Message("1. demo-physician1 reads a few photos. Two readers who agree make a label final."),
    Message("2. demo-adjudicator settles the photos on which three readers differ."),
    Message("3. demo-researcher opens Models and trains Tongue on the quick budget."),
    Message("4. demo-annotator now gets the model's masks, to accept or correct."),
    Message("5. demo-researcher opens Protocols, and runs Tongue color by k-means to a report."),
    Message("6. demo-coordinator uploads photos, and has two patients' consent to record."),
    Message("The photos are drawn and the readings so far are simulated. No person made them."),
)


def add_demo() -> None:
    """Make the study unless it is there, and print new passwords and a tour."""
    study = Study.objects.filter(key=KEY).first()
    if study and not study.synthetic:
        raise Refusal(
            'A real study is named "{key}", so the demo cannot be added. Start without --demo, '
            "or with another GLOSSA_DATA.",
            key=KEY,
        )
    with transaction.atomic():
        study = study or _make_study()
        passwords = {name: _account(study, name) for name in ACCOUNTS}
    say(Message("The demo's accounts, with new passwords at each start:"), stderr)
    for name, password in passwords.items():
        say(f"  {name:<18}{password or Message('(as before)')}", stderr)
    for line in ("", *TOUR, ""):
        say(line, stderr)


def _account(study: Study, name: str) -> str | None:
    """Gives its new password. An account that has a part in another study keeps its own."""
    user, password = find_user(name), random_password()
    if user is None:
        add_roles(study, create_user(name, password), ACCOUNTS[name], None)
    elif _serves_only(user, study):
        change_password(user, password)
    else:
        return None
    return password


def _serves_only(user: User, study: Study) -> bool:
    studies = list(user.memberships.values_list("study", flat=True))
    return studies == [study.pk] and not user.is_superuser


def _make_study() -> Study:
    say(Message("Drawing the demo's photos."), stderr)
    tongue = read_template("tongue")
    fissures = next(q for q in read_template("fissure").questions if q["key"] == "fissures")
    mask, *colors = tongue.questions
    file = replace(tongue, questions=[mask, fissures, *colors])
    study = create_study(KEY, file, None, title=TITLE, synthetic=True)
    chance, readers = random.Random(0), [reader_named(name) for name in SIMULATED_READERS]
    for number, drawing in work_ahead(_draw, range(WITHOUT_CONSENT.stop)):
        drawn, prepared = drawing.result()
        photo = _add_photo(study, number, prepared, chance)
        cases = {case.question.key: case for case in photo.cases.select_related("question")}
        if number in FINAL:
            import_final(cases["tongue_mask"].pk, Mask.from_array(drawn.mask), None)
            import_final(cases["fissures"].pk, drawn.fissures, None)
        for key, true in {
            "body_color": drawn.body_color,
            "coating_color": drawn.coating_color,
        }.items():
            said = _simulated_answers(cases[key], true, number, chance)
            for reader, option in zip(chance.sample(readers, len(said)), said, strict=True):
                import_reading(cases[key].pk, reader, Choice(option))
    # The first model is the newcomer's to train.
    for question in study.questions.all():
        wait_for_more_labels(question)
    return study


def _draw(number: int) -> tuple[DrawnTongue, Prepared]:
    drawn = draw_tongue(FIRST_SEED + number)
    return drawn, prepare(encode_jpeg(drawn.pixels))


def _add_photo(study: Study, number: int, prepared: Prepared, chance: random.Random) -> Photo:
    attributes: dict[str, str | float] = {
        "sex": chance.choice(["female", "male"]),
        "age": chance.randint(19, 84),
    }
    patient = enroll(study, f"SYN-{number + 1:03}", None, attributes=attributes)
    if number not in WITHOUT_CONSENT:
        record_consent(patient, Statement(list(Purpose), "Synthetic: there is no patient"), None)
    with storing(study, f"drawn-{number + 1:03}.jpg", prepared) as photo:
        photo.patient = patient
        admit(photo, None)
    return photo


def _simulated_answers(case: Case, true: str, number: int, chance: random.Random) -> list[str]:
    """A reader who slips names a neighboring color."""
    options = [option.key for option in case.question.options]
    place = options.index(true)
    _, near, far, *_ = sorted(options, key=lambda option: abs(options.index(option) - place))
    if number in DISPUTED:
        return [true, near, far]
    if number in HALF_READ:
        return [true]
    if number in FINAL:
        # All three read, since imported readings count as asked for regardless of each other.
        return [true, near if chance.random() < SLIP_CHANCE else true, true]
    return []
