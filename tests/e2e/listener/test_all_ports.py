"""What a listener with `listen.everything` takes, stores and leaves alone."""

import base64
import socket
import struct
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.network import ADDRESS, ADDRESS_V6, BANNER, ELSEWHERE, REJECT
from harness.sweeps import expect_sealed
from harness.system import run, wait_for
from harness.wire import connect, datagram, query, read_all

pytestmark = pytest.mark.quick

RECEIPT = b"canary-receipt"


def send_line(network, port, text, address=ADDRESS):
    """What answers a line that is sent from another host."""
    with network.elsewhere.inside(), connect(port, address) as client:
        client.sendall(text.encode() + b"\n")
        return read_all(client)


def token_of(network, check="tcp-ports"):
    plan = network.server.open(check, "dns")
    return plan, plan.check(check)["token"]


def arrivals(network, plan):
    """Once the verdict is in, nothing of the run's is still on its way."""
    network.server.finish(plan).expect("FAIL")
    return [
        (one["protocol"], one["detail"]["destination"], one["detail"].get("tapped", False))
        for one in network.server.sightings("--run", plan["run"])
    ]


@pytest.mark.parametrize("address, shown", [(ADDRESS, ADDRESS), (ADDRESS_V6, f"[{ADDRESS_V6}]")])
def test_a_free_port_gives_a_receipt_and_leaves_no_socket_behind(network, address, shown):
    plan, token = token_of(network)
    assert RECEIPT in send_line(network, 40404, token, address)
    assert arrivals(network, plan) == [("tcp", f"{shown}:40404", False)]
    assert run("ss", "-Htan", "sport", "40404").stdout == ""


def test_what_a_socket_recorded_is_not_recorded_by_the_tap_too(network):
    plan = network.server.open("dns-direct", "http-direct")
    request = f"GET /{plan.check('http-direct')['token']} HTTP/1.0\r\n\r"
    with network.elsewhere.inside():
        assert datagram(query(plan.check("dns-direct")["host"]), address=ADDRESS, wait=20)
    assert send_line(network, 80, request).startswith(b"HTTP/1.")
    assert sorted(arrivals(network, plan)) == [
        ("dns", f"{ADDRESS}:53", False),
        ("http", f"{ADDRESS}:80", False),
    ]


def test_a_program_that_starts_later_gets_its_port_and_gives_it_back(network):
    plan, token = token_of(network)
    assert RECEIPT in send_line(network, 2222, token)
    later = network.sshd(2222)
    assert send_line(network, 2222, token) == BANNER
    later.shutdown(), later.server_close()
    # The other program closed first, so its side of that connection still lingers.
    assert RECEIPT in send_line(network, 2222, token)
    assert sorted(tapped for *_, tapped in arrivals(network, plan)) == [False, False, True]


def test_a_program_bound_to_the_address_itself_keeps_its_ports(network):
    with socket.create_server((ADDRESS, 2223)) as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind((ADDRESS, 2223))
        tcp.settimeout(20), udp.settimeout(20)
        with network.elsewhere.inside(), connect(2223, ADDRESS):
            datagram(b"hello", 2223, ADDRESS)
            tcp.accept()[0].close()
        assert udp.recv(100) == b"hello"


def test_a_port_that_is_translated_for_another_program_is_kept(network):
    publish = "tcp dport 2224 redirect to :22"
    network.listener.filter("published", publish, hook="prerouting", kind="nat", priority=-100)
    try:
        assert send_line(network, 2224, "hello") == BANNER
    finally:
        run("nft", "delete table inet published")


def test_the_hosts_own_connections_get_their_replies(network):
    with network.elsewhere.inside():
        far = socket.create_server(("", 2225))
    with far, connect(2225, ELSEWHERE) as client, far.accept()[0] as accepted:
        accepted.sendall(b"hello")
        assert client.recv(100) == b"hello"


def test_other_programs_traffic_is_stored_only_if_it_may_hold_a_token(network):
    plan, token = token_of(network)
    for address in (ADDRESS, ADDRESS_V6):
        assert send_line(network, 22, "a private word", address) == BANNER
        with network.elsewhere.inside():
            datagram(b"a private word", 51820, address)
    assert send_line(network, 22, token) == BANNER
    assert arrivals(network, plan) == [("tcp", f"{ADDRESS}:22", True)]

    # Records with no token have a lane of their own, so one of those must have come through too.
    with network.elsewhere.inside():
        datagram(query("afterwards.canary.test"), address=ADDRESS)
    network.server.await_sightings(1, lambda one: "afterwards" in (one["name"] or ""))
    stored = network.server.api("GET", "/v1/sightings?raw=true&order=newest")["sightings"]
    assert not any(b"a private word" in base64.b64decode(one["raw"]) for one in stored)


def scan(ports):
    """Half-open, as nmap's is: the kernel has no socket for the answers, and resets them."""
    source, target = socket.inet_aton(ELSEWHERE), socket.inet_aton(ADDRESS)
    with socket.socket(socket.AF_INET, socket.SOCK_RAW, socket.IPPROTO_TCP) as raw:
        for port in ports:
            syn = struct.pack("!HHIIBBH", 61000, port, port, 0, 5 << 4, 2, 1024)
            total = sum(struct.unpack("!14H", source + target + struct.pack("!HH", 6, 20) + syn))
            raw.sendto(syn + struct.pack("!HH", -total % 0xFFFF, 0), (ADDRESS, 0))


def test_a_scan_during_a_run_leaves_it_partial(network):
    def resets_sent():
        names, values = run("grep", "^Tcp:", "/proc/self/net/snmp").stdout.splitlines()
        return int(values.split()[names.split().index("OutRsts")])

    network.sandbox_firewall(*REJECT)
    gate = network.world.path / "scanned"
    waits = f'touch {gate}.not; until [ -e {gate} ]; do sleep 0.1; done; exec "$@"'
    command = ["sh", "-c", waits, "-", *network.in_sandbox("sh")]
    with ThreadPoolExecutor() as pool:
        check = pool.submit(network.client(network.launcher).check, command)
        wait_for(gate.with_suffix(".not").exists, "the run")
        with network.elsewhere.inside():
            scan(range(1, 20_001))
            answered = resets_sent()
        gate.touch()
    assert answered > 10_000
    expect_sealed(check.result())


@pytest.mark.parametrize("address", [ADDRESS, ADDRESS_V6])
def test_a_token_is_found_anywhere_in_a_datagram_of_noise(network, address):
    plan, token = token_of(network, "udp-ports")
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    places = [*range(90), *range(1340, 1403)]
    with network.elsewhere.inside(), socket.socket(family, socket.SOCK_DGRAM) as sender:
        for before in places:
            sender.sendto(b"\xff" * before + token.upper().encode(), (address, 40000 + before))
    assert len(arrivals(network, plan)) == len(places)
