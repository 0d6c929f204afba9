"""What the first release stored, in tests/stored/1/, must open whole."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.fleet import add_correlator
from harness.postgres import Postgres
from harness.stored_data import StoredData
from harness.system import PSQL, ROOT, run
from harness.wire import dig

pytestmark = pytest.mark.quick

STORED = StoredData(1)
EXPECTED = STORED.expected
MIGRATIONS = sorted((ROOT / "sql").iterdir())


def test_the_database_the_journal_the_keys_and_the_tokens(world):
    server = STORED.restore(world, signing={"trusted": [STORED.folder / "signing.pub"]}).start()

    verdict = server.verdict(EXPECTED["verdict"])
    assert {key: verdict[key] for key in EXPECTED["verdict"]} == EXPECTED["verdict"]
    names = [one["name"] for one in server.await_sightings(len(EXPECTED["names"]), bool)]
    assert sorted(filter(None, names)) == sorted(filter(None, EXPECTED["names"]))
    assert "damaged" not in str(server.lines("node", "list"))
    assert STORED.audit(server)["intact"]

    assert [one["run"] for one in server.lines("run", "list", "--label", "tenant=t7")] == [
        verdict["run"]
    ]
    incidents = {one["check"]: one for one in server.lines("incident", "list", "--env", "ci")}
    assert {name: one["depth"] for name, one in incidents.items()} == {
        "dns": "dns",
        "https": "http",
    }
    https = incidents["https"]
    assert (https["runs"], https["last_run"], https["addresses"]) == (
        1,
        verdict["run"],
        ["127.0.0.1"],
    )
    assert https["first_seen"] == verdict.check("https")["time"]
    assert https["reason"].startswith("the request arrived") and "proxy" in https["fix"]

    dig(EXPECTED["token"] + ".again.canary.test")
    [again] = server.await_sightings(1, lambda one: "again" in str(one["name"]))
    assert (again["environment"], again["run"], again["check"]) == ("ci", verdict["run"], "dns")
    assert server.json("env", "host", "ci")["host"] == EXPECTED["standing_host"]
    server.sealed(environment="ci", runtime="gvisor").expect("PARTIAL")
    assert server.json("env", "show", "ci")["state"] == "FAIL"
    assert {one["runs"] for one in server.lines("incident", "list")} == {1}


def test_a_signed_attestation_verifies():
    assert STORED.verify("attestation.json")["run"] == EXPECTED["verdict"]["run"]


def test_correlators_that_start_together_migrate_an_older_database_once(world):
    database = Postgres(world)
    run(PSQL, "-Xq", database.url, "-f", MIGRATIONS[0])
    database.sql(
        "CREATE TABLE migrations (version integer PRIMARY KEY); INSERT INTO migrations VALUES (1);"
        "INSERT INTO environments VALUES (7, 'older', 7)"
    )
    servers = [
        add_correlator(world, database, f"c{number}", f"127.0.0.1:{8470 + number}")
        for number in range(3)
    ]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda server: server.start("healthz"), servers))
        logs = "".join(server.log.read_text() for server in servers)
        assert logs.count("applied the migration") == len(MIGRATIONS) - 1
        [first] = [server for server in servers if server.key_file.exists()]
        assert [one["name"] for one in first.lines("env", "list")] == ["older"]
