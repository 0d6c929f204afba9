"""/readyz, doctor and the metrics, when verdicts are overdue or the database cannot be written."""

import errno
import subprocess
from contextlib import contextmanager

import pytest

from harness.long_runs import backdate
from harness.postgres import Postgres
from harness.server import Server
from harness.system import PSQL, World, run, wait_for
from harness.template import make_directory

pytestmark = pytest.mark.quick


@pytest.fixture(scope="module")
def server():
    """It is not PostgreSQL's superuser, and its tables have a small disk of their own."""
    with World() as world:
        disk = world.path / "disk"
        disk.mkdir()
        world.mount(disk, "-t", "tmpfs", "-o", "size=24m,mode=755", "none")
        make_directory(disk / "tables")
        database = Postgres(world)
        database.sql(f"CREATE TABLESPACE small LOCATION '{disk}/tables'")
        database.sql("CREATE ROLE ours LOGIN")
        database.sql("CREATE DATABASE ours OWNER ours TABLESPACE small")
        url = "postgresql://ours@127.0.0.1/ours"
        made = Server(world, database={"url": url}).start()
        made.disk, made.database_url = disk, url
        made.sql = lambda statement: run(PSQL, "-XAtq", url, "-c", statement).stdout.strip()
        yield made


@contextmanager
def holding(server, lock):
    """Another session holds the lock."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([PSQL, "-XAtq", server.database_url], **pipes) as session:
        print(f"BEGIN; {lock}; SELECT 'held';", file=session.stdin, flush=True)
        assert "held\n" in session.stdout
        yield


def await_refusal(server, words):
    def refusal():
        status, body, _ = server.request("GET", "/readyz", key="")
        return status == 503 and words in body["detail"] and body["detail"]

    return wait_for(refusal, f"/readyz to say '{words}'")


def failures(server, *options):
    """Of doctor, but for the zone's delegation, which this network lacks."""
    found = server.lines("doctor", *options, check=False)
    return [one for one in found if one["status"] == "failed" and one["check"] != "delegation"]


def make_overdue(server, plan, seconds):
    past = f"now() - interval '{seconds} seconds'"
    server.sql(
        f"UPDATE runs SET opened_at = {past}, window_end = {past}, barrier = 1, barrier_at = {past}"
        f" WHERE id = '{plan['run']}'"
    )


def test_a_stuck_judge_shows_once_a_verdict_is_overdue_and_not_before(server):
    plan, watch, long_run = server.open("dns"), server.open("dns", every=1), server.open("dns")
    backdate(server, [long_run], 3600)
    with holding(server, "SELECT pg_advisory_xact_lock(7003)"):  # that of the hash chain
        server.sql(f"UPDATE runs SET cancelled_by = 'x' WHERE id = '{watch['run']}'")
        make_overdue(server, watch, 45)  # a watch may wait a minute for a node's records
        assert server.request("GET", "/readyz")[0] == 200
        assert server.metrics()["canary_verdicts_overdue"] == 0

        make_overdue(server, plan, 31)
        detail = await_refusal(server, "overdue")
        assert plan["environment"] not in detail and plan["run"] not in detail
        found = server.metrics()
        assert (found["canary_verdicts_overdue"], found["canary_database_up"]) == (1, 1)
        assert server.api("GET", "/v1/status")["verdicts_overdue"] == 1
        assert "verdicts" in [one["check"] for one in failures(server, "--config", server.file)]
    server.wait_until("readyz")
    assert server.metrics()["canary_verdicts_overdue"] == 0


def test_a_run_that_cannot_be_sealed_is_overdue_and_holds_up_no_other(server):
    plan = server.open("dns")
    server.sql(f"ALTER TABLE chain ADD CONSTRAINT bad CHECK (run <> '{plan['run']}')")
    make_overdue(server, plan, 31)
    server.finish(server.open("dns")).expect("PARTIAL")
    assert f"run {plan['run']} can be given no verdict" in server.log.read_text()
    assert server.metrics()["canary_verdicts_overdue"] == 1
    server.sql("ALTER TABLE chain DROP CONSTRAINT bad")
    server.stop(), server.start()
    server.verdict(plan).expect("UNRESOLVED")


def test_a_revoked_privilege_shows_before_any_write_needs_it(server):
    server.sql("REVOKE INSERT ON verdicts FROM ours")
    await_refusal(server, "permission denied for table verdicts")
    assert server.metrics()["canary_database_up"] == 0
    on_host, by_api = failures(server, "--config", server.file)[:2]
    assert on_host == by_api and "verdicts" in by_api["detail"] and "owner" in by_api["remedy"]
    server.sql("GRANT INSERT ON verdicts TO ours")
    server.wait_until("readyz")


def test_a_table_that_stays_locked_is_named_as_the_cause(server):
    with holding(server, "LOCK TABLE verdicts"):
        await_refusal(server, "holds a lock")
    server.wait_until("readyz")


def test_a_full_disk_is_named_as_the_cause_until_there_is_space(server):
    filler = server.disk / "filler"
    with pytest.raises(OSError) as full:
        filler.write_bytes(bytes(24 << 20))
    assert full.value.errno == errno.ENOSPC
    body = {"environment": server.sql("SELECT min(name) FROM environments")}
    wait_for(lambda: "disk is full" in str(server.request("POST", "/v1/runs", body)[1]))
    await_refusal(server, "PostgreSQL's disk is full")
    assert server.metrics()["canary_database_up"] == 0
    found = failures(server, "--config", server.file)
    assert len(found) == 2 and all("disk is full" in one["detail"] for one in found)

    filler.unlink()
    server.wait_until("readyz")
    assert server.metrics()["canary_database_up"] == 1
    wait_for(lambda: server.sealed()["verdict"] == "PARTIAL")
