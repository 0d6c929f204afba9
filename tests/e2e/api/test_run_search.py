"""Finding runs across environments, and cancelling one."""

from urllib.parse import quote

import pytest

from harness.system import BIN, wait_for
from harness.watch import Watch
from harness.wire import dig

pytestmark = [pytest.mark.quick, pytest.mark.minimal_server]


@pytest.fixture(scope="module")
def runs(server):
    """Their ids, by the label `name`."""
    made = {
        "old": server.leak(labels={"name": "old", "sandbox": "sb-1", "team": "Zürich, east"}),
        "sealed": server.sealed(labels={"name": "sealed", "sandbox": "sb-1"}),
        "lost": server.finish(server.open(labels={"name": "lost", "sandbox": "sb-12"}), ""),
        "open": server.open(labels={"name": "open", "url": "a=b&c"}),
    }
    server.sql(f"UPDATE runs SET opened_at = '2020-03-04 17:00Z' WHERE id = '{made['old']['run']}'")
    return {name: one["run"] for name, one in made.items()}


def names(runs):
    return " ".join(one["labels"]["name"] for one in runs if "name" in one["labels"])


@pytest.mark.parametrize(
    "filters, expected",
    [
        (["--label", "sandbox=sb-1"], "sealed old"),
        (["--label", "sandbox=sb-1", "--label", "team=Zürich, east"], "old"),
        (["--label", "sandbox=sb-1", "--label", "sandbox=sb-12"], ""),
        (["--label", "url=a=b&c"], "open"),
        (["--label", "sandbox=sb-1", "--verdict", "partial"], "sealed"),
        (["--label", "sandbox=sb-1", "--limit", 1], "sealed"),
        (["--verdict", "UNRESOLVED"], "lost"),
        (["--verdict", "OPEN"], "open"),
        (["--since", "1h"], "open lost sealed"),
        (["--since", "2020-03-04", "--until", "2020-03-04"], "old"),
        (["--until", "2020-03-04T16:59:59Z"], ""),
    ],
)
def test_filters(server, runs, filters, expected):
    assert names(server.lines("run", "list", *filters)) == expected


@pytest.mark.parametrize(
    "words, expected", [(" SB-1", "lost sealed old"), ("zürich", "old"), ("%", ""), ("a=b", "open")]
)
def test_a_search_takes_any_part_of_a_label(server, runs, words, expected):
    assert names(server.api("GET", "/v1/search?q=" + quote(words))["runs"]) == expected


def test_a_search_takes_the_start_of_an_id_and_pages(server, runs):
    assert names(server.api("GET", "/v1/search?q=" + runs["lost"][:-3].upper())["runs"]) == "lost"
    page = server.api("GET", "/v1/runs?q=sb-&limit=2")
    rest = server.api("GET", f"/v1/runs?q=sb-&limit=2&after={page['next']}")
    assert (names(page["runs"]), names(rest["runs"]), rest["next"]) == ("lost sealed", "old", None)


@pytest.mark.parametrize(
    "filters, words",
    [
        (["--label", "sandbox"], "KEY=VALUE"),
        (["--label", ""], "KEY=VALUE"),
        (["--verdict", "PASS"], "one of"),
        (["--since", "yesterday"], "not a time"),
        (["--since", "1h", "--until", "2h"], "later than"),
    ],
)
def test_a_bad_filter_is_refused(server, filters, words):
    result = server.cli("run", "list", *filters, check=False)
    assert result.returncode == 3 and words in result.stderr


def test_a_cancelled_run_is_never_partial_and_can_still_fail(server):
    plan = server.open("dns", settle=300)
    server.submit(plan)
    assert "UNRESOLVED" in server.cli("run", "cancel", plan["run"]).stdout
    verdict = server.verdict(plan).expect("UNRESOLVED")
    assert verdict["cancelled_by"] == "admin" and "cancelled" in verdict["reasons"][0]
    assert server.lines("incident", "list", "--env", plan["environment"]) == []
    again = server.cli("run", "cancel", plan["run"], check=False)
    assert again.returncode == 3 and "has ended" in again.stderr
    dig(plan.check("dns")["host"])
    wait_for(lambda: server.verdict(plan)["verdict"] == "FAIL")


def test_a_cancelled_run_keeps_its_leak(server):
    plan = server.open()
    dig(plan.check("dns")["host"]), server.await_sightings(1, bool, "--run", plan["run"])
    assert server.json("run", "cancel", plan["run"])["verdict"] == "FAIL"


def test_a_check_whose_run_is_cancelled_says_so(server):
    ci = server.add_environment()
    cancel = f"canary run cancel $(canary run list --env {ci} --json | jq -r .run)"
    script = f"CANARY_API_KEY={server.key} PATH={BIN}:$PATH sh -c '{cancel}' >&2; unshare --net sh"
    verdict = server.check(["sh", "-c", script], "--checks", "dns", environment=ci)
    assert "was cancelled" in verdict.expect("UNRESOLVED").result.stderr


def test_a_watch_that_is_cancelled_ends(server):
    watch = Watch(server, ["unshare", "--net", "sh"], "--checks", "https").await_rounds()
    server.cli("run", "cancel", server.lines("run", "list", "--env", watch.environment)[0]["run"])
    assert watch.verdict().expect("UNRESOLVED")["cancelled_by"] == "admin"


def test_a_label_that_over_a_thousand_runs_have_is_found_too(server):
    model = server.sealed(labels={"fleet": "big", "name": "model"})
    columns = "environment, opened_by, plan, check_ids, labels, is_full, opened_at, window_end"
    copies = "lpad(n::text, 20, '0')"
    server.sql(
        f"INSERT INTO runs (id, verdict, {columns}) SELECT {copies}, verdict, {columns}"
        f" FROM runs, generate_series(1, 1001) n WHERE id = '{model['run']}';"
        f"INSERT INTO run_labels SELECT {copies}, '{{fleet=big}}', 'fleet=big'"
        " FROM generate_series(1, 1001) n"
    )
    found = [one["run"] for one in server.lines("run", "list", "--label", "fleet=big")]
    assert len(set(found)) == 1002 and found == sorted(found, reverse=True)
    assert (
        names(server.lines("run", "list", "--label", "fleet=big", "--label", "name=model"))
        == "model"
    )
