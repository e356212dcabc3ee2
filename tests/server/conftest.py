import pytest

from tests.server.clinic import Clinic


@pytest.fixture(autouse=True)
def _quick_passwords(settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]


@pytest.fixture
def clinic(db):
    """A study that asks `tongue` (mask), `fissures` (boxes) and `color` (a choice, 2 of 3)."""
    return Clinic()


@pytest.fixture
def lead(clinic):
    """Someone with every role but the reading ones."""
    return clinic.person("lead", "lead", "adjudicator", "coordinator", "researcher")
