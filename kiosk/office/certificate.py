"""The office's key and its own certificate, which terminals know by its fingerprint."""

import hmac
import ssl
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import NameOID

from kiosk.errors import LedgerFault, Refused, UsageError
from kiosk.files import appearing_whole, make_folder
from kiosk.ledger.office import members, programme
from kiosk.ledger.store import Ledger


def own_fingerprint(ledger: Ledger, may_change: bool = False) -> str:
    """The certificate is made if need be, unless terminals already know another."""
    path, known = ledger.paths.key, programme.terms_set(ledger)
    pinned = known.certificate if known and members.has_members(ledger) and not may_change else None
    if not pinned and not path.exists():
        _make(path)
    fingerprint = fingerprint_in(path) if path.exists() else None
    if not fingerprint or pinned not in (None, fingerprint):
        raise Refused(
            f"{path} is {'not' if fingerprint else 'missing. It is'} the key that the terminals "
            "know this office by. Copy that here from another server, or from where you keep it. "
            "If it is lost, run `kiosk office serve --new-certificate`, and give each terminal a "
            "new token."
        )
    return fingerprint


def fingerprint_in(path: Path) -> str:
    try:
        return x509.load_pem_x509_certificate(path.read_bytes()).fingerprint(hashes.SHA256()).hex()
    except (OSError, ValueError) as error:
        why = getattr(error, "strerror", "it holds no certificate")
        raise LedgerFault(f"The office's key {path} can't be read: {why}.") from None


def signing_key(path: Path) -> bytes:
    """For cookies and forms. It comes from the key, so every server has the same one."""
    return hmac.digest(path.read_bytes(), b"lottery-kiosk pages", "sha256")


def require_usable(certificate: Path, key: Path) -> None:
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, key, password="")
    except OSError as error:
        why = (
            "they are no certificate and its key, in PEM with no password"
            if isinstance(error, ssl.SSLError)
            else error.strerror
        )
        raise UsageError(
            f"office.web_certificate and office.web_key can't be used: {why}."
        ) from None


def _make(path: Path) -> None:
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, "Lottery office")])
    certificate = x509.CertificateBuilder(
        issuer_name=name,
        subject_name=name,
        public_key=key.public_key(),
        serial_number=x509.random_serial_number(),
        not_valid_before=datetime(2026, 1, 1, tzinfo=UTC),
        not_valid_after=datetime(9999, 12, 31, 23, 59, 59, tzinfo=UTC),  # X.509's "never"
    ).sign(key, hashes.SHA256())
    pem, unencrypted = serialization.Encoding.PEM, serialization.NoEncryption()
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, unencrypted)
    make_folder(path.parent)
    with suppress(FileExistsError), appearing_whole(path) as draft:  # another command was quicker
        draft.write_bytes(certificate.public_bytes(pem) + private)
