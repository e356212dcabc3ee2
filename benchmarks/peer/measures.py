"""The measures that need no browser."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import cycle, islice
from statistics import median
from time import perf_counter, sleep

import numpy as np

from benchmarks.peer.client import Client, expect
from benchmarks.peer.processes import MIB, Cluster, Tree
from benchmarks.peer.product import LEAD, PAGE_SIZE, READERS, WEB_PROCESSES, Product
from benchmarks.peer.samples import Samples, Study
from benchmarks.peer.table import Figure, Row
from benchmarks.scale.photos import READERS as SEATS

_WARM_UP = 5
_REST_SECONDS = 1
_PATIENCE_SECONDS = 15


@dataclass(frozen=True, slots=True)
class Bench:
    """A product that is being served."""

    product: Product
    web: Tree
    cluster: Cluster
    samples: Samples

    @contextmanager
    def storing(self, study: Study, readings: int) -> Iterator[None]:
        before = self.product.count_stored(study)
        yield
        # A browser may still be sending its last answer.
        deadline = perf_counter() + _PATIENCE_SECONDS
        while (new := self.product.count_stored(study) - before) < readings:
            if perf_counter() > deadline:
                break
            sleep(0.2)
        expect("new readings stored", new, readings)

    def processor_clock(self) -> Callable[[int], str]:
        """Tells what each of so many steps has cost the processor since now."""
        trees = self.web, self.cluster.processes
        before = np.array([tree.cpu_seconds() for tree in trees])

        def cost(steps: int) -> str:
            web, database = 1000 * ([tree.cpu_seconds() for tree in trees] - before) / steps
            return f"processor: {web:.3g} ms web and {database:.3g} ms PostgreSQL each"

        return cost


def load_sign_in_page(product: Product) -> None:
    with Client(product.port) as client:
        for path in product.sign_in_paths:
            client.open(path).read()


@contextmanager
def started(product: Product) -> Iterator[Tree]:
    with product.serving() as web:
        web.wait_until(lambda: load_sign_in_page(product), ConnectionError)
        yield web


def start(product: Product, times: int) -> Iterator[Figure]:
    """And the idle memory after the last one."""
    waits = []
    for attempt in range(1, times + 1):
        begun = perf_counter()
        with started(product) as web:
            waits.append(perf_counter() - begun)
            if attempt == times:
                yield Figure(Row.START, median(waits), f"processor: {web.cpu_seconds():.2f} s")
                warm_up(product)
                yield Figure(Row.IDLE_MEMORY, web.proportional_mib())


def warm_up(product: Product) -> None:
    """Requests at once reach every process, which may load its views only when first asked."""
    with ThreadPoolExecutor(2 * WEB_PROCESSES) as pool:
        for _ in range(2):
            list(pool.map(load_sign_in_page, [product] * 4 * WEB_PROCESSES))
            sleep(_REST_SECONDS)


@contextmanager
def _readers(bench: Bench, names: Sequence[str]) -> Iterator[list[Callable[[], None]]]:
    """For each reader, a function that submits a reading and takes the next photo."""
    bodies = cycle([bench.product.encode(opinion) for opinion in bench.samples.fresh])
    with ExitStack() as stack:
        clients = [stack.enter_context(bench.product.client(name)) for name in names]
        desks = [bench.product.start_reading(client) for client in clients]
        yield [lambda read=read: read(next(bodies)) for read in desks]


def _milliseconds(step: Callable[[], object]) -> float:
    begun = perf_counter()
    step()
    return 1000 * (perf_counter() - begun)


def submit(bench: Bench, count: int) -> Iterator[Figure]:
    untimed = _WARM_UP * SEATS * WEB_PROCESSES
    before = bench.product.count_finished()
    with (
        bench.storing(bench.samples.small, untimed + count),
        _readers(bench, READERS[:SEATS]) as readers,
    ):
        turns = cycle(readers)
        for read in islice(turns, untimed):
            read()
        cost = bench.processor_clock()
        waits = [_milliseconds(read) for read in islice(turns, count)]
        remark = f"mean {np.mean(waits):.1f}, 95th {np.percentile(waits, 95):.1f}; {cost(count)}"
    # So the three met first, second and third seats alike, and their readings agreed.
    expect("photos finished", bench.product.count_finished() - before, (untimed + count) // SEATS)
    yield Figure(Row.SUBMIT, median(waits), remark)


def crowd(bench: Bench, count: int) -> Iterator[Figure]:
    untimed = _WARM_UP * len(READERS)
    with (
        bench.storing(bench.samples.small, untimed + count),
        _readers(bench, READERS) as readers,
        ThreadPoolExecutor(len(readers)) as pool,
    ):

        def read_together(readings: int) -> None:
            # They share the work, so that none of them idles while the slowest finishes.
            left = iter(range(readings))
            list(pool.map(lambda read: [read() for _ in left], readers))

        read_together(untimed)
        cost = bench.processor_clock()
        rate = 1000 * count / _milliseconds(lambda: read_together(count))
        remark = cost(count)
    yield Figure(Row.CROWD, rate, remark)


def photo_list(bench: Bench, count: int) -> Iterator[Figure]:
    pages = np.linspace(1, bench.samples.small.photos // PAGE_SIZE, count).round().astype(int)
    with bench.product.client(LEAD) as client:

        def fetch(page: int) -> float:
            return _milliseconds(
                lambda: expect("rows", bench.product.list_page(client, page), PAGE_SIZE)
            )

        for page in pages[: _WARM_UP * WEB_PROCESSES]:
            fetch(page)
        cost = bench.processor_clock()
        waits = [fetch(page) for page in pages]
        remark = f"first page {waits[0]:.1f}, last {waits[-1]:.1f}; {cost(count)}"
    yield Figure(Row.LIST, median(waits), remark)


def export(bench: Bench) -> Iterator[Figure]:
    stored = bench.product.count_stored(bench.samples.small)
    with bench.product.client(LEAD) as client:
        bench.web.forget_peaks()
        before, cost = bench.web.peak_mib(), bench.processor_clock()
        begun = perf_counter()
        content = client.open(bench.product.export_path()).read()
        seconds = perf_counter() - begun
    remark = f"{stored:,} readings in {len(content) / MIB:.0f} MiB; {cost(stored)}"
    expect("readings exported", bench.product.count_exported(content), stored)
    yield Figure(Row.EXPORT, seconds, remark)
    yield Figure(Row.EXPORT_MEMORY, bench.web.peak_mib(), f"{before:.0f} before the export")
