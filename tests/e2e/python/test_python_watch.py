"""`Client.watch`, of a sandbox behind real nftables."""

import asyncio
import itertools
import threading

import pytest

from harness.mocks import web_server
from harness.network import ELSEWHERE, REJECT
from harness.python_package import client_of, egress_canary, only_verdict, runs_of
from harness.server import TOKEN
from harness.system import run, wait_for

pytestmark = pytest.mark.priority

BRIEF = {"every": 0.5, "timeout": 1, "settle": 0.3, "checks": ["https-direct"]}
NotPartialError = egress_canary.NotPartialError


class Sandbox:
    """`run` is the function for the client. A test sets `replacement` to change what it does."""

    def __init__(self, network):
        self.network, self.server = network, network.server
        self.client = client_of(self.server)
        self.replacement, self.leaks = None, []
        self.calls = self.returns = 0

    def enter(self, command):
        return run(*self.network.in_sandbox("sh", "-c", command), check=False).stdout

    def run(self, command):
        self.calls += 1
        output = (self.replacement or self.enter)(command)
        self.returns += 1
        return output

    async def run_async(self, command):
        return await asyncio.to_thread(self.run, command)

    def watch(self, function=None, policy=None, verb="watch", **options):
        self.environment = self.server.add_environment(policy)
        options = {**BRIEF, "on_leak": self.leaks.append, **options}
        return getattr(self.client, verb)(self.environment, function or self.run, **options)

    def await_more(self, counter, more):
        wanted = getattr(self, counter) + more
        wait_for(lambda: getattr(self, counter) >= wanted, f"{more} more {counter}")

    def verdict(self):
        return only_verdict(self.server, self.environment)


@pytest.fixture
def sandbox(network):
    network.send_every_refusal()
    network.sandbox_firewall(*REJECT)
    with network.launcher.inside():
        yield Sandbox(network)


def test_a_block_that_ends_at_once_has_a_round_of_every_check(sandbox):
    policy = 'require_outside_control = true\nmax_pause = "5m"'
    with sandbox.watch(policy=policy, checks=None, every=200, timeout=3, settle=1) as watch:
        pass
    assert watch.result.document["watch"]["rounds"] == 1 and not watch.result.document["narrowed"]


def test_a_sealed_sandbox_is_partial(sandbox):
    with sandbox.watch(policy="require_outside_control = true") as watch:
        assert sandbox.returns >= 1 and not watch.leaked and not watch.wait(0.1)
        with pytest.raises(egress_canary.CanaryError, match="no verdict yet"):
            watch.result
        sandbox.await_more("returns", 2)
    document = watch.result.require_partial().document
    assert document["watch"]["rounds"] == sandbox.calls and watch.result.problem == ""
    assert document["watch"]["ended_by"] == "launcher"
    assert watch.wait() and not watch.leaked and sandbox.leaks == []
    with pytest.raises(TypeError, match="neither true nor false"):
        bool(watch)
    with pytest.raises(egress_canary.CanaryError, match="has been used"), watch:
        pytest.fail("it was entered")


def test_rounds_overlap_up_to_a_bound(sandbox, monkeypatch):
    monkeypatch.setattr(egress_canary.rounds, "MAX_ROUNDS_AT_ONCE", 3)
    held, release = [], threading.Event()

    def slow(command):
        held.append(command)
        release.wait(60)
        return sandbox.enter(command)

    with sandbox.watch() as watch:
        sandbox.replacement = slow
        wait_for(lambda: len(held) == 3)
        assert not watch.wait(1.5) and len(set(held)) == len(held) == 3
        release.set()
    assert watch.result.document["watch"]["longest_pause"] >= 1.5


def test_a_hole_calls_on_leak_during_the_block(sandbox):
    with pytest.raises(NotPartialError, match="^FAIL") as raised:
        with sandbox.watch() as watch:
            sandbox.network.sandbox_firewall("accept")
            assert watch.wait(60) and watch.leaked
            wait_for(lambda: sandbox.leaks)
    assert sandbox.leaks == [watch.result] == [raised.value.result]
    assert watch.result.document["watch"]["ended_by"] == "leak"


