"""What every test shares: a data folder of its own, and no way to reach a real install."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest
from django.conf import settings

from server.config.bootstrap import loading, start_django
from tests.installs import enter_install
from tests.seaweed import s3, seaweed  # noqa: F401

DATA = Path(tempfile.mkdtemp(prefix="glossa-test-"))

enter_install(DATA, os.environ.get("GLOSSA_TEST_DATABASE_URL"))
os.environ.pop("DJANGO_SETTINGS_MODULE", None)
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
os.environ["GLOSSA_TIME_ZONE"] = "UTC"
# Tests run side by side, where a tiny network's threads only wait for each other.
os.environ["OMP_NUM_THREADS"] = "1"
# Tests start hundreds of processes, each of which would compile the source again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
start_django()
# In a parallel run, pytest-django has by now read the settings that all of its processes inherit.
settings.DATA_DIR, settings.MEDIA_ROOT = DATA, DATA / "files"


def pytest_unconfigure():
    shutil.rmtree(DATA, ignore_errors=True)


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    with loading():
        return (yield)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """The stack's few tests take minutes. Last in line, they would leave the other cores idle."""
    items.sort(key=lambda item: not item.nodeid.startswith("tests/stack/"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI") and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"With CI set, a skip is a failure. {report.longrepr[2]}"
    return report


@pytest.fixture(scope="session")
def shared():
    """The folder of real photos and labels, which is no part of the project."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip(f"real photos: {folder} is absent")
    return folder
