"""How fast a backlog of alerts drains, and what a day of one standing token costs."""

import json
import random
import time

from harness.backlog import queue, webhook_id
from harness.fleet import add_correlator, add_listener
from harness.mocks import Webhook
from harness.postgres import Postgres
from harness.server import LISTENER, listen
from harness.stored_data import StoredData
from harness.system import World, wait_for
from harness.wire import client_hello, connect, datagram, exchange, framed, query
from measure import cpu_seconds, show, show_ratio

ROUNDS = 3
POSTS = 1500
# The day passes in steps of the database's clock, each long enough for the correlator to act.
STEPS, STEP_SECONDS = 96, 2.2
# These grow with no token too, and with each step of the clock.
OTHER_TABLES = "'controls', 'gaps', 'clock_steps', 'clock_readings', 'streams', 'nodes', 'barrier'"


def drain(count):
    """The posts a second, the CPU time of each, a new leak's delay, and the time to start."""
    with World(on_disk=True) as world:
        hook = Webhook(world)
        webhook = webhook_id(hook.url)
        server = StoredData(2).restore(
            world,
            queue(webhook, "leak", {"environment": "ci", "run": "r#"}, count // 2),
            queue(webhook, "node_down", {"node": "b"}, count // 2),
            "UPDATE outbox SET attempts = 9, failure = 'it answered HTTP 500'",
            "UPDATE webhooks SET paused_until = now() + '1h', failures = 9",
            webhook=[{"url": hook.url}],
        )
        began = time.monotonic()
        server.start()
        start = time.monotonic() - began
        plan = server.open("dns")
        server.cli("alert", "test")
        cpu_before, posts_before = cpu_seconds(server.process.pid), len(hook.taken)
        wait_for(lambda: len(hook.taken) > POSTS, seconds=600)
        cpu = (cpu_seconds(server.process.pid) - cpu_before) / (len(hook.taken) - posts_before)
        rate = (POSTS - 1) / (hook.taken[POSTS][2] - hook.taken[1][2])
        sent = time.time()
        datagram(query(plan.check("dns")["host"]))
        [arrived] = wait_for(lambda: [at for _, body, at in hook.taken if plan["run"] in str(body)])
        return rate, cpu * 1000, (arrived - sent) * 1000, start


def bench_outbox():
    few, many = zip(*((drain(2000), drain(200_000)) for _ in range(ROUNDS)))
    for count, rounds in ((2000, few), (200_000, many)):
        rates, costs, delays, starts = map(list, zip(*rounds))
        show(f"{count:,} waiting in a release's database", rates, "posts a second", 0)
        show("CPU a post, with PostgreSQL's", costs, "ms")
        show("from a new leak to its alert", delays, "ms", 0)
        show("the start, with the migration", starts, "s")
    show_ratio("200,000 against 2,000", [one[0] for one in many], [one[0] for one in few])


def same_look_up(tokens, _):
    datagram(query(f"{tokens[0]}.canary.test"), wait=5)


def send_and_close(port, payload, source):
    with connect(port, source=source) as client:
        client.sendall(payload)


def anything(tokens, seeded):
    """Another check, box, source, protocol, port and size each time."""
    name = f"1.box-{seeded.randbytes(29).hex()}.{seeded.choice(tokens)}.canary.test"
    source = f"127.{seeded.randrange(2, 255)}.{seeded.randrange(255)}.{seeded.randrange(1, 255)}"
    junk = seeded.randbytes(seeded.choice([0, 0, 1000, 60_000]))
    head = f"POST / HTTP/1.0\r\nHost: {name}\r\nContent-Length: {len(junk)}\r\n\r\n"
    port = seeded.randrange(10_000, 30_000)
    seeded.choice(
        [
            lambda: datagram(query(name) + junk, wait=5, source=source),
            lambda: datagram(name.encode() + junk[:1000], port, source=source),
            lambda: exchange(53, framed(query(name) + junk), source=source),
            lambda: send_and_close(port, name.encode() + junk[:1000], source),
            lambda: exchange(443, client_hello(name), source=source),
            lambda: exchange(80, head.encode() + junk, source=source),
        ]
    )()


def table_sizes(database):
    sizes = database.sql(
        "SELECT json_object_agg(relname, pg_total_relation_size(oid)) FROM pg_class "
        "WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace "
        f"AND relname NOT IN ({OTHER_TABLES})"
    )
    return json.loads(sizes)


def a_day(title, send, per_step):
    with World(on_disk=True) as world:
        hook, database = Webhook(world), Postgres(world, own_clock=True)
        database.set_clock(0)
        server = add_correlator(world, database, webhook=[{"url": hook.url}]).start("healthz")
        add_listener(server, listen=listen(api=f"{LISTENER}:8470", everything=[LISTENER])).start()
        environment = server.wait_until().add_environment()
        checks = server.json("env", "plan", environment)["checks"]
        tokens = [check["token"] for check in checks if check.get("token")]
        seeded, before = random.Random(1), table_sizes(database)
        for step in range(STEPS):
            database.set_clock(step * (86_400 / STEPS - 2 * STEP_SECONDS))
            for _ in range(per_step):
                send(tokens, seeded)
                time.sleep(STEP_SECONDS / per_step)
        time.sleep(10)
        grown = {name: size - before.get(name, 0) for name, size in table_sizes(database).items()}
        show(f"{title}: all tables", sum(grown.values()) / 1e6, "MB")
        for name in sorted(grown, key=grown.get, reverse=True)[:6]:
            show(f"  {name}", grown[name] / 1e6, "MB", 2)
        show("alerts", hook.types().count("standing"), digits=0)
        for table in ("runs", "verdicts"):
            show(table, int(database.sql(f"SELECT count(*) FROM {table}")), digits=0)
        counted = int(database.sql("SELECT sum(count) FROM hits"))
        show(f"sightings counted, of {STEPS * per_step:,} sent", counted, digits=0)


def bench_standing():
    a_day("the same look-up", same_look_up, 50)
    a_day("all that a sender can vary", anything, 100)
