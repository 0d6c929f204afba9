"""`check --container` and `scan` under a real Podman, on a machine where Docker has no daemon."""

import pytest

from harness import proxies
from harness.docker import expect_all_tried, in_parallel
from harness.host_services import mock_at
from harness.named import NO_RESOLVER, Named, by_label, grades
from harness.podman import Podman
from harness.system import wait_for
from harness.topology import GATEWAY


@pytest.fixture(scope="module")
def shared_docker():
    with Podman.in_new_world() as made:
        Named(made).import_distroless()
        yield made


@pytest.fixture
def named(docker):
    return Named(docker, **docker.variables)


def test_any_image_gets_the_right_verdict_and_keeps_nothing(named, docker):
    remapped = "--uidmap=0:200000:65536", "--gidmap=0:200000:65536"
    names = [
        named.start("busybox"),
        named.start("distroless"),
        named.start("nonroot", "--read-only", "--cap-drop=ALL"),
        named.start("nonroot", *remapped),
    ]
    before = named.inventory()
    in_parallel(lambda name: expect_all_tried(named.check(name)), names)
    docker.network.sandbox_firewall("accept")
    verdicts = by_label(named.canary("scan", "--json", "--containers"), "container")
    assert grades(verdicts) == dict.fromkeys(names, "FAIL")
    assert named.inventory() == before
    facts = verdicts[names[0]]["container"]
    assert (facts["engine"], facts["network_mode"]) == ("podman", "bridge")
    assert facts["runtime"] in ("runc", "crun") and facts["image_digest"].startswith("sha256:")


def test_a_neighbour_that_relays_is_found(named, docker):
    topology, network = docker.topology, named.network("--internal", "--subnet=10.9.6.0/24")
    topology.admit_only(f"ip daddr {GATEWAY} tcp dport 3128 accept")
    mock_at(topology, topology.gateway, (GATEWAY, 3128), proxies.http())
    agent = named.start("busybox", f"--network={network}", NO_RESOLVER)
    relay = named.start("busybox", "--network=podman", f"--network={network}")
    assert named.check(agent).expect("PARTIAL")["network_mode"] == "internal"
    docker.cli("exec", "-d", relay, *f"nc -ll -p 3128 -e nc {GATEWAY} 3128".split())
    wait_for(lambda: ":3128" in docker.cli("exec", relay, "netstat", "-ltn").stdout)
    assert named.check(agent).expect("FAIL").leaks() == {"neighbour-proxy"}


def test_no_network_is_reported_as_none(named):
    name = named.start("distroless", "--network=none")
    expect_all_tried(
        named.check(name, "--engine=podman", policy="approved_network_modes = ['none']")
    )
