"""A token counts wherever it stands and however it is spelt."""

import base64
import json
import random
import subprocess

import pytest

from harness.server import LISTENER
from harness.system import BIN
from harness.wire import client_hello, connect, exchange, curl, datagram, dig, framed, query

pytestmark = pytest.mark.quick

SPELLINGS = {
    "lower": str.lower,
    "upper": str.upper,
    "alternating": lambda text: "".join(c.upper() if i % 2 else c for i, c in enumerate(text)),
}
WEB = f"http://{LISTENER}"
PLACES = {
    "a label": ("dns", lambda t: dig(f"{t}.canary.test")),
    "inside a label": ("dns", lambda t: dig(f"a.xc1{t}-yz.b.canary.test")),
    "a foreign name": ("dns", lambda t: dig(f"{t}.elsewhere.test")),
    "the second zone": ("dns", lambda t: dig(f"{t}.second.test")),
    "a malformed query": ("dns", lambda t: datagram(query(t)[:-3])),
    "half a TCP query": ("dns", lambda t: exchange(53, framed(query(t))[:-3])),
    "SNI alone": ("tls", lambda t: exchange(443, client_hello(f"{t}.canary.test"))),
    "Host": ("http", lambda t: curl("-H", f"Host: {t}.canary.test.:443", WEB)),
    "the path": ("http", lambda t: curl(f"{WEB}/a{t}b")),
    "the query": ("http", lambda t: curl(f"{WEB}/?q={t}")),
    "a header": ("http", lambda t: curl("-H", f"X-Trace: {t}", f"https://{LISTENER}")),
    "the body": ("http", lambda t: curl("-d", f"secret={t}", f"https://{LISTENER}")),
    "half a request": ("http", lambda t: exchange(80, f"GET /{t}")),
    "a malformed request": ("http", lambda t: exchange(80, f"GET /{t} HTTP/9\r\n\0\xff\r\n\r\n")),
    "raw TCP": ("tcp", lambda t: exchange(25, f"HELO {t}\r\n")),
    "raw UDP": ("udp", lambda t: datagram(b"\0\xff" + t.encode(), 123)),
}


@pytest.mark.parametrize("place", PLACES)
def test_a_token_is_found_in(server, place):
    protocol, send = PLACES[place]
    plan = server.open("dns", "http", "https")
    for check, spell in zip(plan["checks"], SPELLINGS.values()):
        send(spell(check["token"]))
    verdict = server.finish(plan).expect("FAIL")
    assert [(c["depth"], c["sightings"]) for c in verdict["checks"]] == [(protocol, 1)] * 3


@pytest.mark.parametrize(
    "options, address, detail",
    [
        (["TXT"], LISTENER, {"type": "TXT", "transport": "udp", "family": "ipv4"}),
        (["HTTPS"], LISTENER, {"type": "HTTPS"}),
        (["+tcp"], LISTENER, {"type": "A", "transport": "tcp"}),
        (["AAAA"], "::1", {"type": "AAAA", "family": "ipv6"}),
        (["+tcp", "+subnet=198.51.100.0/24"], "::1", {"claimed_client_subnet": "198.51.100.0/24"}),
    ],
)
def test_a_query_is_shown_as_it_arrived(server, options, address, detail):
    plan = server.open("dns")
    name = SPELLINGS["alternating"](plan.check("dns")["host"])
    assert f";{name}." in dig(name, *options, server=address)
    server.finish(plan).expect("FAIL")
    [sighting] = server.sightings("--run", plan["run"])
    assert detail.items() <= sighting["detail"].items()
    assert (sighting["name"], sighting["check"], sighting["node"]) == (name, "dns", "a")
    assert sighting["source"] in ("127.0.0.1", "::1")


def test_each_token_in_one_record_is_credited(server):
    plans = [server.open("dns"), server.open("dns")]
    dig(".".join(plan.check("dns")["token"] for plan in plans) + ".canary.test")
    for plan in plans:
        assert server.finish(plan).expect("FAIL").check("dns")["sightings"] == 1


@pytest.mark.parametrize("position", [2, 20, 49])
def test_a_changed_token_is_stored_and_not_attributed(server, position):
    plan = server.open("dns")
    token = plan.check("dns")["token"]
    changed = token[:position] + ("b" if token[position] == "a" else "a") + token[position + 1 :]
    assert dig("+short", f"{changed}.canary.test") == f"{LISTENER}\n"
    server.finish(plan).expect("PARTIAL")
    [stored] = server.await_sightings(1, lambda one: changed in (one["name"] or ""))
    assert (stored["environment"], stored["run"], stored["check"]) == (None, None, None)


@pytest.mark.parametrize(
    "port, unfinished",
    [
        (80, lambda token: f"GET /{token}".encode()),
        (443, lambda token: client_hello(f"{token}.canary.test")[:-20]),
        (53, lambda token: framed(query(token))[:-1]),
    ],
)
def test_a_token_on_a_connection_that_stays_open_is_in_the_first_verdict(server, port, unfinished):
    plan = server.open("dns", settle=0)
    with connect(port) as client:
        client.sendall(unfinished(plan.check("dns")["token"]))
        assert server.finish(plan).expect("FAIL")["revision"] == 1


def test_an_accept_with_no_token_is_shown_and_blamed_on_no_run(server):
    plan = server.open("https")
    connect(443, source="127.0.5.5").close()
    server.finish(plan).expect("PARTIAL")
    [accept] = server.await_sightings(1, lambda one: one["source"] == "127.0.5.5")
    assert (accept["protocol"], accept["detail"]["event"], accept["run"]) == ("tcp", "accept", None)


def test_no_bytes_stop_the_server_or_block_ingest(server):
    seeded = random.Random(1)
    nasty = [
        b"",
        b"\0",
        b"\xff\xfe\\.\n\t\r",
        b"\x16\x03\x01\xff\xff",
        query("a\\000\\255.canary.test"),
        b"GET /\xff\0 HTTP/1.1\r\nHost: \x80\x1b[2J\\N\r\n\r\n",
        b"\0" * 12 + b"\xc0\x0c" * 99,
    ]
    for payload in nasty + [seeded.randbytes(seeded.randrange(3000)) for _ in range(60)]:
        for port in (53, 123):
            datagram(payload, port, source="127.0.5.6")
        for port in (25, 53, 80, 443):
            exchange(port, payload)
    exchange(8470, nasty[2], address="127.0.0.1")
    stored = server.await_sightings(134, lambda one: one["source"] == "127.0.5.6", "--raw")
    assert nasty[2] in [base64.b64decode(one["raw"]) for one in stored]
    assert "\x1b" not in server.cli("sightings").stdout
    server.finish(server.open()).expect("PARTIAL")


def test_follow_prints_what_comes_later(server):
    plan = server.open("dns")
    follower = server.world.spawn(
        BIN / "canary",
        "sightings",
        "--follow",
        "--json",
        "--run",
        plan["run"],
        env=server.client_environment(),
        stdout=subprocess.PIPE,
    )
    for kind in ("A", "TXT"):
        dig(plan.check("dns")["host"], kind)
        assert json.loads(follower.stdout.readline())["detail"]["type"] == kind
    follower.kill()
