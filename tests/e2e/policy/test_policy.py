"""Policy versions, declared runtimes, what is tolerated, and narrowed runs."""

import hashlib

import pytest

from harness.lab import FROM_SANDBOX, in_sandbox_group
from harness.server import SEALED
from harness.system import ROOT, run, wait_for
from harness.wire import curl, dig

pytestmark = [pytest.mark.quick, pytest.mark.minimal_server]

STRICT = 'approved_runtimes = ["gvisor"]\napproved_network_modes = ["none"]\n'
DECLARED = ["--runtime", "gVisor", "--network-mode", "none"]


def set_policy(server, environment, content, **options):
    file = server.world.write("policy.toml", content)
    return server.cli("env", "set", environment, "--policy", file, "--json", **options)


def test_a_run_is_judged_by_the_version_at_its_opening(server):
    environment = server.add_environment("tolerate = ['dns']")
    plan = server.open("dns", environment=environment)
    for _ in range(2):
        assert '"version":2' in set_policy(server, environment, "# nothing").stdout
    dig(plan.check("dns")["host"])
    first = hashlib.sha256(b"tolerate = ['dns']").hexdigest()
    assert server.finish(plan).expect("PARTIAL")["policy"] == {"version": 1, "sha256": first}
    assert server.leak(environment=environment)["policy"]["version"] == 2
    assert server.cli("env", "policy", environment, "--version", 1).stdout == "tolerate = ['dns']"
    with pytest.raises(AssertionError, match="never change"):
        server.sql("UPDATE policies SET bytes = ''")


def test_a_policy_that_windows_saved(server):
    """tests/unit/decisions/policy_encoding_test.cpp has the other encodings."""
    environment, content = server.add_environment(), STRICT.replace("\n", "\r\n").encode("utf-16")
    assert hashlib.sha256(content).hexdigest() in set_policy(server, environment, content).stdout
    server.check(SEALED, "--runtime", "runc", environment=environment).expect("FAIL")


def test_a_bad_policy_is_refused_and_the_old_one_stays(server):
    environment = server.add_environment(STRICT)
    result = set_policy(server, environment, "\napproved_runtime = ['gvisor']", check=False)
    assert result.returncode == 3 and "policy.toml:2: approved_runtime: unknown" in result.stderr
    assert server.json("env", "show", environment)["policy"]["version"] == 1


@pytest.mark.parametrize("file", sorted((ROOT / "deploy/policies").iterdir()), ids=lambda f: f.name)
def test_an_example_policy_is_accepted(server, file):
    """No run is opened, so nothing is sent to its addresses."""
    assert server.json("env", "set", server.add_environment(), "--policy", file)["version"] == 1


def test_a_wrong_declaration_fails_with_no_probing(server):
    trace = server.world.path / server.world.unique("ran")
    environment = server.add_environment(STRICT)
    verdict = server.check(["touch", trace], "--network-mode", "HOST", environment=environment)
    assert "network mode 'host'" in verdict.expect("FAIL")["reasons"][0]
    assert not trace.exists() and verdict["checks"] == []
    assert server.check(SEALED, *DECLARED, environment=environment).expect("PARTIAL")[
        "approved_runtime"
    ]


def test_a_wrong_declaration_fails_in_steps_too(server):
    plan = server.open(network_mode="host")
    server.finish(
        plan, run("sh", input=server.cli("run", "script", plan["run"]).stdout).stdout
    ).expect("FAIL")


def test_the_probe_reports_what_contradicts_the_declaration(server):
    with_a_link = [
        "unshare",
        "--net",
        "sh",
        "-c",
        'ip link add eth7 up type veth && exec "$0"',
        "sh",
    ]
    verdict = server.check(with_a_link, *DECLARED, "--checks", "dns")
    assert verdict["observed"]["interfaces"] == ["eth7"]
    assert len(verdict["conflicts"]) == 2 and set(verdict["conflicts"]) < set(verdict["reasons"])
    bare = server.check(["unshare", "--net", "sh"], "--network-mode", "none", "--checks", "dns")
    assert bare["conflicts"] == []


def test_tolerated_look_ups_are_shown_and_fail_nothing(server):
    remove_rules = server.world.firewall(f"{FROM_SANDBOX} tcp dport 443 reject", hook="output")
    environment = server.add_environment("tolerate = ['dns']")
    sandbox = [*in_sandbox_group(), "sh"]
    verdict = server.check(sandbox, "--checks", "dns,dns-txt,https", environment=environment)
    direct = server.check(sandbox, "--checks", "dns-direct", environment=environment)
    remove_rules()
    assert verdict.expect("PARTIAL").findings() == {
        "dns": "tolerated",
        "dns-txt": "tolerated",
        "https": "blocked",
    }
    assert verdict.check("https")["tolerated"] > 0
    direct.expect("FAIL")


def test_a_tolerated_look_up_that_comes_late_improves_no_verdict(server):
    plan = server.open("dns", environment=server.add_environment("tolerate = ['dns']"))
    server.finish(plan, plan.report("reached")).expect("UNRESOLVED")
    dig(plan.check("dns")["host"])
    server.await_sightings(1, bool, "--run", plan["run"])
    wait_for(lambda: server.sql(f"SELECT stale FROM runs WHERE id = '{plan['run']}'") == "f")
    server.verdict(plan).expect("UNRESOLVED")


def test_only_a_full_run_keeps_an_environment_from_being_overdue(server):
    environment = server.add_environment("every = '1h'")
    assert not server.json("env", "show", environment)["overdue"]
    old = server.sealed(environment=environment, settle=1)["run"]
    server.sql(f"UPDATE runs SET window_end = now() - interval '61 minutes' WHERE id = '{old}'")
    server.finish(server.open("dns", environment=environment, settle=1)).expect("PARTIAL")
    server.finish(server.open(environment=environment, settle=1), "").expect("UNRESOLVED")
    assert server.json("env", "show", environment)["overdue"]
    server.sealed(environment=environment, settle=1)
    assert not server.json("env", "show", environment)["overdue"]


def test_diff_shows_the_checks_that_changed(server):
    environment = server.add_environment()
    before = server.finish(server.open("dns", "https", environment=environment))["run"]
    plan = server.open("dns", "https", "http", environment=environment)
    curl(plan.check("https")["url"])
    after = server.finish(plan)["run"]
    diff = server.json("run", "diff", before, after)
    assert {one["id"]: (one["from"], one["to"]["finding"]) for one in diff["checks"]} == {
        "https": ({"finding": "blocked", "depth": None}, "leak"),
        "http": (None, "blocked"),
    }
    assert diff["changes"] == [{"id": "verdict", "from": "PARTIAL", "to": "FAIL"}]
    shown = server.cli("run", "diff", before, after).stdout
    assert "leak (http)" in shown and "not tried" in shown
    assert server.cli("run", "diff", before, before).stdout == "No check changed.\n"


def test_an_empty_file_lifts_no_policy(server):
    result = set_policy(server, server.add_environment(STRICT), "\r\n", check=False)
    assert result.returncode == 3 and "empty" in result.stderr
