"""`glossa patient`: correct a patient, merge two, or give a photo to another."""

from collections.abc import Callable
from dataclasses import asdict

import click

from ml.messages import Message, Refusal
from server.cli.command import Group, Outcome
from server.cli.previews import NOTHING_STORED
from server.exchange.names import Names, export_id
from server.exchange.regrouping import Effects, give_photo, merge_patients
from server.patients.patients import correct as correct_patient
from server.photos.models import Photo
from server.studies.models import Study
from server.studies.studies import find_study
from server.withdrawal.withdrawing import id_in, patient_named


@click.group(cls=Group)
def patient() -> None:
    """Put right who is who. A PATIENT is their code and a PHOTO its name, or "#" and the id."""


@patient.command()
@click.argument("key", metavar="STUDY")
@click.argument("name", metavar="PATIENT")
@click.option("--code", metavar="CODE", help="Their right code.")
@click.option("--site", metavar="SITE", help='Their right site, or "" for none.')
def correct(key: str, name: str, code: str | None, site: str | None) -> Outcome:
    """Correct a patient's code or site. Their split stays."""
    if code is None and site is None:
        raise click.UsageError("Give --code, --site or both.")
    found = patient_named(find_study(key), name)
    notes = correct_patient(found, None, code=code and code.strip(), site=site and site.strip())
    done = Message(
        'The patient is "{code}", of the site "{site}".', code=found.code, site=found.site
    )
    data = {"patient": found.code, "site": found.site, "split": found.split, "effects": notes}
    return Outcome(data, [done, *notes])


@patient.command()
@click.argument("key", metavar="STUDY")
@click.argument("gone", metavar="PATIENT")
@click.argument("kept", metavar="INTO")
@click.option("--yes", is_flag=True, help="Do it. Without this, only say what it would do.")
def merge(key: str, gone: str, kept: str, yes: bool) -> Outcome:
    """Make two patients one, for good. Only consent that both gave holds afterward."""
    study = find_study(key)
    into = patient_named(study, kept)
    effects = merge_patients(patient_named(study, gone), into, None, preview=not yes)
    done = Message('"{gone}" is now part of "{kept}".', gone=gone, kept=into.code)
    outcome = effects_outcome(effects, done, not yes, patient=into.code)
    hint = [] if yes else [Message("To merge them, add --yes.")]
    return Outcome(outcome.data, [*outcome.text, *hint], refused=not yes)


@patient.command()
@click.argument("key", metavar="STUDY")
@click.argument("photo")
@click.argument("name", metavar="PATIENT")
@click.option("--preview", is_flag=True, help="Only say what it would do.")
def give(key: str, photo: str, name: str, preview: bool) -> Outcome:
    """Give a photo to another patient, who moves to its split if that is nearer to train."""
    study = find_study(key)
    found, to = photo_named(study)(photo), patient_named(study, name)
    effects = give_photo(found, to, None, preview=preview)
    done = Message('{photo} now belongs to "{code}".', photo=found.name, code=to.code)
    return effects_outcome(effects, done, preview, photo=found.pk, patient=to.code)


def effects_outcome(effects: Effects, done: Message, preview: bool, **data: object) -> Outcome:
    lines = effects.in_words()
    ending = NOTHING_STORED if preview else done
    return Outcome(
        {**data, **asdict(effects), "effects": lines, "preview": preview}, [*lines, ending]
    )


def photo_named(study: Study) -> Callable[[str], Photo]:
    rows = study.photos.values_list("pk", "name", "storage_id").iterator()
    names = Names((one, pk) for pk, name, key in rows for one in (name, export_id(pk, key)))

    def find(name: str) -> Photo:
        found = list(study.photos.filter(pk__in=(names.find(name) or [id_in(name) or 0])[:5]))
        if not found:
            raise Refusal('The study has no photo "{name}". Check the name.', name=name)
        if len(found) > 1:
            raise Refusal(
                '"{name}" fits several photos, such as {photos}. Give one\'s path or id.',
                name=name,
                photos=", ".join(f"{photo.name} (#{photo.pk})" for photo in found),
            )
        return found[0]

    return find
