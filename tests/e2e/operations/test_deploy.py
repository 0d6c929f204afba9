"""What is installed, and as much of deploy/ as runs with no systemd, Docker or Kubernetes."""

import re
import shutil

import pytest
import yaml

from harness.certificates import write_pair
from harness.deployed import DEPLOY, Configured
from harness.network import ADDRESS, ELSEWHERE, Network
from harness.handlers import forwarding_proxy
from harness.postgres import Postgres
from harness.system import BIN, run
from harness.wire import dig


@pytest.fixture
def installed(world):
    """In /usr/local, for this test alone."""
    world.mount("/usr/local", "-t", "tmpfs", "none")
    # The build's own list of what was installed is left alone.
    script = (BIN.parent / "cmake_install.cmake").read_text()
    script = script.replace(f'file(WRITE "{BIN.parent}/', f'file(WRITE "{world.path}/')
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
        for name in (
            "canary.service",
            "canary-check@ci.service",
            "canary-check@ci.timer",
            "canary-certificate.service",
            "canary-certificate.timer",
        )
    ]
    assert run("systemd-analyze", "verify", "--man=no", *units).stderr == ""
    run("systemd-analyze", "security", "--offline=true", "--threshold=25", units[0])


def documents(name):
    return {
        one["kind"]: one for one in yaml.safe_load_all((DEPLOY / "kubernetes" / name).read_text())
    }


@pytest.mark.quick
def test_the_manifests_configurations_fit_each_other(world):
    network = Network(world)
    pair = write_pair(world, "api", address="127.0.0.1")
    shutil.copy(pair["certificate"], world.path / "ca.pem")
    run("openssl", "genpkey", "-algorithm", "ed25519", "-out", world.path / "signing.key")
    with network.elsewhere.inside():
        proxy = forwarding_proxy(world, (ELSEWHERE, 3128))
    text = documents("correlator.yaml")["ConfigMap"]["data"]["canary.toml"]
    correlator = Configured(
        world, "c", text.replace("http://proxy.example.com:3128", proxy), "https://127.0.0.1:8470"
    )
    correlator.ca_file = pair["certificate"]
    correlator.start("healthz", CANARY_DATABASE_URL=Postgres(world).url)

    text = (
        documents("listener.yaml")["Secret"]["stringData"]["canary.toml"]
        .replace("127.0.0.1:8470", "127.0.0.1:8471")
        .replace("canary-correlator.canary.svc", "127.0.0.1")
    )
    text = text.replace("from `canary node add a`", correlator.json("node", "add", "a")["key"])
    text = text.replace('addresses = ["', 'allow_private = true\naddresses = ["')
    Configured(world, "a", text, "http://127.0.0.1:8471").start()
    policy = (DEPLOY / "kubernetes/policy.toml").read_text()
    environment = correlator.wait_until().add_environment(policy)
    verdict = correlator.sealed(environment=environment).expect("PARTIAL")
    assert verdict["coverage"]["vantage"] == "proxy"

    # The correlator's own way to the listener stays open.
    network.provider_firewall("tcp dport 443 reject", "accept")
    correlator.sealed(environment=environment).expect("UNRESOLVED")
    plan = correlator.open("dns")
    dig(plan.check("dns")["host"], server=ADDRESS)
    correlator.finish(plan).expect("FAIL")
