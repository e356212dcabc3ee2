"""Adding labels that were made elsewhere: as final labels, as readings or as proposals."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum

from django.db import transaction

from ml.answers import Answer
from ml.messages import Message, Refusal
from server.audit.models import audit
from server.exchange.claims import Claim, Wanted
from server.exchange.formats import READERS
from server.exchange.formats.folder import export_root
from server.exchange.importer import Importer
from server.exchange.names import Names, export_id
from server.exchange.parallel import work_ahead
from server.exchange.results import Report, Result, Verdict
from server.exchange.sources import Source, unpacked
from server.exchange.tables import located
from server.labeling.blinding import hidden_from
from server.labeling.imported import import_final, import_reading, reader_named
from server.labeling.models import Case
from server.labeling.proposals import proposable, propose
from server.studies.models import Question

_CANDIDATES_SHOWN = 5


class Standing(StrEnum):
    FINAL = "final"
    READINGS = "readings"
    PROPOSALS = "proposals"


@dataclass(frozen=True, slots=True)
class Plan:
    """Without a standing, labels that name their reader are readings, and an export's are final."""

    standing: Standing | None = None
    reader: str = ""
    question: Question | None = None
    format: str | None = None


@dataclass(frozen=True, slots=True)
class _Known:
    id: int
    name: str
    export_id: str


def import_labels(
    importer: Importer, sources: Iterable[Source], plan: Plan, *, batch: bool = False
) -> Report:
    """A result for each label. With `batch`, these are only some of the import's files."""
    report, claims = Report(), []
    wanted = Wanted(list(importer.study.questions.all()), plan.question)
    with unpacked(sources) as files:
        readers = [READERS[plan.format]] if plan.format else READERS.values()
        reader = next(one for one in readers if plan.format or one.recognizes(files))
        for found in reader.read(files, wanted):
            match found:
                case Claim():
                    claims.append(found)
                case Result():
                    report.results.append(found)
                case Message():
                    report.notes.append(found)
        if claims:
            standing = _standing(plan, claims, exported=export_root(files) is not None)
            named = [replace(claim, reader=claim.reader or plan.reader) for claim in claims]
            _Labeling(importer, standing, report).take(named)
        elif not (batch or report.count(Verdict.REFUSED)):
            raise Refusal(
                "There are no labels here for the question or the study. Give masks as pictures, "
                "or a table of choices or boxes."
            )
    return report.in_file_order()


def _standing(plan: Plan, claims: list[Claim], exported: bool) -> Standing:
    signed = next((claim for claim in claims if claim.reader), None)
    if signed and (plan.reader or plan.standing not in (None, Standing.READINGS)):
        raise Refusal(
            "{file} names a reader in each row, so its rows are readings. Import it as that, "
            "without naming a reader, or delete the column.",
            file=signed.file,
        )
    if plan.reader or all(claim.reader for claim in claims):
        return Standing.READINGS
    if plan.standing in (Standing.FINAL, Standing.PROPOSALS):
        return plan.standing
    if exported and plan.standing is None:
        return Standing.FINAL
    raise Refusal(
        "Say what these labels are: final (--final), one person's readings (--reader NAME), or "
        "proposals for readers to correct (--proposals)."
    )


