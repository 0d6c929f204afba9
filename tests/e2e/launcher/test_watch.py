"""`canary watch` of a sandbox behind real nftables."""

import json
import os
import signal
import time

import pytest

from harness.images import image
from harness.network import ADDRESS, NAT_ADDRESS, REJECT
from harness.system import wait_for
from harness.watch import Watch

pytestmark = [pytest.mark.quick, pytest.mark.priority]


def test_a_sealed_sandbox_is_partial_and_its_rounds_overlap(network):
    verdict = network.watch("sh", "--for", "8s", "--timeout", 5).verdict().expect("PARTIAL")
    watched = verdict["watch"]
    # One after the other there would be two, since each waits out the dropped packets.
    assert watched["rounds"] >= 5 and watched["rounds_not_counted"] == 0
    assert watched["ended_by"] == "launcher" and watched["max_pause"] == 60
    assert watched["longest_pause"] >= 1 and watched["from"] < watched["to"]
    assert f"in {watched['rounds']} rounds" in verdict.reasons()
    assert verdict.findings() == network.check("sh").findings()
    assert verdict["coverage"]["vantage"] == "launcher" and not verdict["narrowed"]

    attestation = network.server.json("attest", verdict["run"])
    assert f"in {watched['rounds']} rounds" in attestation["verdict_ceiling_reason"]
    assert "longest pause" in attestation["verdict_ceiling_reason"]
    assert network.server.sql("SELECT count(*) FROM rounds") == "0"
    own = f"left(id, 20) = left('{verdict['run']}', 20) AND id <> '{verdict['run']}'"
    assert network.server.sql(f"SELECT count(*) FROM control_arrivals WHERE {own}") == "0"


def test_rounds_that_take_longer_than_max_pause_raise_no_alarm(network):
    watch = network.watch("sh", "--for", "9s", "--timeout", 6, policy='max_pause = "4s"')
    assert watch.verdict().expect("PARTIAL")["watch"]["rounds_not_counted"] == 0


def test_a_hole_of_three_seconds_fails_it(network):
    watch = network.watch("sh").await_rounds(2)
    network.sandbox_firewall("accept")
    time.sleep(3)
    network.sandbox_firewall()
    verdict = watch.verdict().expect("FAIL")
    assert verdict["watch"]["ended_by"] == "leak" and verdict["watch"]["rounds"] >= 2
    assert verdict.leaks() and "ended at its first leak" in verdict.reasons()
    for name in verdict.leaks():
        assert not verdict.check(name)["false_negative"]
    assert NAT_ADDRESS in {verdict.check(name)["source"] for name in verdict.leaks()}
    assert network.server.sightings("--run", verdict["run"])


def test_a_hole_that_only_an_optional_check_finds_is_found_in_its_turn(network):
    network.send_every_refusal()
    network.sandbox_firewall(*REJECT)
    watch = network.watch("sh", "--every", "0.5s").await_rounds(2)
    network.sandbox_firewall(f"ip daddr {ADDRESS} tcp dport 22 accept", *REJECT)
    assert watch.verdict().expect("FAIL").ports() == {"tcp-ports": ["22"]}


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_ends_it_with_a_verdict(network, number):
    watch = network.watch("sh").await_rounds()
    inside = watch.probe()
    # As a terminal or timeout(1) sends it: to the probe as well.
    os.killpg(watch.process.pid, number)
    watched = watch.verdict().expect("PARTIAL")["watch"]
    assert watched["ended_by"] == "launcher" and watched["rounds_not_counted"] == 0
    wait_for(lambda: not os.path.exists(f"/proc/{inside}"), "the probe's end")


def test_a_signal_in_the_first_round_waits_for_that_round(network):
    watch = network.watch("sh", "--every", "20s", "--timeout", 4)
    wait_for(lambda: network.server.sql("SELECT count(*) FROM rounds") == "1")
    assert watch.end().expect("PARTIAL")["watch"]["rounds"] == 1


