"""Glossa beside Label Studio, on the same photos and readings. It needs Linux.

    python -m venv VENV && VENV/bin/pip install label-studio==1.23.2 gunicorn
    python -m benchmarks.peer --peer VENV [--source SET] [--work FOLDER]

Seeding Label Studio takes some minutes. `--work` keeps the result, and each run works on a copy.

The servers
    One product runs at a time, on 127.0.0.1, with two web processes and otherwise as it comes.
    Both use one PostgreSQL cluster with its default settings, so every commit reaches the disk. It
    asks for no password, which spares Label Studio a check on the new connection that it makes for
    each request. It has no option to keep them, which would save a quarter of its processor time
    for a reading. It runs under gunicorn as its own uWSGI file has it: one thread to a process,
    each loading the app by itself. Its calls to the outside are off. Glossa runs as `glossa serve
    --no-workers`, with auditing, consent checks and consensus, and no retraining.

The studies
    The photos are 40 tongues of 768×576, over and over, each time under a new address. A reading
    is a mask, a box and a choice. Three readers are asked of every photo, and have read four fifths
    of them: 24,000 readings at 10,000 photos. Their outlines differ by a few pixels. Label Studio
    takes all this through its own import; it stores each tongue's file once and its masks with hard
    edges, which are shorter than those drawn in its browser. A second study, for the browser alone,
    has as many photos of 12 megapixels, enlarged with grain, and none of them read. The database is
    vacuumed and analyzed before anything is timed.

Over HTTP
    The client signs in with a token and has its bodies encoded beforehand. It keeps its connection
    if the server does. These gunicorn processes do not: connecting costs under a thousandth of a
    request, and in return no request waits behind another while a process is free. Each part begins
    with requests that are not timed, and ends by checking that its readings were stored.

    submit  The median wall time to store a reading and have the next photo's record: one request in
            Glossa, two in Label Studio. Three readers take turns, so that a third of the readings
            finish a photo, which is checked. A reader is not told which photo it is, so all of them
            trace one tongue of the usual size, each in their own way, and Glossa fuses the three.
    crowd   The same from eight readers who never pause, as readings a second.
    list    The median over pages of 30 from the first to the last, as the lead sees them.
    export  All readings with their masks, as JSON without the photos, to the last byte, once. They
            are counted. Memory is the highest resident size of any one web process meanwhile, with
            all that it still holds from the other parts, which come first.
    start   From starting the command until the sign-in page has come, and in Glossa the session
            that its script asks for: the median of three, with warm caches. Label Studio is spared
            the check of its migrations that its own command makes. Idle memory is the PSS of the
            command and all below it, once every web process has served that page.

In the browser
    Chromium at 1440×900, without a GPU. It reaches no other origin, nor /heidi-tips.

    clicks  Three readers, one after another, so that they meet first, second and third seats. Each
            makes a choice, drags a box, brushes a ring, rests for 0.3 s and clicks Submit, in both
            products by the same moves. A reader's first click is not timed. The time runs from the
            click's own time stamp to the end of the first frame in which another photo has been
            drawn on a canvas of the page. Handing that frame to the display is not in it. Glossa
            fetches the next photo ahead, and sends the answer after the paint; of a 12-megapixel
            photo it shows 2048 pixels until one zooms, where Label Studio loads the original.
    script  Every script and style sheet that a signed-in reader with an empty cache asks for until
            the first photo is painted. Label Studio leaves compression to a proxy, so those of both
            are gzipped here alike. What was really sent is printed too.
"""

import argparse
import os
import sys
import tempfile
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from time import monotonic

from benchmarks.peer import browser, measures
from benchmarks.peer.glossa import Glossa
from benchmarks.peer.label_studio import LabelStudio
from benchmarks.peer.processes import Cluster, cluster
from benchmarks.peer.product import Product
from benchmarks.peer.samples import Samples, prepare
from benchmarks.peer.table import Figure, Row, markdown

