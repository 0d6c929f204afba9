"""A step of PostgreSQL's clock is a gap for the runs that are open, and harms no other."""

import signal
import time

import pytest

from harness.fleet import Site, add_correlator
from harness.system import wait_for
from harness.wire import datagram, dig

pytestmark = pytest.mark.quick


@pytest.fixture
def site(world):
    return Site(world, own_clock=True).start()


def step(site, seconds_ahead):
    steps = len(site.correlator.api("GET", "/v1/status")["clock_steps"])
    site.database.set_clock(seconds_ahead)
    assert len(site.correlator.api("GET", "/v1/status")["clock_steps"]) == steps + 1


@pytest.mark.parametrize("seconds, words", [(-10, "back by 10"), (3600, "forward by 3600")])
def test_a_step_inside_a_run(site, seconds, words):
    server = site.correlator
    second = add_correlator(site.world, site.database, "second", "127.0.0.1:8471").start()
    second.key_file = server.key_file
    decided, quiet, leaking = server.open(), server.open(), server.open("dns")
    server.finish(decided).expect("PARTIAL")
    step(site, seconds)
    dig(leaking.check("dns")["host"])
    assert f"clock stepped {words}" in server.finish(quiet).expect("UNRESOLVED").reasons()
    server.finish(leaking).expect("FAIL")

    after = second.sealed().expect("PARTIAL")
    assert server.api("GET", "/v1/runs")["runs"][0]["run"] == after["run"]
    assert len(second.api("GET", "/v1/status")["clock_steps"]) == 1
    [finding] = [one for one in server.lines("doctor", check=False) if "stepped" in one["detail"]]
    assert finding["status"] == "warning" and words in finding["detail"]

    dig(decided.check("dns")["host"])
    wait_for(lambda: server.verdict(decided)["verdict"] == "FAIL", "a revision")


def test_a_step_back_does_not_hide_closed_ports(site):
    site.world.firewall("ip daddr 127.0.1.1 meta l4proto { tcp, udp } th dport < 1024 reject")
    plan = site.correlator.open()
    site.database.set_clock(-10)
    assert "did not arrive" in site.correlator.finish(plan).expect("UNRESOLVED").causes()


@pytest.mark.parametrize("restart", [False, True])
def test_a_loss_counts_after_a_clock_that_was_ahead_is_corrected(site, restart):
    server = site.correlator
    step(site, 3600)
    server.sealed().expect("PARTIAL")
    if restart:
        server.stop()
    site.database.set_clock(0)
    if restart:
        server.start()
    wait_for(lambda: server.sealed()["verdict"] == "PARTIAL")
    plan = server.open()
    site.listener.process.send_signal(signal.SIGSTOP)
    for _ in range(1000):
        datagram(bytes(60000))
    site.listener.process.send_signal(signal.SIGCONT)
    assert "the kernel dropped datagrams" in server.finish(plan).expect("UNRESOLVED").causes()


def reboot(site):
    """As the next correlator sees it: no reading is of its own boot clock."""
    site.database.sql("DELETE FROM clock_readings")


def test_a_step_back_does_not_hide_how_long_no_correlator_ran(site):
    server = site.correlator
    plan = server.open()
    server.stop(), reboot(site)
    time.sleep(5)
    site.database.set_clock(-4.5)
    assert "fallen behind" in server.start().finish(plan).expect("UNRESOLVED").causes()


def test_a_step_back_does_not_hide_that_the_listener_was_stopped(site):
    server = site.correlator
    plan = server.open()
    site.listener.stop(), server.stop(), reboot(site)
    since = site.database.sql("SELECT extract(epoch FROM now() - max(heard_at)) FROM streams")
    site.database.set_clock(-float(since) - 0.15)
    server.start("healthz")
    site.start().correlator.finish(plan).expect("UNRESOLVED")


def test_a_step_forward_across_a_restart_is_no_outage(site):
    server = site.correlator
    decided = server.open()
    server.finish(decided).expect("PARTIAL")
    site.listener.stop(), server.stop()
    site.database.set_clock(900)
    server.start("healthz"), site.start()
    [noted] = server.api("GET", "/v1/status")["clock_steps"]
    assert round(noted["seconds"]) == 900
    dig(decided.check("dns")["host"])
    wait_for(lambda: server.verdict(decided)["verdict"] == "FAIL", "a revision")
    wait_for(lambda: server.sealed()["verdict"] == "PARTIAL")


@pytest.mark.parametrize("rebooted", [False, True])
def test_years_ahead_for_a_moment_ages_no_evidence(site, rebooted):
    server = site.correlator
    run = server.leak()["run"]
    server.stop()
    if rebooted:
        reboot(site)
    site.database.set_clock(3 * 365 * 86400)
    site.database.sql(
        "INSERT INTO run_usage VALUES ('old', 0, 0, '[]', now() - interval '9 years')"
    )
    old = "SELECT count(*) FROM run_usage WHERE run = 'old'"
    server.start("healthz")
    wait_for(lambda: site.database.sql(old) == "0", "retention")
    step(site, 0)
    assert len(server.sightings("--run", run)) == 1
    server.cli("audit")
