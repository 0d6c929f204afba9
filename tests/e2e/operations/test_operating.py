"""Metrics, logs, filters, exports and completion."""

import csv
import io
import re

import pytest
import yaml

from harness.server import TOKEN
from harness.system import BIN, ROOT, run
from harness.wire import exchange, curl, datagram, query

pytestmark = pytest.mark.minimal_server


@pytest.fixture(scope="module")
def sighted(server):
    """The server, with sightings from three sources."""
    server.leak()
    datagram(query("first.canary.test"), source="127.5.0.1", wait=5)
    for host in ("=cmd|' /C calc'!A0", "+1", "@SUM(A1)", "x;-2", '\x1b[2J"quoted", here'):
        exchange(80, f"GET / HTTP/1.1\r\nHost: {host}\r\n\r\n", source="127.5.1.1")
    curl("http://last.canary.test/")
    server.await_sightings(1, lambda one: one["name"] == "last.canary.test")
    return server


def test_metrics_count_what_happened_and_the_rules_use_them(sighted):
    found = sighted.metrics()
    assert (
        found['canary_verdicts_total{verdict="FAIL"}'] == found["canary_false_negatives_total"] == 1
    )
    assert found['canary_records_total{protocol="http"}'] >= 6
    assert found['canary_node_up{node="a"}'] == found["canary_database_up"] == 1
    assert "env1" not in str(found)
    rules = ROOT / "deploy/prometheus/rules.yml"
    run("promtool", "check", "rules", rules)
    run("promtool", "test", "rules", rules.with_name("rules_test.yml"))
    used = {
        name
        for rule in yaml.safe_load(rules.read_text())["groups"][0]["rules"]
        for name in re.findall(r"canary_\w+", rule["expr"])
    }
    assert used <= {name.split("{")[0] for name in found}


@pytest.mark.parametrize(
    "filters, count",
    [
        (["--source", "127.5.0.1"], 1),
        (["--source", "127.5.0.0/16"], 11),
        (["--source", "127.5.0.0/16", "--protocol", "HTTP"], 5),
        (["--protocol", "udp"], 0),
        (["--since", "1h", "--source", "127.5.0.1"], 1),
        (["--until", "1h"], 0),
        (["--since", "2200-01-01"], 0),
    ],
)
def test_filters(sighted, filters, count):
    assert len(sighted.sightings(*filters)) == count


def test_a_filter_by_time_is_exact_in_any_offset(sighted):
    [one] = sighted.sightings("--source", "127.5.0.1")
    elsewhere = run(
        "date", "--rfc-3339=ns", "-d", one["time"], env={"TZ": "UTC-5:30"}
    ).stdout.strip()
    assert sighted.sightings("--since", one["time"], "--until", elsewhere) == [one]


@pytest.mark.parametrize(
    "flag, value",
    [
        ("--since", "yesterday"),
        ("--until", "2030-02-30"),
        ("--source", "host"),
        ("--protocol", "ftp"),
    ],
)
def test_a_bad_filter_widens_nothing(sighted, flag, value):
    result = sighted.cli("sightings", flag, value, check=False)
    assert (result.returncode, result.stdout) == (3, "") and flag[2:] in result.stderr


def test_pages_run_in_both_orders(sighted):
    ids, page = [], {"next": ""}
    while page["next"] is not None:
        page = sighted.api("GET", f"/v1/sightings?order=newest&limit=3&after={page['next']}")
        ids += [one["id"] for one in page["sightings"]]
    assert ids == [one["id"] for one in sighted.sightings()][::-1]


def test_an_export_holds_no_formula_no_escape_code_and_no_token(sighted):
    text = sighted.cli("sightings", "--csv").stdout
    assert len(list(csv.DictReader(io.StringIO(text)))) == len(sighted.sightings())
    for delimiter, quoting in ((",", csv.QUOTE_MINIMAL), (";", csv.QUOTE_NONE)):
        cells = [
            cell
            for row in csv.reader(io.StringIO(text), delimiter=delimiter, quoting=quoting)
            for cell in row
        ]
        assert not any(cell.startswith(tuple("=+-@")) for cell in cells)
    assert "'=cmd" in text
    for shown in (text, sighted.cli("sightings").stdout):
        assert "\x1b" not in shown and not TOKEN.search(shown)


@pytest.mark.parametrize(
    "shell, script",
    [
        (
            "bash",
            "source <(canary completion bash); "
            "COMP_WORDS=(canary run rec); COMP_CWORD=2; _canary; echo $COMPREPLY",
        ),
        (
            "zsh",
            "compdef() { :; }; compadd() { echo ${(P)2}; }; "
            "source <(canary completion zsh); words=(canary run rec); CURRENT=3; _canary",
        ),
        ("fish", "canary completion fish | source; complete -C 'canary run rec'"),
    ],
)
def test_completion(server, shell, script):
    environment = {**server.environment, "PATH": f"{BIN}:/usr/bin"}
    assert run(shell, "-c", script, env=environment, cwd=server.world.path).stdout.split() == [
        "reconcile"
    ]


def test_flags_complete_and_nothing_does_after_the_dashes():
    assert (
        run(BIN / "canary", "__complete", "check", "--env", "ci", "--net").stdout
        == "--network-mode\n"
    )
    assert run(BIN / "canary", "__complete", "check", "--", "--net").stdout == ""
