"""The commands that need no trained model, in an order in which each finds what it needs."""

import shlex
import signal
from collections.abc import Iterator
from pathlib import Path

from benchmarks.commands.install import GLOSSA, STUDY, Cost, Install, Stopwatch
from benchmarks.peer.client import Failure, expect
from benchmarks.scale.photos import SMALL, block_photos, photo_file
from ml.imaging.decode import decode_photo

PASSWORD = b"plum blossom ledger\n"
COMMANDS = """
migrate
study list
study create other --template tongue
study eligibility {study}
status {study}
user add Lin --study {study} --role lead --password-stdin
user password Lin --password-stdin
user reset Lin
user token Lin
user tokens Lin
user revoke Lin
import photos {study} {here}/photos --consent label,train,share --consent-ref form
import patients {study} {here}/patients.csv
import labels {study} {here}/labels.csv --final
agreement {study} color
agreement {study} tongue
flags {study}
models {study}
protocols
evaluate {study} segmentation --dry-run --out {here}/report
runs list {study}
jobs list {study}
sheet {study} {photo} --out {here}/sheet.html
export {study} --format csv --out {here}/export.csv
consent show {study} {patient}
consent give {study} {patient} --purposes share --reference form
consent erasures {study}
patient correct {study} {patient} --code corrected
patient merge {study} P1 P2 --yes
withdraw {study} corrected --purpose share --yes
withdraw {study} corrected --erase --yes
audit {study}
operations
verify --quick
backup {here}/backup.glossa
restore {here}/backup.glossa --check
"""
# These take minutes by their nature. What counts is how soon their work begins.
LONG_JOBS = """
retrain {study} tongue --budget quick
pretrain {study} --budget quick
simulate {study} color --out {here}/simulation
evaluate {study} segmentation --budget quick --out {here}/report
"""


def tour(install: Install, only: str) -> Iterator[tuple[str, Cost]]:
    _write_inputs(install.folder)
    names = {
        "study": STUDY,
        "here": install.folder,
        "photo": install.value("SELECT name FROM photos_photo"),
        "patient": install.value("SELECT code FROM patients_patient"),
    }
    quoted = {key: shlex.quote(str(name)) for key, name in names.items()}
    for lines, remark, measure in (
        (LONG_JOBS, ", until its job reports", _until_it_reports),
        (COMMANDS, "", _to_its_end),
    ):
        for line in filter(lambda line: only in line, lines.strip().splitlines()):
            shown = line.format(**{key: key.upper() for key in names}).replace("HERE/", "")
            yield f"`{shown}`{remark}", measure(install, shlex.split(line.format(**quoted)))


def _to_its_end(install: Install, arguments: list[str]) -> Cost:
    return install.time(*GLOSSA, *arguments, stdin=PASSWORD)


def _until_it_reports(install: Install, arguments: list[str]) -> Cost:
    reporting = "SELECT count(*) > 0 FROM jobs_job WHERE state = 'running' AND step IS NOT NULL"
    watch = Stopwatch()
    with install.running(*arguments, stop=signal.SIGINT) as command:
        command.wait_until(lambda: expect("a report", install.value(reporting), 1), Failure)
        return Cost(watch.read().wall, command.cpu_seconds())


def _write_inputs(folder: Path) -> None:
    (folder / "photos").mkdir()
    photos = {f"P{number}": photo for number, photo in enumerate(block_photos()[:10])}
    for name, photo in photos.items():
        (folder / "photos" / f"{name}.jpg").write_bytes(_mirrored(photo.content))
    for table, head, cell in (
        ("patients", "patient,age", 54),
        ("labels", "photo,color", "red"),
    ):
        rows = [head, *(f"{name},{cell}" for name in photos)]
        (folder / f"{table}.csv").write_text("\n".join(rows), encoding="utf-8")


def _mirrored(content: bytes) -> bytes:
    """The study has the photo itself already."""
    return photo_file(decode_photo(content)[:, ::-1], SMALL)
