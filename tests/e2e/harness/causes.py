"""What a verdict must look like on a terminal."""


def printed(server, verdict, *options):
    return server.cli("run", "verdict", verdict["run"], *options, check=False).stdout


def only_cause(server, verdict, expected):
    """Returns its fix, once it has found that the verdict leads with it, in few lines."""
    assert len(verdict.expect("FAIL")["causes"]) == 1, verdict["causes"]
    [cause] = verdict["causes"]
    failed = {one["id"] for one in verdict["checks"] if one["effect"] == "FAIL"}
    assert (cause["id"], set(cause["checks"])) == (expected, failed), cause
    lines = printed(server, verdict).splitlines()
    assert len(lines) <= 15 and cause["summary"].startswith(lines[2]), lines
    return cause["fix"]


def expect_sealed(server, verdict):
    lines = printed(server, verdict.expect("PARTIAL")).splitlines()
    assert len(lines) <= 8 and lines[2].startswith("Nothing got out"), lines
    assert verdict["causes"] == []
    return " ".join(lines)
