"""Enrolling and updating patients from a table."""

from django.db import transaction

from ml.dataset.manifest import Split
from ml.messages import Message, Refusal
from server.audit.models import audit
from server.exchange.importer import Importer
from server.exchange.label_import import Plan, import_claims
from server.exchange.mapping import Choices
from server.exchange.names import Names
from server.exchange.patient_labels import read_labels
from server.exchange.patient_table import Facts, PatientTable
from server.exchange.results import Report, Result, Verdict
from server.exchange.sources import Source
from server.patients.consent import record_consent
from server.patients.models import Patient, name_purposes
from server.patients.patients import enroll, find_patient, is_external, set_attributes, set_site
from server.studies.studies import define_attribute


def import_patients(
    importer: Importer, source: Source, choices: Choices, labels: Plan | None = None
) -> tuple[Report, Report]:
    """A result for each patient, and one for each label if `labels` says what those are.

    An empty cell changes nothing, and no table withdraws consent.
    """
    table = PatientTable(importer.study, source, choices)
    if labels and table.questions and bool(labels.one_voice) == ("reader" in table.table.headers):
        raise Refusal(
            'Say in one way whose the labels are: by a column "reader", by naming a reader, or as '
            "final."
        )
    define_attributes(importer, table)
    report, taken = _take_patients(importer, table)
    if labels is None:
        report.notes.extend(table.labels_left_out())
        return report, Report()
    given, refused = read_labels(importer.study, table, taken)
    stored = import_claims(importer, [label.claim() for label in given], labels)
    return report, Report(refused + stored.results, stored.notes).in_file_order()


@transaction.atomic
def define_attributes(importer: Importer, table: PatientTable) -> None:
    """Add to the study the columns that a person has chosen as new attributes."""
    for new in table.attributes:
        if new.pk is None:
            fields = ("key", "type", "en", "zh", "stored_options")
            define_attribute(importer.study, {name: getattr(new, name) for name in fields})
            audit(importer.study.pk, importer.user, "attribute.add", attribute=new.key)


def _take_patients(importer: Importer, table: PatientTable) -> tuple[Report, set[str]]:
    name, taken = table.table.name, set()
    report = Report(notes=table.notes + _photos_of_others(importer, table))
    for done, (code, (row, *_)) in enumerate(table.rows.items()):
        importer.progress.advance(done / len(table.rows), Message("Importing patients"))
        try:
            facts = table.facts(code)
            with row.blame():
                patient, verdict = apply_facts(importer, facts)
            note = consent_note(patient, facts) if table.has_consent else None
            report.results.append(Result(name, verdict, note, row.line))
            taken.add(code)
        except Refusal as refusal:
            report.results.append(Result(name, Verdict.REFUSED, refusal.message, row.line))
    return report, taken


@transaction.atomic
def apply_facts(
    importer: Importer,
    facts: Facts,
    *,
    external: str = "",
    named_after_photo: bool = False,
    split: Split | None = None,
) -> tuple[Patient, Verdict]:
    """Enroll the patient with this code, or bring them up to date. `external` names a site."""
    study, by = importer.study, importer.user
    study.lock()
    patient = find_patient(study, facts.code)
    if patient is None:
        # A site that is external stays all test, also when only a table names it.
        external = external or (facts.site if is_external(study, facts.site) else "")
        verdict = Verdict.ADDED
        patient = enroll(
            study,
            facts.code,
            by,
            attributes=facts.attributes,
            site=external or facts.site,
            external=bool(external),
            named_after_photo=named_after_photo,
            split=split,
        )
    elif external and not (patient.external and patient.site == external):
        raise Refusal(
            'The patient is in the study already, and not from the external site "{site}". Splits '
            "are permanent: if this is another person, give them another code.",
            site=external,
        )
    else:
        changed = set_attributes(patient, facts.attributes, by)
        if facts.site and not patient.external:
            changed |= set_site(patient, facts.site, by)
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
        purposes=name_purposes(patient.purposes),
    )


def _photos_of_others(importer: Importer, table: PatientTable) -> list[Message]:
    """A table that comes after its photos cannot regroup them, and must not seem to."""
    if "photo" not in table.table.headers:
        return []
    owners = Names(importer.study.photos.values_list("name", "patient__code").iterator())
    for row in table.table.rows:
        if (codes := owners.find(row["photo"])) and row["patient"] not in codes:
            note = Message(
                "{place}: the study has this photo under another patient, and it stays there. To "
                "group photos by patient, give the table when you import the photos, or correct "
                "them one by one.",
                place=row.place("photo"),
                cli="glossa patient give",
            )
            return [note]
    return []
