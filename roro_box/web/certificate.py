"""The box's own certificate. It can vouch for no other, so trusting it risks nothing else."""

import hashlib
import ssl
from contextlib import suppress
from datetime import datetime, timedelta
from ipaddress import ip_address
from pathlib import Path

from roro_box import clock
from roro_box.clock import FIRST_PLAUSIBLE_YEAR
from roro_box.settings import Settings
from roro_box.store.files import write_whole
from roro_box.web.addresses import lan_addresses
from roro_box.web.browsers import own_name

LASTS = timedelta(days=820)  # Apple's devices refuse any longer
RENEWED_AFTER = timedelta(days=730)
_MADE = "Made: "  # the file's first line, so that no start need load a library to learn it


def certificate_file(settings: Settings) -> Path:
    """Its key and certificate."""
    return settings.data_dir / "https.pem"


def is_due(settings: Settings) -> bool:
    """Each new one brings a new warning, so a calendar that is merely behind changes nothing."""
    try:
        first_line = certificate_file(settings).read_text().partition("\n")[0]
        age = (now := clock.now()) - datetime.fromisoformat(first_line.removeprefix(_MADE))
    except FileNotFoundError, ValueError, TypeError:
        return True
    return age > RENEWED_AFTER or (age < -timedelta(days=30) and now.year >= FIRST_PLAUSIBLE_YEAR)


def load(context: ssl.SSLContext, settings: Settings) -> None:
    """It makes a new one if it must. On a full disk an old one is better than none."""
    path = certificate_file(settings)
    if is_due(settings):
        with suppress(OSError):
            _make(settings)
    try:
        context.load_cert_chain(path)
    except ssl.SSLError, FileNotFoundError:
        _make(settings)
        context.load_cert_chain(path)


def fingerprint(path: Path) -> str:
    text = path.read_text()
    certificate = ssl.PEM_cert_to_DER_cert(text[text.index("-----BEGIN CERTIFICATE") :])
    return hashlib.sha256(certificate).hexdigest()


def _make(settings: Settings) -> None:
    server = settings.server
    hosts = [f"{own_name()}.local", own_name(), *server.host_names, *lan_addresses(), server.host]
    text = f"{_MADE}{clock.stamp(clock.now())}\n{_self_signed(list(dict.fromkeys(hosts)))}"
    write_whole(certificate_file(settings), text, 0o600)


def _self_signed(hosts: list[str]) -> str:
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec

    key, start = ec.generate_private_key(ec.SECP256R1()), clock.now() - timedelta(days=1)
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "Roro Box")])
    known_as: list[x509.GeneralName] = []
    for host in filter(str.isascii, hosts):
        try:
            if not (address := ip_address(host)).is_unspecified:
                known_as.append(x509.IPAddress(address))
        except ValueError:
            known_as.append(x509.DNSName(host))
    certificate = (
        x509.CertificateBuilder()
        .subject_name(subject)
        .issuer_name(subject)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(start)
        .not_valid_after(start + LASTS)
        .add_extension(x509.SubjectAlternativeName(known_as), critical=False)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(x509.ExtendedKeyUsage([x509.oid.ExtendedKeyUsageOID.SERVER_AUTH]), False)
        .sign(key, hashes.SHA256())
    )
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain)
    return (private + certificate.public_bytes(pem)).decode()
