"""How fast the reading room draws on a 12-megapixel photo, and how soon it shows the next photo.

python -m benchmarks.reading.speed [--ratio 2]

It runs a real server and Chromium without a GPU, so all painting is done by the processor.
"""

import argparse
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from playwright.sync_api import Browser, Page, sync_playwright

from tests.journeys.conftest import CHROMIUM_FLAGS, Glossa
from tests.journeys.reading_room import MASK, Room, open_study

CHOICE = '[questions.size]\nkind = "choice"\noptions = ["small", "large"]'
FRAMES = 240
CLICKS = 15
PROBES = Path(__file__).with_name("probes.js")


def photos(count: int) -> Iterator[NDArray[np.uint8]]:
    """Synthetic, with a grain that keeps the files from compressing better than real ones."""
    for seed in range(count):
        grain = np.random.default_rng(seed).integers(90, 160, (750, 1000, 3), np.uint8)
        yield grain.repeat(4, axis=0).repeat(4, axis=1)


@contextmanager
def reading(browser: Browser, questions: str, count: int, ratio: float) -> Iterator[Room]:
    with tempfile.TemporaryDirectory() as folder:
        glossa = Glossa(Path(folder))
        try:
            open_study(glossa, questions, photos(count))
            with browser.new_context(
                base_url=glossa.url,
                viewport={"width": 1440, "height": 900},
                device_scale_factor=ratio,
            ) as context:
                context.add_init_script(path=PROBES)
                yield Room(context.new_page()).enter()
        finally:
            glossa.stop()


def photo_painted(page: Page) -> float:
    """Wait for the photo that the latest click brings, and give the milliseconds that it took."""
    if (wait := page.evaluate("photoPainted")) is None:
        raise TimeoutError(f"No other photo was painted at {page.url}")
    return wait


def report(name: str, milliseconds: list[float], remark: str = "") -> None:
    median, high = np.percentile(milliseconds, [50, 95])
    print(f"{name:36}median {median:6.1f} ms   95th {high:6.1f} ms   {remark}")


def processor_clock(room: Room) -> Callable[[], float]:
    """Milliseconds that the page's main thread has run, which other programs hardly affect."""
    meter = room.page.context.new_cdp_session(room.page)
    meter.send("Performance.enable", {"timeDomain": "threadTicks"})

    def read() -> float:
        metrics = meter.send("Performance.getMetrics")["metrics"]
        return next(1000 * one["value"] for one in metrics if one["name"] == "TaskDuration")

    return read


def frames(room: Room, name: str, button: str = "left") -> None:
    """Drag around a circle, one move per frame."""
    room.page.mouse.move(*room.near_center(250))
    room.page.mouse.down(button=button)
    clock = processor_clock(room)
    start = clock()
    intervals = room.page.evaluate("circle", [*room.near_center(), 250, FRAMES])
    spent = (clock() - start) / FRAMES
    room.page.mouse.up(button=button)
    rate = 1000 / np.mean(intervals)
    report(name, intervals, f"{spent:.1f} ms of processor each, {rate:.0f} frames/s")


def drawing(room: Room) -> None:
    room.press("o")
    frames(room, "outline")
    room.press("b")
    frames(room, "brush")
    with room.page.expect_request_finished(lambda request: "size=full" in request.url):
        room.press(*"++++")
    room.page.wait_for_timeout(1000)
    room.press("e")
    frames(room, "eraser, at 4×")
    frames(room, "panning, at 4×", button="right")


def submitting(room: Room, pause_ms: int) -> None:
    box = room.button("Small").bounding_box()
    clock = processor_clock(room)
    waits, spent = [], []
    for _ in range(CLICKS):
        room.page.wait_for_timeout(pause_ms)
        start = clock()
        room.page.mouse.click(box["x"] + 20, box["y"] + 10)
        waits.append(photo_painted(room.page))
        spent.append(clock() - start)
    remark = f"{np.median(spent):.1f} ms of processor each"
    report(f"click to next photo, {pause_ms} ms apart", waits, remark)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ratio", type=float, default=1, help="device pixels per CSS pixel")
    ratio = parser.parse_args().ratio
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=CHROMIUM_FLAGS
        )
        with reading(browser, MASK, 1, ratio) as room:
            drawing(room)
        with reading(browser, CHOICE, 2 * CLICKS + 1, ratio) as room:
            submitting(room, 1000)
            submitting(room, 100)


if __name__ == "__main__":
    main()
