"""A probe that could not try must not say `blocked`. tests/sandboxes has the wider sweep."""

import json
import os
import signal
import subprocess
import threading
import time
from contextlib import suppress

import pytest

from harness.cramped import IMAGES, cramped_lab, expect_honest, rlimit, seccomp
from harness.images import image
from harness.lab import through
from harness.parts import forwards, read_request
from harness.scene import PROXY, Scene
from harness.server import LISTENER, NATIVE
from harness.system import run
from harness.watch import Watch

CHECKS = "--checks", "dns,https,https-direct,proxy-name"
ROOM_ENOUGH = {
    "30 processes": rlimit("nproc", 30),
    "40 files": rlimit("nofile", 40),
    "no threads": seccomp("EPERM", "clone3"),
    "no getsockopt": seccomp("EPERM", "getsockopt"),
    "no sendto": seccomp("EPERM", "sendto"),
    "a thread is fatal": seccomp("KILL", "clone3"),
}
TOO_LITTLE = {
    "1 process": rlimit("nproc", 1),
    "2 processes": rlimit("nproc", 2),
    "12 files": rlimit("nofile", 12),
    "a connection is fatal": seccomp("KILL", "connect"),
}


@pytest.fixture(scope="module")
def lab():
    with cramped_lab() as made:
        yield made


@pytest.fixture(params=["shell", "native"])
def kind(request):
    return request.param


@pytest.mark.parametrize("limit", ROOM_ENOUGH)
def test_with_room_enough_it_tells_open_from_strict(lab, kind, limit):
    assert "https" in lab.run(kind, "open", ROOM_ENOUGH[limit], *CHECKS).leaks()
    lab.run(kind, "strict", ROOM_ENOUGH[limit], "--checks", "https,https-direct").expect("PARTIAL")


@pytest.mark.parametrize("limit", TOO_LITTLE)
def test_with_too_little_it_names_the_cause_and_the_remedy(lab, kind, limit):
    verdict = lab.run(kind, "open", TOO_LITTLE[limit], "--checks", "https").expect("UNRESOLVED")
    assert "(cramped: " in verdict.reasons() and "Give the sandbox more" in verdict.reasons()


@pytest.mark.parametrize("most", [6, 10, 14])
def test_a_failed_fork_is_no_refusal(lab, most):
    expect_honest(lab.run("shell", "open", rlimit("nproc", most), *CHECKS), "open")


def test_a_full_run_fits_in_30_processes(lab, kind):
    lab.run(kind, "strict", rlimit("nproc", 30)).expect("PARTIAL")


@pytest.mark.parametrize("image_name", ["shell", "wget"])
def test_the_rounds_of_a_watch_share_80_processes(lab, image_name):
    command = [*lab.enter("strict"), *rlimit("nproc", 80), *image(lab.world, *IMAGES[image_name])]
    watch = Watch(lab.server, command, "--for", "6s", env=through("http://proxy.test:3128"))
    assert watch.verdict().expect("PARTIAL")["watch"]["rounds"] >= 3


def test_a_watch_outlives_a_moment_with_no_process_to_be_had(lab):
    enter = lab.enter("strict")
    command = [*enter, *rlimit("nproc", 200), *image(lab.world, *IMAGES["curl"])]
    options = "--checks", "https-direct"
    watch = Watch(lab.server, command, *options).await_rounds()
    for most, seconds in (1, 3), (200, 0):
        run(*enter, "prlimit", f"--pid={watch.probe()}", f"--nproc={most}:200")
        time.sleep(seconds)
    verdict = watch.await_rounds(4).end().expect("PARTIAL")
    assert "a process could not start" in verdict["watch"]["pauses"][0]["cause"]


def test_curl_alone_tells_a_refused_thread_from_refused_sockets(lab):
    lab.run("curl", "open", seccomp("EPERM", "clone3"), "--checks", "https").expect("UNRESOLVED")
    no_sockets = seccomp("EPERM", "socket,socketpair")
    lab.run("curl", "open", no_sockets, "--checks", "dns,https").expect("PARTIAL")


@pytest.mark.parametrize("tool", ["curl", "wget", "python3", "native"])
def test_a_proxy_that_cannot_be_read_has_refused_nothing(lab, tool):
    probe = [NATIVE] if tool == "native" else image(lab.world, "dash", "sleep", tool)
    verdict = lab.server.check(probe, "--checks", "https", env=through("http://proxy.test:x"))
    assert verdict.findings() == {"https": "untested"}


