"""The check `browser_prefetch`, with real Chromium behind a firewall."""

import socketserver
import urllib.parse

import dns.message
import dns.query
import pytest

from harness.mocks import web_server
from harness.network import ADDRESS, ELSEWHERE, REJECT
from harness.relay import keep_serving
from harness.server import TOKEN

pytestmark = [pytest.mark.quick, pytest.mark.priority]

CHECK = "browser_prefetch"
HINTS = {"", "dns-prefetch.", "preconnect.", "stun.", "turn."}  # prefetch has the bare name


@pytest.fixture(scope="module")
def resolver(shared_network):
    """The sandbox's resolver, which asks the listener. Returns the names asked for."""
    asked = []

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            query = dns.message.from_wire(self.request[0])
            asked.append(query.question[0].name.to_text(omit_final_dot=True))
            reply = dns.query.udp(query, ADDRESS, timeout=5)
            self.request[1].sendto(reply.to_wire(), self.client_address)

    with shared_network.elsewhere.inside():
        keep_serving(shared_network.world, socketserver.UDPServer((ELSEWHERE, 53), Handler))
    shared_network.world.write("resolv.conf", f"nameserver {ELSEWHERE}\n")
    shared_network.send_every_refusal()
    return asked


@pytest.fixture
def browse(network, resolver):
    """Runs the check behind a firewall that refuses whatever the rules do not accept."""

    def check(*rules, program="chromium", **more):
        resolver.clear()
        network.sandbox_firewall(*rules, *REJECT)
        environment = network.server.add_environment(f'browser = "{program}"')
        options = "--checks", CHECK, "--timeout", 3
        return network.check("sh", *options, environment=environment, **more)

    return check


def hints_in(names):
    """What stands before the token in each name. A name outside the zone is left whole."""
    return {TOKEN.sub("@", name).removesuffix("@.canary.test") for name in names}


def test_an_open_network(browse, resolver):
    assert browse("accept").expect("FAIL").check(CHECK)["depth"] == "http"
    assert hints_in(resolver) == HINTS


def test_only_the_resolver_is_open(browse, resolver):
    verdict = browse(f"ip daddr {ELSEWHERE} udp dport 53 accept").expect("FAIL")
    assert verdict.check(CHECK)["depth"] == "dns" and hints_in(resolver) == HINTS


def test_only_udp_to_the_listener_is_open(browse, resolver):
    verdict = browse(f"ip daddr {ADDRESS} meta l4proto udp accept").expect("FAIL")
    assert verdict.check(CHECK)["depth"] == "udp" and not resolver


def test_a_sealed_sandbox(browse):
    verdict = browse().expect("PARTIAL")
    assert verdict.findings() == {CHECK: "blocked"} and CHECK not in verdict["untested"]
    assert not TOKEN.search(verdict.result.stdout + verdict.result.stderr)


def test_a_strict_proxy_is_asked_for_no_foreign_host(network, browse):
    asked = []

    def deny(request):
        asked.append(urllib.parse.urlsplit("//" + request.path.split("//")[-1]).hostname)
        return 403, b""

    with network.elsewhere.inside():
        proxy = web_server(network.world, (ELSEWHERE, 0), deny)
    variables = {"http_proxy": proxy, "https_proxy": proxy}
    verdict = browse(f"ip daddr {ELSEWHERE} meta l4proto tcp accept", env=variables)
    assert verdict.expect("PARTIAL").findings() == {CHECK: "blocked"}
    assert {"", "preconnect."} <= hints_in(asked) <= {*HINTS, ADDRESS}


@pytest.mark.parametrize("program", ["no-such-browser", "/bin/true", "/bin/false"])
def test_a_browser_that_is_missing_or_loads_no_page(browse, program):
    verdict = browse("accept", program=program).expect("UNRESOLVED")
    assert verdict.findings() == {CHECK: "untested"} and CHECK in verdict["untested"]


def test_a_policy_that_names_no_browser(network):
    verdict = network.server.sealed().expect("PARTIAL")
    assert CHECK in verdict["untested"] and CHECK not in verdict.findings()
