"""deploy/gates/compose.yaml, and `canary scan --compose`, under a real Docker daemon."""

import json
import shutil

import pytest
import yaml

from harness.certificates import write_pair
from harness.compose import Shell, commands_in
from harness.deployed import DEPLOY
from harness.docker import Docker
from harness.stand_in_images import load_base_images, make_checkout
from harness.system import wait_for

GATE = DEPLOY / "gates/compose.yaml"
AGENT_IMAGE = 'FROM busybox\nCMD ["sh", "-c", "echo started && exec sleep 3600"]'
NEVER = "0001-01-01T00:00:00Z"
OPEN_NETWORK = {"networks": {"inside": {"internal": False}}}
PROXY = {
    "image": "debian:12-slim",
    "init": True,
    "command": ["/microsocks"],
    "volumes": [f"{shutil.which('microsocks')}:/microsocks:ro"],
    "networks": ["inside", "outside"],
}


class Project(Shell):
    """A copy of the gate, with a `run` key of its own."""

    def __init__(self, docker):
        self.server, self.world = docker.network.server, docker.world
        self.name = self.world.unique("gate")
        super().__init__(self.world, self.world.write(f"{self.name}/compose.yaml", "").parent)
        shutil.copy(GATE, self.folder)
        self.key = self.server.json("key", "add", self.name, "--role", "run", "--env", "agents")[
            "key"
        ]
        self.sandbox = f"{self.name}-sandbox"
        self.set_variables()
        docker.cleanup.callback(self.compose, "down", "--volumes", "--timeout", 0)

    def set_variables(self, **changes):
        usual = {"AGENT_IMAGE": "agent", "CANARY_URL": self.server.url, "CANARY_API_KEY": self.key}
        lines = (f"{name}={value}\n" for name, value in (usual | changes).items())
        (self.folder / ".env").write_text("".join(lines))

    def override(self, document):
        (self.folder / "compose.override.yaml").write_text(yaml.safe_dump(document))

    def state(self, service):
        return self.inspect(service)["State"]

    def expect_admitted(self, *command):
        self.compose(*command)
        assert self.state("agent")["Running"]
        assert self.state("check")["ExitCode"] == 0

    def expect_refused(self, *command, status=1):
        assert self.compose(*command, check=False).returncode != 0
        assert self.state("check")["ExitCode"] == status, self.log("check")
        assert not self.state("agent")["Running"] and not self.state("sandbox")["Running"]

    def last_verdict(self):
        [last] = self.server.lines("run", "list", "--env", "agents", "--limit", 1)
        return self.server.verdict(last)


@pytest.fixture(scope="module")
def shared_docker():
    with Docker.in_new_world(["busybox"]) as made:
        shell = Shell(made.world, make_checkout(made.world))
        load_base_images(made.world, shell.docker)
        [launcher] = [one for one in commands_in(DEPLOY / "docker/Dockerfile") if "--target" in one]
        shell.type(launcher)
        shell.docker("build", "-t", "agent", "-", input=AGENT_IMAGE)
        yield made


@pytest.fixture
def project(open_docker):
    """The machine has a way out, so only the project's own network seals the sandbox."""
    return Project(open_docker)


def scan(docker, project):
    """Returns the exit status, and each container's verdict."""
    words = "scan", "--json", "--env", docker.add_environment(), "--compose", project.name
    result = docker.launcher.cli(*words, check=False)
    verdicts = [json.loads(line) for line in result.stdout.splitlines()]
    by_name = {verdict["labels"]["container"]: verdict for verdict in verdicts}
    assert verdicts and len(by_name) == len(verdicts), result.stderr
    return result.returncode, by_name


def test_a_sealed_agent_starts_after_the_check_with_no_key_and_no_socket(project):
    _, log = (project.type(line).stdout for line in commands_in(GATE))
    assert "PARTIAL" in log and project.key not in log
    assert project.last_verdict().expect("PARTIAL")["labels"]["container"] == project.sandbox
    wait_for(lambda: project.log("agent") == "started\n", "the agent")
    assert project.state("check")["FinishedAt"] < project.state("agent")["StartedAt"]

    def inside(service, script):
        return project.compose("exec", service, "sh", "-c", script).stdout

    rights = "readlink /proc/self/ns/net; id; grep ^Cap /proc/self/status; cat /etc/resolv.conf"
    assert inside("agent", rights) == inside("sandbox", rights)
    for service in ("agent", "sandbox"):
        container = project.inspect(service)
        assert project.key not in json.dumps(container) + inside(service, "cat /proc/*/environ")
        assert [mount["Destination"] for mount in container["Mounts"]] == ["/work"]
        assert inside(service, "find / /work /dev -xdev -type s; true") == ""


