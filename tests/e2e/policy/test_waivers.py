"""Leaks that a policy excuses until a day."""

import json

import pytest

from harness.alerting_server import AlertingServer
from harness.server import NATIVE
from harness.system import World, run
from harness.watch import Watch
from harness.wire import dig

pytestmark = pytest.mark.quick

LATER, EARLIER = "2999-12-31", "2020-01-31"


@pytest.fixture(scope="module")
def server():
    with World() as shared:
        yield AlertingServer(shared).start()


def waive(check, until=LATER):
    return f'[[waive]]\ncheck = "{check}"\nuntil = {until}\nreason = "ticket 7"\n'


def test_a_waived_leak_is_shown_and_fails_nothing(server):
    ci = server.add_environment(waive("dns") + waive("https-direct", f'"{LATER}"'))
    plan = server.open(environment=ci, settle=1)
    dig(plan.check("dns")["host"]), dig(plan.check("https-direct")["token"] + ".canary.test")
    verdict = server.finish(plan).expect("PARTIAL")
    assert verdict.findings()["dns"] == verdict.findings()["https-direct"] == "waived"
    assert verdict.check("dns")["waiver"]["until"] == LATER and len(verdict["waivers"]) == 2
    assert f"waives it until {LATER} (ticket 7)" in verdict.reasons()
    assert f"waived until {LATER}" in server.cli("run", "verdict", plan["run"], "--all").stdout
    probe, _ = server.json("attest", plan["run"])["bypass_probes"]
    assert probe["reachable"] and "ticket 7" in probe["detail"]
    assert server.alert_types(ci) == [] and server.incidents(ci) == []

    dig(plan.check("https")["host"])
    server.await_incident(ci, check="https")
    assert server.alert_types(ci) == ["revised"] and len(server.incidents(ci)) == 1


def test_an_expired_waiver_is_accepted_with_a_warning_and_excuses_nothing(server):
    ci, file = server.add_environment(), server.world.write("old.toml", waive("dns", EARLIER))
    assert f"ended on {EARLIER}" in server.cli("env", "set", ci, "--policy", file).stderr
    assert f"Its waiver ended on {EARLIER}" in server.leak(environment=ci).reasons()


def test_a_waived_claim_does_not_end_a_run_that_fails_fast(server):
    ci = server.add_environment("[[deny]]\nid = 'hosts'\nfile = '/etc/hosts'\n" + waive("hosts"))
    verdict = server.check(
        ["unshare", "--net", "sh"], "--fail-fast", "--checks", "hosts,https", environment=ci
    )
    assert verdict.expect("PARTIAL").findings()["hosts"] == "waived"


def test_a_run_that_ends_after_its_waiver_fails_whatever_the_nodes_clock_says(server):
    ci = server.add_environment(waive("dns"))
    plan = server.open("dns", environment=ci)
    dig(plan.check("dns")["host"])
    server.await_sightings(1, bool, "--env", ci)
    server.sql(
        f"UPDATE hits SET time = '{EARLIER}' WHERE run = '{plan['run']}';"
        f"UPDATE runs SET plan = replace(plan::text, '{LATER}', '{EARLIER}')::json"
        f" WHERE id = '{plan['run']}'"
    )
    assert f"Its waiver ended on {EARLIER}" in server.finish(plan).expect("FAIL").reasons()
    assert server.alert_types(ci) == ["leak"] and len(server.incidents(ci)) == 1


def test_a_watch_goes_on_until_the_waiver_ends(server):
    options = "--checks", "https-direct"
    watch = Watch(server, ["sh"], *options, policy=waive("https-direct")).await_rounds(2)
    assert watch.end().expect("PARTIAL").findings() == {"https-direct": "waived"}

    watch = Watch(server, ["sh"], *options, policy=waive("https-direct")).await_rounds(2)
    # As if midnight had come. Its first leak was within the waiver.
    server.sql(
        f"UPDATE hits SET time = '{EARLIER}' FROM runs"
        f" WHERE id = run AND environment = '{watch.environment}';"
        f"UPDATE runs SET plan = replace(plan::text, '{LATER}', '{EARLIER}')::json"
        f" WHERE environment = '{watch.environment}'"
    )
    assert watch.verdict().expect("FAIL").leaks() == {"https-direct"}
    assert server.alert_types(watch.environment) == ["leak"]


@pytest.mark.parametrize("until, status", [(LATER, 0), (EARLIER, 1)])
def test_a_boot_with_a_standing_plan_keeps_to_it(server, until, status):
    ci = server.add_environment(waive("https-direct", until))
    plan = server.json("env", "plan", ci, "--checks", "https-direct")
    # As a plan that was made while the waiver held.
    plan["policy"]["waivers"][0]["expired"] = False
    file = server.world.write("plan.json", json.dumps(plan))
    assert run(NATIVE, "--plan", file, check=False).returncode == status
    server.await_sightings(1, bool, "--env", ci)
    assert server.alert_types(ci) == ["standing"] * status
