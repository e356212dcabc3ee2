import pytest

from tests.server.registry.conftest import command, meanwhile, shop  # noqa: F401


@pytest.fixture
def erase(shop, django_capture_on_commit_callbacks):  # noqa: F811
    """Erase a photo's patient through the API. The job that finishes it stays in the queue."""

    def run(photo):
        patient = photo.patient
        with django_capture_on_commit_callbacks(execute=True):
            return shop.lead.post(f"patients/{patient.pk}/erase", {"confirm": patient.code}, 202)

    return run


@pytest.fixture
def stored(shop, settings):  # noqa: F811
    """The names of the files in storage."""
    root = settings.MEDIA_ROOT
    return lambda: {path.relative_to(root).as_posix() for path in root.rglob("*") if path.is_file()}
