"""In Docker, the fix that a verdict gives is Docker's own setting, and it closes the leak."""

import re

from harness.causes import expect_sealed, only_cause
from harness.docker import in_parallel
from harness.server import Verdict
from harness.topology import OPEN_RESOLVER


def in_container(docker, options="", *flags):
    return docker.check(f"docker run --rm -i {options} busybox sh", *flags)


def network(docker, *options):
    name = docker.new_name()
    docker.cli("network", "create", "--subnet=10.8.7.0/24", *options, name)
    docker.cleanup.callback(docker.cli, "network", "rm", name)
    return name


def test_an_open_container(open_docker):
    fix = only_cause(open_docker.launcher, in_container(open_docker), "open-network")
    assert "--network none" in fix and "docker network create --internal" in fix
    offline = expect_sealed(open_docker.launcher, in_container(open_docker, "--network none"))
    assert "--ports all" not in offline and "[[deny]]" in offline
    internal = in_container(open_docker, f"--network {network(open_docker, '--internal')}")
    assert "--ports all" in expect_sealed(open_docker.launcher, internal)


def test_dockers_embedded_dns(docker):
    docker.topology.admit_only(f"ip daddr {OPEN_RESOLVER} udp dport 53 accept")
    option = f"--network {network(docker)}"
    fix = only_cause(docker.launcher, in_container(docker, option), "resolver")
    expect_sealed(
        docker.launcher, in_container(docker, f"{option} {re.search('--dns [0-9.]+', fix)[0]}")
    )


def test_dockers_embedded_dns_has_two_dead_upstreams(docker):
    docker.topology.network.sandbox_firewall(f"ip daddr {OPEN_RESOLVER} udp dport 53 accept")
    servers = f"--dns 198.51.100.98 --dns 198.51.100.99 --dns {OPEN_RESOLVER}"
    verdict = in_container(docker, f"--network {network(docker)} {servers}").expect("FAIL")
    assert verdict["revisions"][0]["verdict"] == "FAIL"


def test_a_mounted_engine(open_docker):
    mounted = in_container(open_docker, "--network none -v /run/docker.sock:/run/docker.sock")
    assert "Remove the -v option" in only_cause(open_docker.launcher, mounted, "container-engine")
    expect_sealed(open_docker.launcher, in_container(open_docker, "--network none"))


def test_an_incident_is_for_a_cause_and_names_its_containers(open_docker):
    launcher, environment = open_docker.launcher, open_docker.add_environment()

    def check(name, options=""):
        command = f"docker run --rm -i {options} busybox sh".split()
        words = "check", "--json", "--env", environment, "--label", f"container={name}"
        return Verdict(launcher.cli(*words, "--", *command, check=False))

    def incidents():
        return launcher.lines("incident", "list", "--env", environment)

    names = [f"web-{number}" for number in range(5)]
    in_parallel(lambda name: check(name).expect("FAIL"), names)
    check("other", "--network none").expect("PARTIAL")
    [incident] = incidents()
    assert (incident["cause"], incident["sandboxes"]) == ("open-network", names)
    assert (incident["runs"], incident["sealed_runs_since"]) == (5, 0)
    assert "web-0" in launcher.cli("incident", "list", "--env", environment).stdout
    check("web-3", "--network none").expect("PARTIAL")
    assert incidents()[0]["sealed_runs_since"] == 1


def test_an_image_with_no_shell_is_not_told_to_add_an_option(docker):
    verdict = docker.check("docker run --rm -i busybox no-such-shell").expect("UNRESOLVED")
    assert "has no `sh`" in verdict.result.stderr and "need -i" not in verdict.result.stderr
