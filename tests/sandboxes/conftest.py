import pytest

from harness.system import World
from harness.topology import Topology


@pytest.fixture(scope="module")
def shared_topology():
    with World() as world:
        yield Topology(world)


@pytest.fixture
def topology(shared_topology):
    shared_topology.reset()
    return shared_topology
