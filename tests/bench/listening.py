"""A listener whose correlator is away, beside servers that store less."""

import os
import random
import re
import time
from collections import Counter, defaultdict
from pathlib import Path

import peers
from harness.certificates import write_pair
from harness.server import LISTENER, Server
from harness.system import BIN, World, run
from measure import (
    LOAD_CORE,
    SERVER_CORE,
    cpu_seconds,
    dnsperf,
    idle_seconds,
    journal_records,
    query_file,
    show,
    show_ratio,
    token_shaped,
)

ROUNDS, SECONDS = 30, 1
X25519 = {**os.environ, "OPENSSL_CONF": str(Path(__file__).with_name("openssl.cnf"))}
DNS_RECORD, HTTP_RECORD = 1, 6


def bench_micro():
    print(run(BIN / "micro-benchmarks").stdout)


def lone_listener(world, enter=(), **config):
    return Server(
        world,
        prefix=[*enter, *SERVER_CORE],
        roles=["listener"],
        correlator={"url": "http://127.0.0.1:9", "key": "none"},
        dns={"threads": 1, "replies_per_second": 0},
        **config,
    ).start("healthz")


def interleave(servers, load):
    """`load` takes an address, and returns what was answered in all and a second."""
    costs, rates, answered = defaultdict(list), defaultdict(list), defaultdict(int)
    server_idle, load_idle = defaultdict(list), defaultdict(list)
    for _ in range(ROUNDS):
        for name, (address, process) in servers.items():
            before, idle_before, start = cpu_seconds(process.pid), idle_seconds(), time.monotonic()
            count, rate = load(address)
            for shares, was, now in zip((server_idle, load_idle), idle_before, idle_seconds()):
                shares[name].append(100 * (now - was) / (time.monotonic() - start))
            costs[name].append((cpu_seconds(process.pid) - before) / count * 1e6)
            rates[name].append(rate)
            answered[name] += count
    for name in servers:
        show(f"{name}: CPU for each", costs[name], "µs")
        show(f"{name}: rate", rates[name], "a second", 0)
        show(f"{name}: its core idles", server_idle[name], "%", 0)
        show(f"{name}: the load's core idles", load_idle[name], "%", 0)
    return costs, rates, answered


def require_stored(stored, answered):
    show("canary: answered", answered, digits=0), show("canary: stored", stored, digits=0)
    assert stored >= answered


def bench_dns():
    with World(on_disk=True) as world:
        queries, ours = query_file(world, 600_000), lone_listener(world)
        run("ip", "address", "add", "127.0.1.3/32", "dev", "lo")
        servers = {"canary": (LISTENER, ours.process)}
        for number, peer in enumerate((peers.nsd, peers.bind, peers.knot), 2):
            servers[peer.__name__] = f"127.0.1.{number}", peer(world, f"127.0.1.{number}")
        answered = Counter()
        # From many sockets in turn, as from resolvers, no two replies can leave together.
        for sockets in (1, 16):
            show("dnsperf's sockets", sockets, digits=0)
            costs, rates, counts = interleave(
                servers,
                lambda address: dnsperf(queries, "-l", SECONDS, "-c", sockets, address=address),
            )
            show_ratio("CPU a query, against NSD", costs["canary"], costs["nsd"])
            show_ratio("queries a second, against BIND", rates["canary"], rates["bind"])
            show_ratio("queries a second of CPU, against BIND", costs["bind"], costs["canary"])
            answered.update(counts)
        ours.stop(), servers["knot"][1].terminate(), servers["knot"][1].wait()
        require_stored(journal_records(ours, DNS_RECORD), answered["canary"])
        show(
            "knot: answered and not in its dnstap file",
            100 - 100 * peers.dnstap_records(world) / answered["knot"],
            "%",
            2,
        )
        size = sum(file.stat().st_size for file in (ours.data / "journal").iterdir())
        show("journal bytes a query", size / answered["canary"], digits=0)


def wrk(address, *options):
    url = f"https://{address}/probe/{token_shaped(random.Random(1))}"
    output = run(
        *LOAD_CORE, "wrk", "-t1", "-c32", f"-d{SECONDS}s", *options, url, env=X25519
    ).stdout
    assert "Non-2xx" not in output
    return [
        float(re.search(pattern, output)[1])
        for pattern in (r"(\d+) requests in", r"Requests/sec:\s+([\d.]+)")
    ]


def bench_https():
    for name, options in (
        ("request, kept alive", []),
        ("new connection", ["-H", "Connection: close"]),
    ):
        with World(on_disk=True) as world:
            ours = lone_listener(world, tls=write_pair(world))
            servers = {
                "canary": (LISTENER, ours.process),
                "nginx": ("127.0.1.2", peers.nginx(world, "127.0.1.2")),
            }
            costs, _, answered = interleave(servers, lambda address: wrk(address, *options))
            show_ratio(f"CPU a {name}, against nginx", costs["canary"], costs["nginx"])
            ours.stop()
            require_stored(journal_records(ours, HTTP_RECORD), answered["canary"])
