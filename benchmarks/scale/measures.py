"""What is timed on a seeded study: whole requests, through Django's test client."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from statistics import fmean, median
from typing import Any

from click.testing import CliRunner

from benchmarks.scale.photos import Opinion
from benchmarks.scale.seeding import Seeded
from server.cli.main import glossa
from server.labeling.models import Comparison, Snapshot

REPEATS = 25
# PostgreSQL settles on a prepared query's plan at its sixth run.
WARM_UP = 7
# No measure is repeated for longer than this.
ENOUGH_SECONDS = 0.8
# As the screens ask: the count follows in a request of its own.
PAGE: dict[str, Any] = {"page_size": 60, "counted": "false"}

# A measure's name and its seconds.
Timing = tuple[str, float]


class Measures:
    """Each public method is a part of the benchmark."""

    def __init__(self, seeded: Seeded, opinions: tuple[Opinion, ...]) -> None:
        self._seeded, self._opinions = seeded, opinions

    def lists(self) -> Iterator[Timing]:
        oldest = self._seeded.study.photos.order_by("pk").values_list("pk", flat=True)[100]
        count = self._seeded.study.photos.count()
        waiting = {"status": ["disputed", "in_review"]}
        for name, route, query in (
            ("Photo list", "photos", {}),
            ("Photo list, by status", "photos", {"status": "disputed"}),
            ("Photo list, by a status that none has", "photos", {"status": "excluded"}),
            ("Photo list, by label", "photos", {"question": "color", "choice": "red"}),
            ("Photo list, by split", "photos", {"split": "test"}),
            ("Photo list, a deep page by `before`", "photos", {"before": oldest}),
            ("Photo list, a deep page by number", "photos", {"page": count // 60}),
            ("Photo list, a search that finds nothing", "photos", {"search": "absent"}),
            ("Photo list, with its count", "photos", {"counted": "true"}),
            ("Disputes", "cases", waiting),
            ("Disputes, with their count", "cases", waiting | {"counted": "true"}),
        ):
            # Seeding can push a table out of the system's cache.
            self._seeded.get("lead", route, PAGE | query)
            yield self._get(name, route, PAGE | query)
        yield self._get(
            "A reader's history", "assignments", PAGE | {"page_size": 20}, "physician-1"
        )
        yield self._get("A reader's workload", "queue/workload", {}, "physician-1")

    def dashboards(self) -> Iterator[Timing]:
        """A large study keeps its last figures, which a small one works out every time.

        They are the answer until something changes, and a screen opens on them even then.
        """
        for name, route in (
            ("Overview", "progress"),
            ("Agreement on a choice", "questions/color/agreement"),
            ("Readers of a choice", "questions/color/agreement/readers"),
            ("Second opinion", "questions/color/agreement/second-opinion"),
            ("Agreement on masks", "questions/tongue/agreement"),
            ("Readers of masks", "questions/tongue/agreement/readers"),
        ):
            look = partial(self._seeded.get, "lead", route, {})
            yield from self._anew_and_kept(name, look)
            yield self._get(f"{name}, the snapshot on opening", route, {"snapshot": "true"})
        yield from self._anew_and_kept("`glossa status`, less its start", self._status)
        Comparison.objects.all().delete()
        Snapshot.objects.all().delete()
        look = partial(self._seeded.get, "lead", "questions/tongue/agreement", {})
        yield "Agreement on masks that no worker has compared", _seconds(look)

    def _anew_and_kept(self, name: str, look: Callable[[], object]) -> Iterator[Timing]:
        yield _repeated(f"{name}, worked out anew", look, Snapshot.objects.all().delete)
        yield _repeated(f"{name}, again with nothing changed", look)

    def reading(self) -> Iterator[Timing]:
        """The first physician starts photos. Two others finish those that the first has read."""
        for name, panel in (
            ("a reader a tenth of the study ahead", {"physician-1": 0}),
            ("second and third readers", {"physician-2": 1, "physician-3": 2}),
        ):
            rounds = [
                [self._read(reader, self._opinions[place]) for reader, place in panel.items()]
                for _ in range(WARM_UP + REPEATS)
            ]
            for step, what in enumerate(("Next photo", "Submit")):
                means = [fmean(times[step] for times in one) for one in rounds[WARM_UP:]]
                yield f"{what}, {name}", median(means)

    def _read(self, reader: str, opinion: Opinion) -> tuple[float, float]:
        body = {"replies": opinion.replies(), "count": 0}
        start = time.perf_counter()
        key = self._seeded.post(reader, "queue", {})["assignments"][0]["id"]
        leased = time.perf_counter()
        self._seeded.post(reader, f"assignments/{key}/readings", body)
        return leased - start, time.perf_counter() - leased

    def _get(self, name: str, route: str, query: dict[str, Any], who: str = "lead") -> Timing:
        return _repeated(name, partial(self._seeded.get, who, route, query))

    def _status(self) -> None:
        result = CliRunner().invoke(glossa, ["status", self._seeded.study.key])
        assert result.exit_code == 0, result.output


def _repeated(
    name: str, act: Callable[[], object], prepare: Callable[[], object] = object
) -> Timing:
    times: list[float] = []
    while len(times) < WARM_UP + REPEATS and sum(times) < ENOUGH_SECONDS:
        prepare()
        times.append(_seconds(act))
    return name, median(times[WARM_UP:] or times)


def _seconds(act: Callable[[], object]) -> float:
    start = time.perf_counter()
    act()
    return time.perf_counter() - start
