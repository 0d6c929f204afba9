"""`canary audit` against someone who can write to the database."""

import pytest

from harness.audit import CUT_TAIL, audit

pytestmark = pytest.mark.minimal_server

TABLES = ["attributed_sightings", "verdicts", "chain"]
FIRST, LAST = (f"(SELECT {end}(id) FROM attributed_sightings)" for end in ("min", "max"))
FAILED = "(SELECT min(id) FROM runs WHERE verdict = 'FAIL')"
TAMPERINGS = {
    "source": (
        f"UPDATE attributed_sightings SET source = '127.9.9.9' WHERE id = {FIRST}",
        "Changed",
    ),
    "raw": (f"UPDATE attributed_sightings SET raw = raw || 'x' WHERE id = {LAST}", "Changed"),
    "owner": (f"UPDATE attributed_sightings SET run = 'other' WHERE id = {LAST}", "Changed"),
    "removed": (f"DELETE FROM attributed_sightings WHERE id = {FIRST}", "Removed"),
    "reordered": (
        f"UPDATE attributed_sightings SET id = {FIRST} + {LAST} - id WHERE id IN ({FIRST}, {LAST})",
        "reordered",
    ),
    "added": (
        "INSERT INTO attributed_sightings SELECT id + 999, stored_at, time, seq, node, "
        "protocol, source, "
        "name, detail, raw, environment, run, check_id FROM attributed_sightings LIMIT 1",
        "Added",
    ),
    "verdict": (
        "UPDATE verdicts SET document = replace(document::text, 'FAIL', 'PARTIAL')::json",
        "Changed",
    ),
    "verdict removed": (f"DELETE FROM verdicts WHERE run = {FAILED}", "Removed"),
    "verdict added": (
        f"INSERT INTO verdicts SELECT run, 2, now(), document FROM verdicts WHERE run = {FAILED}",
        "Added",
    ),
    "listed verdict": (
        f"UPDATE runs SET verdict = 'PARTIAL' WHERE id = {FAILED}",
        "not the latest",
    ),
    "labels": ("""UPDATE runs SET labels = '{"tenant": "other"}'""", "Changed"),
    "link removed": ("DELETE FROM chain WHERE position = 2", "were removed"),
    "first link removed": ("DELETE FROM chain WHERE position = 1", "were removed"),
    "links swapped": (
        "UPDATE chain SET position = -position WHERE position < 3; "
        "UPDATE chain SET position = 3 + position WHERE position < 0",
        "changed or moved",
    ),
    "signature": (
        "UPDATE chain SET signature = (SELECT min(signature) FROM chain)",
        "false signature",
    ),
    "posing as retention": (
        "DELETE FROM attributed_sightings; "
        "INSERT INTO chain SELECT position + 1, 'retention', '', 0, 0, "
        "to_micros(now()), 0, '', hash, key, signature FROM chain ORDER BY 1 DESC LIMIT 1",
        "changed or moved",
    ),
    "tail": (CUT_TAIL, "tail was cut off"),
}


@pytest.fixture(scope="module")
def kept(server):
    server.leak(), server.leak(), server.sealed()
    file = server.world.path / "checkpoints.jsonl"
    assert audit(server, "--save", file)["verdicts"] == 3
    server.sql(
        "".join(f"CREATE TABLE saved_{table} AS TABLE {table};" for table in [*TABLES, "runs"])
    )
    return file


@pytest.mark.parametrize("name", TAMPERINGS)
def test_it_finds(server, kept, name):
    statement, words = TAMPERINGS[name]
    server.sql(statement)
    found = audit(server, "--checkpoint", kept)
    server.sql(
        "".join(
            f"DELETE FROM {table}; INSERT INTO {table} TABLE saved_{table};" for table in TABLES
        )
        + "UPDATE runs r SET (verdict, revision, barrier, window_end, labels) = "
        "(SELECT verdict, revision, barrier, window_end, labels FROM saved_runs WHERE id = r.id)"
    )
    assert words in " ".join(found["problems"]) and found["checkpoint"] is None
    assert audit(server, "--checkpoint", kept)["intact"]
