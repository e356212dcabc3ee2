"""What a run adds to its dataset's provenance."""

from dataclasses import replace

from ml.dataset.provenance import Provenance
from ml.estimate import Estimate
from server.datasets.provenance import names_of
from server.evaluations.models import Run
from server.evaluations.runs import questions_of
from server.evaluations.stand_ins import unmasked
from server.labeling.dashboard.agreement import question_agreement
from server.labeling.dashboard.scope import Scope
from server.labeling.dashboard.statistics import Statistic
from server.studies.models import Question

REPORTED = (
    Statistic.FLEISS_KAPPA,
    Statistic.KRIPPENDORFF_ALPHA,
    Statistic.GWET_AC1,
    Statistic.DICE,
    Statistic.IOU,
)


def completed_provenance(run: Run) -> Provenance:
    """With the readers' agreement, the masks that stand in, and today's names for things."""
    provenance = run.provenance
    if run.repeats and run.repeats.planned_at:
        return run.repeats.provenance
    labeling = dict(provenance.labeling)
    for question in questions_of(run):
        stands_in = run.masked_by and run.masked_by.target == question.key
        labeling[question.key] = replace(
            labeling[question.key],
            by_model=unmasked(run).count() if stands_in else 0,
            agreement=_agreement(question),
        )
    return replace(provenance, labeling=labeling, names={**provenance.names, **names_of(run.study)})


def _agreement(question: Question) -> dict[str, Estimate]:
    """Over all that was read: the dataset lacks the disputes, and would flatter the readers."""
    figures = question_agreement(Scope(question, None)).overall.figures
    found = {name.value: figures[name].estimate for name in REPORTED if name in figures}
    return {name: estimate for name, estimate in found.items() if estimate}
