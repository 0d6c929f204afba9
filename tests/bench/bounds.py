"""Each bound of the API and the database at ten times its limit, and runs under scanners' noise."""

import json
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from delays import after_window
from harness import api_load
from harness.network import ADDRESS, REJECT, Network
from harness.noise import noise
from harness.postgres import Postgres
from harness.server import LISTENER, NATIVE, SEALED, Server, listen
from harness.system import World, run, wait_for
from measure import show


def capped(world, **config):
    api_load.allow_many_files(world)
    database = Postgres(world)
    server = Server(world, database={"url": database.url}, **config).start()
    server.api("GET", "/v1/status")
    api_load.cap_memory(server)
    return server, database


def while_paused(name, count, path, body=b"", role="admin"):
    with World() as world:
        server, database = capped(world)
        keys = {"admin": server.key, "node": server.json("node", "add", "b")["key"]}
        key = keys.get(role, role)
        server.request("GET", "/v1/status", key=key or "")
        with database.paused():
            # No more at once than any limit on open files allows.
            for left in range(count, 0, -8000):
                clients = api_load.send_many(min(left, 8000), path, key, body)
                time.sleep(0.5)
                api_load.close_all(clients)
        wait_for(lambda: server.sealed()["verdict"] == "PARTIAL")
        show(f"{count:,} {name}", api_load.peak_megabytes(server), "MB", 0)


def beside_clients_with_no_key():
    with World() as world, ThreadPoolExecutor() as pool:
        server, _ = capped(world)
        server.add_environment()
        delays = [after_window(server, "PARTIAL", SEALED) for _ in range(7)]
        show("from the window's end to PARTIAL, alone", delays, "ms", 0)
        wrk = ["nice", "wrk", "-t", 1, "-c", 200, "-d", 30, "-H", "Authorization: Bearer wrong"]
        loads = [pool.submit(run, *wrk, server.url + path) for path in ("/v1/runs", "/metrics")]
        time.sleep(1)
        delays = [after_window(server, "PARTIAL", SEALED) for _ in range(7)]
        assert not any(load.done() for load in loads)
        show("beside 400 clients with no good key", delays, "ms", 0)


def many_ports(count=100):
    with World() as world:
        ports = [f"{LISTENER}:{port}" for port in range(2000, 2000 + count)]
        server, database = capped(world, listen=listen(tcp=ports))
        clients = api_load.send_many(160, "/v1/nodes", server.key)
        server.finish(server.open("dns", "https-direct", "tcp-2050")).expect("PARTIAL")
        assert api_load.statuses(clients, wait=True) == {200: 160}
        run("pg_dump", "-f", "/dev/null", database.url)
        used = "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'canary'"
        show(f"{count:,} raw ports, 160 clients: connections", int(database.sql(used)), digits=0)
        show("peak memory", api_load.peak_megabytes(server), "MB", 0)


def bench_bounds():
    large = json.dumps([{}] * (api_load.MIB - 1)).encode()
    while_paused("bodies of 4 MiB with no key", 300, "/v1/runs", large, None)
    while_paused("with a wrong key", 300, "/v1/runs", large, "wrong")
    while_paused("with a good key", 300, "/v1/runs", large)
    while_paused("as shipments", 300, "/v1/journal", large, "node")
    while_paused("bodies of 250 KiB", 1000, "/v1/runs", large[: 250 << 10])
    while_paused("requests with a good key", 40_960, "/v1/runs")
    while_paused("requests for /metrics", 40_960, "/metrics", role=None)
    beside_clients_with_no_key()
    many_ports()


def bench_noise():
    with World() as world:
        network = Network(world)
        network.sandbox_firewall(*REJECT)
        network.send_every_refusal()
        environment = network.serve(addresses=[ADDRESS]).add_environment()
        network.sshd()

        def check(_):
            return network.check(NATIVE, "--settle", 1, environment=environment)["verdict"]

        begun = time.monotonic()
        with noise(network) as sent, ThreadPoolExecutor(5) as pool:
            grades = Counter(pool.map(check, range(200)))
            show("each kind of noise", len(sent) / (time.monotonic() - begun), "a second", 0)
        show("ports scanned", min(len(sent), 65535), digits=0)
        show("PARTIAL, of 200 sealed runs", grades["PARTIAL"], digits=0)
