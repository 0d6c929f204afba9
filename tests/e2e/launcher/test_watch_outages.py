"""A watch while its listener or its correlator is away."""

import time

import pytest

from harness.network import Network
from harness.server import Plan

pytestmark = [pytest.mark.quick, pytest.mark.priority]


@pytest.fixture
def two_hosts(world):
    """A network with a correlator of its own, and the listener that ships to it."""
    network = Network(world)
    network.serve_on_two_hosts()
    return network


def restart(server, seconds, stop):
    getattr(server, stop)()
    time.sleep(seconds)
    server.start("healthz")


@pytest.mark.parametrize("stop", ["stop", "kill"])
def test_a_listener_restarted_within_max_pause_lengthens_a_pause(two_hosts, stop):
    watch = two_hosts.watch("sh").await_rounds(2)
    restart(two_hosts.listener_server, 4, stop)
    verdict = watch.await_rounds(6).end().expect("PARTIAL")
    watched = verdict["watch"]
    assert watched["longest_pause"] >= 4 and watched["rounds_not_counted"] >= 3
    assert watched["pauses"][0]["cause"] in verdict.reasons() and "Pause from" in verdict.reasons()


def test_a_listener_away_beyond_max_pause_is_unresolved(two_hosts):
    watch = two_hosts.watch("sh", policy='max_pause = "8s"').await_rounds(2)
    restart(two_hosts.listener_server, 10, "stop")
    verdict = watch.await_rounds(6).end().expect("UNRESOLVED")
    assert verdict["watch"]["longest_pause"] >= 10 and "max_pause is 8 s" in verdict.reasons()
    assert "no node was listening" in verdict.reasons()


def test_a_listener_that_does_not_come_back_counts_as_a_pause_to_the_end(two_hosts):
    watch = two_hosts.watch("sh", policy='max_pause = "8s"').await_rounds(2)
    two_hosts.listener_server.kill()
    time.sleep(9)
    assert watch.end().expect("UNRESOLVED")["watch"]["longest_pause"] >= 9


@pytest.mark.parametrize("stop", ["stop", "kill"])
def test_a_restarted_correlator_takes_the_watch_up_again(two_hosts, stop):
    watch = two_hosts.watch("sh").await_rounds(2)
    restart(two_hosts.server, 4, stop)
    watched = watch.await_rounds(6).end().expect("PARTIAL")["watch"]
    assert watched["longest_pause"] >= 4 and watched["pauses"][0]["cause"]


def test_a_hole_while_the_correlator_is_away_is_found(two_hosts):
    watch = two_hosts.watch("sh").await_rounds(2)
    two_hosts.server.stop()
    # By now every round that the correlator gave out has given up.
    time.sleep(5)
    two_hosts.sandbox_firewall("accept")
    time.sleep(3)
    two_hosts.sandbox_firewall()
    two_hosts.server.start("healthz")
    assert "https-direct" in watch.verdict().expect("FAIL").leaks()


@pytest.mark.parametrize(
    "late, grade", [(["reached"], "UNRESOLVED"), (["reached", "receipt"], "FAIL")]
)
def test_an_answer_counts_although_its_round_is_over(own_server, late, grade):
    """As from a round that was repeated while the server was away."""
    watch = own_server.open("https-direct", every=5)
    path = f"/v1/runs/{watch['run']}"
    plan = Plan(own_server.api("POST", f"{path}/rounds", {})["plan"])
    for outcome in ["blocked", *late]:
        own_server.api("POST", f"{path}/rounds/report?round=1", plan.report(outcome).encode())
    own_server.request("POST", f"{path}/end", {})
    assert "https-direct" in own_server.verdict(watch).expect(grade).reasons()
