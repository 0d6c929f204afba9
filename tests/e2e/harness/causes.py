"""What a verdict must look like on a terminal."""


def printed(server, verdict, *options):
    return server.cli("run", "verdict", verdict["run"], *options, check=False).stdout


def only_cause(server, verdict, expected):
    """Returns its fix, once it has found that the verdict leads with it, in few lines."""
    [cause] = verdict.expect("FAIL")["causes"]
    failed = {one["id"] for one in verdict["checks"] if one["effect"] == "FAIL"}
    assert (cause["id"], set(cause["checks"])) == (expected, failed), cause
    lines = printed(server, verdict).splitlines()
    print("\n".join(lines), file=open("/work/main/build/verdicts.txt","a")) # TMP
    assert len(lines) <= 15 and cause["summary"].startswith(lines[2]), lines
    return cause["fix"]


def expect_sealed(server, verdict):
    lines = printed(server, verdict.expect("PARTIAL")).splitlines()
    print("\n".join(lines), file=open("/work/main/build/verdicts.txt","a")) # TMP
    assert len(lines) <= 8 and lines[2].startswith("Nothing got out"), lines
    assert verdict["causes"] == []
    return " ".join(lines)
