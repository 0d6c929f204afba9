"""Stored policies that policy.signers does not vouch for."""

import pytest

from harness.server import Server
from harness.system import World, run, wait_for
from harness.wire import dig

pytestmark = pytest.mark.quick

WAIVER = "[[waive]]\ncheck = 'dns'\nuntil = 2999-01-01\nreason = 'r'\n"
DENIED = "[[deny]]\nid = 'socket'\nfile = '/run/docker.sock'\n"


def put_signed(server, environment, signer, serial, text=WAIVER):
    text = f"environment = '{environment}'\nserial = {serial}\n{text}"
    key, file = server.world.path / f"{signer}.key", server.world.write("policy.toml", text)
    signed = run("openssl", "pkeyutl", "-sign", "-rawin", "-inkey", key, "-in", file, text=False)
    path = f"/v1/environments/{environment}/policy?signature={signed.stdout.hex()}"
    server.api("PUT", path, text.encode())


def restart_with(server, *signers):
    server.stop()
    server.config["policy"] = {"signers": [f"{name}.pub" for name in signers]}
    server.start()


@pytest.fixture(scope="module")
def server():
    """It began with no signers, then had two, and has one left."""
    with World() as world:
        for name in ("stays", "leaves"):
            key = world.path / f"{name}.key"
            run("openssl", "genpkey", "-algorithm", "ed25519", "-out", key)
            run("openssl", "pkey", "-in", key, "-pubout", "-out", key.with_suffix(".pub"))
        made = Server(world).start()
        made.unsigned = made.add_environment("tolerate = ['dns']\n" + WAIVER + DENIED)
        made.standing = made.add_environment(WAIVER)
        made.standing_plan = made.json("env", "plan", made.standing, "--checks", "dns")
        made.open_run = made.open("dns", environment=made.unsigned)
        restart_with(made, "stays", "leaves")
        made.orphaned = made.add_environment()
        put_signed(made, made.orphaned, "leaves", 1)
        restart_with(made, "stays")
        yield made


def leak_by_dns(server, environment):
    plan = server.open("dns", environment=environment)
    dig(plan.check("dns")["host"])
    return server.finish(plan)


def test_an_unsigned_policy_excuses_nothing_and_its_targets_stay_in_force(server):
    verdict = leak_by_dns(server, server.unsigned).expect("FAIL")
    assert "is not signed" in verdict.reasons()
    assert f"canary env set {server.unsigned} --policy" in verdict.reasons()
    plan = server.open("socket", environment=server.unsigned)
    server.finish(plan, plan.report("reached")).expect("FAIL")


def test_the_commands_and_the_log_say_why(server):
    assert "is not signed" in server.json("env", "show", server.unsigned)["warning"]
    assert f"{server.unsigned}: The policy is not signed" in server.cli("env", "list").stderr
    assert f"{server.unsigned} is not validly signed" in server.cli("doctor", check=False).stdout
    wait_for(lambda: f"{server.unsigned}: The policy is not signed" in server.log.read_text())


def test_a_run_that_was_open_already_loses_its_waivers(server):
    path = f"/v1/runs/{server.open_run['run']}/plan"
    wait_for(lambda: not server.api("GET", path)["policy"]["waivers"])
    dig(server.open_run.check("dns")["host"])
    server.finish(server.open_run).expect("FAIL")


def test_a_standing_token_is_a_leak_and_a_new_standing_plan_has_no_waiver(server):
    assert server.standing_plan["policy"]["waivers"]
    dig(server.standing_plan["checks"][0]["host"])
    wait_for(lambda: server.json("env", "show", server.standing)["state"] == "FAIL")
    assert not server.json("env", "plan", server.standing)["policy"]["waivers"]


def test_a_removed_signer_vouches_for_nothing_until_another_signs(server):
    verdict = leak_by_dns(server, server.orphaned).expect("FAIL")
    assert "not in policy.signers" in verdict.reasons() and not verdict["policy"].get("signer")
    put_signed(server, server.orphaned, "stays", 2)
    assert leak_by_dns(server, server.orphaned).expect("PARTIAL").findings() == {"dns": "waived"}
    assert "warning" not in server.json("env", "show", server.orphaned)


@pytest.mark.parametrize(
    "change",
    [
        pytest.param("bytes = bytes || '#'", id="its text"),
        pytest.param("signer = 'another'", id="its signer"),
        pytest.param("signature = NULL", id="its signature"),
        pytest.param("environment = '{other}'", id="its environment"),
        pytest.param("version = 3, serial = 9", id="put back after a later one"),
    ],
)
def test_a_row_that_was_edited_waives_nothing(server, change):
    signed, other = server.add_environment(), server.add_environment()
    put_signed(server, signed, "stays", 1)
    if "version" in change:
        put_signed(server, signed, "stays", 2, "")
    target = server.sql(
        "SET session_replication_role = replica;"  # past the trigger that refuses a change
        f"UPDATE policies SET {change.format(other=other)} "
        f"WHERE environment = '{signed}' AND version = 1 RETURNING environment"
    )
    rules = server.open("dns", environment=target)["policy"]
    assert rules["signature_fault"] and not rules["waivers"] and not rules["signer"]
