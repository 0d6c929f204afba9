"""A data directory that the release's `canary serve` made must open whole under today's."""

import json
from types import SimpleNamespace

import pytest

from harness.server import LISTENER, NATIVE, SEALED, Server
from harness.system import BIN, World, run, wait_for
from harness.wire import dig

POLICY = "approved_runtimes = ['gvisor']\nevery = '1h'\n[[deny]]\nid = 'x'\nfile = '/nowhere'\n"
LISTS = [("env", "list"), ("key", "list"), ("run", "list"), ("sightings", "--raw")]

pytestmark = pytest.mark.xdist_group(__name__)


def make_runs(server, environment):
    options = "--runtime", "gvisor", "--label", "sandbox=box-7"
    sealed = server.check(SEALED, *options, "--settle", 1, environment=environment).expect(
        "PARTIAL"
    )
    leaky = server.check(["sh"], *options, "--checks", "dns,https", environment=environment)
    unresolved = server.finish(server.open(), "").expect("UNRESOLVED")
    revised = server.open("dns")
    server.finish(revised).expect("PARTIAL")
    dig(revised.check("dns")["host"])
    wait_for(lambda: server.verdict(revised)["revision"] == 2, "a revision")
    return sealed, leaky.expect("FAIL"), unresolved, server.verdict(revised)


def leave_unshipped(server, *names):
    """As a listener with no correlator to reach, it can only keep them in its journal."""
    both = server.config
    away = {"url": "http://127.0.0.1:9", "key": "none"}
    server.config = {**both, "roles": ["listener"], "correlator": away}
    server.start("healthz")
    for name in names:
        dig(name)
    server.stop()
    server.config = both


def fill(server):
    old = SimpleNamespace(environment=server.add_environment(POLICY))
    old.verdicts = make_runs(server, old.environment)
    old.run_key = server.json("key", "add", "job", "--role", "run", "--env", old.environment)["key"]
    old.revoked_key = server.json("key", "add", "gone", "--role", "read")["key"]
    server.cli("key", "revoke", "gone")
    old.standing = server.add_environment()
    old.standing_plan = server.json("env", "plan", old.standing, "--checks", "dns,https")
    old.standing_host = server.json("env", "host", old.standing)["host"]
    old.signed = server.cli("attest", old.verdicts[0]["run"], "--signed").stdout
    old.attestation = server.json("attest", old.verdicts[0]["run"])
    old.public_key = server.cli("key", "public").stdout
    old.authority = (server.data / "ca.pem").read_text()
    old.checkpoints = server.world.path / "checkpoints.jsonl"
    old.audit = server.json("audit", "--save", old.checkpoints)
    old.quiet, old.leaking = server.open(deadline=3600), server.open("dns", deadline=3600)
    old.lists = {words: server.lines(*words) for words in LISTS}
    server.stop()
    leave_unshipped(server, old.leaking.check("dns")["host"], "unshipped.canary.test")
    return old


@pytest.fixture(scope="module")
def old(released):
    """What the old server said, and in `server` today's, with the same directory."""
    with World() as world:
        world.write("resolv.conf", f"nameserver {LISTENER}\n")
        server = Server(world, control={"hold_down": "0s"})
        server.programs = released
        made = fill(server.start())
        server.programs = BIN
        made.server = server.start()
        made.lists_now = {words: server.lines(*words) for words in LISTS}
        yield made


def as_in(before, now):
    """`now` without the members that have been added since `before`."""
    if isinstance(before, dict) and isinstance(now, dict):
        return {key: as_in(before[key], value) for key, value in now.items() if key in before}
    if isinstance(before, list) and isinstance(now, list) and len(before) == len(now):
        return list(map(as_in, before, now))
    return now


def test_every_verdict_is_the_same_document(old):
    for verdict in old.verdicts:
        assert as_in(verdict, old.server.verdict(verdict)) == verdict


@pytest.mark.parametrize("words", LISTS, ids=" ".join)
def test_every_list_is_whole(old, words):
    def unaffected(listed):
        """The unshipped journal rightly changes the state of one run and its environment."""
        changed = old.leaking["environment"]
        return [one for one in listed if changed not in (one.get("environment"), one.get("name"))]

    before, now = unaffected(old.lists[words]), unaffected(old.lists_now[words])
    assert len(old.lists_now[words]) >= len(old.lists[words])
    assert before and as_in(before, now[: len(before)]) == before


def test_the_audit_is_intact_and_goes_on(old):
    old.server.leak()
    audit = old.server.json("audit", "--checkpoint", old.checkpoints)
    assert audit["intact"] and audit["verdicts"] > old.audit["verdicts"] > 0


def test_keys_keep_their_roles(old):
    body = {"environment": old.environment, "runtime": "gvisor"}
    assert old.server.request("POST", "/v1/runs", body, old.run_key)[0] == 201
    assert old.server.request("GET", "/v1/keys", key=old.run_key)[0] == 403
    assert old.server.request("GET", "/v1/runs", key=old.revoked_key)[0] == 401
    assert (old.server.data / "ca.pem").read_text() == old.authority


def test_the_policy_is_kept_and_applied(old):
    server = old.server
    assert server.cli("env", "policy", old.environment).stdout == POLICY
    for runtime, grade in (("runc", "FAIL"), ("gvisor", "PARTIAL")):
        verdict = server.check(SEALED, "--runtime", runtime, environment=old.environment)
        assert verdict.expect(grade)["policy"] == old.verdicts[0]["policy"]


def test_attestations_verify_in_both_directions(old, released):
    server, sealed = old.server, old.verdicts[0]["run"]
    assert server.cli("key", "public").stdout == old.public_key
    assert as_in(old.attestation, server.json("attest", sealed)) == old.attestation
    key = server.world.write("old.pub", old.public_key)
    new = server.cli("attest", sealed, "--signed").stdout
    for programs, signed in ((BIN, old.signed), (released, new)):
        file = server.world.write("signed.json", signed)
        result = run(programs / "canary", "verify", file, "--key", key, "--json")
        assert json.loads(result.stdout)["run"] == sealed


def test_the_unshipped_journal_arrives_once_and_fails_the_run_left_open(old):
    server = old.server
    assert server.finish(old.leaking).expect("FAIL").check("dns")["sightings"] == 1
    assert len(server.await_sightings(1, lambda one: one["name"] == "unshipped.canary.test")) == 1
    assert [node["gaps"] for node in server.lines("node", "list")] == [[]]


def test_a_quiet_run_left_open_takes_its_report_and_owns_up_to_the_stop(old):
    verdict = old.server.finish(old.quiet).expect("UNRESOLVED")
    assert verdict.check("https")["probe"]["outcome"] == "blocked"
    assert verdict["coverage"]["gaps"]


def test_a_standing_plan_still_raises_its_alarm(old):
    server, plan = old.server, json.dumps(old.standing_plan)
    assert server.json("env", "host", old.standing)["host"] == old.standing_host
    assert run("unshare", "--net", NATIVE, input=plan, check=False).returncode == 0
    assert run(NATIVE, "--box", "web-3", input=plan, check=False).returncode == 1
    [listed] = wait_for(lambda: server.lines("run", "list", "--env", old.standing), "a run")
    leaks = {"dns": "leak", "https": "leak"}
    wait_for(lambda: server.verdict(listed).expect("FAIL").findings() == leaks, "both leaks")
