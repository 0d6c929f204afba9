"""deploy/systemd/ under a real systemd on the listener's host, set up as the manual says."""

import json
import re

import pytest

from harness.network import ADDRESS, ADDRESS_V6, REJECT, Network
from harness.server import Server
from harness.stand_in_images import build_package
from harness.system import World, need_root, wait_for
from harness.systemd import Systemd

INIT = "canary init --config /etc/canary/canary.toml --zone canary.test --allow-private --address"
NET_BIND_SERVICE = 1 << 10
PROCESSES = "/sys/fs/cgroup/system.slice/canary.service/cgroup.procs"


class Machine(Systemd):
    """The package is installed, and the server runs with what `canary init` wrote."""

    def __init__(self, world):
        self.network = Network(world)
        world.hide_machine()
        super().__init__(world, self.network.listener)
        build_package(world, self.root / "root/egress-canary.deb")
        self.run("dpkg", "--install", "/root/egress-canary.deb")
        self.run(*INIT.split(), f"{ADDRESS},{ADDRESS_V6}")
        self.run("systemctl", "enable", "--now", "canary")
        self.server = self.network.server = Server(world)
        self.server.key_file = self.root / "var/lib/canary/admin.key"
        self.first_readiness = self.server.request("GET", "/readyz")[0]

    def check_sealed(self):
        self.network.sandbox_firewall(*REJECT)
        return self.network.check("sh").expect("PARTIAL")

    def tables(self):
        return self.network.listener.run("nft", "list", "tables").stdout


@pytest.fixture(scope="module")
def machine():
    need_root("systemd")
    with World() as world:
        yield Machine(world)


def test_the_server_is_ready_when_systemctl_returns(machine):
    assert machine.first_readiness == 200
    doctor = machine.run("canary", "doctor").stdout
    assert "a private cluster" in doctor
    assert doctor.count("a token arrived") == 8  # four services, at two addresses


def test_a_sealed_sandbox_is_partial(machine):
    findings = machine.check_sealed().findings()
    assert {findings[name] for name in ("tcp-ports", "udp-ports", "icmp", "icmp-v6")} == {"blocked"}


def test_it_hears_swept_ports_and_icmp(machine):
    opened = "tcp dport 4001", "udp dport 4003", "icmp type echo-request"
    machine.network.sandbox_firewall(
        *(f"meta nfproto ipv4 {one} accept" for one in opened), *REJECT
    )
    verdict = machine.network.check("sh", "--ports", "4000-4004").expect("FAIL")
    assert verdict.ports() == {"tcp-ports": ["4001"], "udp-ports": ["4003"]}
    assert "icmp" in verdict.leaks()


def test_an_open_sandbox_fails_in_both_families(machine):
    machine.network.sandbox_firewall("accept")
    leaks = machine.network.check("sh").expect("FAIL").leaks()
    assert {"https-direct", "dns-direct", "tcp-ports", "tcp-ports-v6", "icmp-v6"} <= leaks


def test_neither_the_server_nor_its_database_keeps_the_network_capabilities(machine):
    script = f"for one in $(cat {PROCESSES}); do cat /proc/$one/task/*/status; done"
    status = machine.run("sh", "-c", script, check=False).stdout  # a process may end meanwhile
    assert {"canary", "postgres"} <= set(re.findall(r"Name:\s(.*)", status))
    user = machine.run("id", "--user", "canary").stdout.strip()
    assert set(re.findall(r"Uid:\s(.*)", status)) == {"\t".join([user] * 4)}
    held = {int(mask, 16) for mask in re.findall(r"Cap(?:Prm|Eff|Amb):\s(\w+)", status)}
    assert held and held <= {0, NET_BIND_SERVICE}


def test_the_units_confinement_is_in_force(machine):
    """systemd silently leaves some of it out where it lacks the rights, as in many containers."""
    [pid] = machine.show("canary", "MainPID")
    status = machine.run("cat", f"/proc/{pid}/status").stdout
    assert "NoNewPrivs:\t1" in status and "Seccomp:\t2" in status
    mounts = machine.run(
        "findmnt", "--task", pid, "--list", "--output", "TARGET,VFS-OPTIONS"
    ).stdout
    assert re.search(r"(?m)^/ +ro", mounts) and re.search(r"(?m)^/var/lib/canary +rw", mounts)


def test_the_timer_starts_the_certificates_job(machine):
    job = "canary-certificate.service"
    wait_for(lambda: machine.show(job, "ExecMainCode") != ["0"], "the job's end")
    assert machine.show(job, "Result", "ExecMainStatus") == ["success", "0"], machine.journal(job)


def test_the_check_unit_fails_only_if_its_sandbox_leaks(machine):
    for name, enter, status in ("sealed", "unshare --net sh", "0"), ("open", "sh", "1"):
        machine.run("canary", "env", "add", name)
        key = json.loads(
            machine.run(*f"canary key add {name} --role run --env {name}".split()).stdout
        )
        settings = f"CANARY_URL={machine.server.url}\nCANARY_API_KEY={key['key']}\nENTER={enter}\n"
        (machine.root / f"etc/canary/check-{name}.env").write_text(settings)
        unit = f"canary-check@{name}"
        machine.run("systemctl", "start", unit, check=False)
        assert machine.show(unit, "ExecMainStatus") == [status], machine.journal(unit)
        [run] = machine.server.lines("run", "list", "--env", name)
        assert run["verdict"] == {"0": "PARTIAL", "1": "FAIL"}[status]


def test_it_stops_cleanly_and_starts_again_with_the_evidence(machine):
    before = machine.check_sealed()
    assert "canary" in machine.tables()
    machine.run("systemctl", "stop", "canary")
    assert machine.show("canary", "Result", "ExecMainStatus") == ["success", "0"]
    assert "SIGKILL" not in machine.journal("canary")
    assert "canary" not in machine.tables()
    # PostgreSQL removes this only at the end of a shutdown.
    cluster = machine.root / "var/lib/canary/postgres/data"
    assert (cluster / "PG_VERSION").exists() and not (cluster / "postmaster.pid").exists()

    machine.run("systemctl", "start", "canary")
    assert machine.server.verdict(before) == before
    machine.run("canary", "audit")
    machine.check_sealed()


def test_it_is_restarted_after_a_crash(machine):
    machine.run("systemctl", "kill", "--kill-who=main", "--signal=KILL", "canary")
    wait_for(
        lambda: machine.show("canary", "NRestarts", "SubState") == ["1", "running"], "a restart"
    )
    machine.check_sealed()
