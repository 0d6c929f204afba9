import pytest

from harness.system import World
from harness.workplace import Workplace


@pytest.fixture(scope="module")
def shared_workplace():
    with World() as world:
        yield Workplace(world)


@pytest.fixture
def workplace(shared_workplace):
    shared_workplace.reset()
    return shared_workplace
