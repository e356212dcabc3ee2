"""Open every screen in Chromium, in a small and a large study, and time it.

python -m benchmarks.screens [--photos 200 20000] [--only REGEX] [--folder KEPT]

Each screen is opened by its address, as after a reload, with the scripts in the browser's cache
where an earlier screen has put them there. The study is on SQLite, and no worker runs.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Error, Page, sync_playwright

from tests.journeys.browsing import sign_in
from tests.journeys.conftest import CHROMIUM_FLAGS, Glossa

WAIT_MS = 1000
"""Up to this, a person's train of thought is not broken."""
PROBE = Path(__file__).with_name("probe.js")
SCREENS = {
    "reader": "read history",
    "staff": """
        . photos photos/{photo} photos/{photo}/sheet adjudication adjudication/{dispute}
        agreement/tongue agreement/color models models/of/tongue models/{model}
        protocols protocols/new/segmentation protocols/compare protocols/runs/{run}
        rereads simulation patients patients/{patient} patients/{patient}/withdraw erasures
        upload upload/patients upload/labels upload/consent devices flags export jobs jobs/{job}
        members audit settings settings/eligibility settings/new-question settings/questions/color
        /studies /studies/new /account /operations
    """,
}


@dataclass(frozen=True, slots=True)
class Opening:
    """As probe.js tells it. Requests leave out pictures. Files are those of script and style."""

    shown: float = 0
    complete: float = 0
    requests: int = 0
    slowest: str = ""
    files: int = 0
    kilobytes: float = 0
    fault: str = ""

    def __str__(self) -> str:
        return self.fault or f"{self.shown:.0f} ms ({self.complete:.0f})"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, nargs="+", default=[200, 20_000])
    parser.add_argument("--only", default="", help="a regular expression for the screens to open")
    parser.add_argument("--folder", type=Path, help="keep the studies here, for the next run")
    given = parser.parse_args()
    by_size: dict[int, dict[str, Opening]] = {photos: {} for photos in given.photos}
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=CHROMIUM_FLAGS
        )
        for photos, found in by_size.items():
            glossa = Glossa(Path(given.folder or scratch) / str(photos))
            try:
                for screen, opening in _tour(browser, glossa, _furnish(glossa, photos), given.only):
                    found[screen] = opening
                    print(f"{photos:>7} {screen}: {opening}", file=sys.stderr)
            finally:
                glossa.stop()
    _print_table(by_size)
    return any(opening.fault for found in by_size.values() for opening in found.values())


def _furnish(glossa: Glossa, photos: int) -> Any:
    scene = glossa.folder / "scene.json"
    if not scene.exists():
        glossa.folder.mkdir(parents=True)
        command = [sys.executable, "-m", "benchmarks.screens.furnish", str(photos)]
        scene.write_bytes(subprocess.check_output(command, env=glossa.environment))
    return json.loads(scene.read_bytes())


def _tour(browser: Browser, glossa: Glossa, scene: Any, only: str) -> Iterator[tuple[str, Opening]]:
    glossa.serve("--no-workers")
    for person, screens in SCREENS.items():
        viewport: Any = {"width": 1440, "height": 900}
        with browser.new_context(base_url=glossa.url, viewport=viewport) as context:
            page = context.new_page()
            page.goto("/studies")
            sign_in(page, scene[person], scene["password"])
            page.add_init_script(path=PROBE)
            for screen in filter(re.compile(only).search, screens.split()):
                yield "overview" if screen == "." else screen, _open(page, screen, scene["ids"])


def _open(page: Page, screen: str, ids: dict[str, Any]) -> Opening:
    address = screen if screen.startswith("/") else f"/s/{{study}}/{screen}"
    page.goto(address.format(**ids), wait_until="commit")
    try:
        return Opening(**page.wait_for_function("window.opened").json_value())
    except Error:
        return Opening(fault="still loading after 30 s")


def _print_table(by_size: dict[int, dict[str, Opening]]) -> None:
    small, large = by_size[min(by_size)], by_size[max(by_size)]
    sizes = " | ".join(f"{photos:,} photos" for photos in by_size)
    print("Time until a screen shows its main part, and in brackets until all of it is there.\n")
    print(f"| Screen | {sizes} | Ratio | Requests | Slowest | Script and style | Under 1 s |")
    print("| --- " * (len(by_size) + 6) + "|")
    for screen, opening in large.items():
        cells = " | ".join(str(found.get(screen, "-")) for found in by_size.values())
        base = small.get(screen, Opening()).shown
        ratio = f"{opening.shown / base:.1f}" if base and opening.shown else "-"
        print(
            f"| `{screen}` | {cells} | {ratio}"
            f" | {opening.requests} | `{opening.slowest}`"
            f" | {opening.kilobytes:.0f} kB in {opening.files} files"
            f" | {'met' if not opening.fault and opening.shown < WAIT_MS else 'missed'} |"
        )


if __name__ == "__main__":
    sys.exit(main())
