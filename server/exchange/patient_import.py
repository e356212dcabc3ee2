"""Enrolling and updating patients from a table."""

from django.db import transaction

from ml.messages import Message, Refusal
from server.audit.models import audit
from server.exchange.importer import Importer
from server.exchange.names import Names
from server.exchange.patient_table import Facts, PatientTable
from server.exchange.results import Report, Result, Verdict
from server.exchange.sources import Source
from server.patients.consent import record_consent
from server.patients.models import Patient
from server.patients.patients import LONGEST_SITE, enroll, set_attributes


def import_patients(importer: Importer, source: Source) -> Report:
    """A result for each patient. An empty cell changes nothing, and no table withdraws consent."""
    table = PatientTable(importer.study, source)
    report = Report(notes=table.notes + _photos_of_others(importer, table))
    for done, (code, (row, *_)) in enumerate(table.rows.items()):
        importer.progress.advance(done / len(table.rows), Message("Importing patients"))
        try:
            facts = table.facts(code)
            with row.blame():
                patient, verdict = apply_facts(importer, facts)
            note = consent_note(patient, facts) if table.has_consent else None
            report.results.append(Result(source.name, verdict, note, row.line))
        except Refusal as refusal:
            report.results.append(Result(source.name, Verdict.REFUSED, refusal.message, row.line))
    return report


@transaction.atomic
def apply_facts(
    importer: Importer, facts: Facts, *, external: str = "", named_after_photo: bool = False
) -> tuple[Patient, Verdict]:
    """Enroll the patient with this code, or bring them up to date. `external` names a site."""
    study, by = importer.study, importer.user
    study.lock()
    patient = study.patients.filter(code=facts.code).first()
    if patient is None:
        verdict = Verdict.ADDED
        patient = enroll(
            study,
            facts.code,
            by,
            attributes=facts.attributes,
            site=external or facts.site,
            external=bool(external),
            named_after_photo=named_after_photo,
        )
    elif external and not (patient.external and patient.site == external):
        raise Refusal(
            'The patient is in the study already, and not from the external site "{site}". Splits '
            "are permanent: if this is another person, give them another code.",
            site=external,
        )
    else:
        changed = set_attributes(patient, facts.attributes, by)
        changed |= _set_site(importer, patient, facts.site)
        # "Nothing changed" would confirm to a reader what the attributes were.
        verdict = Verdict.UPDATED if changed or importer.blind else Verdict.SKIPPED
    if facts.consent and record_consent(patient, facts.consent, by, imported=True):
        verdict = Verdict.ADDED if verdict is Verdict.ADDED else Verdict.UPDATED
    return patient, verdict


def consent_note(patient: Patient, facts: Facts) -> Message | None:
    """A warning where the consent on record is not the one that the import states."""
    if set(patient.purposes) == set(facts.consent.purposes if facts.consent else ()):
        return None
    return Message(
        "The consent that holds today is: {purposes}. An import neither withdraws consent nor "
        "restores it after a withdrawal or expiry; record that on the patient's page.",
        purposes=", ".join(patient.purposes) or "-",
    )


def _set_site(importer: Importer, patient: Patient, site: str) -> bool:
    if patient.external or site in ("", patient.site):
        return False
    if len(site) > LONGEST_SITE:
        raise Refusal("A site's name holds at most {most} characters.", most=LONGEST_SITE)
    patient.site = site
    patient.save(update_fields=["site"])
    audit(patient.study_id, importer.user, "patient.change", patient=patient.pk, site=True)
    return True


def _photos_of_others(importer: Importer, table: PatientTable) -> list[Message]:
    """A table that comes after its photos cannot regroup them, and must not seem to."""
    if "photo" not in table.table.headers:
        return []
    owners = Names(importer.study.photos.values_list("name", "patient__code").iterator())
    for row in table.table.rows:
        if (codes := owners.find(row["photo"])) and row["patient"] not in codes:
            note = Message(
                "{place}: the study has this photo under another patient, and it stays there. To "
                "group photos by patient, give the table when you import the photos.",
                place=row.place("photo"),
            )
            return [note]
    return []
