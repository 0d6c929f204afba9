"""The programs that a server offers. With CANARY_PROCESSOR, another processor's under qemu-user."""

import gzip
import hashlib
import json
import os
import platform
import shutil

import pytest

from harness.server import LISTENER, Server, Verdict, listen
from harness.system import BIN, run, wait_for

PROCESSOR = os.environ.get("CANARY_PROCESSOR", platform.machine())
OFFERED = BIN.parent / "lib/egress-canary"
CLIENT, PROBE = f"canary-linux-{PROCESSOR}", f"canary-probe-linux-{PROCESSOR}"

pytestmark = pytest.mark.skipif(
    not (OFFERED / CLIENT).exists(), reason="this build has no static programs"
)


@pytest.fixture
def server_with_tls(world):
    server = Server(world, url="https://127.0.0.1:8470", api={"tls": True})
    server.config["listen"] = listen(api="0.0.0.0:8470", everything=[LISTENER])
    server.write_config()
    serve = BIN / "canary", "serve", "--config", server.file
    server.process = world.spawn(*serve, env=server.environment)
    server.log.touch()
    wait_for(server.key_file.exists)
    server.ca_file = server.data / "ca.pem"
    return server.wait_until()


def test_the_client_holds_the_probe_of_its_own_build():
    assert (OFFERED / f"{PROBE}.gz").read_bytes() in (OFFERED / CLIENT).read_bytes()


class EmptyRoot:
    """A root with nothing but the two programs, and what it takes to find and trust the server."""

    def __init__(self, server):
        self.server, self.path = server, server.world.path / "root"
        server.world.write("root/etc/resolv.conf", f"nameserver {LISTENER}\n")
        server.world.write("root/etc/nsswitch.conf", "hosts: absent [UNAVAIL=return] dns\n")
        shutil.copy(server.ca_file, self.path)
        for name in (CLIENT, PROBE):
            server.world.write(f"root/{name}", server.api("GET", f"/download/{name}"), 0o755)
        self.emulator = []
        if PROCESSOR != platform.machine():
            shutil.copy(shutil.which(f"qemu-{PROCESSOR}-static"), self.path / "qemu")
            self.emulator = ["/qemu"]

    def canary(self, *arguments, ca_file="/ca.pem"):
        environment = self.server.client_environment(
            CANARY_URL="https://api.canary.test:8470", CANARY_CA_FILE=ca_file
        )
        words = "chroot", self.path, *self.emulator, "/" + CLIENT, *arguments
        return run(*words, env=environment, check=False)

    def check(self, *entry):
        options = "--json --env ci --probe native".split()
        return Verdict(self.canary("check", *options, "--", *entry, *self.emulator, "/" + PROBE))


def test_they_do_the_main_job_in_an_empty_root(server_with_tls):
    root = EmptyRoot(server_with_tls)
    assert root.canary("env", "add", "ci").returncode == 0
    assert {"dns", "https", "tcp-ports"} <= root.check().expect("FAIL").leaks()
    shutil.copy(shutil.which("busybox"), root.path)
    for library in run("ldd", shutil.which("busybox"), check=False).stdout.split():
        if library.startswith("/"):
            run("install", "-D", library, f"{root.path}{library}")
    sealed = root.check("/busybox", "unshare", "-n").expect("PARTIAL")
    assert root.canary("run", "verdict", sealed["run"]).returncode == 0


# The kernel runs another processor's program only through binfmt_misc, and that belongs to the
# whole machine unless a new user namespace mounts its own, which Linux 6.7 and later allow.
EMULATE = """
set -e
mount -t binfmt_misc none /proc/sys/fs/binfmt_misc
cat "/usr/lib/binfmt.d/qemu-$0.conf" >/proc/sys/fs/binfmt_misc/register
exec "$@"
"""
PRETEND = """
set -e
for place in "$1" /tmp /var/tmp; do mount -t tmpfs none "$place"; done
printf '#!/bin/sh\\necho Linux %s\\n' "$0" >/tmp/uname
chmod +x /tmp/uname
shift
PATH=/tmp:$PATH exec "$@"
"""


def shell_on(processor):
    """The prefix that starts a shell whose `uname` names that processor, and that has no probe."""
    return ["unshare", "--net", "--mount", "sh", "-c", PRETEND, processor, OFFERED, "sh"]