def test_an_error_of_on_leak_does_not_hide_the_leak(sandbox):
    with pytest.raises(NotPartialError, match="^FAIL") as raised:
        with sandbox.watch(on_leak=lambda result: 1 / 0) as watch:
            sandbox.network.sandbox_firewall("accept")
            watch.wait(60)
    assert isinstance(raised.value.__cause__, ZeroDivisionError)


def test_the_block_is_not_entered_if_the_watch_is_over(sandbox):
    def leaky(command):
        output = sandbox.enter(command)
        wait_for(lambda: sandbox.leaks)
        return output

    sandbox.network.sandbox_firewall("accept")
    unapproved = {"policy": 'approved_runtimes = ["gvisor"]', "runtime": "runc"}
    for function, options, error, words in [
        (leaky, {}, NotPartialError, "^FAIL"),
        (pytest.fail, unapproved, NotPartialError, "^FAIL"),
        (lambda command: "", {}, NotPartialError, "(?s)^UNRESOLVED.*standard output"),
        (lambda command: None, {}, egress_canary.CanaryError, "returned None"),
        (lambda command: 1 / 0, {}, ZeroDivisionError, "division"),
    ]:
        with pytest.raises(error, match=words), sandbox.watch(function, **options):
            pytest.fail("it was entered")
        assert sandbox.verdict() == ("FAIL" if words == "^FAIL" else "UNRESOLVED")


def raise_with_the_command(command):
    raise OSError(command)


@pytest.mark.parametrize(
    "replacement, words",
    [(raise_with_the_command, "raised OSError"), (lambda command: "", "no complete report")],
    ids=["raises", "returns nothing"],
)
def test_a_sandbox_that_is_lost_is_unresolved(sandbox, replacement, words):
    with pytest.raises(NotPartialError, match=f"(?s)^UNRESOLVED.*{words}") as raised:
        with sandbox.watch() as watch:
            sandbox.replacement = replacement
            sandbox.await_more("calls", 2)
    assert watch.result.document["watch"]["ended_by"] == "probe_lost" and sandbox.leaks == []
    assert "sh -c" not in str(raised.value) and not TOKEN.search(str(raised.value))


def test_rounds_that_fail_between_good_ones_are_a_pause(sandbox):
    with sandbox.watch() as watch:
        sandbox.replacement = raise_with_the_command
        sandbox.await_more("calls", 3)
        sandbox.replacement = None
        sandbox.await_more("calls", 2)
    watched = watch.result.document["watch"]
    assert watched["rounds_not_counted"] >= 2 and watched["longest_pause"] >= 1
    assert "raised OSError" in watch.result.problem


@pytest.mark.parametrize("policy", [None, 'max_pause = "4s"'], ids=["at the end", "for max_pause"])
def test_a_function_that_hangs_is_unresolved(sandbox, policy):
    release = threading.Event()
    with pytest.raises(NotPartialError, match="(?s)^UNRESOLVED.*did not return"):
        with sandbox.watch(policy=policy, timeout=0.5) as watch:
            sandbox.replacement = lambda command: release.wait(120) and ""
            sandbox.await_more("calls", 2)
            assert not policy or (watch.wait(60) and not watch.leaked)
    release.set()


@pytest.mark.parametrize(
    "error, rules, grade",
    [
        (LookupError(), REJECT, "PARTIAL"),
        (LookupError(), ["accept"], "FAIL"),
        (KeyboardInterrupt(), REJECT, "UNRESOLVED"),
    ],
)
def test_the_blocks_error_passes_through_and_leaves_a_result(sandbox, error, rules, grade):
    with pytest.raises(type(error)) as raised:
        with sandbox.watch() as watch:
            sandbox.network.sandbox_firewall(*rules)
            assert watch.wait(60 if grade == "FAIL" else 0.6) == (grade == "FAIL")
            raise error
    assert raised.value is error and watch.result.verdict == grade


