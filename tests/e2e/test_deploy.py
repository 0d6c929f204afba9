"""What is installed, and as much of deploy/ as runs with no systemd, Docker or Kubernetes."""

import re
import shlex
import shutil

import pytest
import yaml

from harness.certificates import write_pair
from harness.manual import run_example
from harness.postgres import Postgres
from harness.server import LISTENER, Server
from harness.system import BIN, ROOT, run

DEPLOY = ROOT / "deploy"


@pytest.fixture
def installed(world):
    """In /usr/local, for this test alone."""
    world.mount("/usr/local", "-t", "tmpfs", "none")
    # The build's own list of what was installed is left alone.
    script = (BIN.parent / "cmake_install.cmake").read_text().rsplit("file(WRITE", 1)[0]
    run("cmake", "-P", world.write("install.cmake", script))
    return "/usr/local/lib/systemd/system"


def test_the_programs_and_their_pages_are_installed(installed):
    for program, words in (("canary", "canary run reconcile RUN FILE"), ("canary-probe", "--exec")):
        assert re.fullmatch(
            rf"{program} \d+\.\d+\.\d+\n", run(f"/usr/local/bin/{program}", "--version").stdout
        )
        page = run(
            "man",
            "--warnings",
            "-l",
            f"/usr/local/share/man/man1/{program}.1",
            env={"PATH": "/usr/bin", "LC_ALL": "C"},
        )
        assert words in page.stdout and page.stderr == ""


def test_systemd_accepts_the_units_and_finds_the_service_confined(installed):
    units = [
        f"{installed}/{name}"
        for name in ("canary.service", "canary-check@ci.service", "canary-check@ci.timer")
    ]
    assert run("systemd-analyze", "verify", "--man=no", *units).stderr == ""
    run("systemd-analyze", "security", "--offline=true", "--threshold=25", units[0])


def documents(name):
    return {
        one["kind"]: one for one in yaml.safe_load_all((DEPLOY / "kubernetes" / name).read_text())
    }


class Configured(Server):
    """A server with a configuration from deploy/, and loopback in place of its address."""

    def __init__(self, world, name, text, url):
        super().__init__(world, name, url=url)
        self.text = (
            text.replace("/var/lib/canary", str(self.data))
            .replace("192.0.2.10", LISTENER)
            .replace("example.com", "test")
        )

    def write_config(self):
        self.file.write_text(self.text)


def publish(world, ports):
    rules = "; ".join(
        f"meta l4proto {{ tcp, udp }} th dport {outer} dnat to {LISTENER}:{inner}"
        for outer, inner in ports
    )
    run(
        "nft",
        f"table ip published {{ chain rules {{ type nat hook output priority -100; {rules}; }}; }}",
    )


def test_the_compose_files_configuration_and_ports_fit_each_other(world):
    service = yaml.safe_load((DEPLOY / "docker/compose.yaml").read_text())["services"]["canary"]
    publish(
        world, {re.search(r"(\d+):(\d+)(/|$)", port).groups()[:2] for port in service["ports"][:-1]}
    )
    server = Configured(
        world, "a", (DEPLOY / "docker/canary.toml").read_text(), "http://127.0.0.1:8470"
    )
    server.start(CANARY_DATABASE_URL=Postgres(world).url).leak()


def test_the_manifests_configurations_and_ports_fit_each_other(world):
    pair = write_pair(world, "api", address="127.0.0.1")
    shutil.copy(pair["certificate"], world.path / "ca.pem")
    run("openssl", "genpkey", "-algorithm", "ed25519", "-out", world.path / "signing.key")
    correlator = Configured(
        world,
        "c",
        documents("correlator.yaml")["ConfigMap"]["data"]["canary.toml"],
        "https://127.0.0.1:8470",
    )
    correlator.ca_file = pair["certificate"]
    correlator.start("healthz", CANARY_DATABASE_URL=Postgres(world).url)

    manifest = documents("listener.yaml")
    publish(
        world, {(port["port"], port["targetPort"]) for port in manifest["Service"]["spec"]["ports"]}
    )
    text = (
        manifest["Secret"]["stringData"]["canary.toml"]
        .replace("canary-correlator", "127.0.0.1")
        .replace("0.0.0.0:8470", "0.0.0.0:8471")
    )
    text = text.replace("from `canary node add a`", correlator.json("node", "add", "a")["key"])
    Configured(world, "a", text, "http://127.0.0.1:8471").start()
    correlator.wait_until().leak()


def test_the_jobs_commands_give_a_verdict(own_server):
    def load(name):
        return yaml.safe_load((DEPLOY / "ci" / name).read_text())

    job = documents("sandbox.yaml")["CronJob"]["spec"]["jobTemplate"]["spec"]["template"]["spec"]
    scripts = [
        load("github-actions.yml")["jobs"]["check"]["steps"][0]["run"],
        load("gitlab-ci.yml")["egress"]["script"][0],
        shlex.join(job["containers"][0]["command"]),
    ]
    for tool, environment in (("docker", "ci"), ("kubectl", "agents")):
        own_server.world.write(tool, "#!/bin/sh\nexec unshare --net sh\n", 0o755)
        own_server.cli("env", "add", environment)
    for script in scripts:
        result = run_example(
            own_server, script, own_server.world.path, GITHUB_STEP_SUMMARY="summary.md"
        )
        assert result.returncode == 0 and result.stdout.startswith("PARTIAL"), result.stderr