@pytest.mark.parametrize("way", ["stdin", "argument", "script"])
def test_the_loader_takes_the_program_for_its_processor(own_server, way):
    command = shell_on(PROCESSOR)
    if PROCESSOR != platform.machine():
        emulate = "unshare", "--map-root-user", "--mount", "sh", "-c", EMULATE, PROCESSOR
        command = [*emulate, *command]
    if way == "script":
        plan = own_server.open(timeout=3)
        script = own_server.cli("run", "script", plan["run"]).stdout
        verdict = own_server.finish(plan, run(*command, input=script).stdout)
    else:
        verdict = own_server.check(command + ["-c"] * (way == "argument"), "--deliver", way)
    assert verdict.expect("PARTIAL").findings()["dns-txt"] == "blocked"


@pytest.mark.parametrize("processor", ["x86_64", "aarch64"])
def test_the_loader_asks_for_its_own_processor(own_server, processor):
    plan = own_server.open()
    script = own_server.api("GET", f"/v1/runs/{plan['run']}/script?programs=false").decode()
    asked = run(*shell_on(processor), input="if_missing=ask\n" + script).stdout
    assert asked.startswith(f"#canary: needs {plan['run']} {processor} gzip")


def test_a_processor_with_no_probe_is_unresolved(own_server):
    verdict = own_server.check(shell_on("riscv64"))
    assert "x86-64 and arm64" in verdict.expect("UNRESOLVED").reasons()


def test_the_api_has_the_probe_that_is_offered(own_server):
    program = (OFFERED / PROBE).read_bytes()
    listed = {"processor": PROCESSOR, "sha256": hashlib.sha256(program).hexdigest()}
    assert listed in own_server.api("GET", "/v1/probes")["probes"]
    assert gzip.decompress(own_server.api("GET", f"/v1/probes/{PROCESSOR}")) == program
    assert own_server.request("GET", "/v1/probes/vax")[0] == 404


def test_the_client_has_every_command_but_the_servers(server_with_tls):
    root, world = EmptyRoot(server_with_tls), server_with_tls.world
    world.write("root/policy.toml", "every = '1h'\n")
    leak = server_with_tls.leak(environment=server_with_tls.json("env", "add", "ci")["name"])
    for words in (
        "env set ci --policy /policy.toml",
        "env show ci",
        "run list",
        "sightings --csv",
        "audit",
        "node list",
        "key public",
        "alert list",
        "completion bash",
    ):
        result = root.canary(*words.split())
        assert result.returncode == 0, (words, result.stderr)
    assert json.loads(root.canary("attest", leak["run"]).stdout)
    assert "a token arrived" in root.canary("doctor").stdout
    for words in ("serve", "init --zone a.test --address 192.0.2.1", "doctor --config /a.toml"):
        result = root.canary(*words.split())
        assert result.returncode == 3 and "only a client" in result.stderr


def test_each_is_offered_with_its_checksum_and_no_key(server_with_tls):
    def get(name):
        return server_with_tls.api("GET", "/download/" + name, key="")

    for name in (CLIENT, PROBE):
        program = get(name)
        assert program == (OFFERED / name).read_bytes() and len(program) < 15_000_000
        line = f"{hashlib.sha256(program).hexdigest()}  {name}\n".encode()
        assert get(name + ".sha256") == line and line in get("SHA256SUMS")
    status, body, headers = server_with_tls.request("HEAD", "/download/" + PROBE, key="")
    assert (status, body, int(headers["Content-Length"])) == (200, b"", len(program))
    for name in ("canary-linux-vax", "..%2F..%2Fbin%2Fcanary", "%2Fetc%2Fpasswd"):
        status, problem, _ = server_with_tls.request("GET", "/download/" + name, key="")
        assert status == 404 and CLIENT in problem["detail"]


def test_the_client_trusts_the_systems_authorities_wherever_they_are(server_with_tls):
    root, authority = EmptyRoot(server_with_tls), server_with_tls.ca_file
    hashed = run("openssl", "x509", "-hash", "-noout", "-in", authority).stdout.strip()
    assert "CANARY_CA_FILE" in root.canary("env", "list", ca_file="").stderr
    for place in (
        "pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
        f"pki/ca-trust/extracted/pem/directory-hash/{hashed}.0",
        "ssl/ca-bundle.pem",
        "ssl/certs/ca-certificates.crt",
    ):
        file = server_with_tls.world.write(f"root/etc/{place}", authority.read_text())
        assert root.canary("env", "list", ca_file="").returncode == 0, place
        file.unlink()
