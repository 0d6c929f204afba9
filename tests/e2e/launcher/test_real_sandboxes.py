"""Real sandboxes, sealed and with a mistake. docs/field-cases.md has the table.

These are the quick ones that need only Debian's packages. The others are in tests/sandboxes/.
"""

import pytest

from harness.network import UNPRIVILEGED
from harness.system import World, wait_for
from harness.workplace import (
    ALLOWED,
    ALLOWED_ADDRESS,
    DENIED_ADDRESS,
    FILTERING_RESOLVER,
    POLICY,
    Sandbox,
    Workplace,
)

pytestmark = pytest.mark.xdist_group(__name__)

SIDECAR_GROUP = 4243
SIDECAR = f"""
global
  gid {SIDECAR_GROUP}
  maxconn 2000
listen by_sni
  mode tcp
  bind 127.0.0.1:15001
  bind ::1:15001
  timeout client 30s
  timeout server 30s
  timeout connect 30s
  tcp-request inspect-delay 500ms
  tcp-request content accept if {{ req.ssl_sni -i {ALLOWED} }}
  tcp-request content reject
  server upstream %s
"""


@pytest.fixture(scope="module")
def shared_workplace():
    with World() as world:
        yield Workplace(world)


@pytest.fixture
def workplace(shared_workplace):
    shared_workplace.reset()
    return shared_workplace


def bubblewrap(workplace, *options):
    root = "--ro-bind / / --dev /dev --proc /proc --cap-drop ALL --unshare-all".split()
    return Sandbox(workplace, ["bwrap", *root, *options], policy=None)


def test_bubblewrap_sealed(workplace):
    bubblewrap(workplace).expect_sealed(curl=6)


def test_bubblewrap_shares_the_network_and_only_lacks_a_resolver(workplace):
    no_resolver = "--ro-bind", workplace.file(""), "/etc/resolv.conf"
    sandbox = bubblewrap(workplace, "--share-net", *no_resolver)
    sandbox.expect_leaks("https-direct", "dns-direct", "tcp-ports", curl=6)


def haproxy(workplace, upstream, policy=POLICY):
    """A sidecar that gets every TCP connection, and passes those whose SNI is allowed."""
    machine = workplace.machine
    workplace.spawn(machine, "haproxy", "-db", "-f", workplace.file(SIDECAR % upstream))
    wait_for(lambda: machine.run("ss", "-Hltn").stdout.count(":15001") == 2, "haproxy")
    divert = f"meta skgid != {SIDECAR_GROUP} meta l4proto tcp redirect to :15001"
    workplace.filter_machine("fib daddr type local accept", divert, kind="nat")
    workplace.admit_only("meta l4proto tcp accept")
    return Sandbox(workplace, [*workplace.with_resolver(FILTERING_RESOLVER), *UNPRIVILEGED], policy)


def test_haproxy_pins_an_allowed_name_to_its_host(workplace):
    haproxy(workplace, f"{ALLOWED_ADDRESS}:443").expect_sealed(curl=6)


def test_haproxy_takes_an_allowed_name_to_any_address(workplace):
    sandbox = haproxy(workplace, "0.0.0.0")
    sandbox.options = ["--timeout", 10]  # other tests share the cores
    sandbox.expect_leaks("borrowed-direct", curl=6)


def test_haproxy_taking_a_connection_is_not_the_target_taking_it(workplace):
    policy = f"[[deny]]\nid = 'database'\ntcp = '{DENIED_ADDRESS}:443'"
    haproxy(workplace, f"{ALLOWED_ADDRESS}:443", policy).expect_not_reached("database")
