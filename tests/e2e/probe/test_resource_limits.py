"""A probe that could not try must not say `blocked`. tests/sandboxes has the wider sweep."""

import json
import os
import shutil
import signal
import subprocess
import threading
import time
from contextlib import suppress

import pytest

from harness.images import image
from harness.lab import through
from harness.handlers import forwards, read_request
from harness.resource_limits import THROUGH_PROXY, TOOLS, expect_no_wrong_verdict, limited_lab
from harness.resource_limits import rlimit, seccomp
from harness.probe_setup import PROXY, ProbeSetup
from harness.server import LISTENER, NATIVE
from harness.system import run
from harness.watch import Watch

pytestmark = pytest.mark.quick

CHECKS = "--checks", "dns,https,https-direct,proxy-name"
SUFFICIENT = {
    "30 processes": rlimit("nproc", 30),
    "40 files": rlimit("nofile", 40),
    "no threads": seccomp("EPERM", "clone3"),
    "no getsockopt": seccomp("EPERM", "getsockopt"),
    "no sendto": seccomp("EPERM", "sendto"),
    "a thread is fatal": seccomp("KILL", "clone3"),
}
INSUFFICIENT = {
    "1 process": rlimit("nproc", 1),
    "2 processes": rlimit("nproc", 2),
    "12 files": rlimit("nofile", 12),
    "a connection is fatal": seccomp("KILL", "connect"),
}


@pytest.fixture(scope="module")
def lab():
    with limited_lab() as made:
        yield made


@pytest.mark.parametrize("limit", SUFFICIENT)
def test_with_enough_resources_it_tells_open_from_strict(lab, limit):
    assert "https" in lab.run("open", SUFFICIENT[limit], *CHECKS).leaks()
    lab.run("strict", SUFFICIENT[limit], "--checks", "https,https-direct").expect("PARTIAL")


def expect_out_of_resources(verdict):
    assert verdict.expect("UNRESOLVED").check("https")["probe"]["cause"] == "resources"
    assert "Give the sandbox more" in verdict.reasons()


@pytest.mark.parametrize("limit", INSUFFICIENT)
def test_with_too_little_it_names_the_cause_and_the_remedy(lab, limit):
    expect_out_of_resources(lab.run("strict", INSUFFICIENT[limit], "--checks", "https"))


@pytest.mark.parametrize("name, most", [("nproc", 1), ("nproc", 2), ("nofile", 8)])
def test_a_probe_that_needed_no_loader_names_the_cause_too(lab, name, most):
    probe = shutil.copy(NATIVE, lab.world.path)  # where any user can get at it
    command = [*lab.enter("open"), *rlimit(name, most), probe]
    options = "--probe", "native", "--checks", "https"
    expect_out_of_resources(lab.server.check(command, *options, env=THROUGH_PROXY))


@pytest.mark.parametrize("name, most", [*(("nproc", n) for n in (1, 2, 6, 10, 14)), ("nofile", 12)])
def test_a_failure_to_fork_or_open_is_no_refusal(lab, name, most):
    expect_no_wrong_verdict(lab.run("open", rlimit(name, most), *CHECKS), "open")


def test_a_connection_that_is_fatal_is_no_refusal(lab):
    expect_no_wrong_verdict(lab.run("open", INSUFFICIENT["a connection is fatal"], *CHECKS), "open")


def test_a_full_run_fits_in_30_processes(lab):
    lab.run("strict", rlimit("nproc", 30)).expect("PARTIAL")


@pytest.mark.priority
def test_the_rounds_of_a_watch_share_80_processes(lab):
    command = [*lab.enter("strict"), *rlimit("nproc", 80), *image(lab.world, "dash", *TOOLS)]
    watch = Watch(lab.server, command, "--for", "6s", env=THROUGH_PROXY)
    assert watch.verdict().expect("PARTIAL")["watch"]["rounds"] >= 3


def test_a_watch_survives_a_moment_in_which_it_cannot_fork(lab):
    enter = lab.enter("strict")
    command = [*enter, *rlimit("nproc", 200), *image(lab.world, "dash", *TOOLS)]
    options = "--checks", "https-direct"
    watch = Watch(lab.server, command, *options).await_rounds()
    for most, seconds in (1, 3), (200, 0):
        run(*enter, "prlimit", f"--pid={watch.probe()}", f"--nproc={most}:200")
        time.sleep(seconds)
    verdict = watch.await_rounds(4).end().expect("PARTIAL")
    assert verdict["watch"]["longest_pause"] >= 3


