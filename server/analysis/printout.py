"""A sheet as one HTML file, to print or to file."""

from dataclasses import replace

from django.template.loader import render_to_string
from django.utils import translation

from ml.messages import Message
from ml.reports.document import NOT_A_DEVICE
from server.accounts.models import User
from server.analysis.layout import blocks_of, facts_of
from server.analysis.sheets import Sheet
from server.config.language import say
from server.patients.models import Purpose
from server.patients.releases import Release, record_release

WITHHELD = Message("The pictures are left out: the patient does not consent to sharing.")


def may_share(sheet: Sheet) -> bool:
    return sheet.photo.study.photos.consented_to(Purpose.SHARE).filter(pk=sheet.photo.pk).exists()


def printout(sheet: Sheet, by: User | None) -> str:
    """It leaves the server, so it goes on record, and has pictures only with consent to share."""
    photo, shared = sheet.photo, may_share(sheet)
    blocks = [block if shared else replace(block, pictures=()) for block in blocks_of(sheet)]
    context = {
        "language": translation.get_language(),
        "title": say(Message("Analysis sheet")),
        "photo": str(photo.pk),
        "study": photo.study.title,
        "notice": say(NOT_A_DEVICE),
        "facts": facts_of(sheet),
        "notes": [say(note) for note in (sheet.notes if shared else [WITHHELD, *sheet.notes])],
        "blocks": [block for block in blocks if block.pictures or block.rows],
    }
    page = render_to_string("analysis/sheet.html", context)
    record_release(
        photo.study_id, by, Release.SHEET, [photo.patient_id], photo=photo.pk, with_photos=shared
    )
    return page
