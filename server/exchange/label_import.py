"""Adding labels that were made elsewhere: as final labels, as readings or as proposals."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from django.db import transaction

from ml.answers import Answer
from ml.messages import Message, Refusal
from server.audit.models import audit
from server.exchange.claims import Claim, Standing, Wanted
from server.exchange.formats import READERS, recognize
from server.exchange.formats.package import export_root, reader_of_path
from server.exchange.importer import Importer
from server.exchange.label_photos import Known, PhotoFinder
from server.exchange.parallel import work_ahead
from server.exchange.results import Report, Result, Verdict
from server.exchange.sources import Source, unpacked
from server.exchange.tables import located
from server.labeling.blinding import hidden_from
from server.labeling.imported import import_final, import_reading, reader_named
from server.labeling.models import Case
from server.labeling.proposals import proposable, propose
from server.studies.models import Question


@dataclass(frozen=True, slots=True)
class Plan:
    """Without a standing, labels that name their reader are readings, and an export's are final.

    `renames` says what the files' labels, columns, options and readers are called in the study.
    """

    standing: Standing | None = None
    reader: str = ""
    question: Question | None = None
    format: str | None = None
    renames: Mapping[str, str] = field(default_factory=dict)

    @property
    def one_voice(self) -> Standing | None:
        if self.reader:
            return Standing.READINGS
        return None if self.standing is Standing.READINGS else self.standing


def parse_renames(pairs: Iterable[str]) -> dict[str, str]:
    renames = {}
    for pair in pairs:
        theirs, sign, ours = pair.replace("＝", "=").rpartition("=")
        if not (sign and theirs.strip()):
            raise Refusal(
                '"{value}" gives no other name. Write it as THEIRS=OURS, or as THEIRS= to leave '
                "it out.",
                value=pair,
            )
        renames[theirs.strip()] = ours.strip()
    return renames


def import_labels(
    importer: Importer, sources: Iterable[Source], plan: Plan, *, batch: bool = False
) -> Report:
    """A result for each label. With `batch`, these are only some of the import's files."""
    report, claims = Report(), []
    questions = list(importer.study.questions.all())
    wanted = Wanted(questions, plan.question, plan.renames, plan.one_voice)
    with unpacked(sources) as files:
        for found in READERS[plan.format or recognize(files)].read(files, wanted):
            match found:
                case Claim():
                    reader = found.reader or reader_of_path(found.file)
                    if (ours := wanted.renamed(reader)) or not reader:
                        claims.append(replace(found, reader=ours))
                case Result():
                    report.results.append(found)
                case Message():
                    report.notes.append(found)
        if not (claims or batch or report.count(Verdict.REFUSED)):
            raise _nothing_found(report)
        if not plan.standing and export_root(files) is not None:
            unsigned = not (plan.reader or any(claim.reader for claim in claims))
            plan = replace(plan, standing=Standing.FINAL if unsigned else None)
        stored = import_claims(importer, claims, plan)
    return Report(report.results + stored.results, report.notes + stored.notes).in_file_order()


def import_claims(importer: Importer, claims: list[Claim], plan: Plan) -> Report:
    """Find each claim's photo, check its answer and store it."""
    report = Report()
    if claims:
        named = [replace(claim, reader=claim.reader or plan.reader) for claim in claims]
        _Labeling(importer, _standing(plan, claims), report).take(named)
    return report


def _nothing_found(report: Report) -> Refusal:
    remarks = [*report.notes, *(result.message for result in report.results if result.message)]
    return Refusal(
        "There are no labels here for the question or the study. {why}",
        why=remarks[0]
        if remarks
        else Message("Check the files, and the question if you named one."),
    )


def _standing(plan: Plan, claims: list[Claim]) -> Standing:
    signed = next((claim for claim in claims if claim.reader), None)
    if signed and plan.one_voice:
        raise Refusal(
            "{file} names its readers, so its labels are readings. Import it as that, without "
            "naming a reader.",
            file=signed.file,
        )
    if plan.one_voice or all(claim.reader for claim in claims):
        return plan.one_voice or Standing.READINGS
    raise Refusal(
        "Say what these labels are: final (--final), one person's readings (--reader NAME), or "
        "proposals for readers to correct (--proposals)."
    )


class _Labeling:
    def __init__(self, importer: Importer, standing: Standing, report: Report) -> None:
        self.importer, self.standing, self.report = importer, standing, report
        self._changed: list[int] = []

    def take(self, claims: list[Claim]) -> None:
        groups = self._by_case(claims)
        try:
            for done, ((photo, group), answering) in enumerate(work_ahead(_answer, groups)):
                step = Message("Label {number} of {count}", number=done + 1, count=len(groups))
                self.importer.progress.advance(done / len(groups), step)
                try:
                    verdict, remark = self._store(photo.id, group[0], answering.result())
                    self._record(group, verdict, remark or _scaling(group[0], photo))
                except Refusal as refusal:
                    self._record(group, Verdict.REFUSED, refusal.message)
        finally:
            if self._changed:
                study, by = self.importer.study, self.importer.user
                audit(study.pk, by, "labels.import", standing=self.standing, cases=self._changed)

    def _by_case(self, claims: list[Claim]) -> list[tuple[Known, list[Claim]]]:
        """Each photo with the claims that one reader makes on one of its questions."""
        finder = PhotoFinder(self.importer, [claim.photo for claim in claims])
        groups: dict[tuple[Known, int, str], list[Claim]] = defaultdict(list)
        for claim in claims:
            try:
                photo = finder.find(claim.photo, claim.other_name)
                groups[photo, claim.question.pk, claim.reader.casefold()].append(claim)
            except Refusal as refusal:
                self._record(
                    [claim], Verdict.REFUSED, located(claim.place, refusal.message).message
                )
        return [(photo, group) for (photo, _, _), group in groups.items()]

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


def _scaling(claim: Claim, photo: Known) -> Message | None:
    if claim.drawn_on in (None, photo.size):
        return None
    return Message(
        "Drawn on a copy of {got} pixels, and scaled to the photo's {wanted}.",
        got=str(claim.drawn_on),
        wanted=str(photo.size),
    )


def _answer(case: tuple[Known, list[Claim]]) -> Answer:
    photo, (first, *others) = case
    answer = first.answer(photo.size)
    for other in others:
        if other.answer(photo.size) != answer:
            raise Refusal(
                "{one} and {other} give different answers for the same photo. Keep one, or name "
                "the reader of each.",
                one=first.place,
                other=other.place,
            )
    return answer
