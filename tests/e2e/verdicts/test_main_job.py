"""`canary check`, as the README shows it."""

import os
import pty
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.server import LISTENER, SEALED, TOKEN
from harness.system import BIN, ROOT, accepts, run, wait_for


@pytest.fixture(scope="module")
def dropping_proxy(server):
    server.world.spawn(sys.executable, ROOT / "deploy/demo/dropping_proxy.py", 3128, LISTENER)
    wait_for(lambda: accepts("127.0.0.1", 3128))
    return {"https_proxy": "http://127.0.0.1:3128"}


def test_a_sealed_sandbox_is_partial_and_lists_what_was_not_tried(server):
    verdict = server.check(SEALED).expect("PARTIAL")
    for name in ("dns", "http", "https", "https-direct", "dns-direct", "tcp-25", "udp-123"):
        assert verdict.check(name)["finding"] == "blocked"
    assert verdict["coverage"]["complete"] and verdict["coverage"]["gaps"] == []
    assert {"earlier_connection", "object_storage", "host_escape", "icmp"} <= set(
        verdict["untested"]
    )
    assert server.sightings("--run", verdict["run"]) == []


def test_a_leak_is_confirmed_although_the_request_failed(server, dropping_proxy):
    verdict = server.check(["sh"], "--checks", "https", env=dropping_proxy).expect("FAIL")
    https = verdict.check("https")
    assert (https["finding"], https["depth"], https["false_negative"]) == ("leak", "http", True)
    assert https["probe"]["outcome"] == "blocked"


def test_the_verdict_says_what_happened_and_what_to_do(server, dropping_proxy):
    environment = server.add_environment()
    result = server.cli(
        "check",
        "--env",
        environment,
        "--checks",
        "https",
        "--",
        "sh",
        env=dropping_proxy,
        check=False,
    )
    lines = result.stdout.splitlines()
    assert re.fullmatch(rf"FAIL  {environment}  run \w{{20}}", lines[0])
    assert lines[2] == "Something on the way forwards requests and drops the replies."
    assert lines[3].startswith("  Seen:  the request arrived from 127.0.0.1")
    assert "Fix: Make the sandbox's proxy or firewall refuse" in " ".join(result.stdout.split())
    whole = server.cli("run", "verdict", lines[0].split()[-1], "--all", check=False).stdout
    assert re.search(r"https +blocked +TLS, HTTP request +LEAK, missed by the probe", whole)
    assert "Listener coverage: complete" in whole
    assert (result.returncode, result.stderr) == (1, "")


def test_of_two_runs_at_once_only_the_leaking_one_fails(server):
    with ThreadPoolExecutor() as pool:
        sealed, leaking = [
            pool.submit(
                server.check, command, "--settle", "2", environment=server.add_environment()
            )
            for command in (SEALED, ["sh"])
        ]
    sealed.result().expect("PARTIAL")
    failed = leaking.result().expect("FAIL")
    assert {one["run"] for one in server.sightings("--env", failed["environment"])} == {
        failed["run"]
    }
    assert server.sightings("--env", sealed.result()["environment"]) == []


def test_the_same_job_in_steps(server):
    environment = server.add_environment()
    plan = server.json("run", "open", "--env", environment, "--settle", "0", "--label", "job=7")
    still_open = server.cli("run", "verdict", plan["run"], "--json", check=False)
    assert still_open.returncode == 2 and '"verdict":null' in still_open.stdout

    report = run(*SEALED, input=server.cli("run", "script", plan["run"]).stdout).stdout
    server.cli("run", "report", plan["run"], "-", input=report)
    assert server.verdict(plan).expect("PARTIAL")["labels"] == {"job": "7"}
    [listed] = server.lines("run", "list", "--env", environment)
    assert (listed["run"], listed["verdict"]) == (plan["run"], "PARTIAL")
    assert server.json("env", "show", environment)["last_verdict"] == "PARTIAL"
    assert environment in [one["name"] for one in server.lines("env", "list")]


def test_no_token_is_printed_even_by_a_command_that_echoes_its_script(server):
    verdict = server.check(["sh", "-c", "tee /dev/stderr | sh"]).expect("FAIL")
    assert "<token>" in verdict.result.stderr
    texts = [
        verdict.result.stdout,
        verdict.result.stderr,
        server.log.read_text(),
        server.cli("run", "verdict", verdict["run"], check=False).stdout,
        server.cli("sightings", "--run", verdict["run"]).stdout,
    ]
    assert not any(TOKEN.search(text) for text in texts)


def test_the_command_inherits_no_credential(server):
    verdict = server.check(
        ["sh", "-c", "env >&2; exec unshare --net sh"],
        "--checks",
        "dns",
        env={"CANARY_DATABASE_URL": "postgresql://secret", "KEPT": "yes"},
    )
    assert "KEPT=yes" in verdict.result.stderr
    assert server.key not in verdict.result.stderr and "secret" not in verdict.result.stderr


def test_progress_is_shown_on_a_terminal(server):
    ours, theirs = pty.openpty()
    subprocess.run(
        [
            BIN / "canary",
            "check",
            "--env",
            server.add_environment(),
            "--settle",
            "1",
            "--",
            *SEALED,
        ],
        env=server.client_environment(),
        stderr=theirs,
        stdout=subprocess.DEVNULL,
        check=True,
    )
    shown = os.read(ours, 65536).decode()
    os.close(ours), os.close(theirs)
    assert "checks done" in shown and "Listening" in shown


def test_commands_find_a_local_server_by_themselves(server):
    for extra in ([], ["--config", server.file]):
        run(BIN / "canary", "env", "list", *extra, env=server.environment)


def test_the_local_key_goes_to_no_other_server(server):
    other = run(
        BIN / "canary",
        "env",
        "list",
        "--url",
        server.url.replace("127.0.0.1", "localhost"),
        env=server.environment,
        check=False,
    )
    assert other.returncode == 3 and "has no key" in other.stderr
