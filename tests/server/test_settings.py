import pytest
from django.core.exceptions import ImproperlyConfigured

from server.config import environment


def read_all():
    lease = environment.positive_number("GLOSSA_JOB_LEASE", 30)
    return lease, environment.time_zone(), environment.named_database()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("GLOSSA_JOB_LEASE", "30s"),
        ("GLOSSA_JOB_LEASE", "0"),
        ("GLOSSA_TIME_ZONE", "Shanghai"),
        ("DATABASE_URL", "postgres://glossa:hush/hush@127.0.0.1/glossa"),
    ],
)
def test_a_wrong_setting_is_named_and_not_quoted(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(ImproperlyConfigured, match=name) as refused:
        read_all()
    assert "hush" not in str(refused.value)


def test_an_empty_setting_is_its_default(monkeypatch):
    for name in ("GLOSSA_JOB_LEASE", "GLOSSA_TIME_ZONE", "DATABASE_URL"):
        monkeypatch.setenv(name, "")
    monkeypatch.setattr("tzlocal.get_localzone_name", lambda: "Asia/Shanghai")
    assert read_all() == (30, "Asia/Shanghai", None)
