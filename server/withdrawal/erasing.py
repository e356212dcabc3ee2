"""Erasing a patient. One transaction deletes every row, and notes every file that must follow.

Whenever it is cut short, the patient is either whole and withdrawn, or gone with a list of files
and an unfinished `Erasure`, which the next worker takes up.
"""

from django.db import router, transaction
from django.db.models.deletion import Collector

from ml.messages import Message
from server.accounts.models import User
from server.audit.models import audit
from server.evaluations.erasing import erase_from_runs
from server.jobs.attempts import Attempt, Interrupted
from server.jobs.queueing import discard
from server.jobs.sweeper import discard_leftovers
from server.labeling.models import Case
from server.patients.consent import Statement
from server.patients.models import Patient, Purpose
from server.registry.live import retire_lapsed
from server.registry.models import Checkpoint, ModelFile, Pretraining
from server.withdrawal.finishing import request_finishing
from server.withdrawal.impact import impact_of, items_of, jobs_at_work
from server.withdrawal.job_records import clean_job_records
from server.withdrawal.models import Erasure, Impact
from server.withdrawal.photo_files import files_of, stray_copies
from server.withdrawal.withdrawing import record_statement


def erase(patient: Patient, by: User | None) -> Erasure:
    """End all of the patient's consent, and delete all that is theirs or has learned from them."""
    study = patient.study
    # Committed first, so that no job can take the patient up between now and the deletion.
    record_statement(study, [patient], Statement(list(Purpose), "", given=False), by)
    strays = stray_copies(patient)
    with transaction.atomic():
        # A job that is ending takes its own lock before the study's, and so must this.
        restarted = _restart_jobs(patient)
        study.lock()
        patient = Patient.objects.select_for_update().get(pk=patient.pk)
        case_ids = Case.objects.filter(photo__patient=patient).lock()
        impact = impact_of(study, [patient])
        erasure = study.erasures.create(
            patient_id=patient.pk,
            former_ids=list(patient.mergers.values_list("former_id", flat=True)),
            enrolled_at=patient.created_at,
            photo_ids=list(patient.photos.values_list("pk", flat=True)),
            case_ids=case_ids,
            stored_impact=impact.to_json() | {"jobs": restarted},
            by=by,
        )
        clean_job_records(patient)
        study.snapshots.all().delete()
        files = [*strays, *files_of(patient), *erase_from_runs(impact.runs), *_unlearn(impact)]
        discard([*files, *_delete_rows(patient)])
        retire_lapsed(study)
        audit(study.pk, by, "patient.erase", patient=erasure.patient_id, erasure=erasure.pk)
        erasure.job = request_finishing(study, by)
        # The files go now, even where no worker is running. If that fails, the job says why.
        transaction.on_commit(discard_leftovers, robust=True)
    return erasure


def _restart_jobs(patient: Patient) -> list[int]:
    """An attempt that has lost its job writes nothing more, and its scratch folder is deleted."""
    restarted = []
    for job_id, number in jobs_at_work(patient.study, [patient]).values_list("pk", "attempt"):
        try:
            Attempt(job_id, number).hand_back(
                Message("A patient was erased. The job starts again.")
            )
        except Interrupted:
            continue
        restarted.append(job_id)
    return restarted


def _unlearn(impact: Impact) -> list[str]:
    """Forget the files of all that has learned from the patient, and give their names.

    A kernel model holds its patients' very features, and a network can give photos away. The rows
    stay, as the trace of figures that may be in print.
    """
    files = ModelFile.objects.filter(model__in=[model.id for model in impact.models])
    pretrainings = Pretraining.objects.filter(pk__in=impact.pretrainings).exclude(stored="")
    checkpoints = Checkpoint.objects.filter(dataset__in=impact.datasets)
    names = {
        name
        for rows in (files, pretrainings, checkpoints)
        for name in rows.values_list("stored", flat=True)
    }
    files.delete()
    checkpoints.delete()
    pretrainings.update(stored="")
    # A file that a clean model has too, such as a public network, owes nothing to the patient.
    shared = ModelFile.objects.filter(stored__in=names).values_list("stored", flat=True)
    return sorted(names - set(shared))


def _delete_rows(patient: Patient) -> list[str]:
    """Delete all that the cascade reaches, and give the files that those rows name as `stored`."""
    collector = Collector(router.db_for_write(Patient), origin=patient)
    collector.collect([patient])
    collector.collect(list(items_of([patient])))
    groups = [*collector.data.items(), *((rows.model, rows) for rows in collector.fast_deletes)]
    names = [
        row.stored  # type: ignore[attr-defined]
        for table, rows in groups
        if hasattr(table, "stored")
        for row in rows
    ]
    collector.delete()
    return names
