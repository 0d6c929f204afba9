"""deploy/docker/ under a real Docker daemon on the listener's host, from `up` to a verdict."""

import json
import re

import pytest

from harness.compose import Shell, commands_in
from harness.docker import start_daemon
from harness.network import REJECT, Network
from harness.server import Server
from harness.stand_in_images import load_base_images, load_postgres_image, make_checkout
from harness.system import World, need_root, wait_for

AS_CANARY = "exec", "--user", "canary", "canary"
NET_BIND_SERVICE = 1 << 10


class Deployment(Shell):
    """What a user has after following the comment at the top of compose.yaml."""

    def __init__(self, world):
        self.network, self.checkout = Network(world), make_checkout(world)
        super().__init__(world, self.checkout / "deploy/docker")
        world.hide_machine()
        start_daemon(world, self.network.listener)
        load_base_images(world, self.docker)
        load_postgres_image(world, self.docker)

        config = self.folder / "canary.toml"
        zone = '"canary.example.com"', '"canary.test"\nallow_private = true'
        config.write_text(config.read_text().replace(*zone))
        world.write(self.folder / ".env", "POSTGRES_PASSWORD=word1\n")
        commands = commands_in(self.folder / "compose.yaml")
        _, self.doctor, _, self.new_key = (self.type(line).stdout for line in commands)

        self.server = self.network.server = Server(world)
        self.server.key_file = world.write("key", self.read("/var/lib/canary/admin.key"))

    def read(self, path):
        return self.compose(*AS_CANARY, "cat", path).stdout

    def check_sealed(self):
        self.network.sandbox_firewall(*REJECT)
        return self.network.check("sh").expect("PARTIAL")


@pytest.fixture(scope="module")
def deployment():
    need_root("Docker")
    with World() as world:
        yield Deployment(world)


def test_the_doctor_finds_the_database_and_each_port(deployment):
    assert not re.search("(?m)^failed", deployment.doctor), deployment.doctor
    assert re.search("(?m)^ok +database", deployment.doctor)
    arrived = re.findall(r"a token arrived at (\S+)", deployment.doctor)
    assert arrived == ["dns", "dns-tcp", "http", "https"]


def test_a_sealed_sandbox_is_partial_with_the_key_that_was_printed(deployment):
    key = json.loads(deployment.new_key)["key"]
    deployment.network.sandbox_firewall(*REJECT)
    verdict = deployment.network.check("sh", environment="ci", env={"CANARY_API_KEY": key})
    assert verdict.expect("PARTIAL")["coverage"]["vantage"] == "launcher"
    assert {verdict.findings()[name] for name in ("tcp-ports", "udp-ports", "icmp")} == {"blocked"}


def test_an_open_sandbox_fails(deployment):
    deployment.network.sandbox_firewall("accept")
    verdict = deployment.network.check("sh").expect("FAIL")
    assert {"https-direct", "dns-direct", "icmp"} <= verdict.leaks()


def test_a_sweep_finds_ports_that_the_configuration_does_not_name(deployment):
    deployment.network.sandbox_firewall("tcp dport 4001 accept", "udp dport 4003 accept", *REJECT)
    verdict = deployment.network.check("sh", "--ports", "4000-4004").expect("FAIL")
    assert verdict.ports() == {"tcp-ports": ["4001"], "udp-ports": ["4003"]}


def test_no_thread_of_the_server_keeps_root_or_the_network_capabilities(deployment):
    status = deployment.compose(*AS_CANARY, "sh", "-c", "cat /proc/1/task/*/status").stdout
    assert set(re.findall(r"Uid:\s(.*)", status)) == {"\t".join(["10053"] * 4)}
    held = {int(mask, 16) for mask in re.findall(r"Cap(?:Prm|Eff|Amb):\s(\w+)", status)}
    assert held and held <= {0, NET_BIND_SERVICE}


def test_it_stops_cleanly_and_new_containers_have_the_evidence(deployment):
    before = deployment.check_sealed()
    deployment.compose("stop")
    assert [deployment.inspect(one)["State"]["ExitCode"] for one in ("canary", "database")] == [
        0,
        0,
    ]
    assert "canary" not in deployment.network.listener.run("nft", "list", "tables").stdout
    deployment.compose("down")
    deployment.compose("up", "--detach", "--wait")
    assert deployment.server.verdict(before) == before
    deployment.compose(*AS_CANARY, "canary", "audit")
    deployment.check_sealed()


def test_the_server_may_start_before_the_database_as_after_a_reboot(deployment):
    deployment.compose("stop")
    before = deployment.log("canary")
    deployment.docker("start", deployment.inspect("canary")["Id"])
    wait_for(lambda: "PostgreSQL is away" in deployment.log("canary").removeprefix(before))
    deployment.docker("start", deployment.inspect("database")["Id"])
    wait_for(lambda: deployment.server.request("GET", "/readyz", key="")[0] == 200, "/readyz")
    deployment.check_sealed()


@pytest.mark.parametrize("buildkit", [0, 1])
def test_a_plain_build_gives_the_server_and_the_launcher_adds_the_clients(deployment, buildkit):
    for line in commands_in(deployment.folder / "Dockerfile"):
        deployment.type(f"cd {deployment.checkout} && DOCKER_BUILDKIT={buildkit} {line}")

    def run_in(image, script):
        options = "--rm", "--network", "none", "--entrypoint", "sh"
        return deployment.docker("run", *options, image, "-c", script).stdout

    [server] = json.loads(deployment.docker("inspect", "egress-canary").stdout)
    assert server["Config"]["Cmd"][0] == "serve"
    assert run_in("egress-canary", "command -v docker kubectl; id -u") == "10053\n"

    launcher = "egress-canary-launcher"
    assert run_in(launcher, "canary --version >&2 && docker --version >&2 && id -u") == "10053\n"
    kubectl = json.loads(run_in(launcher, "kubectl version --client --output json"))
    assert int(kubectl["clientVersion"]["minor"]) >= 31
