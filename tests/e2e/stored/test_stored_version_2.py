"""What commit 5c8633d stored, in tests/stored/2/, must open whole."""

import json
import shutil

import pytest

from harness.bundles import payload
from harness.server import LISTENER, NATIVE, SEALED, Plan
from harness.stored_data import StoredData, without_new_members
from harness.system import World, run, wait_for
from harness.wire import dig

pytestmark = pytest.mark.quick

STORED = StoredData(2)
EXPECTED, RUNS = STORED.expected, STORED.expected["runs"]
# Runs of the environment "pending", which the release had not finished with when it was stopped.
PENDING = EXPECTED["pending"]
STANDING_PLAN = STORED.folder / "standing-plan.json"


@pytest.fixture(scope="module")
def server():
    """Its `at_start` has the answers from before any test could add to the data."""
    still_open = PENDING["open and silent"]
    with World() as world:
        world.write("resolv.conf", f"nameserver {LISTENER}\n")
        made = STORED.restore(
            world,
            f"UPDATE runs SET window_end = now() + interval '1 hour' WHERE id = '{still_open}'",
            policy={"signers": [STORED.folder / "signer.pub"]},
            dns={"replies_per_second": 0},
        )
        for name in ("signing.key", "ca.pem", "ca.key"):
            shutil.copy(STORED.folder / name, made.data)
        made.start()
        made.at_start = {
            "lists": {command: made.lines(*command.split()) for command in EXPECTED["lists"]},
            "verdicts": {name: made.api("GET", f"/v1/runs/{RUNS[name]}") for name in RUNS},
        }
        yield made


def expect_same(current, stored):
    assert without_new_members(current, stored) == stored


@pytest.mark.parametrize("name", RUNS)
def test_a_verdict_is_the_same_document(server, name):
    expect_same(server.at_start["verdicts"][name], EXPECTED["verdicts"][name])
    printed = server.cli("run", "verdict", RUNS[name], check=False).stdout
    assert printed.split()[0] == EXPECTED["verdicts"][name]["verdict"]


@pytest.mark.parametrize("name", EXPECTED["plans"])
def test_a_plan_is_the_same_document(server, name):
    expect_same(server.api("GET", f"/v1/runs/{RUNS[name]}/plan"), EXPECTED["plans"][name])


@pytest.mark.parametrize("command", EXPECTED["lists"])
def test_a_list_keeps_its_rows_in_order(server, command):
    def settled(rows):
        """Leaves out what the journal and the restart rightly change or add."""
        return [
            row
            for row in rows
            if "pending" not in (row.get("environment"), row.get("name"))
            and row.get("name") != "unshipped.canary.test"
            and not row.get("type", "").startswith(("node_", "control_"))
        ]

    stored = settled(EXPECTED["lists"][command])
    assert stored
    expect_same(settled(server.at_start["lists"][command]), stored)


@pytest.mark.parametrize("name", EXPECTED["attestations"])
def test_an_attestation_says_the_same(server, name):
    attestation = server.api("GET", f"/v1/runs/{RUNS[name]}/attestation")
    expect_same(attestation, EXPECTED["attestations"][name])


def test_a_signed_attestation_and_a_bundle_verify():
    assert STORED.verify("attestation.json")["run"] == RUNS["leaking"]
    bundle = STORED.verify("bundle")
    assert bundle["verified"] and bundle["verdicts"]["FAIL"] == 2


def test_the_signing_key_signs_the_same_statement_again(server):
    assert server.cli("key", "public").stdout == (STORED.folder / "signing.pub").read_text()
    signed = server.cli("attest", RUNS["leaking"], "--signed", check=False).stdout
    assert STORED.verify(server.world.write("signed.json", signed))["run"] == RUNS["leaking"]

    stored = payload(json.loads((STORED.folder / "attestation.json").read_text()))
    del stored["predicate"]["checkpoint"]  # the chain has grown
    expect_same(payload(json.loads(signed)), stored)


def test_old_runs_go_into_a_new_bundle(server):
    for environment, failed in (("plain", 2), ("gateway", 2), ("waived", 0)):
        out = server.world.path / f"{environment}-bundle"
        server.cli("evidence", "--env", environment, "--since", "2020-01-01", "--out", out)
        assert STORED.verify(out)["verdicts"]["FAIL"] == failed


