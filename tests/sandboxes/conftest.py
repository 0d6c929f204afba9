import pytest

from harness import session
from harness.system import World
from harness.topology import Topology


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    session.timings = session.QUICK if item.get_closest_marker("quick") else session.DEFAULT


@pytest.fixture(scope="module")
def shared_topology():
    with World() as world:
        yield Topology(world)


@pytest.fixture
def topology(shared_topology):
    shared_topology.reset()
    return shared_topology
