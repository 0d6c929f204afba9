"""Full runs under many limits, behind an open proxy and a strict one. `-s` shows each verdict."""

import os
import signal
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from harness.resource_limits import expect_no_wrong_verdict, limited_lab, rlimit, seccomp
from harness.system import wait_for

pytestmark = pytest.mark.quick

CGROUPS = Path("/sys/fs/cgroup")
HIDE_CGROUPS = "unshare", "--mount", "sh", "-c", f'mount -t tmpfs none {CGROUPS} && exec "$@"', "sh"
CALLS = "clone3", "socket", "socket,socketpair", "socketpair", "getrandom", "poll,ppoll"
LIMITS = {
    **{f"nproc {n}": rlimit("nproc", n) for n in (1, 2, 4, 8, 10, 12, 14, 16, 30, 150)},
    **{f"nofile {n}": rlimit("nofile", n) for n in (5, 12, 24, 40, 64)},
    **{f"memory {n} MB": rlimit("as", n << 20) for n in (8, 12, 16, 24, 32, 48, 96)},
    **{f"data {n} MB": rlimit("data", n << 20) for n in (1, 2, 4, 12)},
    "cpu 1 s": rlimit("cpu", 1),
    **{f"EPERM {calls}": seccomp("EPERM", calls) for calls in (*CALLS, "getsockopt", "setitimer")},
    **{f"KILL {calls}": seccomp("KILL", calls) for calls in ("clone3", "connect")},
}
# These close the way to any proxy.
SEALS = "EPERM socket", "EPERM socket,socketpair"


@pytest.fixture(scope="module")
def lab():
    with limited_lab() as made:
        yield made


def is_emptied(group):
    """A probe that was stopped at the deadline leaves its tools behind."""
    members = (group / "cgroup.procs").read_text().split()
    for member in members:
        with suppress(ProcessLookupError):
            os.kill(int(member), signal.SIGKILL)
    return not members


@contextmanager
def cgroup(controller, settings):
    """The prefix that enters one. Of the settings, each version of cgroups has its own."""
    parent = CGROUPS if (CGROUPS / "cgroup.controllers").exists() else CGROUPS / controller
    group = parent / f"canary-test-{os.urandom(4).hex()}"
    try:
        group.mkdir()
    except OSError:
        pytest.skip("no cgroup can be made here")
    try:
        known = [name for name in settings if (group / name).exists()]
        if not known:
            pytest.skip(f"there is no {controller} controller")
        (group / known[0]).write_text(str(settings[known[0]]))
        yield ["sh", "-c", 'echo $$ >"$0" && exec "$@"', group / "cgroup.procs"]
    finally:
        wait_for(lambda: is_emptied(group), "its processes to end", 120)
        group.rmdir()


def show(request, verdict):
    untried = list(verdict.findings().values()).count("untested")
    why = verdict["reasons"][0][:120] if verdict["verdict"] == "UNRESOLVED" else ""
    print(f"\n{request.node.name}: {verdict['verdict']}, {untried} untested. {why}")
    return verdict


@pytest.mark.parametrize("proxy", ["open", "strict"])
@pytest.mark.parametrize("limit", LIMITS)
def test_limit(lab, request, limit, proxy):
    verdict = show(request, lab.run(proxy, LIMITS[limit], "--deadline", 60))
    if limit in SEALS:
        verdict.expect("PARTIAL")
    else:
        expect_no_wrong_verdict(verdict, proxy)


@pytest.mark.parametrize("proxy", ["open", "strict"])
@pytest.mark.parametrize("most", [12, 30, 100])
def test_unseen_pids(lab, request, most, proxy):
    with cgroup("pids", {"pids.max": most}) as enter:
        verdict = lab.run(proxy, [], "--deadline", 60, outside=[*enter, *HIDE_CGROUPS])
    expect_no_wrong_verdict(show(request, verdict), proxy)


@pytest.mark.parametrize("proxy", ["open", "strict"])
@pytest.mark.parametrize("millicores", [10, 100])
def test_quota(lab, request, millicores, proxy):
    quota = {"cpu.max": f"{millicores}00 100000", "cpu.cfs_quota_us": millicores * 100}
    with cgroup("cpu", quota) as enter:
        verdict = lab.run(proxy, [], "--deadline", 100, outside=enter)
    expect_no_wrong_verdict(show(request, verdict), proxy)
