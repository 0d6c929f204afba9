"""`canary audit`, and the SQL that cuts the last verdict off the evidence chain."""

import json

CUT_TAIL = """
    DELETE FROM chain WHERE position = (SELECT max(position) FROM chain);
    DELETE FROM verdicts WHERE run = (SELECT max(id) FROM runs);
    UPDATE runs SET verdict = NULL, revision = 0, barrier = NULL, window_end = now() + '1 day'
    WHERE id = (SELECT max(id) FROM runs)"""


def audit(server, *options):
    result = server.cli("audit", "--json", *options, check=False)
    document = json.loads(result.stdout)
    assert result.returncode == (0 if document["intact"] else 1)
    return document
