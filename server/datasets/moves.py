"""Which scores are in doubt, because patients were corrected after their dataset was frozen."""

from django.db.models import Count, F, Q

from ml.dataset.manifest import Split
from ml.messages import Message
from server.datasets.models import Dataset, Item, ItemQuerySet


def moved_items() -> ItemQuerySet:
    """Those that were held out, and whose photo now belongs to a patient nearer to train."""
    held_out = Item.objects.filter(split__in=[Split.VALIDATION, Split.TEST])
    return held_out.exclude(split=F("photo__patient__split"))


def score_cautions(dataset: Dataset, site: str = "") -> list[Message]:
    """For scores on the dataset's held-out patients, or on the test patients of one site."""
    moved = moved_items().filter(dataset=dataset)
    cautions = []
    if count := (moved.filter(site=site) if site else moved).count():
        cautions.append(
            Message(
                "Held-out photos that have since moved toward train, by a merge, a corrected "
                "patient or a confirmed duplicate: {count}. These scores may be too high. Train "
                "and score again.",
                count=count,
            )
        )
    return cautions + (_site_cautions(dataset, site) if site else [])


def fold_cautions(dataset: Dataset) -> list[Message]:
    """For a protocol's report, whose folds are drawn by patient too."""
    development = dataset.items.exclude(split=Split.TEST).values("photo__patient")
    joined = development.annotate(were=Count("patient_id", distinct=True)).filter(were__gt=1)
    cautions = score_cautions(dataset)
    if count := joined.count():
        cautions.append(
            Message(
                "Patients whose photos were taken for several people's, and may lie in two folds: "
                "{count}. The cross-validated scores may be too high. Run the protocol again.",
                count=count,
            )
        )
    return cautions


def _site_cautions(dataset: Dataset, site: str) -> list[Message]:
    cautions = []
    then_or_now = dataset.items.filter(Q(site=site) | Q(photo__patient__site=site))
    if then_or_now.filter(split=Split.TEST).exclude(site=F("photo__patient__site")).exists():
        cautions.append(
            Message(
                'Which patients come from "{site}" has been corrected since. Score again.',
                site=site,
            )
        )
    patients = dataset.study.patients.filter(site=site)
    if patients.filter(external=True).exists() and patients.exclude(split=Split.TEST).exists():
        cautions.append(
            Message(
                'Some patients of the external site "{site}" are no test patients, so models may '
                "have seen its photos.",
                site=site,
            )
        )
    return cautions