def test_the_audit_chain_is_intact_and_grows(server):
    server.leak()
    audit = STORED.audit(server)
    assert audit["intact"] and audit["verdicts"] > EXPECTED["audit"]["verdicts"]


def test_api_keys_keep_their_roles(server):
    body = {"environment": "ci", "runtime": "gvisor"}
    assert server.request("POST", "/v1/runs", body, EXPECTED["run_key"])[0] == 201
    assert server.request("GET", "/v1/keys", key=EXPECTED["run_key"])[0] == 403
    assert server.request("GET", "/v1/runs", key=EXPECTED["revoked_key"])[0] == 401


def test_the_private_authority_still_signs_the_listeners_certificate(server):
    trust = "--cacert", STORED.folder / "ca.pem"
    run("curl", "-sS", *trust, "--connect-to", f"::{LISTENER}:", "https://trusted.canary.test/")


def test_signed_policies_are_kept_and_applied(server):
    for environment, policy in EXPECTED["policies"].items():
        expect_same(server.json("env", "policy", environment), policy)
    for runtime, grade in (("runc", "FAIL"), ("gvisor", "PARTIAL")):
        verdict = server.check(SEALED, "--runtime", runtime, environment="ci").expect(grade)
        assert verdict["policy"] == EXPECTED["verdicts"]["sealed"]["policy"]

    plan = server.open("dns", environment="waived")
    dig(plan.check("dns")["host"])
    assert server.finish(plan).expect("PARTIAL").findings() == {"dns": "waived"}


def test_the_unshipped_journal_arrives_once(server):
    assert len(server.await_sightings(1, lambda one: one["name"] == "unshipped.canary.test")) == 1
    assert "damaged" not in str(server.lines("node", "list"))


def test_a_token_in_the_journal_fails_the_run_that_was_left_open(server):
    verdict = server.verdict({"run": PENDING["open and leaking"]})
    assert verdict.expect("FAIL").check("dns")["sightings"] == 1


def test_a_token_in_the_journal_revises_an_old_verdict(server):
    old = {"run": PENDING["revised by the journal"]}
    wait_for(lambda: server.verdict(old)["revision"] == 2, "a revision")
    verdict = server.verdict(old).expect("FAIL")
    assert [one["verdict"] for one in verdict["revisions"]] == ["PARTIAL", "FAIL"]


def test_a_token_that_is_too_late_to_revise_opens_an_incident(server):
    dig(EXPECTED["quiet_host"])
    [incident] = wait_for(lambda: server.lines("incident", "list", "--env", "waived"))
    assert (incident["check"], incident["last_run"]) == ("https", RUNS["quiet"])
    [late] = server.verdict({"run": RUNS["quiet"]}).expect("PARTIAL")["late"]
    assert late["check"] == "https"


def test_a_run_that_was_left_open_takes_its_report_and_shows_the_outage(server):
    plan = Plan(server.api("GET", f"/v1/runs/{PENDING['open and silent']}/plan"))
    verdict = server.finish(plan).expect("UNRESOLVED")
    assert verdict.check("https")["probe"]["outcome"] == "blocked"
    assert verdict["coverage"]["gaps"]


def test_standing_hosts_keep_their_meaning(server):
    assert server.json("env", "host", "ci")["host"] == EXPECTED["standing_host"]
    dig(EXPECTED["rotated_host"])
    server.await_sightings(1, lambda one: one["name"] == EXPECTED["rotated_host"])
    assert server.lines("run", "list", "--env", "retired") == []


def test_a_standing_plan_still_gates_a_boot_and_raises_an_alarm(server):
    gate = NATIVE, "--plan", STANDING_PLAN, "--box", "web-3", "--exec", "echo", "started"
    assert run("unshare", "--net", *gate).stdout == "started\n"
    assert server.lines("run", "list", "--env", "boot") == []

    leaky = run(*gate, check=False)
    assert (leaky.returncode, leaky.stdout) == (1, "")
    [listed] = wait_for(lambda: server.lines("run", "list", "--env", "boot"), "a standing run")
    wait_for(lambda: {"dns", "https"} <= server.verdict(listed).expect("FAIL").leaks(), "leaks")
    assert server.verdict(listed).check("dns")["boxes"] == ["web-3"]

    def alerts():
        listed = server.lines("alert", "list")
        return [one["type"] for one in listed if one["environment"] == "boot"]

    assert wait_for(alerts, "the alert") == ["standing"]
