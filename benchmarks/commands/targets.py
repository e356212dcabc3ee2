"""The measures that have a target."""

import signal
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import cycle
from statistics import median
from time import perf_counter, sleep

import msgspec
import numpy as np

from benchmarks.commands.install import GLOSSA, STUDY, Install
from benchmarks.peer.client import Client, Failure
from benchmarks.peer.processes import Tree
from benchmarks.scale.photos import READERS, block_photos
from tests.processes import free_port

OWN_SETTINGS = "import os; os.environ['DJANGO_SETTINGS_MODULE'] = 'server.config.settings'"
NO_SETTINGS = (
    "from django.conf import settings; "
    "settings.configure(INSTALLED_APPS=['django.contrib.auth', 'django.contrib.contenttypes'])"
)
# Without a pause, the server would never sleep, and so never have to win a core back.
SECONDS_BETWEEN_READINGS = 0.06
IDLE_READINGS = 120
WARM_UP = 15
SECONDS_OF_REST, IDLE_SHARE = 5, 0.15


@dataclass(frozen=True, slots=True)
class Row:
    measure: str
    figures: str
    value: float
    most: float | None
    unit: str = "times"

    @property
    def cells(self) -> list[str]:
        verdict = ["", ""]
        if self.most is not None:
            verdict = [f"at most {self.most:g}", "met" if self.value <= self.most else "missed"]
        return [self.measure, self.figures, f"{self.value:.2f} {self.unit}", *verdict]


def starting(install: Install, times: int) -> Iterator[Row]:
    commands = {
        "help": (*GLOSSA, "--help"),
        "status": (*GLOSSA, "status", STUDY),
        "own": (sys.executable, "-c", f"{OWN_SETTINGS}; import django; django.setup()"),
        "none": (sys.executable, "-c", f"{NO_SETTINGS}; import django; django.setup()"),
    }
    # In turns, so that all meet the same machine. The first turn compiles the source.
    turns = [[install.time(*each).wall for each in commands.values()] for _ in range(times + 1)]
    took = dict(zip(commands, np.median(turns[1:], axis=0), strict=True))
    yield Row("`glossa --help`", "", took["help"], 0.3, "s")
    for bare, measure, most in (
        ("own", "`glossa status`, against `django.setup()` alone", 1.5),
        ("none", "The same, against a Django without Glossa's apps", None),
    ):
        figures = f"{took['status']:.2f} s, {took[bare]:.2f} s"
        yield Row(measure, figures, took["status"] / took[bare], most)


def reading_while_training(install: Install, seconds: float) -> Iterator[Row]:
    """From the command that asks for a retrain, through the dataset's freezing, into training."""
    port = free_port()
    with install.running("serve", "--port", port) as server:
        server.wait_until(lambda: _assert_all_is_up(port), ConnectionError, Failure)
        _wait_until_idle(server)
        read = _readers(install, port)
        idle = [read() for _ in range(WARM_UP + IDLE_READINGS)][WARM_UP:]
        retrain = ("retrain", STUDY, "tongue", "--budget", "quick")
        with install.running(*retrain, stop=signal.SIGINT) as command:
            busy, ends = [], perf_counter() + seconds
            while perf_counter() < ends and command.root.poll() is None:
                busy.append(read())
            if command.root.poll():
                raise Failure(f"The retrain failed: {(install.folder / 'log').read_text()[-2000:]}")
            done = install.value("SELECT max(progress) FROM jobs_job WHERE kind = 'train'")
    if not done:
        raise Failure("The model had not begun to train.")
    slow, usual = np.percentile(busy, 95), np.percentile(idle, 95)
    figures = (
        f"{slow:.1f} ms, {usual:.1f} ms (medians {median(busy):.1f} and {median(idle):.1f}, "
        f"slowest {max(busy):.0f}; {len(busy)} readings in the first {done:.0%} of the training)"
    )
    measure = "Submit and next while a model trains, against idle: 95th percentile"
    yield Row(measure, figures, slow / usual, 2)


def _wait_until_idle(server: Tree) -> None:
    """A worker that has just started compares the study's drawings."""
    before = 0.0
    while (used := server.cpu_seconds()) - before > IDLE_SHARE * SECONDS_OF_REST:
        before = used
        sleep(SECONDS_OF_REST)


def _assert_all_is_up(port: int) -> None:
    with Client(port) as client:
        if down := client.json("/healthz")["down"]:
            raise Failure(f"Down: {down}")


def _readers(install: Install, port: int) -> Callable[[], float]:
    """Gives a function with which three readers take turns. It returns milliseconds."""
    api = f"/api/studies/{STUDY}"
    opinions = block_photos()[0].opinions
    desks = []
    for number in range(READERS):
        token = install.tokens[f"physician-{number + 1}"]
        client = Client(port, {"Authorization": f"Bearer {token}"})
        body = msgspec.json.encode({"replies": opinions[number].replies(), "count": 1})
        desks.append((client, body, client.json(f"{api}/queue", b"{}")))
    turns = cycle(desks)

    def read() -> float:
        sleep(SECONDS_BETWEEN_READINGS)
        client, body, queue = next(turns)
        (sheet,) = queue["assignments"]
        begun = perf_counter()
        queue |= client.json(f"{api}/assignments/{sheet['id']}/readings", body)
        return 1000 * (perf_counter() - begun)

    return read
