"""Makes the drill's study in the installation that the environment names, and prints its tokens."""

import json

from server.config.bootstrap import start_django

LABELED, TO_READ = range(20), range(100, 130)


def make_the_study() -> dict[str, str]:
    from benchmarks.faults.people import COLORS, READERS, STUDY, draw_photo
    from ml.answers import Choice
    from server.accounts.tokens import issue_token
    from server.accounts.users import create_user
    from server.labeling.cases import admit
    from server.labeling.imported import import_final
    from server.patients.consent import Statement, record_consent
    from server.patients.models import Purpose
    from server.patients.patients import enroll
    from server.photos.pictures import prepare
    from server.photos.storing import storing
    from server.registry.loop import set_automatic
    from server.studies.files import read_study_file
    from server.studies.members import add_roles
    from server.studies.models import Role
    from server.studies.studies import create_study

    file = read_study_file(
        "study.toml",
        f"""
        [questions.color]
        kind = "choice"
        options = {list(COLORS)}
        rule = "{READERS // 2 + 1} of {READERS}"
        read_all = true
    """.encode(),
    )
    study = create_study(STUDY, file, None, synthetic=True)
    set_automatic(study.questions.get(), False, None)
    for number in (*LABELED, *TO_READ):
        content, color = draw_photo(number)
        patient = enroll(study, str(number), None)
        purposes = list(Purpose) if number in LABELED else [Purpose.LABEL]
        record_consent(patient, Statement(purposes, "Synthetic"), None)
        with storing(study, f"{number}.png", prepare(content)) as photo:
            photo.patient = patient
            admit(photo, None)
        if number in LABELED:
            import_final(photo.cases.get().pk, Choice(color), None)

    roles = {"coordinator": Role.COORDINATOR, "researcher": Role.RESEARCHER}
    roles |= {f"reader-{number}": Role.PHYSICIAN for number in range(READERS)}
    members = [add_roles(study, create_user(name, None), [roles[name]], None) for name in roles]
    return {member.user.username: issue_token(member.user, "drill") for member in members}


if __name__ == "__main__":
    start_django()
    print(json.dumps(make_the_study()))
