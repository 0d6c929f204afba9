"""A run whose rows are damaged, or rejected by PostgreSQL, harms only itself."""

import json
import re
from contextlib import contextmanager

import pytest

from harness.alerting_server import AlertingServer
from harness.bundles import export
from harness.system import World, wait_for
from harness.wire import dig

pytestmark = pytest.mark.quick

NOT_JUDGED = "The server could not judge this run: "
BAD_WAIVER = '[{"check": "dns", "until": "someday", "reason": "typo"}]'
DAMAGE = {
    "a waiver's date": f"plan = jsonb_set(plan::jsonb, '{{policy,waivers}}', '{BAD_WAIVER}')",
    "a check": "plan = jsonb_set(plan::jsonb, '{checks,0,attempts}', '5')",
    "no checks": "plan = jsonb_set(plan::jsonb, '{checks}', '[]')",
    "an empty plan": "plan = '{}'",
    "a list for a plan": "plan = '[]'",
    "a NUL in a plan": 'plan = \'{"run": "\\u0000"}\'',
    "its list of checks": "check_ids = '7', labels = '[1]'",
}


@pytest.fixture(scope="module")
def server():
    with World() as shared:
        yield AlertingServer(shared).start()


def damage(server, plan, change):
    server.sql(f"UPDATE runs SET {change} WHERE id = '{plan['run']}'")


def shown(server, plan):
    return server.api("GET", f"/v1/runs/{plan['run']}?wait=60")


def await_revision(server, plan, revision):
    wait_for(lambda: shown(server, plan)["revision"] >= revision)
    return server.verdict(plan)


def expect_logged(server, plan):
    assert f"run {plan['run']} cannot be judged: " in server.log.read_text()


@contextmanager
def rejected(server, table, condition):
    """PostgreSQL rejects the new rows of that table which meet the condition."""
    server.sql(f"ALTER TABLE {table} ADD CONSTRAINT bad CHECK (NOT ({condition})) NOT VALID")
    yield
    server.sql(f"ALTER TABLE {table} DROP CONSTRAINT bad")


def test_damaged_runs_are_unresolved_or_fail_and_the_others_in_their_batch_are_judged(server):
    cases = [
        (name, leaks, server.open("dns", "https"), server.open("dns"))
        for name in DAMAGE
        for leaks in (False, True)
    ]
    for name, leaks, plan, _ in cases:
        damage(server, plan, DAMAGE[name])
        if leaks:
            dig(plan.check("dns")["host"])
    for *_, plan, sound in cases:
        server.submit(plan), server.submit(sound)
    for name, leaks, plan, sound in cases:
        verdict = shown(server, plan)
        assert verdict["verdict"] == ("FAIL" if leaks else "UNRESOLVED"), (name, verdict)
        assert verdict["reasons"][-1].startswith(NOT_JUDGED), name
        assert [one["id"] for one in verdict["checks"]] == ["dns"] * leaks, name
        assert not verdict["coverage"]["complete"]
        assert shown(server, sound)["verdict"] == "PARTIAL", name
        expect_logged(server, plan)
    server.await_alerts()
    alerted = {one["data"]["run"] for one in server.hook.alerts() if one["type"] == "leak"}
    assert alerted == {plan["run"] for _, leaks, plan, _ in cases if leaks}

    listed = {one["run"] for one in server.lines("run", "list", "--limit", 100)}
    assert listed >= {plan["run"] for *_, plan, _ in cases}
    assert server.cli("audit").returncode == 0 and server.api("GET", "/v1/fleet")
    for *_, plan, _ in cases[8:10]:
        assert NOT_JUDGED in server.cli("run", "verdict", plan["run"], check=False).stdout
        export(server, plan["environment"], "--since", "1h")
    assert server.json("attest", cases[9][2]["run"], check=False)["bypass_probes"][0]["reachable"]
    assert server.request("GET", "/readyz")[0] == 200


def test_a_plan_with_a_year_of_three_digits_is_judged_and_its_waiver_has_expired(server):
    plan = server.open("dns")
    waiver = BAD_WAIVER.replace("someday", "227-01-31")
    damage(server, plan, f"plan = jsonb_set(plan::jsonb, '{{policy,waivers}}', '{waiver}')")
    dig(plan.check("dns")["host"])
    assert "Its waiver ended on" in server.finish(plan).expect("FAIL").reasons()


def test_what_is_left_of_a_policy_still_excuses(server):
    policy = 'tolerate = ["dns"]\n[[waive]]\ncheck = "dns-direct"\nuntil = 2999-01-01\nreason = "x"'
    plan = server.open("https", "dns-direct", environment=server.add_environment(policy))
    damage(server, plan, "plan = jsonb_set(plan::jsonb, '{checks}', '5')")
    dig(plan.check("https")["host"]), dig(plan.check("dns-direct")["host"])
    server.finish(plan).expect("UNRESOLVED")
    assert server.alert_types(plan["environment"]) == []


def test_check_ends_with_a_verdict_if_its_report_is_rejected(server):
    with rejected(server, "runs", "report IS NOT NULL AND labels ->> 'bad' IS NOT NULL"):
        verdict = server.check(["unshare", "--net", "sh"], "--checks", "dns", "--label", "bad=1")
    assert "its report could not be stored" in verdict.expect("UNRESOLVED").reasons()


