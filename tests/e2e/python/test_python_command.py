"""`python -m egress_canary check`."""

import os
import signal

import pytest

from harness.python_package import UNSHARE, finish, only_verdict, start_module
from harness.server import LISTENER, SEALED, TOKEN, Verdict
from harness.system import wait_for

EVERYTHING = [LISTENER]
BRIEF = "--timeout 3 --settle 0 --checks dns".split()


@pytest.fixture
def env(server):
    return server.add_environment()


def check(server, environment, *words, **options):
    return finish(start_module(server, "check", "--env", environment, *BRIEF, *words, **options))


def test_the_probe_as_an_argument_with_each_option(server, env):
    options = (
        "--json --deliver argument --checks https,tcp-ports --ports 22 --ports 25,80 --deadline 99 "
        "--label a=b=c --label job=7 --runtime gvisor --network-mode none --zone canary.test"
    )
    access = "--url", server.url, "--api-key", server.key
    variables = {"CANARY_URL": "http://127.0.0.1:9", "CANARY_API_KEY": "wrong"}
    command = *UNSHARE, "--", "sh", "-c"
    verdict = Verdict(check(server, env, *options.split(), *access, "--", *command, env=variables))
    assert verdict == server.api("GET", f"/v1/runs/{verdict['run']}")
    assert verdict.findings()["https"] == "blocked" and verdict.result.stderr == ""
    assert verdict["labels"] == {"a": "b=c", "job": "7"}
    plan = server.api("GET", f"/v1/runs/{verdict['run']}/plan")
    assert [plan[name] for name in ("ports", "deadline", "runtime", "network_mode")] == [
        ["22", "25", "80"],
        99,
        "gvisor",
        "none",
    ]


def test_the_command_has_no_key_and_its_errors_no_token(server, env):
    result = check(server, env, "--all", "--", "sh", "-c", "env >&2; tr -d '\\n' >&2; exit 7")
    assert result.returncode == 2 and result.stdout.startswith("UNRESOLVED")
    assert "CANARY_URL=" in result.stderr and server.key.strip() not in result.stderr
    assert "<token>" in result.stderr and not TOKEN.search(result.stderr)
    assert "'sh' exited with 7 and printed no report.\nCOMMAND must pass" in result.stderr


def hanging(server):
    """A command whose child ignores SIGTERM, and the function that waits for that child's id."""
    file = server.world.path / server.world.unique("child")
    command = "sh", "-c", f"(trap '' TERM; exec sleep 600) & echo $! >{file}; wait"
    return command, lambda: wait_for(lambda: file.exists() and file.read_text().strip())


def await_end(pid):
    wait_for(lambda: not os.path.exists(f"/proc/{pid}/fd/1"), "the command's child to end")


def test_the_command_is_stopped_at_the_deadline(server, env):
    command, child = hanging(server)
    result = check(server, env, "--timeout", "0.5", "--deadline", "1.5", "--", *command)
    assert result.returncode == 2 and "deadline" in result.stderr
    await_end(child())


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_command_and_the_run(server, env, number):
    command, child = hanging(server)
    process = start_module(
        server,
        *("check", "--env", env, *BRIEF, "--", *command),
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),  # a background job ignores SIGINT
    )
    pid = child()
    process.send_signal(number)
    result = finish(process)
    assert result.returncode == -number and "interrupted" in result.stderr
    await_end(pid)
    assert only_verdict(server, env) == "UNRESOLVED"


@pytest.mark.parametrize(
    "command, words",
    [(["nonesuch"], "cannot run 'nonesuch'"), (["yes"], "over 64 MiB")],
)
def test_a_command_that_cannot_run_the_probe_exits_3_and_ends_the_run(server, env, command, words):
    result = check(server, env, "--", *command)
    assert (result.returncode, result.stdout) == (3, "") and words in result.stderr
    assert only_verdict(server, env) == "UNRESOLVED"


def test_a_verdict_that_cannot_be_printed_exits_3(server, env):
    with open("/dev/full", "w") as full:
        result = check(server, env, "--", *SEALED, stdout=full)
    assert result.returncode == 3 and "cannot print the verdict" in result.stderr


@pytest.mark.parametrize(
    "words, cause",
    [
        ("", "required: check"),
        ("check -- sh", "required: --env"),
        ("check --env any sh", "COMMAND must follow --"),
        ("check --env any --label job -- sh", "not KEY=VALUE"),
        ("check --env any --timeout soon -- sh", "--timeout"),
        ("check --env any --key=secret -- sh", "no option --key."),
        ("check --env nonesuch -- sh", "nonesuch"),
    ],
)
def test_wrong_usage_exits_3_with_a_cause_and_a_remedy(server, words, cause):
    result = finish(start_module(server, *words.split()))
    first, _ = result.stderr.splitlines()
    assert (result.returncode, result.stdout) == (3, "") and cause in first
