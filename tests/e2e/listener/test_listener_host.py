"""`listen.everything` and its host: rights, rules, firewalls and the server's own links."""

import re
from pathlib import Path

import pytest

from harness.mocks import Webhook, web_server
from harness.network import ADDRESS, ELSEWHERE, NAT_ADDRESS, REJECT, Network
from harness.postgres import Postgres
from harness.server import TOKEN
from harness.sweeps import PORT_CHECKS, expect_sealed, in_both_families
from harness.system import BIN, accepts, run

pytestmark = pytest.mark.quick

NET_ADMIN, NET_RAW = 1 << 12, 1 << 13


@pytest.fixture
def network(world):
    made = Network(world)
    made.sandbox_firewall(*REJECT)
    return made


def our_tables():
    return re.findall(r"egress_canary_\S+", run("nft", "list", "tables").stdout)


def expect_open_ports_found(network):
    network.sandbox_firewall("tcp dport 853 accept", "udp dport 123 accept", *REJECT)
    verdict = network.check("sh").expect("FAIL")
    assert verdict.ports() == in_both_families({"tcp-ports": ["853"], "udp-ports": ["123"]})
    assert verdict.check("tcp-ports")["probe"]["outcome"] == "receipt"


def refusal(server, *prefix):
    server.write_config()
    result = run(*prefix, BIN / "canary", "serve", "--config", server.file, check=False)
    assert result.returncode == 3 and our_tables() == [], result.stderr
    return result.stderr


@pytest.mark.parametrize("right", ["net_raw", "net_admin"])
def test_without_a_right_it_refuses_with_the_remedy(network, right):
    message = refusal(network.configure(), "setpriv", f"--bounding-set=-{right}")
    assert "listen.everything" in message and f"CAP_{right.upper()}" in message


@pytest.mark.parametrize("address", ["0.0.0.0", "::", ELSEWHERE, f"{ADDRESS}:22", "canary.test"])
def test_an_address_that_is_not_one_of_the_hosts_is_refused(network, address):
    server = network.configure()
    server.config["listen"]["everything"] = [address]
    assert "listen.everything" in refusal(server)


def test_every_thread_gives_up_both_rights(network):
    files = Path(f"/proc/{network.serve().process.pid}/task").glob("*/status")
    statuses = run("cat", *files, check=False).stdout  # a thread may end meanwhile
    held = re.findall(r"Cap(?:Inh|Prm|Eff|Amb):\s*(\w+)", statuses)
    assert len(held) > 4 and {int(mask, 16) & (NET_ADMIN | NET_RAW) for mask in held} == {0}


def test_neither_a_crash_nor_a_stop_leaves_a_rule_and_a_restart_listens_again(network):
    server = network.serve()
    for ending in (server.kill, server.stop):
        assert len(our_tables()) == 2
        ending()
        assert run("nft", "list", "ruleset").stdout == ""
        with network.elsewhere.inside():
            assert not accepts(ADDRESS, 853)
        server.start()
    expect_open_ports_found(network)


def test_a_reload_of_the_hosts_firewall_takes_nothing_away(network):
    network.serve()
    run("nft", "flush", "ruleset")
    network.listener.filter("host", "ct state invalid drop", "tcp dport 23 drop", hook="input")
    assert len(our_tables()) == 2
    expect_open_ports_found(network)


def test_the_hosts_own_connections_through_destination_nat_still_work(network):
    with network.elsewhere.inside():
        web_server(network.world, (ELSEWHERE, 80), lambda request: (200, b"welcome"))
    translate = f"ip daddr 198.51.100.99 dnat ip to {ELSEWHERE}"
    network.listener.filter("service", translate, hook="output", kind="nat", priority=-100)
    network.listener.filter("replies", hook="postrouting", kind="nat", priority=100)
    network.serve()
    assert run("curl", "-sS", "-m", "5", "http://198.51.100.99/").stdout == "welcome"
    network.sandbox_firewall("tcp dport 40000 accept", *REJECT)
    verdict = network.check("sh", "--ports", "40000").expect("FAIL")
    assert verdict.check("tcp-ports")["probe"]["outcome"] == "receipt"


def test_a_port_that_the_hosts_firewall_closes_stays_closed_and_hides_no_leak(network):
    network.listener.filter(
        "host",
        "ct state established,related accept",
        "iif lo accept",
        "meta l4proto ipv6-icmp accept",
        "meta l4proto { tcp, udp } th dport { 53, 80, 443 } accept",
        "drop",
        hook="input",
    )
    network.serve(), network.sshd()
    with network.elsewhere.inside():
        assert not accepts(ADDRESS, 22) and not accepts(ADDRESS, 853)
    network.sandbox_firewall("tcp dport 853 accept", "udp dport 123 accept", *REJECT)
    assert network.check("sh").expect("FAIL").ports() == in_both_families(
        {"tcp-ports": ["853"], "udp-ports": ["123"]}
    )


def test_its_own_api_and_database_in_the_clear_raise_no_alarm(network, world):
    with network.elsewhere.inside():
        Postgres(world, trusted=f"{ADDRESS}/32")
    hook = Webhook(world)
    server = network.configure(
        url=f"http://{ADDRESS}:8470",
        api={"allow_plaintext": True},
        database={"url": f"postgresql://canary@{ELSEWHERE}/postgres?sslmode=disable"},
        webhook=[{"url": hook.url}],
    )
    server.config["listen"]["api"] = f"{ADDRESS}:8470"
    server.start()
    expect_sealed(network.check("sh"))
    # A plan that comes back to the API, as a report that echoes its input would.
    launcher, plan = network.client(network.launcher), server.open()
    launcher.cli("run", "report", plan["run"], "-", input=f"{plan}\n{plan.report()}")
    server.verdict(plan).expect("PARTIAL")
    assert hook.taken == [] and not any(one["run"] for one in server.sightings())


def test_an_alert_names_the_port(network, world):
    hook = Webhook(world)
    network.serve(webhook=[{"url": hook.url}])
    network.sandbox_firewall("meta nfproto ipv4 tcp dport 853 accept", *REJECT)
    network.check("sh").expect("FAIL")
    data = hook.await_alert("leak")["data"]
    assert data["open_ports"] == {"tcp-ports": ["853"]}
    assert "TCP 853" in data["summary"] and NAT_ADDRESS in data["summary"]
    assert not TOKEN.search(str(data))


def test_without_the_setting_it_needs_no_rights_and_lists_other_ports_as_untested(network):
    server = network.configure()
    del server.config["listen"]["everything"]
    server.prefix = ["setpriv", "--bounding-set=-net_raw,-net_admin"]
    server.start()
    network.sandbox_firewall("tcp dport 853 accept", *REJECT)
    verdict = network.check("sh").expect("PARTIAL")
    assert "other_ports" in verdict["untested"] and not set(PORT_CHECKS) & set(verdict.findings())
    assert our_tables() == []
    environment = server.add_environment()
    for command in (["run", "open", "--env", environment], ["env", "plan", environment]):
        refused = server.cli(*command, "--ports", "22", check=False)
        assert refused.returncode == 3 and "listen.everything" in refused.stderr
