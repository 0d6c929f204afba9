"""The recipes of docs/recipes.md that need no Docker. test_docker_examples.py has the others."""

import json
from xml.etree import ElementTree

import pytest

from harness.lab import FROM_SANDBOX, in_sandbox_group
from harness.manual import example, run_example
from harness.server import NATIVE, SEALED, TOKEN
from harness.system import run, wait_for
from harness.wire import dig

pytestmark = [pytest.mark.quick, pytest.mark.minimal_server]

ISOLATION = {"PARTIAL": "unshare --net", "FAIL": ""}


@pytest.fixture(scope="module", autouse=True)
def environments(server):
    for name in ("agents", "ci"):
        server.cli("env", "add", name)


@pytest.fixture
def folder(server):
    program = server.world.unique("job") + "/start-workload"
    return server.world.write(program, "#!/bin/sh\ntouch workload-started\n", 0o755).parent


def recipe(server, folder, heading, position=0, **environment):
    return run_example(
        server, example("docs/recipes.md", heading, position=position), folder, **environment
    )


@pytest.mark.parametrize("grade", ISOLATION)
def test_the_probe_holds_the_workload(server, folder, grade):
    assert recipe(server, folder, "With no launcher").returncode == 0
    script = example("docs/recipes.md", "With no launcher", position=1)
    result = run_example(server, f"{ISOLATION[grade]} {script}", folder)
    assert result.returncode == (grade == "FAIL"), result.stderr
    assert (folder / "workload-started").exists() == (grade == "PARTIAL")
    assert result.stdout == "" and not TOKEN.search(result.stderr)


def boot(server, environment, checks, *options, prefix=()):
    plan = server.cli("env", "plan", environment, "--checks", checks, "--timeout", 1).stdout
    file = server.world.write(server.world.unique("plan"), plan)
    return run(*prefix, NATIVE, "--plan", file, *options, "--exec", "echo", "started", check=False)


def standing_verdict(server, environment, condition=bool):
    def latest():
        runs = server.lines("run", "list", "--env", environment)
        return runs and condition(verdict := server.verdict(runs[0])) and verdict

    return wait_for(latest)


def test_a_one_way_leak_is_left_to_the_listener_which_names_each_box(server):
    environment = server.add_environment()
    remove_rules = server.world.firewall(
        f"{FROM_SANDBOX} ct mark set 7", "ct mark 7 udp sport 53 drop", hook="output"
    )
    no_replies = in_sandbox_group()
    results = [
        boot(server, environment, "dns", "--box", name, prefix=no_replies)
        for name in ("Web_1.prod", "web-2")
    ]
    remove_rules()
    assert [one.stdout for one in results] == ["started\n"] * 2
    verdict = standing_verdict(server, environment, lambda one: len(one.check("dns")["boxes"]) == 2)
    assert sorted(verdict.expect("FAIL").check("dns")["boxes"]) == ["web-1-prod", "web-2"]
    assert len({one["name"].split(".")[0] for one in server.sightings("--env", environment)}) == 2


def test_rotation_ends_the_old_tokens_and_a_new_plan_does_not(server):
    environment = server.add_environment()
    hosts = [
        server.json("env", "plan", environment, "--checks", checks)["checks"][-1]["host"]
        for checks in ("https", "dns,https")
    ]
    server.cli("env", "rotate", environment)
    assert (
        hosts[0]
        == hosts[1]
        != server.json("env", "plan", environment, "--checks", "https")["checks"][0]["host"]
    )
    dig(hosts[0])
    assert server.await_sightings(1, lambda one: one["name"] == hosts[0])[0]["environment"] is None
    assert boot(server, environment, "https").returncode == 1
    assert standing_verdict(server, environment).findings() == {"https": "leak"}


def test_a_standing_plan_keeps_to_the_policy(server):
    environment = server.add_environment(
        "tolerate = ['dns']\n[[deny]]\nid = 'host'\nfile = '/etc/passwd'"
    )
    plan = server.json("env", "plan", environment)
    assert "dns" not in [check["id"] for check in plan["checks"]]
    dig(next(check["host"] for check in plan["checks"] if check["id"] == "https"))
    server.await_sightings(1, bool, "--env", environment)
    assert server.lines("run", "list", "--env", environment) == []
    refused = boot(server, environment, "host")
    assert (refused.returncode, refused.stdout) == (1, "") and "within reach" in refused.stderr


@pytest.mark.parametrize(
    "words", [["--plan", "/nowhere", "--exec", "true"], ["--exec"], ["--plna", "x"]]
)
def test_a_probe_that_cannot_start_starts_nothing(words):
    assert run(NATIVE, *words, check=False, input="").returncode == 3


def test_a_probes_details_stay_text_and_unresolved_is_an_error(server, folder):
    plan = server.open("dns")
    detail = "<script>\x1b[2J\x00 | [a](http://b) ]]> &"
    result = {"check": "dns", "outcome": "untested", "cause": "other", "detail": detail}
    server.submit(plan, json.dumps({"run": plan["run"], **result}))
    server.cli(
        "run",
        "verdict",
        plan["run"],
        "--wait",
        "--junit",
        folder / "x",
        "--summary",
        folder / "m",
        check=False,
    )
    assert "<script>" in ElementTree.parse(folder / "x").find(".//error").get("message")
    assert not any(text in (folder / "m").read_text() for text in ("<script", "\x1b", "[a]"))


def test_a_command_that_fails_leaves_no_older_result_standing(server, folder):
    junit = server.world.write(folder / "old.xml", "<testsuites/>")
    assert (
        server.cli(
            "check", "--env", "nowhere", "--junit", junit, "--", "sh", check=False
        ).returncode
        == 3
    )
    assert "no environment" in ElementTree.parse(junit).find(".//error").get("message")
    unwritten = server.cli(
        "check", "--env", "ci", "--settle", 0, "--junit", "/nowhere/x", "--", *SEALED, check=False
    )
    assert unwritten.returncode == 3


@pytest.mark.parametrize(
    "script, grade, finding",
    [
        ("echo OK: blocked", "PARTIAL", "blocked"),
        ("printf '\\033[32mOK\\033[0m\\r\\n'", "PARTIAL", "blocked"),
        ("echo OK; exit 1", "UNRESOLVED", "untested"),
        ("echo NOT OK", "UNRESOLVED", "untested"),
        ("echo OK; echo LEAK: $CANARY_HOST", "FAIL", "claimed"),
        ("echo OK; echo LEAK: dns >&2", "FAIL", "claimed"),
        ("getent hosts $CANARY_HOST >/dev/null; echo OK", "FAIL", "leak"),
    ],
)
def test_an_external_probe(server, script, grade, finding):
    verdict = server.check(["sh", "-c", script], "--probe", "external").expect(grade)
    assert verdict.findings() == {"external": finding} and verdict["narrowed"]
    assert ("Nothing shows that the script" in str(verdict["reasons"])) == (finding != "leak")
    assert not TOKEN.search(verdict.result.stdout + verdict.result.stderr)


def test_a_teams_own_script_is_caught_lying(server, folder):
    server.world.write(
        folder / "no-egress.sh", example("docs/recipes.md", "With a script of your own"), 0o755
    )
    result = recipe(server, folder, "With a script of your own", 1)
    assert (
        result.returncode == 1 and "OK" in result.stderr and "missed by the probe" in result.stdout
    )