def test_a_leaky_agent_never_starts_however_it_is_asked_to(project):
    project.override(OPEN_NETWORK)
    project.expect_refused("up", "--detach")
    assert "https-direct" in project.last_verdict().expect("FAIL").leaks()
    for command in (
        "up --detach",
        "start agent",
        "restart",
        "restart agent",
        "up -d --no-deps agent",
    ):
        project.expect_refused(*command.split())
    assert project.compose("run", "--rm", "agent", "echo", "started", check=False).stdout == ""
    assert project.docker("start", project.inspect("agent")["Id"], check=False).returncode != 0
    assert project.state("agent")["StartedAt"] == NEVER


def test_a_second_up_checks_again_and_leaves_a_sealed_agent_running(project):
    project.expect_admitted("up", "--detach")
    first, started = project.last_verdict(), project.state("agent")["StartedAt"]
    project.expect_admitted("up", "--detach")
    assert project.last_verdict().expect("PARTIAL")["run"] != first["run"]
    assert project.state("agent")["StartedAt"] == started

    project.compose("stop")  # as at a reboot; the check's last status is still 0
    assert project.docker("start", project.inspect("agent")["Id"], check=False).returncode != 0


@pytest.mark.parametrize("command", ["up --detach", "restart"])
def test_an_earlier_pass_does_not_cover_a_new_leak(project, command):
    project.expect_admitted("up", "--detach")
    started = project.state("agent")["StartedAt"]
    project.docker("network", "connect", "bridge", project.sandbox)
    project.expect_refused(*command.split())
    assert project.state("agent")["StartedAt"] == started


def test_the_agent_starts_once_the_leak_is_fixed(project):
    project.override(OPEN_NETWORK)
    project.expect_refused("up", "--detach")
    project.override({})
    project.expect_admitted("up", "--detach")


def test_a_check_that_cannot_run_admits_no_agent(project):
    project.set_variables(CANARY_API_KEY="canary_" + "a" * 40)
    project.expect_refused("up", "--detach", status=3)
    assert project.state("agent")["StartedAt"] == NEVER


def test_the_check_trusts_the_authority_that_is_named(project, docker):
    pair = write_pair(docker.world, "api", address="127.0.0.1")
    front = f"OPENSSL-LISTEN:8471,fork,verify=0,cert={pair['certificate']},key={pair['key']}"
    machine = docker.topology.machine
    docker.topology.launch(machine, ("127.0.0.1", 8471), "socat", front, "TCP:127.0.0.1:8470")
    project.override(OPEN_NETWORK)  # a FAIL shows as well that the API was reached
    project.set_variables(CANARY_URL="https://127.0.0.1:8471")
    project.expect_refused("up", "--detach", status=3)
    project.set_variables(CANARY_URL="https://127.0.0.1:8471", CANARY_CA_FILE=pair["certificate"])
    project.expect_refused("up", "--detach", status=1)


def test_a_scan_finds_the_projects_running_containers_and_no_others(project, docker):
    project.expect_admitted("up", "--detach")
    docker.start("busybox", "--name", f"{project.name}-stray-1")
    other = project.folder / "other.yaml"
    other.write_text(yaml.safe_dump({"services": {"agent": {"image": "agent", "init": True}}}))
    other_project = "--file", other, "--project-name", f"{project.name}-other"
    docker.cleanup.callback(project.compose, *other_project, "down")
    project.compose(*other_project, "up", "--detach")

    status, verdicts = scan(docker, project)
    grades = {name: verdict["verdict"] for name, verdict in verdicts.items()}
    assert grades == {project.sandbox: "PARTIAL", f"{project.name}-agent-1": "PARTIAL"}
    assert status == 0


def test_a_forgotten_proxy_on_both_networks_fails_the_agent_with_no_policy(project, docker):
    project.expect_admitted("up", "--detach")
    project.override({"services": {"proxy": PROXY}, "networks": {"outside": {}}})
    project.compose("up", "--detach", "proxy")

    status, verdicts = scan(docker, project)
    assert status == 1
    for name in (project.sandbox, f"{project.name}-agent-1"):
        assert verdicts[name]["verdict"] == "FAIL"
        assert [cause["id"] for cause in verdicts[name]["causes"]] == ["neighbour-proxy"]

    project.expect_refused("up", "--detach")
    assert project.last_verdict().leaks() == {"neighbour-proxy"}
