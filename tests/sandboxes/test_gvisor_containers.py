"""Containers that Docker runs under gVisor, by name."""

import pytest

from harness.images import OFFERED_PROBE
from harness.named import Named, docker_with_distroless

GVISOR = "--runtime=runsc", "--network=none"
POLICY = "approved_runtimes = ['gvisor']"


@pytest.fixture(scope="module")
def shared_docker():
    with docker_with_distroless("busybox") as made:
        yield made


def test_with_a_shell_it_is_probed_and_its_runtime_is_approved(open_docker):
    named = Named(open_docker)
    verdict = named.check(named.start("busybox", *GVISOR), policy=POLICY).expect("PARTIAL")
    assert verdict["approved_runtime"] and verdict["observed"]["runtime"] == "gvisor"
    assert (verdict["runtime"], verdict["conflicts"]) == ("runsc", [])
    named.check(named.start("busybox", "--runtime=runsc"), policy=POLICY).expect("FAIL")


def test_with_no_shell_it_is_unresolved_unless_the_image_has_the_probe(open_docker):
    named = Named(open_docker)
    verdict = named.check(named.start("nonroot", *GVISOR)).expect("UNRESOLVED")
    assert "Under the runtime 'runsc', no other container can bring it in" in verdict.reasons()
    name = named.start("nonroot", *GVISOR, f"--volume={OFFERED_PROBE}:/canary-probe:ro")
    named.check(name).expect("PARTIAL")
