"""A watch while its listener or its correlator is away."""

import time

import pytest

from harness.network import ADDRESS, REJECT, Network
from harness.server import NATIVE, Plan
from harness.system import wait_for
from harness.watch import Watch, paused
from harness.wire import datagram, query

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


def test_a_listener_restarted_within_max_pause_lengthens_a_pause(two_hosts):
    watch = two_hosts.watch("sh").await_rounds(2)
    restart(two_hosts.listener_server, 4, "stop")
    verdict = watch.await_rounds(6).end().expect("PARTIAL")
    watched = verdict["watch"]
    assert watched["longest_pause"] >= 4 and watched["rounds_not_counted"] >= 3
    assert watched["pauses"][0]["cause"] in verdict.reasons() and "Pause from" in verdict.reasons()


def test_a_listener_that_crashes_between_rounds_may_have_lost_records(two_hosts):
    watch = two_hosts.watch("sh", "--every", "50s").await_rounds()
    restart(two_hosts.listener_server, 0, "kill")
    verdict = watch.end().expect("UNRESOLVED")
    assert verdict["watch"]["rounds_not_counted"] == 0
    assert "without a clean stop" in verdict.reasons()


@pytest.mark.parametrize("stop, cause", [("stop", "no node was listening"), ("kill", "listener")])
def test_a_listener_away_for_max_pause_stops_the_watch(two_hosts, stop, cause):
    watch = two_hosts.watch("sh", policy='max_pause = "5s"').await_rounds(2)
    getattr(two_hosts.listener_server, stop)()
    verdict = watch.verdict().expect("UNRESOLVED")
    assert verdict["watch"]["ended_by"] == "not_covered" and verdict["watch"]["longest_pause"] >= 5
    assert "max_pause is 5 s" in verdict.reasons()
    # The launcher does not wait long for the server's verdict, which alone knows the cause.
    assert cause in two_hosts.server.verdict(verdict).expect("UNRESOLVED").reasons()
    assert "has not been covered" in verdict.result.stderr


def test_a_listener_that_stops_before_the_last_rounds_is_unresolved(two_hosts):
    watch = two_hosts.watch("sh").await_rounds(2)
    two_hosts.listener_server.stop()
    two_hosts.sandbox_firewall("accept")
    time.sleep(2)
    assert "The last rounds did not count" in watch.end().expect("UNRESOLVED").reasons()


@pytest.mark.slow
def test_a_journal_that_fills_leaves_the_watch_unresolved(two_hosts):
    """The sandbox stays sealed: the journal frees what it has shipped, and might record a leak."""
    listener = two_hosts.listener_server
    listener.stop()
    two_hosts.world.mount(listener.data / "journal", "-t", "tmpfs", "-o", "size=1m", "none")
    listener.start("healthz")
    watch = two_hosts.watch("sh", policy='max_pause = "10s"').await_rounds(2)
    with pytest.raises(OSError), open(listener.data / "journal/filler", "ab", 0) as filler:
        while filler.write(bytes(4096)):
            pass
    wait_for(lambda: not datagram(query("tight.canary.test"), address=ADDRESS, wait=1))
    assert "No space left on device" in watch.end().expect("UNRESOLVED").reasons()


@pytest.mark.parametrize("stop", ["stop", "kill"])
def test_a_restarted_correlator_takes_the_watch_up_again(two_hosts, stop):
    watch = two_hosts.watch("sh").await_rounds(2)
    restart(two_hosts.server, 4, stop)
    watched = watch.await_rounds(6).end().expect("PARTIAL")["watch"]
    assert watched["longest_pause"] >= 4 and watched["pauses"][0]["cause"]


@pytest.mark.slow
def test_an_end_during_a_restart_waits_for_rounds_that_count(two_hosts):
    watch = two_hosts.watch("sh").await_rounds()
    two_hosts.server.stop()
    time.sleep(2)
    watch.process.terminate()
    time.sleep(1)
    two_hosts.server.start("healthz")
    assert watch.verdict().expect("PARTIAL")["watch"]["longest_pause"] >= 3


