"""The measures that are taken in Chromium."""

import gzip
import shutil
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from playwright.sync_api import Browser, Page, Response, sync_playwright

from benchmarks.peer.measures import Bench
from benchmarks.peer.product import READERS, Screen
from benchmarks.peer.samples import Study
from benchmarks.peer.table import Figure, Row
from benchmarks.reading.speed import PROBES, photo_painted
from benchmarks.scale.photos import READERS as SEATS
from tests.journeys.conftest import CHROMIUM_FLAGS

_PAUSE_MS = 300
_PATIENCE_MS = 60_000
_TURN = np.linspace(0, 2 * np.pi, 7)
# Pixels from the middle of the photo on screen.
_STROKE = np.column_stack([110 * np.cos(_TURN), 140 * np.sin(_TURN)])
_BOX = np.array([(-30, -60), (0, 0), (30, 60)])


@contextmanager
def _chromium(bench: Bench) -> Iterator[Browser]:
    # Playwright's own way of refusing requests would turn the cache off, and slow down each one.
    origin = f"127.0.0.1:{bench.product.port}"
    nowhere_else = [f"--host-resolver-rules=MAP {origin} {origin}, MAP * ~NOTFOUND"]
    flags = [*CHROMIUM_FLAGS, "--no-proxy-server", *nowhere_else]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)


@contextmanager
def _signed_in(bench: Bench, browser: Browser, name: str) -> Iterator[tuple[Page, Screen]]:
    with browser.new_context(
        base_url=f"http://127.0.0.1:{bench.product.port}",
        viewport={"width": 1440, "height": 900},
        locale="en-US",
        service_workers="block",
    ) as context:
        context.set_default_timeout(_PATIENCE_MS)
        context.add_init_script(path=PROBES)
        page = context.new_page()
        devtools = context.new_cdp_session(page)
        devtools.send("Network.enable")
        # Label Studio's server would fetch these from the internet.
        devtools.send("Network.setBlockedURLs", {"urls": ["*/heidi-tips*"]})
        screen = bench.product.screen(page)
        screen.sign_in(name)
        page.goto("about:blank")
        devtools.send("Network.clearBrowserCache")
        yield page, screen


def script(bench: Bench) -> Iterator[Figure]:
    with _chromium(bench) as browser, _signed_in(bench, browser, READERS[-1]) as (page, screen):
        responses: list[Response] = []
        page.on("response", lambda response: responses.append(response))
        screen.open(bench.samples.small)
        painted = photo_painted(page)
        asked = page.evaluate(
            "(time) => performance.getEntriesByType('resource')"
            ".filter((entry) => entry.startTime <= time).map((entry) => entry.name)",
            painted,
        )
        files = {
            response.url: response
            for response in responses
            if response.url in asked
            and any(kind in response.headers.get("content-type", "") for kind in ("script", "css"))
        }.values()
        compressed = sum(len(gzip.compress(file.body())) for file in files)
        sent = sum(file.request.sizes()["responseBodySize"] for file in files)
    remark = f"{len(files)} files, sent as {sent / 1000:,.0f} kB; painted after {painted:.0f} ms"
    yield Figure(Row.SCRIPT, compressed / 1000, remark)


def clicks(bench: Bench, study: Study, count: int, median: Row, slow: Row) -> Iterator[Figure]:
    """Three readers, one after another, so that they meet first, second and third seats."""
    waits: list[float] = []
    with _chromium(bench) as browser:
        for name in READERS[:SEATS]:
            with (
                _signed_in(bench, browser, name) as (page, screen),
                bench.storing(study, 1 + count // SEATS),
            ):
                screen.open(study)
                photo_painted(page)
                screen.get_ready()
                _read(page, screen)
                waits += [_read(page, screen) for _ in range(count // SEATS)]
    remark = f"{len(waits)} clicks, from {min(waits):.0f} to {max(waits):.0f}"
    yield Figure(median, float(np.median(waits)), remark)
    yield Figure(slow, float(np.percentile(waits, 95)))


def _read(page: Page, screen: Screen) -> float:
    """Answer and submit. Gives the milliseconds until the next photo is painted."""
    screen.choose()
    screen.take_box()
    _drag(page, screen, _BOX)
    screen.take_brush()
    _drag(page, screen, _STROKE)
    screen.submit.hover()
    page.wait_for_timeout(_PAUSE_MS)
    page.mouse.down()
    page.mouse.up()
    return photo_painted(page)


def _drag(page: Page, screen: Screen, offsets: np.ndarray) -> None:
    x, y, width, height = screen.stage.bounding_box().values()
    first, *rest = (offsets + np.array([x + width / 2, y + height / 2])).tolist()
    page.mouse.move(*first)
    page.mouse.down()
    for point in rest:
        page.mouse.move(*point)
    page.mouse.up()
