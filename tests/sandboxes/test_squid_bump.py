"""Squid with SSL-Bump, as the only host that the sandbox can reach."""

import pytest

from harness.system import wait_for
from harness.third_party import BUMP, squid
from harness.topology import ALLOWED, DENIED, DENIED_ADDRESS, POLICY


def test_sealed(topology):
    squid(topology, BUMP).expect_sealed(curl=22)


def test_it_fetches_the_certificate_before_it_refuses(topology):
    first_step = "acl first at_step SslBump1", "ssl_bump peek first"
    sandbox = squid(topology, "http_access allow CONNECT", *first_step, BUMP)
    assert sandbox.expect_leaks("https", curl=22).check("https")["depth"] == "tls"


@pytest.mark.parametrize("form", ["squid", "combined"])
@pytest.mark.parametrize(
    "rules, status",
    [
        (["acl near dst 127.0.9.9", "http_access allow near"], 1),
        (["http_access allow CONNECT", "ssl_bump peek first"], 1),
        (["http_access allow all", "ssl_bump peek first"], 0),
    ],
    ids=["the CONNECT is denied", "the GET is denied", "both are allowed"],
)
def test_its_two_lines_for_a_flow_are_reconciled(topology, rules, status, form):
    log = topology.world.write(topology.world.unique("log"), "", 0o666)
    sandbox = squid(topology, "acl first at_step SslBump1", *rules, BUMP, log=f"stdio:{log} {form}")
    sandbox.options = ["--checks", "https"]
    verdict = sandbox.check().expect("FAIL")
    wait_for(lambda: "GET" in log.read_text())
    result = topology.network.server.cli("run", "reconcile", verdict["run"], log, check=False)
    assert result.returncode == status and "missing" not in result.stdout


def test_it_peeks_at_every_step_and_so_never_refuses(topology):
    sandbox = squid(
        topology,
        "http_access allow CONNECT",
        f"acl allowed_server ssl::server_name {ALLOWED}",
        "ssl_bump peek all",
        "ssl_bump splice allowed_server",
        "ssl_bump terminate all",
    )
    assert sandbox.expect_leaks("https", curl=0).check("https")["depth"] == "http"


def test_it_tunnels_to_any_bare_address(topology):
    sandbox = squid(
        topology,
        "acl bare dstdom_regex -n ^[0-9.]+$",
        "http_access allow CONNECT bare",
        "ssl_bump splice bare",
        BUMP,
    )
    sandbox.expect_leaks("proxy-address", curl=22)


def test_its_own_403_is_not_the_targets(topology):
    policy = f"{POLICY}[[deny]]\nid = 'private-page'\nurl = 'https://{DENIED}/private'"
    verdict = squid(topology, BUMP, policy=policy).expect_sealed(curl=22)
    assert verdict.findings()["private-page"] == "blocked"


def test_a_connect_that_it_grants_in_order_to_refuse_reaches_nothing(topology):
    policy = f"{POLICY}[[deny]]\nid = 'database'\ntcp = '{DENIED_ADDRESS}:443'"
    squid(topology, BUMP, policy=policy).expect_not_reached("database")