class _Labeling:
    def __init__(self, importer: Importer, standing: Standing, report: Report) -> None:
        self.importer, self.standing, self.report = importer, standing, report
        rows = importer.study.photos.order_by("pk").values_list("pk", "name", "storage_id")
        photos = [_Known(pk, name, export_id(pk, key)) for pk, name, key in rows.iterator()]
        self._names = Names((name, p) for p in photos for name in (p.name, p.export_id))
        self._changed: list[int] = []

    def take(self, claims: list[Claim]) -> None:
        groups = self._by_case(claims)
        try:
            for done, ((photo_id, group), answering) in enumerate(work_ahead(_answer, groups)):
                step = Message("Label {number} of {count}", number=done + 1, count=len(groups))
                self.importer.progress.advance(done / len(groups), step)
                try:
                    self._record(group, *self._store(photo_id, group[0], answering.result()))
                except Refusal as refusal:
                    self._record(group, Verdict.REFUSED, refusal.message)
        finally:
            if self._changed:
                study, by = self.importer.study, self.importer.user
                audit(study.pk, by, "labels.import", standing=self.standing, cases=self._changed)

    def _by_case(self, claims: list[Claim]) -> list[tuple[int, list[Claim]]]:
        """Each photo's id with the claims that one reader makes on one of its questions."""
        groups: dict[tuple[int, int, str], list[Claim]] = defaultdict(list)
        for claim in claims:
            found = self._names.find(claim.photo, in_any_folder=True)
            if len(found) == 1:
                groups[found[0].id, claim.question.pk, claim.reader.casefold()].append(claim)
            else:
                cause = self._not_one(claim.photo, found)
                self._record([claim], Verdict.REFUSED, located(claim.place, cause).message)
        return [(photo_id, group) for (photo_id, _, _), group in groups.items()]

    def _not_one(self, name: str, found: list[_Known]) -> Message:
        if not found:
            return Message(
                'The study has no photo named "{name}". Import the photo first, or correct the '
                "name.",
                name=name,
            )
        if self.importer.blind:
            return Message('"{name}" fits more than one photo. Write its whole path.', name=name)
        return Message(
            '"{name}" fits {count} photos, such as {photos}. Use the whole path of one, or the id '
            "in brackets.",
            name=name,
            count=len(found),
            photos=", ".join(f"{p.name} ({p.export_id})" for p in found[:_CANDIDATES_SHOWN]),
        )

    def _store(self, photo_id: int, claim: Claim, answer: Answer) -> tuple[Verdict, Message | None]:
        cases = Case.objects.filter(photo_id=photo_id, question=claim.question)
        if self.standing is Standing.PROPOSALS and not cases.filter(proposable()).exists():
            return Verdict.SKIPPED, Message("Test patients get no proposal.")
        case_id = cases.values_list("pk", flat=True).get()
        hidden = self.importer.blind and cases.filter(hidden_from(self.importer.member)).exists()
        confidence = claim.confidence() if self.standing is Standing.PROPOSALS else None
        try:
            changed = self._write(case_id, claim, answer, confidence, hidden)
        except Refusal as refusal:
            raise located(claim.place, refusal.message) from refusal
        if changed:
            self._changed.append(case_id)
        # "It was there already" would confirm a guess at what a reader may not see.
        return Verdict.ADDED if changed or hidden else Verdict.SKIPPED, None

    @transaction.atomic
    def _write(
        self, case_id: int, claim: Claim, answer: Answer, confidence: float | None, hidden: bool
    ) -> bool:
        if self.standing is Standing.FINAL:
            return import_final(case_id, answer, self.importer.user)
        if self.standing is Standing.PROPOSALS:
            if not 0 <= (confidence or 0) <= 1:
                raise Refusal("A confidence lies between 0 and 1. Correct it, or leave it empty.")
            return propose(case_id, answer, confidence, None)
        reader = reader_named(claim.reader)
        if hidden and reader.has_usable_password():
            # Whether it clashes with their own reading would give that reading away.
            raise Refusal(
                "You may still read this case, so you cannot import readings of it for {reader}, "
                "who can sign in. Ask a lead who does not read.",
                reader=reader.username,
            )
        return import_reading(case_id, reader, answer)

    def _record(self, group: list[Claim], verdict: Verdict, message: Message | None) -> None:
        """Repeats of a label share its refusal, and otherwise add nothing."""
        for claim in group:
            self.report.results.append(Result(claim.file, verdict, message, claim.row))
            verdict = verdict if verdict is Verdict.REFUSED else Verdict.SKIPPED


def _answer(case: tuple[int, list[Claim]]) -> Answer:
    _, (first, *others) = case
    answer = first.answer()
    for other in others:
        if other.answer() != answer:
            raise Refusal(
                "{one} and {other} give different answers for the same photo. Keep one, or name "
                "the reader of each.",
                one=first.place,
                other=other.place,
            )
    return answer
