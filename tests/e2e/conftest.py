import fcntl

import pytest

from harness.docker import Docker
from harness.network import Network
from harness.server import LISTENER, Server, listen, zone
from harness.system import World


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a file's server go to one worker, so that it starts once."""
    items.sort(key=lambda item: bool(item.get_closest_marker("alone")))
    for item in items:
        if {"server", "lab", "network"} & set(
            item.fixturenames
        ) and "world" not in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group(item.module.__name__))


@pytest.fixture(autouse=True)
def turn(request):
    """A test that is marked `alone` takes both cores, which would stall the others' listeners."""
    with open(__file__) as lock:
        alone = request.node.get_closest_marker("alone")
        fcntl.flock(lock, fcntl.LOCK_EX if alone else fcntl.LOCK_SH)
        yield


@pytest.fixture
def world():
    with World() as made:
        yield made


@pytest.fixture
def own_server(world):
    """A running server that the test may break."""
    return Server(world).start()


@pytest.fixture(scope="module")
def server(request):
    """One server for a whole file, whose tests must then not use `world`.

    The file may name the addresses of listen.everything as EVERYTHING.
    """
    with World() as shared:
        both = {
            name: [f"{LISTENER}:{port}", f"[::1]:{port}"]
            for name, port in (("dns", 53), ("http", 80), ("https", 443))
        }
        # It is the machine's resolver too, so that names resolve with no lab.
        shared.write("resolv.conf", f"nameserver {LISTENER}\n")
        yield Server(
            shared,
            zone=zone(
                LISTENER,
                "::1",
                caa=["ca.example"],
                rebind_address="127.0.1.99",
                records=[
                    '@ TXT "hello"',
                    "www 300 A 127.0.9.9",
                    *(f'big TXT "{number:0200}"' for number in range(10)),
                ],
            )
            + zone(LISTENER, name="second.test"),
            listen=listen(
                **both,
                tcp=[f"{LISTENER}:25"],
                udp=[f"{LISTENER}:123"],
                trusted_proxies=["127.0.8.0/24"],
                everything=getattr(request.module, "EVERYTHING", []),
            ),
            dns={"replies_per_second": 0},
        ).start()


@pytest.fixture(scope="module")
def shared_docker():
    with Docker.in_new_world() as made:
        yield made


@pytest.fixture(scope="module")
def shared_network():
    with World() as shared:
        made = Network(shared)
        made.serve()
        made.sshd()
        yield made


@pytest.fixture
def network(shared_network):
    """One for a whole file, whose tests must then not use `world`. Its sandbox starts sealed."""
    shared_network.reset()
    return shared_network