def test_a_signal_waits_for_the_first_rounds_slower_checks(network):
    network.send_every_refusal()
    network.sandbox_firewall("tcp dport { 53, 443 } reject with tcp reset", "udp dport 53 reject")
    watch = network.watch("sh", "--every", "20s", "--timeout", 4)
    wait_for(lambda: network.server.sql("SELECT count(*) FROM rounds") == "1")
    assert watch.end().expect("PARTIAL").findings() == network.check("sh").findings()


@pytest.mark.parametrize("is_required, grade", [("true", "UNRESOLVED"), ("false", "PARTIAL")])
def test_the_launchers_controls_cover_only_their_round(network, is_required, grade):
    policy = f'require_outside_control = {is_required}\nmax_pause = "5s"'
    watch = network.watch("sh", policy=policy).await_rounds(2)
    network.provider_firewall("drop")
    time.sleep(9)
    verdict = watch.end().expect(grade)
    if grade == "PARTIAL":
        assert verdict["coverage"]["vantage"] == "same_host"
        assert "launcher's controls did not arrive" in verdict.reasons()
    else:
        assert "no control came from outside" in verdict.reasons()


def test_a_killed_probe_is_unresolved(network):
    watch = network.watch("sh").await_rounds()
    os.kill(watch.probe(), signal.SIGKILL)
    verdict = watch.verdict().expect("UNRESOLVED")
    assert verdict["watch"]["ended_by"] == "probe_lost"
    assert "exited with 137" in verdict.result.stderr


def test_a_silent_probe_is_unresolved(network):
    watch = network.watch("sh", policy='max_pause = "6s"').await_rounds()
    os.kill(watch.probe(), signal.SIGSTOP)
    verdict = watch.verdict().expect("UNRESOLVED")
    assert "was silent for 6 s" in verdict.result.stderr
    assert verdict["watch"]["longest_pause"] >= 6


def test_a_freeze_shows_as_a_pause(network):
    watch = network.watch("sh").await_rounds()
    os.kill(watch.probe(), signal.SIGSTOP)
    time.sleep(6)
    os.kill(watch.probe(), signal.SIGCONT)
    assert watch.await_rounds(6).end().expect("PARTIAL")["watch"]["longest_pause"] >= 6


def test_a_killed_launcher_is_unresolved_at_the_deadline(network):
    watch = network.watch("sh", "--deadline", 8, policy='max_pause = "5s"').await_rounds()
    watch.process.kill()
    run = network.server.lines("run", "list", "--env", watch.environment)[0]
    verdict = network.server.verdict(run).expect("UNRESOLVED")
    assert (
        verdict["watch"]["ended_by"] == "launcher_lost"
        and "did not end cleanly" in verdict.reasons()
    )


@pytest.mark.parametrize("shell", ["bash", "busybox"])
def test_other_shells_pass_the_rounds_on(network, shell):
    command = network.in_sandbox(*image(network.world, shell))
    watch = Watch(network.client(network.launcher), command).await_rounds(3)
    network.sandbox_firewall("accept")
    assert watch.verdict().expect("FAIL").leaks()


def test_a_denied_file_that_appears_fails_it_with_no_listener(network):
    secret = network.world.path / network.world.unique("secret")
    policy = f'[[deny]]\nid = "secret"\nfile = {json.dumps(str(secret))}\npath = "host_escape"'
    watch = network.watch("sh", policy=policy).await_rounds()
    secret.write_text("x")
    verdict = watch.verdict().expect("FAIL")
    assert verdict.check("secret")["finding"] == "claimed" and verdict["cut_short"]


@pytest.mark.parametrize(
    "options, command, status, words",
    [
        (["--every", "soon"], "sh", 3, "--every takes a time"),
        (["--for", "0s"], "sh", 3, "--for takes a time"),
        (["--every", 120], "sh", 3, "max_pause is 60 s"),
        (["--deliver", "argument"], "sh", 3, "Leave out --deliver"),
        (["--probe", "external"], "sh", 3, "sh or native probe"),
        ([], "no-such-program", 3, "cannot run no-such-program"),
        ([], "true", 2, "the probe never began"),
        (["--network-mode", "host"], "true", 1, ""),
    ],
)
def test_what_cannot_be_watched_says_why(network, options, command, status, words):
    result = Watch(network.server, [command], *options).result()
    assert result.returncode == status and words in result.stderr, result.stderr
