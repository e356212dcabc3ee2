"""Certificates for a clinic's own network, where no public authority would issue one.

Each tablet trusts the clinic's authority once. That authority can vouch only for this server's
name or its part of the network, so even its stolen key opens nothing else that a tablet visits.
"""

import ipaddress
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID
from django.conf import settings
from django.utils import timezone

from server.config.drafts import write_private

_AUTHORITY_LIFETIME = timedelta(days=3650)
# Apple's devices refuse a server's certificate that lasts over 825 days.
_SERVER_LIFETIME = timedelta(days=800)
# An address from DHCP may change within these without a new round of the tablets.
_NETWORK_BITS = {4: 16, 6: 64}
_PEM = serialization.Encoding.PEM
_KEY_USES = (
    *("digital_signature", "content_commitment", "key_encipherment", "data_encipherment"),
    *("key_agreement", "key_cert_sign", "crl_sign", "encipher_only", "decipher_only"),
)


@dataclass(frozen=True, slots=True)
class Issued:
    """The server's files, and the SHA-256 by which a person checks the authority on a tablet."""

    certificate: Path
    key: Path
    fingerprint: str


@dataclass(frozen=True, slots=True)
class _Pair:
    certificate: x509.Certificate
    key: ec.EllipticCurvePrivateKey

    def save(self, path: Path) -> None:
        plain = serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        write_private(path.with_suffix(".key"), self.key.private_bytes(_PEM, *plain))
        write_private(path, self.certificate.public_bytes(_PEM))


def issue(host: str) -> Issued:
    """A new certificate for a name or an address, from the same authority where that fits."""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        name: x509.GeneralName = x509.DNSName(host.encode("idna").decode())
        permitted = [name, x509.IPAddress(ipaddress.ip_network("0.0.0.0/32"))]
    else:
        name = x509.IPAddress(address)
        network = ipaddress.ip_network((address, _NETWORK_BITS[address.version]), strict=False)
        permitted = [x509.DNSName("invalid"), x509.IPAddress(network)]
    # A kind of name that is not listed would be permitted without limit.
    authority = _authority(x509.NameConstraints(permitted, None))
    server = _sign(
        "Glossa server",
        _SERVER_LIFETIME,
        authority,
        critical=[x509.BasicConstraints(ca=False, path_length=None), _uses("digital_signature")],
        others=[
            x509.SubjectAlternativeName([name]),
            x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]),
            x509.AuthorityKeyIdentifier.from_issuer_public_key(authority.key.public_key()),
        ],
    )
    path = settings.AUTHORITY_CERTIFICATE.with_stem("server")
    server.save(path)
    fingerprint = authority.certificate.fingerprint(hashes.SHA256()).hex(" ").upper()
    return Issued(path, path.with_suffix(".key"), fingerprint)


def _authority(limits: x509.NameConstraints) -> _Pair:
    path = settings.AUTHORITY_CERTIFICATE
    if path.exists() and path.with_suffix(".key").exists():
        certificate = x509.load_pem_x509_certificate(path.read_bytes())
        key = serialization.load_pem_private_key(path.with_suffix(".key").read_bytes(), None)
        assert isinstance(key, ec.EllipticCurvePrivateKey)
        fits = certificate.extensions.get_extension_for_class(x509.NameConstraints).value == limits
        if fits and certificate.not_valid_after_utc > timezone.now() + _SERVER_LIFETIME:
            return _Pair(certificate, key)
    made = _sign(
        f"Glossa authority {timezone.localtime():%Y-%m-%d %H:%M}",
        _AUTHORITY_LIFETIME,
        None,
        critical=[x509.BasicConstraints(ca=True, path_length=0), _uses("key_cert_sign"), limits],
        others=[],
    )
    path.parent.mkdir(mode=0o700, exist_ok=True)
    made.save(path)
    return made


def _sign(
    title: str,
    lifetime: timedelta,
    signer: _Pair | None,
    critical: list[x509.ExtensionType],
    others: list[x509.ExtensionType],
) -> _Pair:
    """A new key with its certificate, which without a signer signs itself."""
    key, now = ec.generate_private_key(ec.SECP256R1()), timezone.now()
    subject = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, title)])
    builder = x509.CertificateBuilder(
        issuer_name=signer.certificate.subject if signer else subject,
        subject_name=subject,
        public_key=key.public_key(),
        serial_number=x509.random_serial_number(),
        # A tablet's clock may be behind.
        not_valid_before=now - timedelta(days=1),
        not_valid_after=now + lifetime,
    )
    for extension in (
        *critical,
        *others,
        x509.SubjectKeyIdentifier.from_public_key(key.public_key()),
    ):
        builder = builder.add_extension(extension, critical=extension in critical)
    return _Pair(builder.sign(signer.key if signer else key, hashes.SHA256()), key)


def _uses(allowed: str) -> x509.KeyUsage:
    return x509.KeyUsage(**{use: use == allowed for use in _KEY_USES})