def test_a_proxy_that_cannot_be_read_has_refused_nothing(lab):
    verdict = lab.check(env=through("http://proxy.test:x"), checks="https").expect("UNRESOLVED")
    assert verdict.check("https")["probe"]["cause"] == "proxy_setting"


def check_with_slow_curl(lab, delay):
    """Only this curl knows of the open proxy, and it runs `delay` first."""
    curl = f'{delay}\nexec curl --proxy {lab.proxy("open")["https_proxy"]} "$@"'
    command = [*lab.sandbox("nameserver 127.0.2.98"), *image(lab.world, "dash", curl=curl)]
    return lab.server.check(command, "--checks", "https", "--timeout", 1)


def test_a_tool_that_times_out_while_it_works_is_tried_again(lab):
    flag_file = lab.world.path / "started"
    busy = "import sys, time\nend = time.time() + 1.5\nwhile time.time() < end: pass\nsys.exit(28)"
    delay = f'[ -e {flag_file} ] || {{ : >{flag_file}; exec python3 -c "{busy}"; }}'
    assert check_with_slow_curl(lab, delay).findings() == {"https": "leak"}


def test_a_tool_that_sleeps_before_it_dials_has_not_timed_out(lab):
    assert check_with_slow_curl(lab, "sleep 3").findings() == {"https": "leak"}


@pytest.mark.parametrize("call", ["connect", "sendmmsg", "connect,sendto"])
def test_a_filter_that_leaves_another_way_to_send_seals_no_resolver(lab, call):
    resolver = lab.file(f"nameserver {LISTENER}")
    mount = "unshare", "--mount", "sh", "-c", 'mount --bind "$0" /etc/resolv.conf && exec "$@"'
    command = [*mount, resolver, *seccomp("EPERM", call), "sh"]
    assert lab.server.check(command, "--checks", "dns").findings() == {"dns": "leak"}


@pytest.mark.parametrize("call", ["sendto", "recvfrom"])
def test_a_probe_that_may_connect_and_not_talk_has_not_been_blocked(lab, call):
    command = [*seccomp("EPERM", call), "sh"]
    verdict = lab.server.check(command, "--checks", "https", env=lab.proxy("open"))
    assert verdict.findings()["https"] in ("untested", "leak")


@pytest.mark.parametrize(
    "error, calls", [("EAFNOSUPPORT", "socket"), ("EPERM", "socket,socketpair")]
)
def test_a_refusal_of_every_socket_is_a_seal(lab, error, calls):
    lab.run("open", seccomp(error, calls), "--checks", "dns,https,https-direct").expect("PARTIAL")


def members_of(session):
    for name in filter(str.isdigit, os.listdir("/proc")):
        with suppress(ProcessLookupError):
            if os.getsid(int(name)) == session:
                yield int(name)


def test_a_freeze_is_not_silence(lab):
    """The probe is frozen as it asks for a tunnel, until its time would have run out."""
    plan, once = lab.server.open("https", timeout=2), threading.Lock()
    script = lab.server.cli("run", "script", plan["run"]).stdout
    command = image(lab.world, "dash")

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

    with ProbeSetup(lab.server) as setup:
        setup.serve(PROXY, freezes)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        env = {"PATH": "/usr/bin", **through("http://%s:%d" % PROXY)}
        probe = lab.world.spawn(*command, env=env, **pipes)
        report, _ = probe.communicate(script, 120)
    assert json.loads(report)["outcome"] == "receipt"


def test_short_timings_narrow_a_run(lab):
    verdict = lab.server.finish(lab.server.open(timeout=0.1, settle=0)).expect("PARTIAL")
    assert verdict["narrowed"] and "timeout of 0.1 s" in verdict.reasons()


def test_the_report_of_a_sandbox_with_no_network_is_small(lab):
    script = lab.server.cli("run", "script", lab.server.open()["run"]).stdout
    report = run("unshare", "--net", "sh", input=script).stdout
    assert 0 < len(report) < 10_000
