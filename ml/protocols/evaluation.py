"""Run a protocol from Python, in one process, on a dataset folder."""

import hashlib
import json
from collections.abc import Mapping
from itertools import chain
from pathlib import Path
from urllib.parse import quote

from ml.messages import Message
from ml.progress import Progress, Silent, Stage
from ml.protocols import report
from ml.protocols.outcome import Outcome
from ml.protocols.outline import Protocol
from ml.protocols.run import Request, Run
from ml.protocols.table import find_protocol
from ml.recipes.contract import Budget
from ml.recipes.training import versions
from ml.reports.folder import write_report, write_whole

REPORT_SHARE = 0.03


def evaluate(
    dataset: Path | str,
    protocol: Protocol | str,
    out: Path | str,
    *,
    use: Mapping[str, str] | None = None,
    budget: Budget | str = Budget.STANDARD,
    seed: int = 0,
    device: str = "auto",
    progress: Progress | None = None,
) -> Outcome:
    """Write report.html, report.json, tables and figures into `out`.

    Finished units stay in out/units, so the same call goes on where an earlier one stopped.
    """
    out, progress = Path(out), progress or Silent()
    protocol = find_protocol(protocol) if isinstance(protocol, str) else protocol
    run = Run(Path(dataset), Request(protocol, use or {}, Budget(budget), seed))
    shelf = _Units(out / "units" / _identity(run))
    _perform_all(run, shelf, device, Stage(progress, 0, 1 - REPORT_SHARE))

    progress.advance(1 - REPORT_SHARE, Message("Writing the report"))
    outcome = Outcome(run, shelf.read)
    edition = report.edition(outcome, report.compose(outcome))
    page = [("report.html", edition.to_html().encode()), ("predictions.csv", outcome.predictions())]
    write_report(out, [*report.files(outcome, edition), *page])
    return outcome


class _Units:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def path(self, unit: str) -> Path:
        return self._folder / f"{quote(unit, safe='')}.npz"

    def read(self, unit: str) -> bytes:
        return self.path(unit).read_bytes()


def _perform_all(run: Run, shelf: _Units, device: str, progress: Progress) -> None:
    whole, before = sum(unit.seconds for unit in run.units.values()), 0.0
    for unit in run.units.values():
        stage = Stage(progress, before / whole, (before + unit.seconds) / whole)
        before += unit.seconds
        if not shelf.path(unit.name).exists():
            stage.advance(0, unit.title)
            done = run.perform(unit, shelf.read, device, stage)
            write_whole(shelf.path(unit.name), done.to_bytes())
            seconds = round(done.cpu_seconds)
            progress.log(Message("{unit}: {seconds} CPU s", unit=unit.title, seconds=seconds))


def _identity(run: Run) -> str:
    """Differs between any two runs whose units could differ, unless the code was edited."""
    cohort, request = run.cohort, run.request
    facts = [
        [cohort.manifest.fingerprint, request.protocol.name, request.budget, request.seed],
        [cohort.binding.keys, cohort.binding.settings, cohort.target.options],
        [cohort.binding.by_order, versions()],
    ]
    digest = hashlib.sha256(json.dumps(facts, sort_keys=True).encode())
    # A folder keeps its fingerprint when someone corrects its tables or masks by hand.
    for example in chain(cohort.everyone, *cohort.others.values()):
        sample = example.sample
        whose = sample.photo, sample.patient, sample.group, sample.correction
        digest.update(repr((whose, dict(sample.attributes), sample.within, example.label)).encode())
    return digest.hexdigest()[:16]
