"""The certificate for HTTPS, which a browser wants before it lends its camera to a page."""

import ipaddress
import socket
import ssl
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from pi_app.access import links
from pi_app.storage.files import write_whole

NAME = "https.pem"
HEADING = b"dicewatch's key and certificate, format 1\n"  # PEM readers skip it
DAYS = 820  # Apple refuses one that lasts over 825


def tls_context(folder: Path) -> ssl.SSLContext:
    """The certificate is made once and kept, since Safari can refuse one that has changed.

    Raises OSError if there is none that works, and none can be stored.
    """
    context, file = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), folder / NAME
    try:
        context.load_cert_chain(file)
    except (FileNotFoundError, ssl.SSLError):
        write_whole(file, HEADING + _self_signed(), private=True)
        context.load_cert_chain(file)
    return context


def _self_signed() -> bytes:
    # Here, so that only the first start holds the library in memory.
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec
    from cryptography.x509.oid import ExtendedKeyUsageOID

    key = ec.generate_private_key(ec.SECP256R1())
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "dicewatch")])
    addresses = {"127.0.0.1", links.network_address() or "127.0.0.1"}
    names: list[x509.GeneralName] = [x509.DNSName("localhost")]
    names += [x509.IPAddress(ipaddress.ip_address(each)) for each in addresses]
    with suppress(ValueError):  # a machine's name need not be ASCII
        names.append(x509.DNSName(f"{socket.gethostname().partition('.')[0]}.local"))
    began = datetime.now(UTC) - timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(subject, subject, key.public_key(), x509.random_serial_number())
        .not_valid_before(began)
        .not_valid_after(began + timedelta(days=DAYS))
        .add_extension(x509.SubjectAlternativeName(names), critical=False)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), False)
        .sign(key, hashes.SHA256())
    )
    pem, pkcs8 = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    return key.private_bytes(pem, pkcs8, serialization.NoEncryption()) + certificate.public_bytes(
        pem
    )
