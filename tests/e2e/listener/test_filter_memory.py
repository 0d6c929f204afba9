"""The tap's filter on a host that allows a socket little memory."""

from pathlib import Path

import pytest

from harness.network import ADDRESS, ADDRESS_V6, Network
from harness.system import BIN, run
from harness.wire import datagram

pytestmark = pytest.mark.quick

LIMIT = Path("/proc/sys/net/core/optmem_max")


def test_it_fits_the_smallest_default_and_below_that_the_error_names_the_setting(world):
    if not LIMIT.exists():
        pytest.skip("before Linux 6.8 a network namespace has no net.core.optmem_max of its own")
    network = Network(world)
    server = network.configure()
    server.write_config()
    LIMIT.write_text("4096")
    result = run(BIN / "canary", "serve", "--config", server.file, check=False)
    assert result.returncode == 3 and "sysctl -w net.core.optmem_max=131072" in result.stderr

    LIMIT.write_text("10240")  # that of 32-bit kernels
    plan = server.start().open("udp-ports", "dns")
    with network.elsewhere.inside():
        for address in (ADDRESS, ADDRESS_V6):
            datagram(bytes(900) + plan.check("udp-ports")["token"].encode(), 40000, address)
    assert server.finish(plan).expect("FAIL").check("udp-ports")["sightings"] == 2