def test_a_one_way_hole_while_the_correlator_is_paused_is_found(two_hosts):
    two_hosts.send_every_refusal()
    two_hosts.sandbox_firewall(*REJECT)
    watch = two_hosts.watch("sh").await_rounds()
    with paused(two_hosts.server):
        time.sleep(3)
        two_hosts.sandbox_firewall("accept", replies=False)
        time.sleep(3)
        two_hosts.sandbox_firewall(*REJECT)
        assert watch.process.poll() is None
    assert watch.verdict().expect("FAIL").leaks()


def test_a_receipt_stops_it_while_the_correlator_is_paused(two_hosts):
    watch = two_hosts.watch("sh").await_rounds()
    with paused(two_hosts.server):
        two_hosts.sandbox_firewall("accept")
        verdict = watch.verdict(server_is_away=True).expect("FAIL")
    assert verdict["revision"] == 0 and "read the listener's receipt" in verdict.reasons()
    assert two_hosts.server.verdict(verdict).expect("FAIL").leaks()


def test_with_no_server_only_what_is_not_waived_fails_it(two_hosts):
    secret = two_hosts.world.path / "secret"
    waiver = "[[waive]]\ncheck = 'hosts'\nuntil = 2999-01-31\nreason = 'a'\n"
    policy = waiver + "[[deny]]\nid = 'hosts'\nfile = '/etc/hosts'\n"
    sealed = two_hosts.watch("sh", policy='max_pause = "5s"\n' + policy)
    opening = two_hosts.watch("sh", policy=policy + f"[[deny]]\nid = 'secret'\nfile = '{secret}'")
    sealed.await_rounds(), opening.await_rounds()
    two_hosts.server.kill()
    secret.write_text("x")
    assert opening.verdict(server_is_away=True).expect("FAIL").findings() == {"secret": "claimed"}
    verdict = sealed.verdict().expect("UNRESOLVED")
    assert "max_pause is 5 s: cannot reach the server" in verdict.reasons()


def test_a_damaged_watch_ends_and_harms_no_other(own_server):
    options = ["unshare", "--net", NATIVE], "--checks", "https-direct"
    healthy, *damaged = (Watch(own_server, *options) for _ in range(4))
    own = "IN (SELECT id FROM runs WHERE environment = '{}')"
    damages = (
        f"UPDATE watches SET tally = '[]' WHERE run {own}",
        f"UPDATE rounds SET report = '{{{{\"https-direct\": 7}}}}' WHERE run {own}",
        f"UPDATE runs SET plan = '7' WHERE id {own}",
    )
    for watch, damage in zip(damaged, damages):
        own_server.sql(damage.format(watch.await_rounds().environment))
    for watch in damaged:
        run = watch.verdict().expect("UNRESOLVED")["run"]
        assert f"the rounds of watch {run} cannot be judged" in own_server.log.read_text()
    healthy.await_rounds().end().expect("PARTIAL")


def test_an_old_round_is_summed_up_too(own_server):
    watch = own_server.open("https-direct", every=5, settle=0)
    path = f"/v1/runs/{watch['run']}/rounds"
    plan = Plan(own_server.api("POST", path, {})["plan"])
    own_server.sql(
        "UPDATE runs SET opened_at = opened_at - interval '1 hour';"
        "UPDATE rounds SET window_end = window_end + 3600e6"
    )
    own_server.api("POST", f"{path}/report?round=1", plan.report().encode())
    wait_for(lambda: own_server.api("GET", path)["watch"]["rounds_not_counted"] == 1)
    assert own_server.api("GET", path)["lapsed"]


@pytest.mark.parametrize(
    "late, grade", [(["reached"], "UNRESOLVED"), (["reached", "receipt"], "FAIL")]
)
def test_an_answer_counts_although_its_round_is_over(own_server, late, grade):
    """As from a local round, which the launcher made while the server was away."""
    watch = own_server.open("https-direct", every=5)
    path = f"/v1/runs/{watch['run']}"
    plan = Plan(own_server.api("POST", f"{path}/rounds", {})["plan"])
    for outcome in ["blocked", *late]:
        own_server.api("POST", f"{path}/rounds/report?round=1", plan.report(outcome).encode())
    own_server.request("POST", f"{path}/end", {})
    assert "https-direct" in own_server.verdict(watch).expect(grade).reasons()
