"""Certificates that a test makes, and the one that a server shows."""

import json
import shutil
import ssl

from .lab import Lab
from .server import LISTENER
from .system import accepts, run, wait_for

DIRECTORY = "https://127.0.0.1:14000/dir"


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


def start_pebble(world, **settings):
    """Pebble, which looks challenges up through the lab's resolver. Returns its certificate."""
    resolver, pair = Lab(world).resolver(), write_pair(world, "pebble", address="127.0.0.1")
    config = {
        "listenAddress": "127.0.0.1:14000",
        "certificate": str(pair["certificate"]),
        "privateKey": str(pair["key"]),
        "managementListenAddress": "127.0.0.1:15000",
        **settings,
    }
    world.spawn(
        shutil.which("pebble"),
        "-config",
        world.write("pebble.json", json.dumps({"pebble": config})),
        "-dnsserver",
        f"{resolver}:53",
        env={"PEBBLE_VA_NOSLEEP": "1", "PEBBLE_WFE_NONCEREJECT": "0", "PEBBLE_AUTHZREUSE": "0"},
    )
    wait_for(lambda: accepts("127.0.0.1", 14000))
    return str(pair["certificate"])
