"""Adding labels that were made elsewhere: as final labels, as readings or as proposals."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import NamedTuple

from ml.answers import Answer, to_json
from ml.messages import Message, Refusal
from server.accounts.models import User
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
from server.labeling.checks import check_answer, check_confidence
from server.labeling.imported import Batch, importing, reader_named
from server.labeling.models import Case
from server.labeling.proposals import proposable, propose
from server.studies.models import Question

# They go in as one transaction, for which readers on SQLite wait.
LABELS_AT_ONCE = 36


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
        named = [claim if claim.reader else replace(claim, reader=plan.reader) for claim in claims]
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
        "Say what these labels are: final, one person's readings, or proposals for "
        "readers to correct.",
        cli="--final, --reader NAME or --proposals",
    )


class _Label(NamedTuple):
    """What one reader says to one question on one photo, perhaps in several places."""

    photo: Known
    claims: list[Claim]


class _Labeling:
    def __init__(self, importer: Importer, standing: Standing, report: Report) -> None:
        self.importer, self.standing, self.report = importer, standing, report
        self._readers: dict[str, User] = {}

    def take(self, claims: list[Claim]) -> None:
        labels = self._by_case(claims)
        with closing(work_ahead(_answer, labels)) as answering:
            for done in range(0, len(labels), LABELS_AT_ONCE):
                step = Message("Label {number} of {count}", number=done + 1, count=len(labels))
                self.importer.progress.advance(done / len(labels), step)
                answered = []
                for label, answer in islice(answering, LABELS_AT_ONCE):
                    try:
                        answered.append((label, answer.result()))
                    except Refusal as refusal:
                        self._record(label.claims, Verdict.REFUSED, refusal.message)
                self._store_all(answered)

    def _by_case(self, claims: list[Claim]) -> list[_Label]:
        """By photo, so that a case's readings mostly go in together and are fused once."""
        asked_for = {(claim.photo, claim.other_name) for claim in claims}
        finder = PhotoFinder(self.importer.study, asked_for, blind=self.importer.blind)
        groups: dict[tuple[Known, int, str], list[Claim]] = defaultdict(list)
        for claim in claims:
            try:
                photo = finder.find(claim.photo, claim.other_name)
                groups[photo, claim.question.pk, claim.reader.casefold()].append(claim)
            except Refusal as refusal:
                self._record(
                    [claim], Verdict.REFUSED, located(claim.place, refusal.message).message
                )
        labels = (_Label(photo, group) for (photo, _, _), group in groups.items())
        return sorted(labels, key=lambda label: label.photo.id)

    def _store_all(self, answered: list[tuple[_Label, Answer]]) -> None:
        study, by = self.importer.study, self.importer.user
        asked = Case.objects.filter(
            photo__in={label.photo.id for label, _ in answered},
            question__in={label.claims[0].question for label, _ in answered},
        )
        with importing(asked) as batch:
            cases = {(case.photo_id, case.question_id): case for case in batch.cases}
            hidden = set(asked.filter(hidden_from(self.importer.member)).only("pk"))
            proposing = self.standing is Standing.PROPOSALS
            barred = set(asked.exclude(proposable()).only("pk") if proposing else ())
            changed = set()
            for (photo, claims), answer in answered:
                case = cases.get((photo.id, claims[0].question.pk))
                if case is None:
                    remark = Message("The photo's patient has been erased meanwhile.")
                    self._record(claims, Verdict.SKIPPED, remark)
                elif case in barred:
                    self._record(claims, Verdict.SKIPPED, Message("Test patients get no proposal."))
                elif self._store(batch, case, _Label(photo, claims), answer, case in hidden):
                    changed.add(case.pk)
            if changed:
                audit(study.pk, by, "labels.import", standing=self.standing, cases=sorted(changed))

    def _store(self, batch: Batch, case: Case, label: _Label, answer: Answer, hidden: bool) -> bool:
        claim = label.claims[0]
        try:
            changed = self._write(batch, case, claim, answer, hidden)
        except Refusal as refusal:
            self._record(label.claims, Verdict.REFUSED, refusal.message)
            return False
        # Any other verdict would confirm a guess at what a reader may not see.
        if changed and not hidden and self.standing is Standing.FINAL and _replaces(case, answer):
            self._record(label.claims, Verdict.UPDATED, Message("It replaces another final label."))
        else:
            verdict = Verdict.ADDED if changed or hidden else Verdict.SKIPPED
            self._record(label.claims, verdict, _scaling(claim, label.photo))
        return changed

    def _write(self, batch: Batch, case: Case, claim: Claim, answer: Answer, hidden: bool) -> bool:
        confidence = claim.confidence() if self.standing is Standing.PROPOSALS else None
        try:
            if self.standing is Standing.FINAL:
                return batch.final(case, answer, self.importer.user)
            if self.standing is Standing.READINGS:
                # A label that is refused must leave no new account behind.
                check_answer(case.question, case.photo, answer)
                return batch.reading(case, self._reader(claim.reader, hidden), answer)
            check_confidence(confidence or 0)
            return propose(case.pk, answer, confidence, None)
        except Refusal as refusal:
            raise located(claim.place, refusal.message) from refusal

    def _reader(self, name: str, hidden: bool) -> User:
        if name not in self._readers:
            self._readers[name] = reader_named(name)
        reader = self._readers[name]
        if hidden and reader.has_usable_password():
            # Whether it clashes with their own reading would give that reading away.
            raise Refusal(
                "You may still read this case, so you cannot import readings of it for {reader}, "
                "who can sign in. Ask a lead who does not read.",
                reader=reader.username,
            )
        return reader

    def _record(self, group: list[Claim], verdict: Verdict, message: Message | None) -> None:
        """Repeats of a label share its refusal, and otherwise add nothing."""
        for claim in group:
            self.report.results.append(Result(claim.file, verdict, message, claim.row))
            verdict = verdict if verdict is Verdict.REFUSED else Verdict.SKIPPED


def _replaces(case: Case, answer: Answer) -> bool:
    return case.label is not None and case.label.answer != to_json(answer)


def _scaling(claim: Claim, photo: Known) -> Message | None:
    if claim.drawn_on in (None, photo.size):
        return None
    return Message(
        "Drawn on a copy of {got} pixels, and scaled to the photo's {wanted}.",
        got=str(claim.drawn_on),
        wanted=str(photo.size),
    )


def _answer(label: _Label) -> Answer:
    photo, (first, *others) = label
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
