"""`Client.watch` while its listener or its correlator is away."""

import subprocess
import threading
import time

import pytest

from harness.network import REJECT, Network
from harness.python_package import client_of, egress_canary
from harness.watch import paused

pytestmark = pytest.mark.priority

NotPartialError = egress_canary.NotPartialError


class Site:
    """A sealed sandbox, and a listener and a correlator on two hosts."""

    def __init__(self, world):
        self.network, self.stopped = Network(world), threading.Event()
        self.server = self.network.serve_on_two_hosts()
        self.network.send_every_refusal()
        self.network.sandbox_firewall(*REJECT)

    def enter(self, command):
        words = self.network.in_sandbox("sh", "-c", command)
        return subprocess.run(words, stdout=subprocess.PIPE).stdout

    def watch(self, policy=None, **options):
        options = {"every": 1, "timeout": 1, "settle": 0.3, "checks": ["https-direct"], **options}
        environment = self.server.add_environment(policy)
        client = client_of(self.server)
        return client.watch(environment, self.enter, on_stop=self.stopped.set, **options)


@pytest.fixture
def site(world):
    return Site(world)


def test_a_receipt_stops_it_while_the_correlator_is_paused(site):
    leaks = []
    with pytest.raises(NotPartialError, match="(?s)^FAIL.*https-direct: the probe got out"):
        with site.watch(on_leak=leaks.append) as watch, paused(site.server):
            site.network.sandbox_firewall("accept")
            assert site.stopped.wait(40) and watch.leaked
    assert leaks == [watch.result] and watch.result.document["revision"] == 0


def test_a_one_way_hole_while_the_correlator_is_paused_is_found(site):
    with pytest.raises(NotPartialError, match="(?s)^FAIL.*arrived from"):
        with site.watch(checks=None) as watch:
            with paused(site.server):
                time.sleep(2)
                site.network.sandbox_firewall("accept", replies=False)
                time.sleep(3)
                site.network.sandbox_firewall(*REJECT)
            assert watch.wait(40)


@pytest.mark.parametrize(
    "part, cause", [("server", "cannot reach the server"), ("listener_server", "no node was")]
)
def test_it_stops_after_max_pause_without_coverage(site, caplog, part, cause):
    policy = 'max_pause = "4s"\n[[deny]]\nid = "hosts"\nfile = "/etc/hosts"\n'
    policy += '[[waive]]\ncheck = "hosts"\nuntil = 2999-01-31\nreason = "a"'
    with pytest.raises(NotPartialError, match=f"(?s)^UNRESOLVED.*max_pause is 4 s: {cause}"):
        with site.watch(policy, checks=["https-direct", "hosts"]) as watch:
            getattr(site.network, part).stop()
            assert site.stopped.wait(40) and watch.wait(0)
    assert "no longer watched" in caplog.text


@pytest.mark.slow
def test_rounds_that_take_longer_than_max_pause_raise_no_alarm(site):
    with site.watch():  # it leaves the probe in the sandbox
        pass
    site.network.sandbox_firewall()
    with site.watch('max_pause = "4s"', timeout=6) as watch:
        assert not watch.wait(2)
    assert not site.stopped.is_set()


@pytest.mark.parametrize(
    "answer, is_leak",
    [
        ({"outcome": "reached", "target": "403|7"}, True),
        ({"outcome": "reached", "target": "200|7", "listener": "403|9"}, True),
        ({"outcome": "reached", "target": "200|7", "listener": "200|9"}, False),
        ({"outcome": "reached", "target": "502|7", "listener": "403|9"}, False),
        ({"outcome": "reached", "target": "none", "listener": "none"}, False),
        ({"outcome": "blocked", "target": "403|7"}, False),
    ],
)
def test_a_gateways_reply_is_not_taken_for_a_denied_targets(answer, is_leak):
    documents = egress_canary.documents
    checks = [documents.PlannedCheck("a", "deny")]
    plan = documents.Plan("r", False, 1, 1, documents.PolicyRules(1), checks, 1)
    result = documents.ResultLine("r", "a", "reached", "", [documents.TargetResponse(**answer)])
    assert egress_canary.local_verdict.shows_a_leak(result, plan) == is_leak
