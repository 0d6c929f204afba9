"""Certificates that a test makes, and the one that a server shows."""

import ssl

from .server import LISTENER
from .system import run


def write_pair(world, stem="tls", name="*.canary.test", address=None, days=90, expired=False):
    """Returns the [tls] table."""
    files = {"certificate": world.path / f"{stem}.pem", "key": world.path / f"{stem}.key"}
    names = "DNS:" + name + (f",IP:{address}" if address else "")
    run(
        *["faketime", "-f", "-1y"] * expired,
        "openssl",
        "req",
        "-x509",
        "-newkey",
        "ec",
        "-pkeyopt",
        "ec_paramgen_curve:P-256",
        "-nodes",
        "-subj",
        "/CN=test",
        "-addext",
        f"subjectAltName={names}",
        "-days",
        days,
        "-out",
        files["certificate"],
        "-keyout",
        files["key"],
    )
    return files


def shows(file, address=(LISTENER, 443)):
    """Whether the server's certificate is the first in that file."""
    return file.read_text().startswith(ssl.get_server_certificate(address))
