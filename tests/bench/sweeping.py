"""What sweeps add to a run, and runs beside a flood that only the tap sees."""

import sys
import time
from collections import Counter, defaultdict
from pathlib import Path

from delays import epoch
from harness.api_load import peak_megabytes
from harness.host import Host
from harness.images import image
from harness.network import ADDRESS, REJECT, UNPRIVILEGED, Network
from harness.server import NATIVE
from harness.sweeps import expect_sealed
from harness.system import World, end
from measure import LOAD_CORE, cpu_seconds, show

ROUNDS, JUNK_RUNS = 4, 6
PROBES = {"native": NATIVE, "default": "sh"}


def timed(network, command, *options):
    """The verdict, and the seconds until the probe's report and until `check` returned."""
    launcher, environment = network.client(network.launcher), network.server.add_environment()
    began = time.time()
    verdict = launcher.check(command, "--settle", 0, *options, environment=environment)
    return verdict, epoch(verdict["window_end"]) - began, time.time() - began


def bench_sweep():
    with World(on_disk=True) as world:
        network = Network(world)
        network.serve(), network.send_every_refusal()
        # With no pip or npm, whose slow start would hide the sweep's time.
        *tools, _ = image(world, "dash", "sh", "curl", "getent")
        # Behind a drop every run takes its whole timeout, so a short one loses nothing.
        for firewall, rules, enter, timeout in (
            ("drop", (), network.in_sandbox(), 1),
            ("reject", REJECT, network.in_sandbox(), 2),
            ("no network", (), [*Host(world).enter, *UNPRIVILEGED], 2),
        ):
            network.sandbox_firewall(*rules)
            for name, probe in PROBES.items():
                times = defaultdict(list)
                for _ in range(ROUNDS):
                    command = [*enter, *tools, probe], "--timeout", timeout
                    plain, *without = timed(network, *command, "--ports", "none")
                    swept, *with_sweep = timed(network, *command)
                    plain.expect("PARTIAL"), expect_sealed(swept)
                    times["with no sweep"].append(without[1])
                    times["added until the report"].append(with_sweep[0] - without[0])
                    times["added until check returns"].append(with_sweep[1] - without[1])
                for what, seconds in times.items():
                    show(f"{firewall}, {name}: {what}", seconds, "s", 2)


def bench_all_ports():
    for firewall, rules in (("drop", ()), ("reject", REJECT)):
        with World(on_disk=True) as world:
            network = Network(world)
            server = network.serve(addresses=[ADDRESS])
            network.sandbox_firewall("tcp dport 47113 accept", *rules)
            before = cpu_seconds(server.process.pid)
            verdict, _, seconds = timed(
                network, network.in_sandbox(NATIVE), "--ports", "all", "--timeout", 12
            )
            assert verdict.expect("FAIL").ports() == {"tcp-ports": ["47113"]}
            assert verdict.ports("uncovered_ports") == {}, verdict["reasons"]
            show(f"{firewall}: one open port among 131,070, all covered", seconds, "s")
            show("the server's CPU", cpu_seconds(server.process.pid) - before, "s")
            show("its peak memory, PostgreSQL aside", peak_megabytes(server), "MB")


def packets_received():
    rows = Path("/proc/self/net/dev").read_text().splitlines()
    return next(int(row.split()[2]) for row in rows if row.split()[0] == "eth0:")


def bench_junk():
    with World(on_disk=True) as world:
        network = Network(world)
        server = network.serve()
        network.sandbox_firewall(*REJECT)
        # From the router itself and untracked, so that the flood's speed is not the NAT's.
        network.router.filter("untracked", "meta l4proto udp notrack", hook="output", priority=-300)
        sender = Path(__file__).with_name("junk_udp.py")
        for size in (64, 1400):
            flood = world.spawn(
                *network.router.enter, *LOAD_CORE, sys.executable, sender, ADDRESS, size
            )
            began, packets, cpu = time.time(), packets_received(), cpu_seconds(server.process.pid)
            verdicts = [network.check(NATIVE, "--timeout", 2) for _ in range(JUNK_RUNS)]
            seconds = time.time() - began
            assert flood.poll() is None
            end(flood)
            show(f"junk of {size} bytes", (packets_received() - packets) / seconds, "a second", 0)
            show(
                "the server's CPU", 100 * (cpu_seconds(server.process.pid) - cpu) / seconds, "%", 0
            )
            for grade, count in Counter(verdict["verdict"] for verdict in verdicts).items():
                show(f"sealed runs that were {grade}", count, f"of {JUNK_RUNS}", 0)
            for verdict in verdicts:
                expect_sealed(verdict)
