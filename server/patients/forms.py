"""Scans of signed consent forms."""

import io
from contextlib import suppress

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from PIL import Image

from ml.imaging.decode import decode_photo
from ml.imaging.encode import encode_jpeg
from ml.messages import Refusal
from server.accounts.models import User
from server.audit.models import audit
from server.config.file_names import new_name
from server.config.outages import StoreAway
from server.jobs.queueing import discard
from server.patients.consent import check_reference
from server.patients.models import ConsentForm, Patient

MAX_FORM_BYTES = 20_000_000
# A4 at 300 dots an inch.
LONGEST_SIDE = 3508
_TIFF = (b"II*\0", b"MM\0*")


def check_form_size(size: int) -> None:
    if size > MAX_FORM_BYTES:
        raise Refusal(
            "The scan is larger than {most} MB. Scan it at 300 dpi or less.",
            most=MAX_FORM_BYTES // 10**6,
        )


def attach_form(patient: Patient, content: bytes, reference: str, by: User | None) -> ConsentForm:
    """Keep a PDF as it is, and a picture as a JPEG without metadata. Its file name is not kept."""
    check_form_size(len(content))
    check_reference(reference)
    kind = ConsentForm.Type.PDF if content.startswith(b"%PDF-") else ConsentForm.Type.JPEG
    if kind is ConsentForm.Type.JPEG:
        content = _as_jpeg(content)
    stored = new_name(f"studies/{patient.study_id}/forms", io.BytesIO(content), f".{kind}")
    # The row comes first: a crash must not leave a file with a name in it that erasure cannot find.
    with transaction.atomic():
        form = patient.forms.create(
            reference=reference, type=kind, size=len(content), stored=stored, added_by=by
        )
        audit(patient.study_id, by, "form.attach", patient=patient.pk, form=form.pk)
    try:
        default_storage.save(stored, ContentFile(content))
        form.refresh_from_db()
    except (OSError, StoreAway, ConsentForm.DoesNotExist):
        with suppress(StoreAway):
            default_storage.delete(stored)
        with transaction.atomic():
            # A store that gave no answer may have taken the file all the same.
            discard([stored])
            ConsentForm.objects.filter(stored=stored).delete()
        raise
    return form


def read_form(form: ConsentForm, by: User | None) -> bytes:
    if not default_storage.exists(form.stored):
        raise Refusal(
            "The file of scan {form} is missing from storage. Remove it, and attach it again.",
            form=form.pk,
        )
    audit(form.patient.study_id, by, "form.view", patient=form.patient_id, form=form.pk)
    with default_storage.open(form.stored) as file:
        content: bytes = file.read()
    return content


@transaction.atomic
def remove_form(form: ConsentForm, by: User | None) -> None:
    """A scan that is filed under the wrong patient would outlive its own patient's erasure."""
    audit(form.patient.study_id, by, "form.remove", patient=form.patient_id, form=form.pk)
    discard([form.stored])
    transaction.on_commit(lambda: default_storage.delete(form.stored), robust=True)
    form.delete()


def _as_jpeg(content: bytes) -> bytes:
    try:
        pixels = decode_photo(content)
    except Refusal as refusal:
        raise Refusal(
            "A scanned form is a PDF or a picture. {why}", why=refusal.message
        ) from refusal
    if content.startswith(_TIFF) and getattr(Image.open(io.BytesIO(content)), "is_animated", False):
        raise Refusal("The TIFF has several pages. Save it as a PDF, so that none is lost.")
    return encode_jpeg(pixels, LONGEST_SIDE)
