"""`canary init`, then `canary doctor` on set-ups that are each broken in one way."""

import json
import socketserver
import tomllib

import dns.flags
import dns.message
import dns.rcode
import dns.rrset
import pytest

from harness.certificates import write_pair
from harness.fleet import Site
from harness.lab import Lab
from harness.postgres import Postgres
from harness.relay import keep_serving, serve
from harness.server import LISTENER, Server, listen, zone
from harness.system import BIN, run
from harness.wire import framed

NS = "canary.test. NS ns1.canary.test."


def doctor(server, *prefix):
    """What is not ok, as one text for each check and status."""
    server.write_config()
    result = run(
        *prefix,
        BIN / "canary",
        "doctor",
        "--config",
        server.file,
        "--json",
        env=server.environment,
        check=False,
    )
    found = {}
    for one in map(json.loads, result.stdout.splitlines()):
        if one["status"] in ("warning", "failed"):
            name = f"{one['check']} {one['status']}"
            found[name] = found.get(name, "") + f"{one['detail']} {one['remedy']}\n"
            assert one["remedy"]
    assert result.stdout and result.returncode == any(
        "failed" in name for name in found
    ), result.stderr
    return found


def init(world, *words):
    return run(BIN / "canary", "init", *words, cwd=world.path, check=False)


def test_what_init_writes_and_prints_makes_a_healthy_server(world):
    printed = init(
        world, "--zone", "Canary.Test.", "--address", LISTENER, "--allow-private", "--data-dir", "a"
    ).stdout
    lab = Lab(world, [line.strip() for line in printed.splitlines() if " IN " in line])
    config = tomllib.loads((world.path / "canary.toml").read_text())
    server = Server(
        world, use_template=False, **config, control={"resolver": lab.resolver()}
    ).start()
    assert doctor(server) == {}
    shown = run(BIN / "canary", "doctor", "--config", server.file).stdout
    assert "is delegated to this listener" in shown and "a token arrived at resolver" in shown
    server.check([*lab.sandbox(f"nameserver {lab.resolver()}"), "sh"], "--checks", "dns").expect(
        "FAIL"
    )


def test_behind_nat_init_binds_the_address_of_the_way_out(world):
    there = world.add_host(1)
    result = run(
        *there,
        BIN / "canary",
        "init",
        "--zone",
        "canary.example.com",
        "--address",
        "192.0.2.10",
        cwd=world.path,
    )
    config = tomllib.loads((world.path / "canary.toml").read_text())
    assert config["zone"][0]["addresses"] == ["192.0.2.10"] and config["listen"]["dns"] == [
        "10.7.1.2:53"
    ]
    assert "lacks 192.0.2.10, so the server will listen on 10.7.1.2" in result.stdout


def test_init_refuses_bad_input_and_overwrites_nothing(world):
    for name, address, words in (
        ("https://a.test", "::1", "cannot be the zone"),
        ("a.test", "a.test", "not an address"),
    ):
        result = init(world, "--zone", name, "--address", address)
        assert result.returncode == 3 and words in result.stderr
    kept = world.write("canary.toml", "mine")
    assert (
        init(world, "--zone", "a.test", "--address", "::1").returncode == 3
        and kept.read_text() == "mine"
    )
    assert "allow_private" in init(world, "--zone", "a.test", "--address", "::1", "--force").stderr


def test_init_makes_the_files_directory_or_says_what_to_do(world):
    words = "--zone", "a.test", "--address", "::1", "--config"
    assert init(world, *words, "etc/canary/canary.toml").returncode == 0
    assert "a.test" in (world.path / "etc/canary/canary.toml").read_text()
    refused = init(world, *words, "etc/canary/canary.toml/other.toml")
    cause, remedy = refused.stderr.splitlines()
    assert refused.returncode == 3 and "cannot make" in cause and "--config" in remedy


def test_doctor_says_which_configuration_it_examines(world):
    def first_line():
        environment = {"PATH": "/usr/bin", "XDG_STATE_HOME": str(world.path)}
        printed = run(BIN / "canary", "doctor", cwd=world.path, env=environment, check=False)
        return printed.stdout.splitlines()[0]

    assert "the defaults: canary.test" in first_line()
    init(world, "--zone", "a.test", "--address", "::1", "--data-dir", "a")
    assert "canary.toml" in first_line()


def name_server(world, address, respond):
    """`respond` takes an empty reply, which it fills in, and whether it goes over TCP."""

    def answer(query, over_tcp):
        reply = dns.message.make_response(dns.message.from_wire(query))
        respond(reply, over_tcp)
        return reply.to_wire()

    class Datagrams(socketserver.DatagramRequestHandler):
        def handle(self):
            self.wfile.write(answer(self.packet, False))

    class Stream(socketserver.StreamRequestHandler):
        def handle(self):
            query = self.rfile.read(int.from_bytes(self.rfile.read(2), "big"))
            self.wfile.write(framed(answer(query, True)))

    keep_serving(world, socketserver.UDPServer((address, 53), Datagrams))
    serve(world, (address, 53), Stream)


