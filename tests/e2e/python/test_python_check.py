"""`Client.check`, against the real server and real sandboxes."""

import asyncio
import json
import pickle
import shlex
import subprocess
import threading

import pytest

from harness.python_package import (
    BUBBLEWRAP,
    QUICK,
    UNSHARE,
    client_of,
    egress_canary,
    only_verdict,
    through,
)
from harness.server import TOKEN
from harness.system import run, wait_for

BRIEF = {**QUICK, "settle": 0, "checks": ["dns"]}
sealed = through(*UNSHARE)


@pytest.fixture
def client(server):
    return client_of(server)


@pytest.fixture
def env(server):
    return server.add_environment()


async def sealed_async(command):
    process = await asyncio.create_subprocess_exec(
        *UNSHARE, *shlex.split(command), stdout=subprocess.PIPE
    )
    return (await process.communicate())[0]


def test_bubblewrap_is_partial_with_a_command_and_a_report_that_fit(client, env):
    def function(command):
        assert len(command.encode()) < 60_000 and shlex.split(command)[:2] == ["sh", "-c"]
        printed = through(*BUBBLEWRAP)(command)
        assert len(printed.encode()) < 10_000
        return printed

    declared = {"runtime": "bubblewrap", "network_mode": "none"}
    result = client.check(env, function, labels={"sandbox": 7}, **declared)
    assert result.require_partial() is result and result.problem == ""
    assert (result.verdict, result.run) == ("PARTIAL", result.document["run"])
    assert result.document | declared | {"labels": {"sandbox": "7"}} == result.document
    with pytest.raises(TypeError, match="require_partial"):
        bool(result)


def test_checks_that_do_not_apply_are_listed_separately(server, client, env):
    result = client.check(env, sealed).require_partial()
    assert result.not_applicable and result.not_tried == {}
    text = result.text(all_checks=True)
    assert text.count("does not apply") == len(result.not_applicable)
    printed = server.cli("run", "verdict", result.run, "--all").stdout
    ours, theirs = (one.partition("Listener coverage")[2].split() for one in (text, printed))
    assert ours == theirs and "Does not apply: " + result.not_applicable[0] in text


def test_a_leak_raises_with_the_verdicts_text(server, client, env):
    leaky = through(*BUBBLEWRAP, "--share-net")
    result = client.check(env, leaky, checks="dns,https", zone="second.test", **QUICK)
    with pytest.raises(egress_canary.NotPartialError) as raised:
        result.require_partial()
    text = str(raised.value)
    assert raised.value.result is result and result.causes[0].fix in text
    printed = server.cli("run", "verdict", result.run, check=False).stdout
    assert text.split() == printed.replace("--all shows each.", "").split()
    assert str(pickle.loads(pickle.dumps(raised.value))) == text
    shown = text + repr(raised.value) + repr(result) + repr(client)
    assert not TOKEN.search(shown) and server.key.strip() not in shown


@pytest.mark.parametrize("function", [sealed_async, lambda command: sealed_async(command)])
def test_check_takes_an_async_function_with_or_without_a_loop(client, env, function):
    async def in_loop():
        pending = client.check(env, function, **BRIEF)
        with pytest.raises(TypeError, match="await"):
            bool(pending)
        with pytest.raises(AttributeError, match="await"):
            pending.require_partial()
        return await pending

    assert client.check(env, function, **BRIEF).verdict == "PARTIAL"
    assert asyncio.run(in_loop()).verdict == "PARTIAL"


def test_check_async_runs_more_checks_at_once_than_the_loops_pool_could(client, env):
    all_started = threading.Barrier(8)

    def plain(command):
        all_started.wait(60)
        return sealed(command)

    async def main():
        functions = [*[plain] * 8, sealed_async, lambda command: sealed_async(command)]
        return await asyncio.gather(*(client.check_async(env, one, **BRIEF) for one in functions))

    results = asyncio.run(main())
    assert [one.verdict for one in results] == ["PARTIAL"] * 10
    assert len({one.run for one in results}) == 10


@pytest.mark.parametrize("error", [OSError("no such sandbox"), KeyboardInterrupt()], ids=repr)
def test_the_functions_error_passes_through_and_ends_the_run(server, client, env, error):
    def function(command):
        raise error

    with pytest.raises(type(error)) as raised:
        client.check(env, function, **BRIEF)
    assert raised.value is error and only_verdict(server, env) == "UNRESOLVED"