PRODUCTS = ("peer", "postgresql", "sqlite")
PARTS = ("submit", "crowd", "list", "script", "clicks", "large-clicks", "export", "start")


def options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--peer", type=Path, metavar="VENV", help="Label Studio's virtual environment")
    add("--source", type=Path, help="a folder with photos/ and masks/; else drawn tongues")
    add("--work", type=Path, help="keeps the seeded Label Studio for the next run, and the logs")
    add("--photos", type=int, default=10_000)
    add("--products", nargs="+", choices=PRODUCTS, default=PRODUCTS)
    add("--parts", nargs="+", choices=PARTS, default=PARTS)
    add("--starts", type=int, default=3)
    add("--submits", type=int, default=150)
    add("--crowd", type=int, default=320, help="readings by the eight together")
    add("--pages", type=int, default=60)
    add("--clicks", type=int, default=30)
    given = parser.parse_args()
    if "peer" in given.products and not given.peer:
        parser.error("give --peer, or leave it out of --products")
    return given


class Results:
    """Prints each figure as it comes, and lets a run go on after a part has failed."""

    def __init__(self) -> None:
        self.columns: dict[str, dict[Row, float]] = {}
        self.failed: list[str] = []
        self._begun = monotonic()

    @contextmanager
    def attempting(self, what: str) -> Iterator[None]:
        try:
            yield
        except Exception:  # noqa: BLE001
            traceback.print_exc()
            self.failed.append(what)

    def take(self, product: Product, part: str, figures: Callable[[], Iterator[Figure]]) -> None:
        with self.attempting(f"{product.name}: {part}"):
            for figure in figures():
                self.columns.setdefault(product.name, {})[figure.row] = figure.value
                print(f"[{monotonic() - self._begun:3.0f} s] {product.name}: {figure}", flush=True)


def measure(
    product: Product,
    database: Cluster,
    samples: Samples,
    given: argparse.Namespace,
    results: Results,
) -> None:
    with measures.started(product) as web:
        measures.warm_up(product)
        bench = measures.Bench(product, web, database, samples)
        small = samples.small, given.clicks, Row.SMALL_CLICK, Row.SMALL_SLOW_CLICK
        large = samples.large, given.clicks, Row.LARGE_CLICK, Row.LARGE_SLOW_CLICK
        parts = {
            "submit": partial(measures.submit, bench, given.submits),
            "crowd": partial(measures.crowd, bench, given.crowd),
            "list": partial(measures.photo_list, bench, given.pages),
            "script": partial(browser.script, bench),
            "clicks": partial(browser.clicks, bench, *small),
            "large-clicks": partial(browser.clicks, bench, *large),
            "export": partial(measures.export, bench),
        }
        for part, figures in parts.items():
            if part in given.parts:
                results.take(product, part, figures)
    # By now its code is compiled, and in the system's cache.
    if "start" in given.parts:
        results.take(product, "start", partial(measures.start, product, given.starts))


def main() -> None:
    given, results = options(), Results()
    samples = prepare(given.source, given.photos)
    with tempfile.TemporaryDirectory() as scratch:
        work = (given.work or Path(scratch)).resolve()
        work.mkdir(parents=True, exist_ok=True)
        # PostgreSQL may run as another user.
        Path(scratch).chmod(0o711)
        with cluster(work / "postgres") as database:
            products: dict[str, Callable[[], Product]] = {
                "peer": lambda: LabelStudio(given.peer, work / "label-studio", database, samples),
                "postgresql": lambda: Glossa(work / "glossa", database, samples),
                "sqlite": lambda: Glossa(work / "glossa-sqlite", None, samples),
            }
            for name in given.products:
                product = products[name]()
                with results.attempting(product.name), product.installed():
                    os.sync()
                    measure(product, database, samples, given, results)
    print(f"\n{markdown(results.columns, peer=LabelStudio.name, ours='Glossa')}")
    if results.failed:
        sys.exit(f"Failed: {'; '.join(results.failed)}")


if __name__ == "__main__":
    main()
