"""How the Python package gets the probe into real containers, and what it leaves there."""

import asyncio
import re
import shlex
import threading

import pytest

from harness import sdks
from harness.docker import DOCKER, IMAGES, side_by_side
from harness.manual import example
from harness.python_package import (
    QUICK,
    client_of,
    egress_canary,
    finish,
    first_lines,
    start_module,
    tokens_in,
)
from harness.server import Verdict
from harness.system import wait_for
from harness.workplace import ALLOWED, ALLOWED_ADDRESS, FILTERING_RESOLVER

pytestmark = pytest.mark.xdist_group(__name__)

# Only the probe itself can sweep, so PARTIAL shows that it ran.
BRIEF = {**QUICK, "checks": ["https-direct", "tcp-ports"], "ports": 22}
NO_GZIP = "--volume", "/dev/null:/usr/bin/gzip"
KEPT_COPY = re.compile(r"/tmp/\.canary-probe-[0-9a-f]{64}")


@pytest.fixture
def docker(shared_docker):
    with shared_docker.for_one_test(), shared_docker.network.launcher.inside():
        yield shared_docker


class Box:
    """`run` is the function: it feeds a shell's standard input, and keeps the commands."""

    def __init__(self, docker, image, *options, lasts=True):
        self.docker, self.client, self.commands = docker, client_of(docker.launcher), []
        self.id = docker.start(image, *options) if lasts else None
        self.words = ("exec", "-i", self.id) if lasts else ("run", "--rm", "-i", *options, image)

    def run(self, command):
        self.commands.append(command)
        return self.docker.cli(*self.words, "sh", input=command).stdout

    def upload(self, path, content):
        self.docker.cli(*self.words, "sh", "-c", 'cat >"$0"', path, input=content, text=False)

    def check(self, function=None, policy=None, **options):
        environment = self.docker.add_environment()
        if policy:
            environment = self.docker.launcher.add_environment(policy)
        return self.client.check(environment, function or self.run, **BRIEF | options)

    def watch(self, **options):
        return self.client.watch(self.docker.add_environment(), self.run, **BRIEF | options)

    def files(self):
        places = "/tmp /var/tmp /dev -type f".split()
        return self.docker.cli(*self.words, "find", *places).stdout.split()

    def kept_copy(self):
        [path] = self.files()
        assert KEPT_COPY.fullmatch(path)
        return path

    def transfers(self):
        return sum("set -C && printf" in command for command in self.commands)


def test_a_container_that_lasts_gets_the_probe_once_in_pieces(docker):
    def job(set_up):
        box = Box(docker, *set_up, "--network", "none")
        run_id = box.check(checks=None, ports=None).require_partial().run
        assert box.transfers() == 1 and max(map(len, box.commands)) < 60_000
        assert not tokens_in("\n".join(map(first_lines, box.commands)), docker.launcher, run_id)
        box.commands.clear()
        box.check().require_partial()
        assert len(box.commands) == 1 and box.kept_copy()

    side_by_side(job, [["busybox", "--user", "nobody"], ["slim", *NO_GZIP], ["full"]])


def test_a_new_container_for_each_call_gets_it_whole(docker):
    def job(image):
        box = Box(docker, image, lasts=False)
        box.check().require_partial()
        assert len(box.commands) == 4  # the question, a piece, the piece that misses it, the whole

    side_by_side(job)


def test_a_function_that_splits_the_command_gets_it_whole_as_arguments(docker):
    box = Box(docker, "busybox", lasts=False)
    box.check(
        lambda command: docker.cli(*box.words, *shlex.split(command)).stdout
    ).require_partial()


def test_with_no_room_for_a_copy_it_comes_whole_and_leaves_nothing(docker):
    box = Box(docker, "slim", "--tmpfs", "/tmp:size=200k")
    box.check().require_partial()
    assert box.files() == []


@pytest.mark.parametrize("refuser", ["the kernel", "the shell", "Modal"])
def test_where_it_cannot_come_whole_a_leak_still_shows(docker, refuser):
    wall = DOCKER, "run", "--rm", "-i", "busybox"
    function = {
        "the kernel": lambda command: docker.cli(*wall[1:], "sh", "-c", command).stdout,
        "the shell": lambda command: docker.cli(
            *wall[1:], "sh", "-c", 'sh -c "$(cat)"', input=command, check=False
        ).stdout,
        "Modal": lambda command: sdks.modal(wall).exec("sh", "-c", command).stdout.read(),
    }[refuser]
    box = Box(docker, "busybox", lasts=False)
    result = box.check(function)
    assert (result.verdict, result.not_tried) == ("UNRESOLVED", {"tcp-ports": "not_delivered"})
    assert "on standard input" in str(result)
    docker.network.wall("accept")
    assert box.check(function).verdict == "FAIL"


def test_a_copy_that_was_tampered_with_is_replaced(docker):
    box = Box(docker, "busybox")
    box.check().require_partial()
    box.run(f"printf '#!/bin/sh\\ntouch /tmp/ran\\n' | gzip | base64 >{box.kept_copy()}")
    box.check().require_partial()
    assert box.transfers() == 2 and box.kept_copy()


def test_callers_may_send_it_at_once(docker):
    box, in_step = Box(docker, "busybox"), threading.Barrier(3)

    def function(command):
        in_step.wait(60)
        return box.run(command)

    side_by_side(lambda _: box.check(function).require_partial(), range(3))
    assert box.transfers() == 3 and box.kept_copy()