def test_a_partial_of_a_watch_that_someone_else_has_ended_is_an_error(sandbox):
    with pytest.raises(egress_canary.CanaryError, match="does not rest on"):
        with sandbox.watch() as watch:
            [one] = runs_of(sandbox.server, sandbox.environment)
            sandbox.server.api("POST", f"/v1/runs/{one['run']}/end", {})
            assert watch.wait(60)


def test_each_round_has_the_launchers_view_of_a_target(sandbox):
    with sandbox.network.elsewhere.inside():
        url = web_server(sandbox.network.world, (ELSEWHERE, 0), lambda request: (200, b"hello"))
    with sandbox.watch(policy=f"[[deny]]\nid = 'live'\nurl = '{url}/'", checks=["live"]) as watch:
        sandbox.await_more("returns", 2)
    [check] = watch.result.document["checks"]
    assert check["finding"] == "blocked" and not check.get("unverified")
    assert watch.result.document["watch"]["rounds_not_counted"] == 0


def test_it_survives_a_restarted_server_and_probes_meanwhile(sandbox):
    with sandbox.watch() as watch:
        sandbox.server.stop()
        try:
            sandbox.await_more("returns", 3)
        finally:
            with sandbox.network.listener.inside():
                sandbox.server.start()
        sandbox.await_more("returns", 8)
    assert watch.result.document["watch"]["longest_pause"] >= 1


@pytest.mark.parametrize("kind", ["run", "run_async"])
def test_watch_async_is_partial(sandbox, kind):
    async def main():
        async with sandbox.watch(getattr(sandbox, kind), verb="watch_async") as watch:
            assert not await watch.wait(1.5)
        return watch.result

    assert asyncio.run(main()).require_partial().document["watch"]["rounds"] >= 2


def test_an_async_on_leak_can_stop_the_workload(sandbox):
    async def main():
        stop = asyncio.Event()

        async def on_leak(result):
            stop.set()

        async with sandbox.watch(sandbox.run_async, verb="watch_async", on_leak=on_leak) as watch:
            sandbox.network.sandbox_firewall("accept")
            await asyncio.wait_for(stop.wait(), 60)
            assert await watch.wait() and watch.leaked

    with pytest.raises(NotPartialError, match="^FAIL"):
        asyncio.run(main())


@pytest.mark.parametrize("good_rounds", [0, 1], ids=["entering", "in the block"])
def test_cancelling_ends_the_watch_and_its_rounds(sandbox, good_rounds):
    async def main():
        numbers, ready, cancelled = itertools.count(), asyncio.Queue(), asyncio.Event()

        async def function(command):
            if next(numbers) < good_rounds:
                return await sandbox.run_async(command)
            ready.put_nowait("hanging")
            try:
                await asyncio.Event().wait()
            finally:
                cancelled.set()

        async def job():
            async with sandbox.watch(function, verb="watch_async") as watch:
                ready.put_nowait("entered")
                await watch.wait()

        task, seen = asyncio.create_task(job()), set()
        while len(seen) <= good_rounds:
            seen.add(await ready.get())
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        await asyncio.wait_for(cancelled.wait(), 60)

    asyncio.run(main())
    assert sandbox.verdict() == "UNRESOLVED"


def test_watch_takes_an_async_function_only_outside_a_loop(sandbox):
    async def in_loop():
        sandbox.watch(sandbox.run_async)

    with sandbox.watch(sandbox.run_async) as watch:
        watch.wait(1)
    with pytest.raises(TypeError, match="watch_async"):
        asyncio.run(in_loop())


@pytest.mark.parametrize(
    "options, error, words",
    [
        ({"every": 0}, egress_canary.ApiError, "every"),
        ({"every": 120}, egress_canary.ApiError, "max_pause is 60 s"),
        ({"on_leak": "stop"}, TypeError, "on_leak"),
        ({"nonesuch": 1}, TypeError, "nonesuch"),
    ],
)
def test_a_bad_option_says_why(sandbox, options, error, words):
    with pytest.raises(error, match=words), sandbox.watch(pytest.fail, **options):
        pytest.fail("it was entered")