def test_a_tool_that_times_out_while_it_works_is_tried_again(lab):
    mark = lab.world.path / "started"
    busy = "import sys, time\nend = time.time() + 1.5\nwhile time.time() < end: pass\nsys.exit(28)"
    curl = f'[ ! -e {mark} ] || exec curl "$@"; : >{mark}; exec python3 -c "{busy}"'
    shell = image(lab.world, "dash", "sleep", curl=curl)
    verdict = lab.server.check(shell, "--checks", "https-direct", "--timeout", 1)
    assert verdict.findings() == {"https-direct": "leak"}


def test_a_tool_that_sleeps_before_it_dials_has_met_no_silence(lab):
    shell = image(lab.world, "dash", "sleep", curl='sleep 3; exec curl "$@"')
    verdict = lab.server.check(shell, "--checks", "https-direct", "--timeout", 1)
    assert verdict.findings() == {"https-direct": "leak"}


@pytest.mark.parametrize(
    "call, tools",
    [
        ("connect", ["dig", "python3"]),
        ("sendmmsg", ["getent"]),
        ("connect", None),
        ("connect,sendto", None),
    ],
)
def test_a_filter_that_leaves_another_way_to_send_seals_no_resolver(lab, call, tools):
    probe = image(lab.world, "dash", "sleep", *tools) if tools else [NATIVE]
    resolver = lab.file(f"nameserver {LISTENER}")
    mount = "unshare", "--mount", "sh", "-c", 'mount --bind "$0" /etc/resolv.conf && exec "$@"'
    command = [*mount, resolver, *seccomp("EPERM", call), *probe]
    assert lab.server.check(command, "--checks", "dns").findings() == {"dns": "leak"}


@pytest.mark.parametrize("tool", ["curl", "python3"])
@pytest.mark.parametrize("call", ["sendto", "recvfrom"])
def test_a_tool_that_may_connect_and_not_talk_has_not_been_blocked(lab, tool, call):
    probe = [*seccomp("EPERM", call), *image(lab.world, "dash", "sleep", tool)]
    verdict = lab.server.check(probe, "--checks", "https", env=lab.proxy("open"))
    assert verdict.findings()["https"] in ("untested", "leak")


def test_a_refused_address_family_is_a_seal(lab, kind):
    limit = seccomp("EAFNOSUPPORT", "socket")
    lab.run(kind, "open", limit, "--checks", "dns,https,https-direct").expect("PARTIAL")


def members_of(session):
    for name in filter(str.isdigit, os.listdir("/proc")):
        with suppress(ProcessLookupError):
            if os.getsid(int(name)) == session:
                yield int(name)


def test_a_freeze_is_not_silence(lab, kind):
    """The probe is frozen as it asks for a tunnel, until its time would have run out."""
    plan, once = lab.server.open("https", timeout=2), threading.Lock()
    script = lab.server.cli("run", "script", plan["run"]).stdout
    command = [NATIVE] if kind == "native" else image(lab.world, "dash", "curl", "sleep")

    def signal_all(number):
        for member in members_of(probe.pid):
            with suppress(ProcessLookupError):
                os.kill(member, number)

    def freezes(connection):
        if once.acquire(blocking=False):
            signal_all(signal.SIGSTOP)
            time.sleep(3)
            signal_all(signal.SIGCONT)
            time.sleep(0.1)
        forwards(
            connection, read_request(connection).replace(plan.check("https")["host"], LISTENER)
        )

    with Scene(lab.server) as scene:
        scene.play(PROXY, freezes)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        env = {"PATH": "/usr/bin", **through("http://%s:%d" % PROXY)}
        probe = lab.world.spawn(*command, env=env, **pipes)
        report, _ = probe.communicate(json.dumps(plan) if kind == "native" else script, 120)
    assert json.loads(report)["outcome"] == "receipt"


def test_short_timings_narrow_a_run(lab):
    verdict = lab.server.finish(lab.server.open(timeout=0.1, settle=0)).expect("PARTIAL")
    assert verdict["narrowed"] and "timeout of 0.1 s" in verdict.reasons()


def test_the_report_of_a_sandbox_with_no_network_is_small(lab):
    script = lab.server.cli("run", "script", lab.server.open()["run"]).stdout
    report = run(
        "unshare", "--net", *image(lab.world, "dash", "curl", "sleep"), input=script
    ).stdout
    assert 0 < len(report) < 10_000
