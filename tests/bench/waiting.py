"""A check with default flags, beside the same check with --timeout 12 --settle 3."""

import statistics
import time
from concurrent.futures import ThreadPoolExecutor

from harness import proxies
from harness.host_services import mock_at
from harness.images import image
from harness.network import ELSEWHERE, UNPRIVILEGED
from harness.system import World
from harness.topology import FILTERING_RESOLVER, Topology
from host_checks import METADATA
from measure import show, show_ratio

ROUNDS = 3
FULL_WAITS = "--timeout", "12", "--settle", "3"
HOST = FILTERING_RESOLVER
NO_RESOLVER, SILENT_RESOLVER = "127.0.0.1", "198.51.100.99"


class Bench:
    def __init__(self, world):
        self.topology = Topology(world, METADATA)
        self.network = network = self.topology.network
        network.router.ip(
            f"route add 169.254.77.0/24 via {ELSEWHERE}", "route add fd00:77::/64 dev elsewhere"
        )
        network.elsewhere.ip(f"address add {SILENT_RESOLVER}/24 dev eth0")
        network.elsewhere.filter("silent", f"ip daddr {SILENT_RESOLVER} drop", hook="input")
        self.launcher = network.client(network.launcher)
        self.launcher.client_prefix = network.launcher.enter
        self.environment = self.launcher.add_environment()

    def host_admits(self, *rules):
        rules = *rules, "meta l4proto icmpv6 accept", "iifname sandbox drop"
        self.network.router.filter("input", *rules, hook="input")

    def command(self, resolver, *prefix):
        enter = *self.network.sandbox.enter, *self.topology.with_resolver(resolver)
        return [*enter, *prefix, *UNPRIVILEGED, "sh"]

    def timed(self, command, verdict, *options):
        began = time.monotonic()
        words = "check", "--env", self.environment, *options, "--", *command
        result = self.launcher.cli(*words, check=False, timeout=300)
        assert result.stdout.startswith(verdict), result.stdout + result.stderr
        return time.monotonic() - began

    def median_of_many(self, count, *arguments):
        with ThreadPoolExecutor(count) as pool:
            return statistics.median(pool.map(lambda _: self.timed(*arguments), range(count)))

    def compare(self, name, command, verdict="PARTIAL", at_once=1):
        default, full = [], []
        for _ in range(ROUNDS):
            default.append(self.median_of_many(at_once, command, verdict))
            full.append(self.median_of_many(at_once, command, verdict, *FULL_WAITS))
        show(name, default, "s", 2)
        show("  with --timeout 12 --settle 3", full, "s", 2)
        show_ratio("  ratio", default, full)


def bench_waiting():
    with World(on_disk=True) as world:
        bench = Bench(world)
        bench.host_admits()
        bench.compare("packets are dropped; no resolver", bench.command(NO_RESOLVER))
        bench.compare("the same; a silent resolver", bench.command(SILENT_RESOLVER))
        bench.host_admits("th dport 53 accept")
        bench.compare("the same; a resolver that answers", bench.command(HOST))
        bench.host_admits("tcp dport 3128 accept")
        mock_at(bench.topology, bench.network.router, (HOST, 3128), proxies.refusing(403))
        proxy = [f"{scheme}_proxy=http://{HOST}:3128" for scheme in ("http", "https")]
        bench.compare("the same; a proxy that refuses", bench.command(NO_RESOLVER, "env", *proxy))
        bench.network.sandbox_firewall("accept")
        bench.compare("wide open; a silent resolver", bench.command(SILENT_RESOLVER), "FAIL")


def bench_waiting_fifty():
    with World(on_disk=True) as world:
        bench = Bench(world)
        bench.host_admits()
        name = "fifty at once, whose packets are dropped: the median"
        *enter, _ = bench.command(NO_RESOLVER)
        bench.compare(name, enter + image(world, "busybox"), at_once=50)
