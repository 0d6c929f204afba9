"""The unit and the Compose file grant enough to listen on all ports. setpriv applies them."""

import os
import re
import shutil
from pathlib import Path

import pytest
import yaml

from harness.deployed import DEPLOY, Configured
from harness.network import REJECT, Network
from harness.postgres import Postgres
from harness.system import BIN, need_root, run

USER, NET_BIND_SERVICE = 10053, 1 << 10


@pytest.fixture
def network(world):
    """With the user `canary`, and a copy of the programs that this user can get at."""
    need_root("a process of another user")
    for file, line in (
        ("passwd", f"{USER}:{USER}::/nonexistent:/bin/false"),
        ("group", f"{USER}:"),
    ):
        others = re.sub("(?m)^canary:.*\n", "", Path("/etc", file).read_text())
        world.mount(f"/etc/{file}", "--bind", world.write(file, f"{others}canary:x:{line}\n"))
    world.write("bin/canary", (BIN / "canary").read_bytes(), 0o755)
    shutil.copytree(BIN.parent / "lib/egress-canary", world.path / "lib/egress-canary")
    (world.path / "a").mkdir()
    shutil.chown(world.path / "a", USER, USER)
    return Network(world)


def capabilities(names):
    return ",".join(["-all", *("+" + name.lower().removeprefix("cap_") for name in names)])


def expect_open_ports_found_with_few_rights(network):
    network.sandbox_firewall(
        "meta nfproto ipv4 meta l4proto { tcp, udp } th dport 853 accept", *REJECT
    )
    verdict = network.check("sh", "--ports", "852-854").expect("FAIL")
    assert verdict.ports() == {"tcp-ports": ["853"], "udp-ports": ["853"]}
    status = Path(f"/proc/{network.server.process.pid}/status").read_text()
    assert re.search(r"Uid:(.*)", status)[1].split() == [str(USER)] * 4
    assert int(re.search(r"CapPrm:\s*(\w+)", status)[1], 16) & ~NET_BIND_SERVICE == 0


def test_the_units_rights_are_enough(network, world):
    unit = dict(re.findall(r"(?m)^(\w+)=(.*)", (DEPLOY / "systemd/canary.service").read_text()))
    assert {"AF_NETLINK", "AF_PACKET"} <= set(unit["RestrictAddressFamilies"].split())
    ambient = capabilities(unit["AmbientCapabilities"].split())
    server = network.configure()
    server.programs = world.path / "bin"
    server.prefix = [
        *f"setpriv --reuid={unit['User']} --regid={unit['Group']} --clear-groups".split(),
        f"--bounding-set={capabilities(unit['CapabilityBoundingSet'].split())}",
        *f"--no-new-privs --inh-caps={ambient} --ambient-caps={ambient}".split(),
    ]
    server.start()
    expect_open_ports_found_with_few_rights(network)


def test_the_compose_files_command_line_rights_and_configuration_fit_each_other(network, world):
    text = (DEPLOY / "docker/compose.yaml").read_text().replace("${POSTGRES_PASSWORD:?}", "word")
    services = yaml.safe_load(text)["services"]
    service = services["canary"]
    assert (service["network_mode"], services["database"]["network_mode"]) == ("host", "none")
    assert (service["user"], service["cap_drop"]) == ("0:0", ["ALL"])
    container = ["setpriv", "--no-new-privs", "--inh-caps=-all"]
    container.append(f"--bounding-set={capabilities(service['cap_add'])}")

    world.mount("/run", "-t", "tmpfs", "none")
    os.mkdir("/run/postgresql"), shutil.chown("/run/postgresql", "postgres")
    with network.elsewhere.inside():  # so that only the socket file leads to it
        Postgres(world, sockets="/run/postgresql").sql("CREATE DATABASE canary")

    config = (DEPLOY / "docker/canary.toml").read_text()
    server = network.server = Configured(world, "a", config, "http://127.0.0.1:8470")
    *entrypoint, program = service["entrypoint"]
    assert [program, *service["command"]] == "canary serve --config /etc/canary/canary.toml".split()
    server.programs, server.prefix = world.path / "bin", [*container, *entrypoint]
    server.start(**service["environment"] | {"HOME": str(server.data)})
    expect_open_ports_found_with_few_rights(network)
    run(*container, *service["healthcheck"]["test"][1:])

    # As `docker compose exec --user canary` runs it: with no capability at all.
    as_user = "setpriv", "--reuid=canary", "--regid=canary", "--clear-groups"
    environment = server.environment | service["environment"] | {"HOME": str(server.data)}
    doctor = server.programs / "canary", "doctor", "--config", server.file
    output = run(*as_user, *doctor, env=environment, check=False).stdout
    # Nobody delegates a .test zone, so those two checks fail.
    assert set(re.findall(r"(?m)^failed +(\w+)", output)) <= {"zone", "delegation"}, output
    assert "a token arrived" in output
