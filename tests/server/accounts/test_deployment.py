import os
import stat
import subprocess
import sys
from ipaddress import ip_address

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.serialization import load_pem_private_key
from cryptography.x509.verification import PolicyBuilder, Store, VerificationError

from server.config import certificates
from server.config.bootstrap import prepare_data
from server.config.secret import secret_key


@pytest.mark.parametrize("path", ["/", "/healthz", "/api/session", "/api/none", "/static/icon.svg"])
def test_every_response_forbids_inline_and_foreign_scripts(db, client, path):
    policy = client.get(path).headers["Content-Security-Policy"]
    assert policy.startswith("default-src 'self';")
    assert "unsafe" not in policy


def test_json_that_is_nested_without_end_is_no_server_error(db, client):
    assert client.post("/api/session", "[" * 100_000, "application/json").status_code == 400


def test_djangos_deployment_check_is_clean_behind_tls(tmp_path):
    ended = subprocess.run(
        [sys.executable, "manage.py", "check", "--deploy", "--fail-level", "INFO"],
        env=os.environ | {"GLOSSA_DATA": str(tmp_path), "GLOSSA_URL": "https://glossa.example"},
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    assert (ended.returncode, ended.stderr) == (0, "")


def test_a_data_folder_that_was_opened_up_is_closed_again(db, settings, tmp_path):
    settings.DATA_DIR = tmp_path
    key = secret_key(tmp_path)
    tmp_path.chmod(0o755)
    prepare_data()
    modes = [stat.S_IMODE(path.stat().st_mode) for path in (tmp_path, tmp_path / "secret-key")]
    assert (modes, secret_key(tmp_path)) == ([0o700, 0o600], key)


@pytest.fixture
def verify(settings, tmp_path):
    """Checks a server's certificate as a tablet would that has installed today's authority."""
    settings.AUTHORITY_CERTIFICATE = tmp_path / "authority.crt"

    def verify(issued, name):
        authority, server = (
            x509.load_pem_x509_certificate(path.read_bytes())
            for path in (settings.AUTHORITY_CERTIFICATE, issued.certificate)
        )
        PolicyBuilder().store(Store([authority])).build_server_verifier(name).verify(server, [])

    return verify


def test_tablets_keep_their_trust_when_the_address_changes_within_the_network(verify):
    first, moved = certificates.issue("192.168.1.20"), certificates.issue("192.168.4.7")
    verify(moved, x509.IPAddress(ip_address("192.168.4.7")))
    named = certificates.issue("glossa.ward.example")
    verify(named, x509.DNSName("glossa.ward.example"))
    assert first.fingerprint == moved.fingerprint != named.fingerprint


@pytest.mark.parametrize("own", ["192.168.1.20", "glossa.ward.example"])
@pytest.mark.parametrize(
    "other", [x509.DNSName("bank.example"), x509.IPAddress(ip_address("203.0.113.5"))], ids=str
)
def test_the_authoritys_key_cannot_vouch_for_another_site(
    verify, settings, monkeypatch, own, other
):
    certificates.issue(own)
    path = settings.AUTHORITY_CERTIFICATE
    stolen = certificates._Pair(
        x509.load_pem_x509_certificate(path.read_bytes()),
        load_pem_private_key(path.with_suffix(".key").read_bytes(), None),
    )
    monkeypatch.setattr(certificates, "_authority", lambda _: stolen)
    with pytest.raises(VerificationError, match="name constraints"):
        verify(certificates.issue(str(other.value)), other)
