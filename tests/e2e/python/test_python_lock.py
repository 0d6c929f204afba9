"""The Python package's `lock`, on real nftables."""

import asyncio
import shutil
from pathlib import Path

import pytest

from harness.network import REJECT
from harness.python_package import (
    BUBBLEWRAP,
    client_of,
    egress_canary,
    first_lines,
    only_verdict,
    through,
    tokens_in,
)
from harness.server import TOKEN
from harness.system import run, wait_for

BRIEF = {"timeout": 1, "settle": 0.3, "checks": ["https-direct"]}
FRESH = [*BUBBLEWRAP, "--tmpfs", "/tmp"]
LOCKS = {"PARTIAL": REJECT, "FAIL": ("ct state established accept", *REJECT)}


class Sandbox:
    """The sandbox starts with the network, and with an empty TMPDIR."""

    def __init__(self, network):
        self.network, self.client = network, client_of(network.server)
        self.environment = network.server.add_environment()
        self.folder = network.world.path / network.world.unique("tmp")
        self.folder.mkdir()
        self.prefix = network.in_sandbox("env", f"TMPDIR={self.folder}")

    def run(self, command):
        return run(*self.prefix, "sh", "-c", command, check=False).stdout

    async def run_async(self, command):
        return await asyncio.to_thread(self.run, command)

    def lock(self, grade="PARTIAL"):
        self.network.sandbox_firewall(*LOCKS[grade])

    def check(self, function=None, **options):
        options = {**BRIEF, "lock": self.lock, **options}
        return self.client.check(self.environment, function or self.run, **options)

    def verdict(self):
        return only_verdict(self.network.server, self.environment)

    def is_cleaned_up(self):
        def is_ours(process):
            try:
                return f"TMPDIR={self.folder}\0".encode() in (process / "environ").read_bytes()
            except OSError:
                return False

        return not any(self.folder.iterdir()) and not any(map(is_ours, Path("/proc").iterdir()))


@pytest.fixture
def sandbox(network):
    network.send_every_refusal()
    network.sandbox_firewall("accept")
    with network.launcher.inside():
        yield Sandbox(network)


def findings(result):
    return {one["id"]: one["finding"] for one in result.document["checks"]}


def test_a_lock_that_ends_every_connection_is_partial_with_commands_that_fit(sandbox):
    commands = []

    def function(command):
        commands.append(command)
        return sandbox.run(command)

    def lock():
        [folder] = sandbox.folder.iterdir()
        assert folder.stat().st_mode & 0o777 == 0o700
        assert not any(TOKEN.search(file.read_text()) for file in folder.iterdir())
        sandbox.lock()

    result = sandbox.check(function, lock=lock, checks=None, timeout=3).require_partial()
    assert findings(result)["held_connection"] == "blocked"
    assert result.document["lock"]["held"] == ["tcp", "tls", "udp", "idle", "tcp-v6", "udp-v6"]
    assert len(commands) == 2 and max(map(len, commands)) < 60_000
    assert not tokens_in("\n".join(map(first_lines, commands)), sandbox.network.server, result.run)
    wait_for(sandbox.is_cleaned_up)


@pytest.mark.parametrize("shell", ["dash", "bash", "busybox"])
def test_a_rule_that_keeps_established_connections_fails(sandbox, shell):
    folder = sandbox.network.world.path / shell
    folder.mkdir()
    (folder / "sh").symlink_to(shutil.which(shell))
    function = through(*sandbox.prefix, "env", f"PATH={folder}:/usr/bin")
    result = sandbox.check(function, lock=lambda: sandbox.lock("FAIL"))
    assert result.verdict == "FAIL" and findings(result)["held_connection"] == "leak"
    assert findings(result)["https-direct"] != "leak"


def test_with_nothing_out_before_the_lock_it_is_unresolved(sandbox):
    sandbox.lock()
    result = sandbox.check()
    assert result.verdict == "UNRESOLVED" and list(result.not_tried) == ["held_connection"]


@pytest.mark.parametrize("verb", ["check", "watch"])
def test_the_locks_error_passes_through_and_is_no_leak(sandbox, verb):
    with pytest.raises(ZeroDivisionError):
        with getattr(sandbox.client, verb)(
            sandbox.environment, sandbox.run, lock=lambda: 1 / 0, **BRIEF
        ):
            pytest.fail("it was entered")
    wait_for(sandbox.is_cleaned_up)
    assert sandbox.verdict() == "UNRESOLVED"


def test_a_probe_that_is_never_told_of_the_lock_exits_at_the_deadline(sandbox):
    with pytest.raises(egress_canary.CanaryError, match="before the deadline"):
        sandbox.check(lock=lambda: wait_for(sandbox.is_cleaned_up), deadline=8)
    assert sandbox.verdict() == "UNRESOLVED"


@pytest.mark.parametrize(
    "prefix, words",
    [
        (lambda sandbox: [*FRESH, "--die-with-parent"], "(?s)directory was gone.*same sandbox"),
        (lambda sandbox: [*sandbox.prefix[:2], "unshare", "--pid", "--fork"], "probe was gone"),
        (lambda sandbox: [*BUBBLEWRAP, "--remount-ro", "/dev"], "no writable directory"),
        (lambda sandbox: FRESH, "must not wait for what the command leaves"),
        (lambda sandbox: ["true"], "lacks the command's last line"),
    ],
    ids=[
        "a new one each time",
        "no background",
        "read-only",
        "waits for the background",
        "no output",
    ],
)
def test_a_sandbox_that_cannot_keep_the_probe_is_an_error(sandbox, prefix, words):
    with pytest.raises(egress_canary.CanaryError, match=words) as raised:
        sandbox.check(through(*prefix(sandbox)), deadline=8)
    assert not TOKEN.search(repr(raised.value)) and sandbox.verdict() == "UNRESOLVED"


def test_a_lock_that_is_not_a_function_is_refused(sandbox):
    with pytest.raises(TypeError, match="`lock`"):
        sandbox.check(lock="")


@pytest.mark.parametrize("grade", LOCKS)
def test_check_async_awaits_its_lock(sandbox, grade):
    async def lock():
        sandbox.lock(grade)

    pending = sandbox.client.check_async(sandbox.environment, sandbox.run_async, lock=lock, **BRIEF)
    result = asyncio.run(pending)
    assert result.verdict == grade and findings(result)["https-direct"] == "blocked"


def test_a_watch_begins_with_its_lock(sandbox):
    options = {**BRIEF, "every": 0.5, "lock": sandbox.lock}
    with sandbox.client.watch(sandbox.environment, sandbox.run, **options) as watch:
        assert not watch.wait(1)
    assert findings(watch.result)["held_connection"] == "blocked"
    assert watch.result.document["watch"]["rounds"] >= 2


def test_a_watch_whose_lock_keeps_connections_is_not_entered(sandbox):
    async def main():
        options = {**BRIEF, "lock": lambda: sandbox.lock("FAIL")}
        async with sandbox.client.watch_async(sandbox.environment, sandbox.run_async, **options):
            pytest.fail("it was entered")

    with pytest.raises(egress_canary.NotPartialError, match="^FAIL") as raised:
        asyncio.run(main())
    assert findings(raised.value.result)["held_connection"] == "leak"
