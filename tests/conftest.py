"""Set-up and fixtures for the end-to-end and sandbox tests.

It is here, and not in e2e/, because pytest loads only this folder's before it starts its workers.
"""

import os
import shutil
import tempfile
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

import pytest

from harness import session
from harness.docker import Docker
from harness.local import Local
from harness.network import Network
from harness.rights import enter_user_namespace
from harness.server import LISTENER, Server, every_service
from harness.system import World, has_other_users, need_root
from harness.topology import Topology

# The files that take longest, longest first. They start first, so that all workers end together.
LONG_FILES = """
    test_waiting test_local_docker test_local_machine test_named_containers test_scan
    test_hidden_relays test_causes_in_docker test_causes
    test_watch test_lock test_field_cases test_python_watch test_probe_outcomes test_resource_limits
    test_dashboard_reading test_docker test_python_lock test_false_blocks test_port_coverage
    test_host_in_docker test_host test_other_sockets test_real_sandboxes
    test_delivery test_dashboard_incidents test_proxies test_settling test_docker_examples
    test_docker_delivery test_python_delivery test_main_job test_sealed_sandboxes test_dashboard
    test_dashboard_sightings test_python_check test_incidents test_targets test_evidence
    test_policy_import test_proxy_logs
    test_choosing_ports test_early_leaks test_image_tools test_firewalls test_watch_outages
    test_several_nodes test_faults test_database_clock
""".split()


def pytest_configure(config):
    if not hasattr(config, "workerinput"):
        if os.geteuid() != 0:
            enter_user_namespace()
        cache = os.environ["CANARY_TEST_CACHE"] = tempfile.mkdtemp(prefix="canary-cache-")
        os.chmod(cache, 0o755)
        config.add_cleanup(lambda: shutil.rmtree(cache))
    session.cache = Path(os.environ["CANARY_TEST_CACHE"])
    session.runs_slow_tests = "slow" in config.option.markexpr.replace("not slow", "")
    session.server_niceness = -10 if has_other_users() else 0


def group_of(item):
    """Tests that share a file's server go to one worker, so that it starts once."""
    names = set(item.fixturenames)
    if names & {"server", "lab", "network", "topology", "docker"} and "world" not in names:
        return item.path.stem
    return None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if not item.get_closest_marker("xdist_group") and (group := group_of(item)):
            item.add_marker(pytest.mark.xdist_group(group))
        if item.get_closest_marker("slow") and not session.runs_slow_tests:
            item.add_marker(pytest.mark.skip("they are slow, and ./dev sandboxes runs them"))
    items.sort(key=lambda item: [*LONG_FILES, item.path.stem].index(item.path.stem))


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    """Applies the markers before any fixture runs, so that a file's fixtures follow them too."""
    session.timings = session.QUICK if item.get_closest_marker("quick") else session.DEFAULT
    # A full run starts these, which takes more CPU than all else in it. git still tries that check.
    costly = "pip", "pip3", "npm"
    needs_them = item.get_closest_marker("package_managers") or item.path.parent.name == "sandboxes"
    session.hidden_programs = () if needs_them else costly


@pytest.hookimpl(trylast=True)
def pytest_unconfigure(config):
    """Ends the output with what was left out."""
    terminal = config.pluginmanager.get_plugin("terminalreporter")
    skipped = terminal.stats.get("skipped", []) if terminal else []
    reasons = Counter(report.longrepr[2].removeprefix("Skipped: ") for report in skipped)
    if reasons and not hasattr(config, "workerinput"):
        why = "; ".join(f"{reason} ({count})" for reason, count in reasons.most_common())
        terminal.write_line(f"Left out {len(skipped)} of the tests: {why}.", yellow=True)


@pytest.fixture(autouse=True)
def priority(request):
    """Applies that marker to the test's thread, and so to all that the test starts."""
    usual = os.getpriority(os.PRIO_PROCESS, 0)
    if request.node.get_closest_marker("priority") and has_other_users():
        os.setpriority(os.PRIO_PROCESS, 0, session.server_niceness + 2)
    yield
    os.setpriority(os.PRIO_PROCESS, 0, usual)


@pytest.fixture
def cleanup():
    """Ends the mocks and the rules that one test adds to a shared network."""
    with ExitStack() as stack:
        yield stack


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
    config = {}
    if not request.node.get_closest_marker("minimal_server"):
        config = every_service(everything=getattr(request.module, "EVERYTHING", []))
    with World() as shared:
        # It is the machine's resolver too, so that names resolve with no lab.
        shared.write("resolv.conf", f"nameserver {LISTENER}\n")
        yield Server(shared, dns={"replies_per_second": 0}, **config).start()


@pytest.fixture(scope="module")
def shared_topology():
    with World() as world:
        yield Topology(world)


@pytest.fixture
def topology(shared_topology):
    """One for a whole file. Its machine starts with a way out, and its checks try the host."""
    shared_topology.reset()
    return shared_topology


@pytest.fixture
def local(topology):
    need_root("a TAP device and other users")
    return Local(topology)


@pytest.fixture(scope="module")
def shared_docker():
    with Docker.in_new_world() as made:
        yield made


@pytest.fixture
def docker(shared_docker):
    """One daemon for a whole file. Its machine's firewall starts by refusing everything."""
    with shared_docker.for_one_test():
        yield shared_docker


@pytest.fixture
def open_docker(docker):
    """Its default network leaks everything."""
    docker.network.sandbox_firewall("accept")
    return docker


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
