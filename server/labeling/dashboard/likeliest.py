"""Each item's likeliest answer as a table, by majority or by Dawid-Skene."""

from dataclasses import dataclass
from enum import StrEnum

from django.db.models import OuterRef

from ml.agreement.ratings import Ratings
from ml.agreement.votes import dawid_skene, majority
from ml.answers import Kind
from ml.dataset.tables import encode_table
from ml.messages import Message, Refusal
from server.labeling.blinding import has_hidden_case
from server.labeling.dashboard.scope import Scope
from server.labeling.dashboard.sources import ratings_of
from server.patients.models import Purpose
from server.patients.releases import Release, record_release


class Method(StrEnum):
    MAJORITY = "majority"
    DAWID_SKENE = "dawid-skene"


@dataclass(frozen=True, slots=True)
class Likeliest:
    rows: list[tuple[str, str, float]]
    ties: int
    """In how many rows another option is as likely. The first such option stands."""
    without_consent: int = 0

    def table(self) -> bytes:
        return encode_table(["item", "answer", "confidence"], self.rows)

    def notes(self) -> list[Message]:
        counted = (
            (self.ties, Message("Ties, given to the first option: {count}.", count=self.ties)),
            (
                self.without_consent,
                Message(
                    "Photos left out for lack of consent to share: {count}.",
                    count=self.without_consent,
                ),
            ),
        )
        return [note for count, note in counted if count]


def likeliest(ratings: Ratings, method: Method, names: dict[str, str] | None = None) -> Likeliest:
    """With `names`, only the items that it names, and under those names."""
    rows, ties = [], 0
    if ratings.items:
        chances = (
            majority(ratings) if method == Method.MAJORITY else dawid_skene(ratings).probabilities
        )
        for item, row in zip(ratings.items, chances.tolist(), strict=True):
            if name := item if names is None else names.get(item):
                best = max(row)
                rows.append((name, ratings.options[row.index(best)], round(best, 4)))
                ties += row.count(best) > 1
    return Likeliest(rows, ties, len(ratings.items) - len(rows))


def export_likeliest(scope: Scope, method: Method) -> Likeliest:
    """An item is a photo's name, or its id where the name is hidden from the viewer."""
    question, viewer = scope.question, scope.viewer
    if question.kind != Kind.CHOICE:
        raise Refusal(
            "{key} is not a choice. To get its masks or boxes, export the study.", key=question.key
        )
    said = scope.said.panels(scope.said.regular & scope.said.this_round, fewest=1)
    ratings = ratings_of(question, said)
    shared = scope.cases.consented_to(Purpose.SHARE).annotate(
        nameless=has_hidden_case(viewer, photo=OuterRef("photo"))
    )
    names = {
        str(case): f"#{photo}" if nameless else name
        for case, photo, name, nameless in shared.values_list(
            "pk", "photo", "photo__name", "nameless"
        )
    }
    result = likeliest(ratings, method, names)
    rated = zip(ratings.items, ratings.patient.tolist(), strict=True)
    patients = [patient for case, patient in rated if case in names]
    by = viewer.user if viewer else None
    record_release(question.study_id, by, Release.AGREEMENT, patients, question=question.key)
    return result
