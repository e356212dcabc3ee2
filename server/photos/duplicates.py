"""Finding a photo's near-duplicates, at a cost that does not grow with the study."""

from collections import Counter, defaultdict

from django.db.models import QuerySet

from ml.imaging.likeness import LEAST_SIMILARITY, Signature
from server.photos.models import Band, Choice, Flag, Likeness, Photo
from server.studies.models import Study

# A key that many photos share tells little. The limit bounds the rows that a search can meet.
MOST_PER_KEY = 16
MOST_CANDIDATES = 200
MOST_TWINS = 5


def find_twins(study: Study, signature: Signature) -> list[Photo]:
    """The closest photo of a few patients, among them one of each split that has any."""
    sharing = Band.objects.filter(study_id=study.pk, key__in=signature.search_keys)
    candidates = Counter(sharing.values_list("photo", flat=True)).most_common(MOST_CANDIDATES)
    stored = list(Likeness.objects.filter(pk__in=[photo for photo, _ in candidates]))
    found = signature.similarities([bytes(likeness.signature) for likeness in stored])
    similar = {
        likeness.pk: similarity
        for likeness, similarity in zip(stored, found, strict=True)
        if similarity >= LEAST_SIMILARITY
    }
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
    filed = Band.objects.filter(study_id=photo.study_id, key__in=signature.keys)
    crowd = Counter(filed.values_list("key", flat=True))
    Band.objects.bulk_create(
        Band(photo=photo, study_id=photo.study_id, key=key)
        for key in signature.keys
        if crowd[key] < MOST_PER_KEY
    )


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
