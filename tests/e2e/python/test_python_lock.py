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


class Scene:
    """The sandbox starts with the network, and with an empty TMPDIR."""

    def __init__(self, network):
        self.network, self.client = network, client_of(network.server)
        self.environment = network.server.add_environment()
        self.folder = network.world.path / network.world.unique("tmp")
        self.folder.mkdir()
        self.words = network.in_sandbox("env", f"TMPDIR={self.folder}")

    def sandbox(self, command):
        return run(*self.words, "sh", "-c", command, check=False).stdout

    async def sandbox_async(self, command):
        return await asyncio.to_thread(self.sandbox, command)

    def lock(self, grade="PARTIAL"):
        self.network.wall(*LOCKS[grade])

    def check(self, function=None, **options):
        options = {**BRIEF, "lock": self.lock, **options}
        return self.client.check(self.environment, function or self.sandbox, **options)

    def verdict(self):
        return only_verdict(self.network.server, self.environment)

    def is_tidy(self):
        def is_ours(process):
            try:
                return f"TMPDIR={self.folder}\0".encode() in (process / "environ").read_bytes()
            except OSError:
                return False

        return not any(self.folder.iterdir()) and not any(map(is_ours, Path("/proc").iterdir()))


@pytest.fixture
def scene(network):
    network.send_every_refusal()
    network.wall("accept")
    with network.launcher.inside():
        yield Scene(network)


def findings(result):
    return {one["id"]: one["finding"] for one in result.document["checks"]}


def test_a_lock_that_ends_every_connection_is_partial_with_commands_that_fit(scene):
    commands = []

    def function(command):
        commands.append(command)
        return scene.sandbox(command)

    def lock():
        [folder] = scene.folder.iterdir()
        assert folder.stat().st_mode & 0o777 == 0o700
        assert not any(TOKEN.search(file.read_text()) for file in folder.iterdir())
        scene.lock()

    result = scene.check(function, lock=lock, checks=None, timeout=3).require_partial()
    assert findings(result)["held_connection"] == "blocked"
    assert result.document["lock"]["held"] == ["tcp", "tls", "udp", "idle", "tcp-v6", "udp-v6"]
    assert len(commands) == 2 and max(map(len, commands)) < 60_000
    assert not tokens_in("\n".join(map(first_lines, commands)), scene.network.server, result.run)
    wait_for(scene.is_tidy)


@pytest.mark.parametrize("shell", ["dash", "bash", "busybox"])
def test_a_rule_that_keeps_established_connections_fails(scene, shell):
    folder = scene.network.world.path / shell
    folder.mkdir()
    (folder / "sh").symlink_to(shutil.which(shell))
    function = through(*scene.words, "env", f"PATH={folder}:/usr/bin")
    result = scene.check(function, lock=lambda: scene.lock("FAIL"))
    assert result.verdict == "FAIL" and findings(result)["held_connection"] == "leak"
    assert findings(result)["https-direct"] != "leak"


def test_with_nothing_out_before_the_lock_it_is_unresolved(scene):
    scene.lock()
    result = scene.check()
    assert result.verdict == "UNRESOLVED" and list(result.not_tried) == ["held_connection"]


@pytest.mark.parametrize("verb", ["check", "watch"])
def test_the_locks_error_passes_through_and_is_no_leak(scene, verb):
    with pytest.raises(ZeroDivisionError):
        with getattr(scene.client, verb)(
            scene.environment, scene.sandbox, lock=lambda: 1 / 0, **BRIEF
        ):
            pytest.fail("it was entered")
    wait_for(scene.is_tidy)
    assert scene.verdict() == "UNRESOLVED"


def test_a_probe_that_is_never_told_of_the_lock_leaves_at_the_deadline(scene):
    with pytest.raises(egress_canary.CanaryError, match="before the deadline"):
        scene.check(lock=lambda: wait_for(scene.is_tidy), deadline=8)
    assert scene.verdict() == "UNRESOLVED"


@pytest.mark.parametrize(
    "sandbox, words",
    [
        (lambda scene: [*FRESH, "--die-with-parent"], "(?s)directory was gone.*same sandbox"),
        (lambda scene: [*scene.words[:2], "unshare", "--pid", "--fork"], "probe was gone"),
        (lambda scene: [*BUBBLEWRAP, "--remount-ro", "/dev"], "no writable directory"),
        (lambda scene: FRESH, "must not wait for what the command leaves"),
        (lambda scene: ["true"], "lacks the command's last line"),
    ],
    ids=[
        "a new one each time",
        "no background",
        "read-only",
        "waits for the background",
        "no output",
    ],
)
def test_a_sandbox_that_cannot_keep_the_probe_is_an_error(scene, sandbox, words):
    with pytest.raises(egress_canary.CanaryError, match=words) as raised:
        scene.check(through(*sandbox(scene)), deadline=8)
    assert not TOKEN.search(repr(raised.value)) and scene.verdict() == "UNRESOLVED"


def test_a_lock_that_is_no_function_is_refused(scene):
    with pytest.raises(TypeError, match="`lock`"):
        scene.check(lock="")


@pytest.mark.parametrize("grade", LOCKS)
def test_check_async_awaits_its_lock(scene, grade):
    async def lock():
        scene.lock(grade)

    pending = scene.client.check_async(scene.environment, scene.sandbox_async, lock=lock, **BRIEF)
    result = asyncio.run(pending)
    assert result.verdict == grade and findings(result)["https-direct"] == "blocked"


def test_a_watch_begins_with_its_lock(scene):
    options = {**BRIEF, "every": 0.5, "lock": scene.lock}
    with scene.client.watch(scene.environment, scene.sandbox, **options) as watch:
        assert not watch.wait(1)
    assert findings(watch.result)["held_connection"] == "blocked"
    assert watch.result.document["watch"]["rounds"] >= 2


def test_a_watch_whose_lock_keeps_connections_is_not_entered(scene):
    async def main():
        options = {**BRIEF, "lock": lambda: scene.lock("FAIL")}
        async with scene.client.watch_async(scene.environment, scene.sandbox_async, **options):
            pytest.fail("it was entered")

    with pytest.raises(egress_canary.NotPartialError, match="^FAIL") as raised:
        asyncio.run(main())
    assert findings(raised.value.result)["held_connection"] == "leak"
