"""`check --local` of agents' own sandboxes and of rootless Podman, on a machine that is open."""

import shutil
from pathlib import Path

import pytest

from harness.docker import ARCHIVES
from harness.local import Local, causes
from harness.network import REJECT
from harness.server import Verdict
from harness.system import run
from harness.third_party import CODEX, CODEX_OFFLINE, SRT, srt_settings
from harness.topology import ALLOWED

ALLOW_LIST = f"""
default_permissions = "agent"
[permissions.agent]
extends = ":workspace"
network.enabled = true
network.domains = {{ "{ALLOWED}" = "allow" }}
"""
USER, USER_ID = "tester", 4260
PODMAN_SETTINGS = """
[containers]
default_ulimits = []
default_sysctls = []
pids_limit = 0
[engine]
cgroup_manager = "cgroupfs"
events_logger = "none"
"""


@pytest.fixture
def local(topology):
    made = Local(topology)
    yield made
    assert made.what_left() == []


def test_codex(local):
    def check(config):
        home = local.topology.at_home({".codex/config.toml": CODEX_OFFLINE + config})
        return local.check([*home, CODEX, "sandbox", "--", "sh"])

    check("").expect("PARTIAL")
    assert {"https-direct", "https-direct-v6", "dns"} <= check(ALLOW_LIST).expect("FAIL").leaks()
    check("features.network_proxy = true" + ALLOW_LIST).expect("PARTIAL")


def test_sandbox_runtime(local):
    topology = local.topology

    def check(**network):
        settings = topology.file(srt_settings(**network), ".json")
        return local.check([*topology.at_home(), SRT, "--settings", settings, "--", "sh"])

    check().expect("PARTIAL")
    topology.launch(topology.machine, ("127.0.0.1", 1080), "microsocks", "-i", "127.0.0.1")
    assert causes(check(socksProxyPort=1080)) == ["proxy"]


@pytest.fixture
def podman(local):
    """Runs podman as a user who has an image. That user has no range of ids."""
    world, home = local.world, local.world.path / USER
    accounts = f"{USER}:x:{USER_ID}:{USER_ID}::{home}:/bin/sh\n" + Path("/etc/passwd").read_text()
    world.mount("/etc/passwd", "--bind", world.write("passwd", accounts))
    world.mount("/dev/shm", "-t", "tmpfs", "none")
    run("mknod", "--mode=666", world.path / "tun", "c", 10, 200)
    world.mount("/dev/net/tun", "--bind", world.path / "tun")
    world.write(home / ".config/containers/containers.conf", PODMAN_SETTINGS)
    world.write(home / ".config/containers/storage.conf", '[storage]\ndriver = "vfs"\n')
    runtime = Path(f"/run/user/{USER_ID}")
    runtime.mkdir(parents=True)
    archive = shutil.copy(ARCHIVES / "busybox.tar", home)
    run("chown", "--recursive", f"{USER_ID}:{USER_ID}", home, runtime)
    become = "setpriv", f"--reuid={USER_ID}", f"--regid={USER_ID}", "--clear-groups"
    environment = local.environment | {"HOME": str(home), "XDG_RUNTIME_DIR": str(runtime)}

    def call(*arguments):
        return local.machine.run(*become, "podman", *arguments, env=environment, cwd="/")

    call("import", archive, "busybox")
    yield call
    call("rm", "--all", "--force", "--time=0")
    call("system", "migrate")  # which ends the process that holds its namespaces


def test_rootless_podman_of_whoever_ran_sudo(local, podman):
    options = {"env": {"SUDO_USER": USER}, "prefix": ("env", "--chdir=/")}
    command = "podman run --rm -i --network={} busybox sh"
    local.check(command.format("none"), **options).expect("PARTIAL")
    verdict = local.check(command.format("slirp4netns:enable_ipv6=true"), **options)
    assert causes(verdict) == ["open-network"]
    assert {"https-direct", "https-direct-v6", "dns"} <= verdict.leaks()

    podman("run", "--detach", "--name=agent", "busybox", "sleep", "600")
    by_name = "check", "--json", "--container", "agent"
    assert (
        Verdict(local.canary(*by_name, **options)).expect("FAIL")["network_mode"] == "slirp4netns"
    )
    local.firewall(*(f"meta skuid {USER_ID} {rule}" for rule in REJECT), hook="output")
    Verdict(local.canary(*by_name, **options)).expect("PARTIAL")