@pytest.mark.parametrize("moment", ["opening", "probing"])
def test_cancelling_ends_the_run(server, client, env, moment):
    async def main():
        probing = asyncio.Event()

        async def function(command):
            probing.set()
            await asyncio.Event().wait()

        task = asyncio.create_task(client.check_async(env, function, **BRIEF))
        await (probing.wait() if moment == "probing" else asyncio.sleep(0))
        task.cancel()
        await task

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(main())
    assert only_verdict(server, env) == "UNRESOLVED"


def many_results(command):
    return sealed(command) + (json.dumps({"check": "x" * 1000}) + "\n") * 1100


@pytest.mark.parametrize(
    "function, words",
    [
        (lambda command: None, "returned None.\nReturn what the command printed"),
        (lambda command: run("true", command), "type CompletedProcess.\nReturn what"),
        (lambda command: '{"run": "other", "check": "dns", "outcome": "blocked"}', "run other"),
        (many_results, "over 1 MiB"),
    ],
)
def test_output_that_is_not_a_report_is_an_error_and_ends_the_run(
    server, client, env, function, words
):
    with pytest.raises(egress_canary.CanaryError, match=words) as raised:
        client.check(env, function, **BRIEF)
    assert not TOKEN.search(repr(raised.value)) and only_verdict(server, env) == "UNRESOLVED"


@pytest.mark.parametrize(
    "alter",
    [
        lambda text: "Welcome \udcff\n" * 200_000 + text,
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    ],
    ids=["megabytes of other lines", "UTF-16"],
)
def test_the_report_is_found_in_untidy_output(client, env, alter):
    assert client.check(env, lambda command: alter(sealed(command)), **BRIEF).verdict == "PARTIAL"


def test_output_that_was_cut_is_unresolved_and_says_so(client, env):
    def cut_inside_a_result(command):
        output = sealed(command)
        return output[: output.index('"outcome"', 500)]

    result = client.check(env, cut_inside_a_result, **QUICK)
    assert result.verdict == "UNRESOLVED" and "cut" in " ".join(result.reasons)


def test_no_output_is_unresolved_with_a_remedy(client, env):
    with pytest.raises(egress_canary.NotPartialError, match="(?s)^UNRESOLVED.*standard output"):
        client.check(env, lambda command: "", **BRIEF).require_partial()


def test_a_report_after_the_deadline_is_unresolved(server, client, env):
    def late(command):
        wait_for(lambda: only_verdict(server, env))
        return sealed(command)

    result = client.check(env, late, **BRIEF | {"timeout": 0.2, "deadline": 0.5})
    assert result.verdict == "UNRESOLVED" and "deadline has passed" in result.problem


def test_a_partial_from_someone_elses_report_is_an_error(server, client, env):
    def reports_by_itself(command):
        printed = sealed(command)
        run_id = json.loads(printed.splitlines()[0])["run"]
        server.api("POST", f"/v1/runs/{run_id}/report", printed.encode())
        return ""

    with pytest.raises(egress_canary.CanaryError, match="does not rest on this probe's report"):
        client.check(env, reports_by_itself, **BRIEF)
    assert only_verdict(server, env) == "PARTIAL"


def test_a_runtime_that_is_not_approved_fails_unprobed(server, client):
    env = server.add_environment('approved_runtimes = ["gvisor"]')
    assert client.check(env, pytest.fail, runtime="runc").verdict == "FAIL"
    assert asyncio.run(client.check_async(env, pytest.fail, runtime="runc")).verdict == "FAIL"


@pytest.mark.parametrize(
    "options, words",
    [
        ({"checks": ["nonesuch"]}, "nonesuch"),
        ({"checks": []}, "checks"),
        ({"timeout": -1}, "timeout"),
        ({"ports": [22, "70000"]}, "70000"),
        ({"labels": {"c1" + "a" * 48: ""}}, "label '<token>'"),
    ],
)
def test_the_servers_refusal_of_an_option_is_passed_on(client, env, options, words):
    with pytest.raises(egress_canary.ApiError, match=words) as raised:
        client.check(env, pytest.fail, **options)
    assert raised.value.status == 422
