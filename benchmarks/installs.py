"""Empty installs to measure in."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from scripts.postgres import cluster, find_programs

OWN_CLUSTER = ""


def postgres_programs() -> Path:
    if not (programs := find_programs()):
        raise SystemExit("PostgreSQL's server programs are not installed.")
    return programs


@contextmanager
def database(postgres: str | None) -> Iterator[str | None]:
    """The URL of a new cluster for `OWN_CLUSTER`. Another URL stays, as does None for SQLite."""
    if postgres == OWN_CLUSTER:
        with cluster(postgres_programs(), durable=True) as url:
            yield url
    else:
        yield postgres


@contextmanager
def empty_install(postgres: str | None) -> Iterator[tuple[str, str | None]]:
    """A data folder and a `database`."""
    with (
        tempfile.TemporaryDirectory(prefix="glossa-bench-", ignore_cleanup_errors=True) as folder,
        database(postgres) as url,
    ):
        yield folder, url