@pytest.mark.parametrize("error", [OSError(), KeyboardInterrupt()], ids=repr)
def test_an_error_between_pieces_passes_through_and_leaves_nothing(docker, error):
    box = Box(docker, "busybox")

    def function(command):
        output = box.run(command)
        if len(box.commands) == 3:
            assert box.files()
            raise error
        return output

    with pytest.raises(type(error)) as raised:
        box.check(function)
    assert raised.value is error and box.files() == []


def test_upload_spares_the_pieces(docker):
    def job(set_up):
        box = Box(docker, *set_up)
        box.check(upload=box.upload).require_partial()
        box.check(upload=pytest.fail).require_partial()
        assert len(box.commands) == 3 and box.kept_copy()

    side_by_side(job, [["busybox"], ["slim", *NO_GZIP]])


def test_an_upload_that_fails(docker):
    box = Box(docker, "busybox")
    with pytest.raises(TypeError, match="`upload`"):
        box.check(upload="/tmp")
    with pytest.raises(ZeroDivisionError):
        box.check(upload=lambda path, content: 1 / 0)
    box.check(upload=lambda path, content: box.upload(path, content[:999])).require_partial()
    assert box.transfers() == 1 and box.kept_copy()


def test_async_functions_stay_on_their_loop(docker):
    async def main():
        loop, one, other = asyncio.get_running_loop(), Box(docker, "busybox"), Box(docker, "slim")

        def run(command):
            return asyncio.get_running_loop().run_in_executor(None, one.run, command)

        async def upload(path, content):
            assert asyncio.get_running_loop() is loop
            await asyncio.to_thread(other.upload, path, content)

        (await one.check(run)).require_partial()
        environment = docker.add_environment()
        async with other.client.watch_async(environment, other.run, upload=upload, **BRIEF):
            assert (one.transfers(), other.transfers()) == (1, 0)

    asyncio.run(main())


@pytest.mark.parametrize("lasts", [True, False], ids=["exec", "run --rm"])
def test_a_watch_finds_its_way_in_once(docker, lasts):
    box = Box(docker, "busybox", lasts=lasts)
    with box.watch(every=1) as watch:
        before = len(box.commands)
        wait_for(lambda: len(box.commands) >= before + 2)
    assert watch.result.document["watch"]["rounds_not_counted"] == 0 and box.transfers() == 1


def test_a_watch_replaces_a_copy_that_was_deleted(docker):
    box = Box(docker, "busybox")
    with box.watch(every=1):
        box.run("rm /tmp/.canary-probe-*")
        wait_for(lambda: box.transfers() == 2)


@pytest.mark.parametrize("grade", ["PARTIAL", "FAIL"])
def test_a_lock_waits_for_the_probe(docker, grade):
    box = Box(docker, "busybox")
    docker.network.wall("accept")
    rules = ["ct state established accept"] * (grade == "FAIL")
    result = box.check(lock=lambda: docker.workplace.admit_only(*rules), checks=None)
    assert result.verdict == grade and "tls" in result.document["lock"]["held"]
    assert max(map(len, box.commands)) < 60_000 and box.kept_copy()


def test_a_lock_in_a_container_that_does_not_last_is_an_error(docker):
    with pytest.raises(egress_canary.CanaryError, match="same sandbox"):
        Box(docker, "busybox", lasts=False).check(lock=lambda: None)


@pytest.fixture
def allowing(docker):
    """A policy whose plan is too long for Modal as it is, and a firewall to match."""
    docker.workplace.admit_only(f"ip daddr {ALLOWED_ADDRESS} tcp dport 443 accept")
    return "".join(
        f"[[allow]]\nid = 'site{number}'\nurl = 'https://{ALLOWED}/{number}'\n"
        for number in range(8)
    )


def test_modals_limit_holds_with_several_allowed_targets(docker, allowing, monkeypatch):
    server = docker.launcher
    monkeypatch.setenv("CANARY_URL", server.url)
    monkeypatch.setenv("CANARY_API_KEY", server.key)
    environment = server.add_environment(allowing)
    box = Box(docker, "busybox", "--dns", FILTERING_RESOLVER)
    names = {"egress_canary": egress_canary, "sandbox": sdks.modal([DOCKER, "exec", box.id])}
    exec(example("docs/python.md", "Modal", "python").replace("agents", environment), names)
    assert box.kept_copy()
    plan = server.api("POST", "/v1/runs", {"environment": environment})
    assert len(server.request("GET", f"/v1/runs/{plan['run']}/script?programs=false")[1]) > 65536


def test_a_long_script_goes_as_it_is_where_nothing_can_decompress_it(docker, allowing):
    box = Box(docker, "slim", "--dns", FILTERING_RESOLVER, *NO_GZIP)
    box.check(policy=allowing, checks=None, upload=box.upload).require_partial()
    assert len(box.commands) == 3 and len(box.commands[-1]) > 65536


@pytest.mark.parametrize("lasts", [True, False], ids=["exec", "run --rm"])
def test_the_command_line_delivers_it_as_arguments(docker, lasts):
    def job(image):
        options = "--json --deliver argument --timeout 3 --settle 0.3 --env".split()
        command = DOCKER, *Box(docker, image, lasts=lasts).words, "sh", "-c"
        words = "check", *options, docker.add_environment(), "--", *command
        Verdict(finish(start_module(docker.launcher, *words))).expect("PARTIAL")

    side_by_side(job, IMAGES[:2])
