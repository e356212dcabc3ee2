"""Writes this release's sample data folder and backup, which every later release must open.

python -m tests.server.backups.sample

It is the demo with small pictures, and a little of everything else that Glossa stores. What it
holds is written to facts.json, as `tests.server.backups.facts` finds it.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from importlib.metadata import version
from pathlib import Path
from unittest.mock import patch

SAMPLES = Path(__file__).with_name("samples")
PASSWORD = "the sample's password"
WIDTH, HEIGHT = 160, 120


def glossa(*arguments):
    command = [sys.executable, "-m", "server.cli", *map(str, arguments), "--json"]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def add_demo():
    from ml.imaging.synthetic import draw_tongue
    from server.accounts.users import change_password, find_user
    from server.cli import demo

    with patch.object(demo, "draw_tongue", partial(draw_tongue, width=WIDTH, height=HEIGHT)):
        demo.add_demo()
    change_password(find_user("demo-lead"), PASSWORD)


def read_and_rule():
    """Fused masks and boxes, a correction, a skip, a note, a ruling, and a photo that is held."""
    from ml.answers import Mask, to_json
    from ml.imaging.synthetic import draw_tongue
    from server.labeling.models import Case
    from server.studies.models import Member
    from tests.server.clinic import Person, boxes, choice

    def person(name):
        return Person(Member.objects.get(user__username=f"demo-{name}"))

    lead = person("lead")
    for question in ("tongue_mask", "fissures"):
        lead.set(question, answered_by="physician", rule="2 of 3", min_dice=0.5)
    for number in (1, 2):
        reader = person(f"physician{number}")
        answers = {
            "tongue_mask": to_json(Mask.from_array(draw_tongue(number, WIDTH, HEIGHT).mask)),
            "fissures": boxes((60 + number, 50.5, 20, 30)),
            "body_color": choice("red"),
            "coating_color": {"cannot_assess": "反光"},
        }
        for _ in range(3):
            held = reader.next()
            reader.answer(held, **{a["question"]: answers[a["question"]] for a in held["asks"]})
    reader.answer(held, revision=1, fissures=boxes())
    reader.post(f"assignments/{held['id']}/notes", {"text": "=1+1, 模糊"})
    reader.post(f"assignments/{reader.next()['id']}/skip")
    disputed = Case.objects.filter(status="disputed", question__key="body_color").first()
    person("adjudicator").rule(disputed, "edit", answer=choice("red"))


def write(shelf, scratch):
    add_demo()
    read_and_rule()
    glossa("withdraw", "demo", "SYN-061", "--erase", "--yes")
    glossa(
        "retrain", "demo", "body_color", "--recipe=two-stage-color", "--budget=quick", "--promote"
    )
    glossa("evaluate", "demo", "color-kmeans", "--budget=quick", "--out", scratch / "report")
    (shelf / "token.txt").write_text(glossa("user", "token", "demo-researcher")["token"], "ascii")
    glossa("backup", shelf / "backup.glossa")
    # Only the ledger beside the backup knows of this one.
    glossa("withdraw", "demo", "SYN-062", "--erase", "--yes")
    glossa("backup", shelf, "--forget")


def forget_paths():
    """The record of the backup names a folder of this machine."""
    from django.db import connection

    from server.backups.models import Backup

    Backup.objects.update(path="backup.glossa")
    connection.cursor().execute("VACUUM")
    connection.close()


def main():
    from server.config.bootstrap import prepare_data, start_django
    from tests.installs import enter_install

    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        data, shelf = scratch / "data", scratch / "shelf"
        shelf.mkdir()
        enter_install(data)
        start_django()
        prepare_data()
        write(shelf, scratch)
        forget_paths()
        shutil.make_archive(shelf / "data", "xztar", data)
        finding = [sys.executable, "-m", "tests.server.backups.facts", shelf / "token.txt"]
        (shelf / "facts.json").write_bytes(subprocess.check_output(finding))
        sample = SAMPLES / version("glossa")
        shutil.rmtree(sample, ignore_errors=True)
        shutil.copytree(shelf, sample, ignore=shutil.ignore_patterns(".*"))


if __name__ == "__main__":
    main()
