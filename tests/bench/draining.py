"""A backlog goes into PostgreSQL, beside psql copying the same rows into the same table."""

import time

from harness.api_load import peak_megabytes
from harness.fleet import Site
from harness.system import World
from measure import dnsperf, junk, query_file, show, show_ratio, token_shaped

ROUNDS = 3


def drain(site, table, queries):
    """Returns the rows a second of both, and leaves psql's rows in the table."""
    sql, dump = site.database.sql, site.world.path / "rows"
    site.correlator.stop()
    sql(f"TRUNCATE {table}"), sql("CHECKPOINT")
    answered, _ = dnsperf(queries, "-n", 1)
    first = int(sql("SELECT last_seq FROM nodes"))
    site.correlator.start("healthz")
    while int(sql("SELECT last_seq FROM nodes")) - first < answered:
        time.sleep(1)
    # From the start of the first shipment's transaction to the start of the last one's.
    rows, seconds, last = sql(
        f"SELECT count(*), extract(epoch FROM max(stored_at) - min(stored_at)), "
        f"count(*) FILTER (WHERE stored_at = (SELECT max(stored_at) FROM {table})) FROM {table}"
    ).split("|")
    assert int(rows) >= answered

    sql(f"\\copy (TABLE {table}) TO {dump}"), sql(f"TRUNCATE {table}"), sql("CHECKPOINT")
    began = time.monotonic()
    sql(f"\\copy {table} FROM {dump}")
    return (int(rows) - int(last)) / float(seconds), int(rows) / (time.monotonic() - began)


def measure(name, table, count, label):
    with World(on_disk=True) as world:
        site = Site(world, retention={"run_size": "100GB"}).start()
        token = site.correlator.open("dns").check("dns")["token"]
        queries = query_file(world, count, lambda source: label(source, token))
        ours, theirs = map(list, zip(*(drain(site, table, queries) for _ in range(ROUNDS))))
        show(f"{count:,} {name}: canary", ours, "rows a second", 0)
        show("psql", theirs, "rows a second", 0), show_ratio("against psql", ours, theirs)
        show("peak memory of the correlator", peak_megabytes(site.correlator), "MB")
        show("peak memory of the listener", peak_megabytes(site.listener), "MB")
        size = site.database.sql(
            f"SELECT sum(pg_total_relation_size(relid)) FROM pg_partition_tree('{table}')"
        )
        show("bytes a sighting, with indexes", int(size) / count, digits=0)


def bench_drain():
    for count in (100_000, 1_000_000):
        measure(
            "unattributed",
            "unattributed_sightings",
            count,
            lambda source, token: token_shaped(source),
        )
    measure(
        "attributed",
        "attributed_sightings",
        1_000_000,
        lambda source, token: f"{junk(source)}.{token}",
    )
