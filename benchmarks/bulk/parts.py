"""Each part of the benchmark. It gets the smaller number of photos for work on rows alone."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.bulk import files
from benchmarks.bulk.sites import Site, new_site
from benchmarks.bulk.table import Table
from benchmarks.bulk.tasks import STUDY
from benchmarks.scale.photos import LARGE, SMALL, block_photos

ROWS_A_FILE = 5


@dataclass(frozen=True, slots=True)
class Bench:
    folder: Path
    source: Path | None
    postgres: str | None
    table: Table

    def site(self) -> AbstractContextManager[Site]:
        return new_site(self.folder, self.postgres)


def patients(bench: Bench, photos: int) -> None:
    for count in (photos, 10 * photos):
        with bench.site() as site:
            site.create_study()
            table = files.write_patients(site.folder / "patients.csv", count)
            cost = site.glossa("import", "patients", STUDY, table)
            bench.table.growth("Import patients", count, cost)


def imports(bench: Bench, photos: int) -> None:
    block = block_photos(bench.source)
    for count in (photos // ROWS_A_FILE, 10 * photos // ROWS_A_FILE):
        with bench.site() as site:
            site.create_study()
            table = files.write_patients(site.folder / "patients.csv", count)
            folder = files.write_photos(site.folder / "photos", block, count, SMALL)
            readings = files.write_readings(site.folder / "readings.json", block, count)
            masks = files.write_masks(site.folder / "masks", block, count)
            for name, kind, *options in (
                ("Import photos", "photos", folder, "--patients", table),
                ("Import nine readings a photo, from one JSON file", "labels", readings),
                ("Import a final mask a photo, from PNG files", "labels", masks, "--final"),
            ):
                bench.table.growth(name, count, site.glossa("import", kind, STUDY, *options))


def exports(bench: Bench, photos: int) -> None:
    for count in (photos, 10 * photos):
        with bench.site() as site:
            site.seed(count, bench.source, "--read", 1)
            for form, out in (("json", "a.json"), ("coco", "a.zip"), ("xlsx", "a.xlsx")):
                options = ("--format", form, "--readings", "--no-photos")
                cost = site.glossa("export", STUDY, *options, "--out", site.folder / out)
                bench.table.growth(f"Export nine readings a photo, as {form}", count, cost)
            bench.table.growth("Freeze a dataset", count, site.task("freeze"))


def stored_files(bench: Bench, photos: int) -> None:
    for count in (photos // ROWS_A_FILE, 10 * photos // ROWS_A_FILE):
        with bench.site() as site, bench.site() as empty:
            site.seed(count, bench.source, "--read", 0.5, "--own-files")
            backup, folder = site.folder / "backup.glossa", site.folder / "export"
            record = bench.table.growth
            cost = site.glossa("export", STUDY, "--out", folder)
            record("Export photos and final labels, as a folder", count, cost)
            record("Back up", count, site.glossa("backup", backup))
            record("Verify", count, site.glossa("verify"))
            record("Restore", count, empty.glossa("restore", backup))
            site.task("train")
            record("Propose masks for the unread half", count, site.task("propose"))


def intake(bench: Bench, photos: int) -> None:
    """The table of patients is as long as a study of `photos`."""
    block = block_photos(bench.source)
    table = files.write_patients(bench.folder / "patients.csv", photos)
    for name, size, count in (("768×576", SMALL, photos // 2), ("12 MP", LARGE, photos // 25)):
        folder = files.write_photos(bench.folder / name, block, count, size)
        with bench.site() as site:
            site.create_study()
            bare = site.task("bare", folder)
            cost = site.glossa("import", "photos", STUDY, folder, "--patients", table)
            bench.table.intake(f"{name}, command line", count, cost, bare)
        with bench.site() as site:
            cost = site.upload(site.create_study(), sorted(folder.iterdir()), table)
            bench.table.intake(f"{name}, upload", count, cost, bare)


PARTS = {
    "intake": intake,
    "patients": patients,
    "imports": imports,
    "exports": exports,
    "files": stored_files,
}