def test_a_parent_that_does_not_answer_is_not_said_to_have_no_delegation(world):
    addresses, behaviours = {"a.test.": "127.0.4.1", "b.test.": "127.0.4.2"}, {}

    def record(name, kind, *values):
        return dns.rrset.from_text(name, 60, "IN", kind, *values)

    def respond_as(who):
        def respond(reply, over_tcp):
            behaviour, name = behaviours.get(who, ""), reply.question[0].name.to_text()
            if behaviour.isupper():
                reply.set_rcode(dns.rcode.from_text(behaviour))
            elif behaviour == "truncated" or (behaviour == "long" and not over_tcp):
                reply.flags |= dns.flags.TC
            elif name in addresses:
                reply.answer.append(record(name, "A", addresses[name]))
            elif name == "test.":
                reply.answer.append(record(name, "NS", *addresses))
            elif behaviour != "lame":
                reply.authority.append(record(name, "NS", "ns1.canary.test."))
                reply.additional.append(record("ns1.canary.test.", "A", LISTENER))

        return respond

    for who, address in (*zip("ab", addresses.values()), ("resolver", "127.0.2.1")):
        name_server(world, address, respond_as(who))
    server = Server(world, control={"resolver": "127.0.2.1"})
    for given, status, words in (
        ({"a": "long", "b": "long", "resolver": "long"}, None, ""),
        ({"a": "REFUSED"}, "warning", "is delegated to this listener, but"),
        ({"a": "REFUSED", "b": "SERVFAIL"}, "warning", "b.test answers SERVFAIL"),
        ({"a": "truncated", "b": "truncated"}, "warning", "truncates its answer"),
        ({"a": "lame", "b": "lame"}, "warning", "without authority"),
        ({"resolver": "SERVFAIL"}, "failed", "the resolver 127.0.2.1:53 answers SERVFAIL"),
    ):
        behaviours.clear(), behaviours.update(given)
        found = {name: text for name, text in doctor(server).items() if "delegation" in name}
        assert list(found) == ([f"delegation {status}"] if status else []), (given, found)
        assert words in str(found) and "does not delegate" not in str(found)


@pytest.mark.parametrize(
    "records, words",
    [
        ([], "does not delegate"),
        ([NS], "has no glue"),
        ([NS, "ns1.canary.test. A 127.0.1.77"], "wrong glue"),
        (["canary.test. NS ns.other.test.", "ns.other.test. A 127.0.1.77"], "to ns.other.test"),
    ],
)
def test_a_wrong_delegation(world, records, words):
    server = Server(world, control={"resolver": Lab(world, records).resolver()}).start("healthz")
    found = doctor(server)
    assert words in found["delegation failed"] and f"A   {LISTENER}" in found["delegation failed"]
    assert "resolver" in found["round trip failed"]
    server.sealed().expect("UNRESOLVED")


def test_a_closed_port_and_a_name_server_that_is_not_there(world):
    world.firewall("tcp dport 443 drop")
    found = doctor(Server(world, zone=zone(LISTENER, "127.0.1.2")).start("healthz"))[
        "round trip failed"
    ]
    assert (
        "Open TCP port 443" in found
        and "dns 127.0.1.2:53" in found
        and f"{LISTENER}:53" not in found
    )


def test_another_resolver_holds_port_53(world):
    Lab(world).resolver("dnsmasq")
    found = doctor(Server(world, listen=listen("0.0.0.0")))
    assert "0.0.0.0:53" in found["ports failed"] and "systemd-resolved" in found["ports failed"]


def test_a_server_that_is_not_running_in_a_zone_that_proves_nothing(world):
    found = doctor(Server(world, zone=zone(LISTENER, allow_private=False)))
    assert "not running" in found["ports failed"] and "allow_private" in found["zone failed"]


@pytest.mark.parametrize(
    "pair, name, words",
    [
        ({"name": "canary.test"}, "certificate failed", "does not name *.canary.test"),
        ({"days": 3}, "certificate warning", "expires on"),
        ({"expired": True}, "certificate failed", "expired on"),
    ],
)
def test_an_unusable_certificate(world, pair, name, words):
    assert words in doctor(Server(world, tls=write_pair(world, **pair)))[name]


def test_a_database_that_is_behind_ahead_or_away(world):
    database = Postgres(world)
    server = Server(world, database={"url": database.url})
    assert "lacks" in doctor(server)["database warning"]
    server.start().stop()
    database.sql("INSERT INTO migrations VALUES (999)")
    assert "schema version 999" in doctor(server)["database failed"]
    database.crash()
    assert "Check that PostgreSQL is up" in doctor(server)["database failed"]


def test_a_disk_that_is_nearly_full(world):
    server = Server(world)
    server.data.mkdir()
    world.mount(server.data, "-t", "tmpfs", "-o", "size=8m", "none")
    assert "8 MiB are free" in doctor(server)["disk failed"]


def test_clocks_that_are_wrong(world):
    site = Site(world).start(
        LD_PRELOAD="/usr/$LIB/faketime/libfaketimeMT.so.1",
        FAKETIME="+1h",
        FAKETIME_DONT_FAKE_MONOTONIC="1",
    )
    found = doctor(site.correlator, "faketime", "-f", "-2m")["clock failed"]
    assert "node a is 3600 s ahead" in found and "s behind" in found
