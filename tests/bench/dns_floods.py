"""One real token in a flood of junk DNS at full speed, on a server that has both roles."""

import resource
import time
from concurrent.futures import ThreadPoolExecutor

from delays import after_window
from harness.api_load import peak_megabytes
from harness.server import Server
from harness.system import World, wait_for
from harness.wire import connect
from measure import dnsperf, junk, query_file, show


def flood(seconds, idle_connections):
    with World(on_disk=True) as world, ThreadPoolExecutor() as pool:
        server = Server(world, dns={"replies_per_second": 0}, limits={"deadline": "10m"}).start()
        for number in range(idle_connections):
            world.enter_context(connect(443, source=f"127.9.{number % 100}.1"))
        load, delays = pool.submit(dnsperf, query_file(world, 100_000, junk), "-l", seconds), []
        while not load.done():
            time.sleep(1)
            delays.append(after_window(server, "FAIL", ["sh"], "--checks", "dns-direct"))
        answered, rate = load.result()
        show(f"{seconds} s, {idle_connections:,} idle connections: the flood", rate, "a second", 0)
        show("from the window's end until check returns FAIL", delays, "ms", 0)
        wait_for(
            lambda: time.sleep(1)
            or server.api("GET", "/v1/nodes")["nodes"][0]["backlog_bytes"] == 0,
            "the backlog",
            900,
        )
        stored = int(
            server.sql("SELECT count(*) FROM unattributed_sightings WHERE protocol = 'dns'")
        )
        show("peak memory, PostgreSQL aside", peak_megabytes(server), "MB")
        show("answered", answered, digits=0), show("stored", stored, digits=0)
        assert stored >= answered


def bench_flood():
    resource.setrlimit(resource.RLIMIT_NOFILE, [resource.getrlimit(resource.RLIMIT_NOFILE)[1]] * 2)
    flood(6, 0), flood(6, 10_000), flood(60, 0)
