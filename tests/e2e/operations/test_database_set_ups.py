"""PostgreSQL as other people run it: with failovers, other defaults and few connections."""

import pytest

from harness.api_load import send_many, kilobytes, close_all, statuses
from harness.fleet import Site, add_correlator
from harness.postgres import Postgres
from harness.server import LISTENER, Server, listen
from harness.system import BIN, run, wait_for
from harness.wire import dig


def refusal_to_start(server):
    server.write_config()
    result = run(BIN / "canary", "serve", "--config", server.file, check=False)
    assert result.returncode == 3 and "away" not in result.stderr
    return result.stderr


@pytest.mark.quick
def test_a_failover_to_a_standby_that_lacks_a_leak_is_not_partial(world):
    both = "postgresql://canary@127.0.0.1:5432,127.0.0.1:5433/postgres"
    site = Site(world, database={"url": both}).start()
    server, old = site.correlator, site.database
    plan = server.open("dns")
    new = Postgres(world, port=5433, follows=old, own_clock=True)
    new.crash()
    dig(plan.check("dns")["host"])
    server.await_sightings(1, bool, "--run", plan["run"])

    old.crash()
    (old.data / "standby.signal").touch()
    new.start(), old.start()
    wait_for(lambda: "read-only" in str(server.request("GET", "/v1/status")[1]))
    assert server.metrics()["canary_database_up"] == 0
    new.set_clock(-30)
    new.control("promote")
    server.wait_until("readyz")
    assert "records are missing" in server.finish(plan).expect("UNRESOLVED").causes()
    wait_for(lambda: server.sealed()["verdict"] == "PARTIAL")


@pytest.mark.quick
def test_a_database_that_turns_read_only_under_open_connections_is_down(world):
    database = Postgres(world)
    server = Server(world, database={"url": database.url}).start()

    def set_read_only(value):
        database.sql(f"ALTER SYSTEM SET default_transaction_read_only = {value}")
        database.control("reload")

    set_read_only("on")
    wait_for(lambda: server.metrics()["canary_database_up"] == 0)
    output = server.cli("doctor", "--config", server.file, check=False)
    assert output.returncode == 1 and "read-only" in output.stdout
    server.stop()
    server.start("healthz")
    assert dig("+short", "still.canary.test")
    set_read_only("off")
    server.wait_until("readyz")
    wait_for(lambda: server.sealed()["verdict"] == "PARTIAL")


def test_a_role_without_rights_and_a_database_in_latin1_are_refused_with_a_remedy(world):
    database = Postgres(world)
    database.sql("CREATE ROLE guest LOGIN")
    guest = add_correlator(world, database)
    guest.config["database"] = {"url": database.url.replace("canary@", "guest@")}
    assert "permission denied" in (output := refusal_to_start(guest)) and "owner" in output

    database.sql("CREATE DATABASE old ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0")
    guest.config["database"] = {"url": database.url.replace("/postgres", "/old")}
    assert "LATIN1" in (output := refusal_to_start(guest)) and "UTF8" in output


def test_rights_that_are_taken_away_are_named(world):
    database = Postgres(world)
    database.sql("CREATE ROLE ours LOGIN; GRANT CREATE ON SCHEMA public TO ours")
    server = Server(world, database={"url": database.url.replace("canary@", "ours@")}).start()
    database.sql("REVOKE ALL ON runs FROM ours")
    output = server.cli("run", "list", check=False).stderr
    assert "permission denied for table runs" in output and "away" not in output
    assert server.metrics()["canary_database_up"] == 0


@pytest.mark.parametrize("level", ["repeatable read", "serializable"])
def test_the_default_isolation_level_does_not_matter(world, level):
    database = Postgres(world)
    database.sql(f"ALTER DATABASE postgres SET default_transaction_isolation = '{level}'")
    server = Server(world, database={"url": database.url}).start()
    body = f'{{"environment": "{server.add_environment()}", "checks": ["dns"]}}'.encode()
    assert statuses(clients := send_many(40, "/v1/runs", server.key, body), wait=True) == {201: 40}
    close_all(clients)
    server.leak(labels={"city": "Łódź"})
    server.sealed().expect("PARTIAL")
    assert "serialize" not in server.log.read_text()


@pytest.mark.quick
def test_many_ports_and_clients_take_few_connections_and_threads(world):
    database = Postgres(world)
    database.sql("CREATE ROLE ours LOGIN CONNECTION LIMIT 6; GRANT CREATE ON SCHEMA public TO ours")
    ports = [f"{LISTENER}:{port}" for port in range(2000, 2100)]
    server = Server(
        world,
        listen=listen(tcp=ports),
        database={"url": database.url.replace("canary@", "ours@"), "connections": 6},
    ).start()
    findings = server.sealed().expect("PARTIAL").findings()
    assert findings["tcp-2000"] == findings["tcp-2099"] == "blocked"

    world.firewall("tcp dport 2000-2099 drop")
    assert statuses(clients := send_many(60, "/v1/nodes", server.key), wait=True) == {200: 60}
    close_all(clients)
    assert server.sealed().expect("PARTIAL").findings()["tcp-2050"] == "unknown"
    assert kilobytes(server, "Threads") < 60
    assert "too many connections" not in (database.data / "log").read_text()
