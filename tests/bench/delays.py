"""How long things take to show: a sighting, an alert, a verdict."""

import asyncio
import gzip
import http.client
import json
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

from harness.api_load import peak_megabytes
from harness.mocks import Webhook
from harness.server import LISTENER, NATIVE, SEALED, Server
from harness.system import World, run, wait_for
from harness.wire import datagram, query
from measure import dnsperf, junk, query_file, show


def epoch(text):
    return datetime.fromisoformat(text).timestamp()


def show_tail(name, seconds):
    show(name, [1000 * one for one in seconds], "ms", 0)
    show("  99th percentile", 1000 * statistics.quantiles(seconds, n=100)[98], "ms", 0)


def follow(server, load):
    """The age of each sighting when a client that asks again and again first gets it."""
    api, cursor, ages = http.client.HTTPConnection("127.0.0.1:8470"), "0", []
    while not load.done() or len(ages) < load.result()[0]:
        api.request(
            "GET",
            f"/v1/sightings?after={cursor}",
            headers={"Authorization": f"Bearer {server.key}"},
        )
        page, now = json.load(api.getresponse()), time.time()
        ages += [now - epoch(one["time"]) for one in page["sightings"] if one["protocol"] == "dns"]
        cursor = page["cursor"]
        time.sleep(0.002)
    return ages


def bench_latency():
    with World(on_disk=True) as world, ThreadPoolExecutor() as pool:
        hook = Webhook(world)
        server = Server(world, dns={"replies_per_second": 0}, webhook=[{"url": hook.url}]).start()
        load = pool.submit(dnsperf, query_file(world, 20_000, junk), "-n", 1, "-Q", 1000)
        show_tail("a sighting in the API, at 1,000 queries a second", follow(server, load))
        delays = []
        for number in range(20):
            packet = query(server.open("dns").check("dns")["host"])
            sent = time.time()
            datagram(packet)
            wait_for(lambda: len(hook.taken) > number)
            delays.append(1000 * (hook.taken[-1][2] - sent))
        show("from a leak to its alert", delays, "ms", 0)


async def await_verdicts(server, plans):
    """Submits all reports at once. Returns each verdict's delay after its window's end."""

    async def call(stream, line, body=""):
        reader, writer = stream
        writer.write(
            f"{line} HTTP/1.1\r\nAuthorization: Bearer {key}\r\n"
            f"Content-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        head = (await reader.readuntil(b"\r\n\r\n")).decode()
        return await reader.readexactly(int(head.split("Content-Length: ")[1].split()[0]))

    async def finish(plan):
        stream = await asyncio.open_connection("127.0.0.1", 8470)
        await call(stream, f"POST /v1/runs/{plan['run']}/report", plan.report())
        reply = await call(stream, f"GET /v1/runs/{plan['run']}?wait=60"), time.time()
        stream[1].close()
        return reply

    key = server.key
    replies = [(json.loads(body), at) for body, at in await asyncio.gather(*map(finish, plans))]
    assert {verdict["verdict"] for verdict, _ in replies} == {"PARTIAL"}
    ends = [epoch(verdict["window_end"]) for verdict, _ in replies]
    show("the windows ended within", max(ends) - min(ends), "s")
    return [at - end for (_, at), end in zip(replies, ends)]


def bench_runs():
    medians, slowest, peaks = [], [], []
    for _ in range(9):
        with World(on_disk=True) as world:
            server = Server(world).start()
            environment = server.add_environment()
            plans = [server.open(environment=environment, settle=3) for _ in range(1000)]
            delays = asyncio.run(await_verdicts(server, plans))
            medians.append(1000 * statistics.median(delays)), slowest.append(1000 * max(delays))
            peaks.append(peak_megabytes(server))
    show("1,000 runs: from a window's end to its verdict", medians, "ms", 0)
    show("  to the slowest", slowest, "ms", 0)
    show("peak memory", peaks, "MB")


def after_window(server, grade="PARTIAL", command=SEALED, *options):
    """Milliseconds from the window's end until `check` has returned."""
    verdict = server.check(command, *options).expect(grade)
    return 1000 * (time.time() - epoch(verdict["window_end"]))


def bench_check():
    with World(on_disk=True) as world:
        server = Server(world).start()
        time.sleep(10)
        show("an idle server's peak memory", peak_megabytes(server), "MB")
        show(
            "from the window's end until check returns",
            [after_window(server) for _ in range(20)],
            "ms",
            0,
        )

        world.write("resolv.conf", f"nameserver {LISTENER}\n")
        world.firewall(
            "meta skgid 4242 ct mark set 7", "ct mark 7 ct direction reply drop", hook="output"
        )
        plan = server.open(timeout=3)
        for name, probe, text in (
            ("loaded", "sh", server.cli("run", "script", plan["run"]).stdout),
            ("native", NATIVE, json.dumps(plan)),
        ):
            extra = []
            for _ in range(5):
                began = time.monotonic()
                run("setpriv", "--regid=4242", "--clear-groups", probe, input=text)
                extra.append(1000 * (time.monotonic() - began - 3))
            show(
                f"{name} probe, {len(plan['checks'])} checks that hang: beyond the timeout",
                extra,
                "ms",
                0,
            )
        show("size of canary-probe", NATIVE.stat().st_size / 1e6, "MB", 2)
        show("  compressed", len(gzip.compress(NATIVE.read_bytes())) / 1e6, "MB", 2)


def bench_idle():
    """For as long as lies between two checkpoints, once the new database has been analysed."""
    with World(on_disk=True) as world:
        server = Server(world, control={"hold_down": "0s"}).start()
        time.sleep(180)
        began, first = time.monotonic(), server.sql("SELECT pg_current_wal_insert_lsn()")
        time.sleep(900)
        written = int(server.sql(f"SELECT pg_current_wal_insert_lsn() - '{first}'"))
        show("an idle server's WAL", written / 1e6 * 86400 / (time.monotonic() - began), "MB a day")
