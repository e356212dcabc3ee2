from datetime import timedelta

import pytest
from django.utils import timezone

from server.accounts.users import change_password
from tests.server.accounts.browsers import PASSWORD


@pytest.fixture
def wang(clinic):
    person = clinic.person("Wang", "physician")
    change_password(person.user, PASSWORD)
    return person.user


@pytest.fixture
def wait(monkeypatch):
    """Stops the server's clock, and moves it on."""
    times = [timezone.now()]
    monkeypatch.setattr(timezone, "now", lambda: times[-1])
    return lambda **span: times.append(times[-1] + timedelta(**span))