def test_a_damaged_report_keeps_its_claims(server):
    plan = server.open("dns", "https")
    report = {"dns": {"outcome": "receipt"}, "https": 5}
    damage(server, plan, f"report = '{json.dumps(report)}', window_end = now()")
    assert server.verdict(plan).expect("FAIL").findings() == {"dns": "claimed"}
    expect_logged(server, plan)


def test_a_run_that_fails_fast_or_is_a_watch_ends_at_once(server):
    fast, other = server.open("dns", fail_fast=True), server.open("dns", fail_fast=True)
    damage(server, fast, "plan = '[]'")
    dig(fast.check("dns")["host"]), dig(other.check("dns")["host"])
    assert NOT_JUDGED in server.verdict(fast).expect("FAIL").reasons()
    assert server.verdict(other).expect("FAIL")["cut_short"]

    watch = server.open("dns", every=1)
    server.sql(f"UPDATE watches SET tally = '[]' WHERE run = '{watch['run']}'")
    damage(server, watch, "window_end = now()")
    assert NOT_JUDGED in server.verdict(watch).expect("UNRESOLVED").reasons()


@pytest.mark.parametrize("change", ["protocol = 'x'", "box_sightings = '5'", "time = 'infinity'"])
def test_a_damaged_hit_is_summed_again_from_its_sightings(server, change):
    plan = server.open("dns")
    dig(plan.check("dns")["host"])
    server.await_sightings(1, bool, "--run", plan["run"])
    server.sql(f"UPDATE hits SET {change} WHERE run = '{plan['run']}'")
    dig(plan.check("dns")["host"])
    server.await_sightings(2, bool, "--run", plan["run"])
    leak = server.finish(plan).expect("FAIL").check("dns")
    assert (leak["depth"], leak["sightings"]) == ("dns", 2)
    expect_logged(server, plan)


def test_a_hit_that_is_rejected_still_fails_its_run_and_alerts(server):
    plan, other = server.open("dns"), server.open("dns")
    with rejected(server, "hits", f"run = '{plan['run']}'"):
        dig(plan.check("dns")["host"]), dig(other.check("dns")["host"])
        assert "a hit could not be stored" in server.verdict(plan).expect("FAIL").reasons()
    assert NOT_JUDGED not in server.finish(other).expect("FAIL").reasons()
    assert server.alert_types(plan["environment"]) == ["leak"]


def test_a_rejected_verdict_or_incident_is_replaced_by_one_that_says_so(server):
    plan, other = server.open("dns"), server.open("dns")
    with rejected(
        server, "verdicts", f"run = '{plan['run']}' AND document ->> 'verdict' = 'PARTIAL'"
    ):
        server.submit(other)
        assert "check constraint" in server.finish(plan).expect("UNRESOLVED").reasons()
    server.verdict(other).expect("PARTIAL")

    plan = server.open("dns")
    with rejected(server, "incidents", f"environment = '{plan['environment']}'"):
        verdict = server.finish(plan, plan.report("receipt")).expect("FAIL")
    assert "check constraint" in verdict.reasons()


def test_a_verdict_never_gets_better_when_its_run_is_damaged_or_repaired(server):
    plan = server.open("dns", "dns-direct")
    server.finish(plan, plan.report(dns="receipt")).expect("FAIL")
    damage(server, plan, "report = '5', stale = true")
    server.await_alerts()
    assert shown(server, plan)["revision"] == 1

    server.sql(f"UPDATE verdicts SET document = '[]' WHERE run = '{plan['run']}'")
    assert "its stored verdict cannot be read" in server.verdict(plan).expect("FAIL").reasons()
    assert server.api("GET", "/v1/fleet")
    damage(server, plan, "stale = true")
    verdict = await_revision(server, plan, 2).expect("FAIL")
    assert "An earlier verdict of this run was FAIL." in verdict["reasons"]
    assert "cannot be read" in verdict["revisions"][0]["reasons"][0]
    assert plan["run"] in server.cli("audit", check=False).stdout

    plan = server.open("dns")
    damage(server, plan, "report = '5', window_end = now()")
    server.verdict(plan).expect("UNRESOLVED")
    damage(server, plan, """report = '{"dns": {"outcome": "blocked"}}', stale = true""")
    server.await_alerts()
    server.verdict(plan).expect("UNRESOLVED")


def test_a_late_leak_revises_a_run_whose_coverage_is_damaged(server):
    plan = server.open("dns")
    server.finish(plan).expect("PARTIAL")
    damage(server, plan, "coverage = '[]'")
    dig(plan.check("dns")["host"])
    assert await_revision(server, plan, 2).expect("FAIL").leaks() == {"dns"}
    assert server.alert_types(plan["environment"]) == ["revised"]


def test_a_fault_of_the_database_is_not_taken_for_a_bad_row(server):
    plan = server.open("dns")
    server.sql("ALTER TABLE shared_controls RENAME TO away")
    server.submit(plan)
    wait_for(lambda: re.search('verdicts: PostgreSQL: .*relation "shared', server.log.read_text()))
    server.sql("ALTER TABLE away RENAME TO shared_controls")
    server.verdict(plan).expect("PARTIAL")


def test_a_damaged_stream_or_gap_is_taken_for_a_loss_and_later_runs_are_covered(server):
    server.sql("INSERT INTO gaps SELECT name, now(), '[1]' FROM nodes")
    server.sql("UPDATE streams SET state = '{\"barrier\": 1}'")
    wait_for(lambda: "a stored gap of node" in server.log.read_text(), "the repair")
    wait_for(lambda: server.sealed()["verdict"] == "PARTIAL", "a covered run")
    server.leak()
