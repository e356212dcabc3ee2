"""Finding a photo's copies and near-duplicates, at a cost that does not grow with the study."""

from collections import Counter, defaultdict

from django.db.models import QuerySet
from django.db.models.expressions import RawSQL

from ml.imaging.likeness import LEAST_SIMILARITY, Signature
from server.config.prepared import prepared
from server.config.statements import insert
from server.photos.models import Band, Choice, Flag, Likeness, Photo
from server.studies.models import Study

# A key that many photos share tells little. The limit bounds the rows that a search can meet.
MOST_PER_KEY = 16
MOST_CANDIDATES = 200
MOST_TWINS = 5


def exact_copy(study: Study, sha256: str) -> Photo | None:
    return next(iter(_with_checksum(study.pk, sha256)), None)


@prepared
def _with_checksum(study: int, sha256: str) -> QuerySet[Photo]:
    return Photo.objects.filter(study=study, sha256=sha256).select_related("patient")


def find_twins(study: Study, signature: Signature) -> list[Photo]:
    """The closest photo of a few patients, among them one of each split that has any."""
    # Django takes longer over a thousand parameters than the database does over the search.
    keys = RawSQL(",".join(map(str, signature.search_keys)), [])
    sharing = Band.objects.filter(study_id=study.pk, key__in=keys)
    candidates = Counter(sharing.values_list("photo", flat=True)).most_common(MOST_CANDIDATES)
    if not candidates:
        return []
    likenesses = Likeness.objects.filter(pk__in=[photo for photo, _ in candidates])
    stored = dict(likenesses.values_list("pk", "signature"))
    found = zip(stored, signature.similarities(list(map(bytes, stored.values()))), strict=True)
    similar = {photo: similarity for photo, similarity in found if similarity >= LEAST_SIMILARITY}
    if not similar:
        return []
    photos = study.photos.filter(pk__in=similar).select_related("patient")
    twins: dict[int, Photo] = {}
    for photo in sorted(photos, key=lambda photo: (photo.withheld, -similar[photo.pk], photo.pk)):
        splits = {twin.patient.split for twin in twins.values()}
        if len(twins) < MOST_TWINS or photo.patient.split not in splits:
            twins.setdefault(photo.patient_id, photo)
    return list(twins.values())


def file_signature(photo: Photo, signature: Signature) -> None:
    """Let later photos find this one. The caller holds the study's lock."""
    Likeness.objects.create(photo=photo, signature=signature.to_bytes())
    keys = signature.keys
    crowd = Counter(_filed(photo.study_id, keys))
    roomy = (key for key in keys if crowd[key] < MOST_PER_KEY)
    insert(*(Band(photo_id=photo.pk, study_id=photo.study_id, key=key) for key in roomy))


@prepared
def _filed(study: int, keys: list[int]) -> QuerySet[Band, int]:
    return Band.objects.filter(study_id=study, key__in=keys).values_list("key", flat=True)


def standing_pairs() -> QuerySet[Flag]:
    """The near-duplicate flags that nobody has dismissed."""
    return Flag.objects.filter(twin__isnull=False).exclude(photo__decision=Choice.DISTINCT)


def patient_groups(study_id: int) -> dict[int, int]:
    """For each patient with a near-duplicate under another: the smallest id of all so joined."""
    joined: dict[int, set[int]] = defaultdict(set)
    pairs = standing_pairs().filter(photo__study_id=study_id)
    for one, other in pairs.values_list("photo__patient", "twin__patient"):
        if one != other:
            joined[one].add(other)
            joined[other].add(one)
    groups: dict[int, int] = {}
    for first in sorted(joined):
        waiting = [first]
        while waiting:
            if (patient := waiting.pop()) not in groups:
                groups[patient] = first
                waiting += joined[patient]
    return groups
