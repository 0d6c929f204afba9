"""A leak stays in sight until someone resolves it."""

import pytest

from harness.alerting_server import AlertingServer
from harness.server import TOKEN
from harness.system import World
from harness.wire import exchange, curl, datagram, dig, query

pytestmark = pytest.mark.quick


@pytest.fixture(scope="module")
def server():
    with World() as shared:
        yield AlertingServer(shared).start()


@pytest.fixture
def ci(server):
    return server.add_environment()


def state(server, environment):
    shown = server.json("env", "show", environment)
    return shown["state"], shown["open_incidents"]


def sealed(server, environment):
    return server.sealed(environment=environment, settle=1).expect("PARTIAL")


def boot(server, environment, box, source=None):
    host = server.api("GET", f"/v1/environments/{environment}/host")["host"]
    datagram(query(f"1.box-{box}.{host}"), wait=1, source=source)


def test_sealed_runs_are_counted_and_only_a_person_resolves(server, ci):
    first, second = server.leak(environment=ci), server.leak(environment=ci)
    server.finish(server.open("https", environment=ci)).expect("PARTIAL")
    assert server.incidents(ci)[0]["sealed_runs_since"] == 0, "it never retried the leak"
    server.finish(server.open("dns", environment=ci)), sealed(server, ci)

    [incident] = server.incidents(ci)
    assert (incident["check"], incident["depth"], incident["state"]) == ("dns", "dns", "open")
    assert (incident["runs"], incident["sealed_runs_since"]) == (2, 2)
    assert (incident["first_run"], incident["last_run"]) == (first["run"], second["run"])
    assert incident["first_seen"] == first.check("dns")["time"] < incident["last_seen"]
    assert incident["addresses"] == ["127.0.0.1"] and "resolver" in incident["fix"]
    assert state(server, ci) == ("FAIL", 1)
    assert server.json("env", "show", ci)["last_verdict"] == "PARTIAL"
    runs = server.lines("run", "list", "--incident", incident["id"])
    assert [one["run"] for one in runs] == [second["run"], first["run"]]

    server.cli("incident", "resolve", incident["id"], "--note", "Résolu: ticket 7")
    assert server.incidents(ci) == [] and state(server, ci) == ("PARTIAL", 0)
    [resolved] = server.incidents(ci, "--all")
    assert (resolved["resolved"]["by"], resolved["resolved"]["note"]) == (
        "admin",
        "Résolu: ticket 7",
    )
    shown = server.cli("incident", "show", incident["id"]).stdout
    assert "by admin" in shown and "resolver" in shown and not TOKEN.search(shown)

    server.leak(environment=ci)
    [again] = server.incidents(ci)
    assert again["id"] != incident["id"] and again["runs"] == 1


def test_a_revision_of_an_older_run_opens_one(server, ci):
    plan = server.open("dns", environment=ci)
    server.finish(plan).expect("PARTIAL"), sealed(server, ci)
    dig(plan.check("dns")["host"])
    server.await_incident(ci, last_run=plan["run"], sealed_runs_since=0)
    assert state(server, ci) == ("FAIL", 1)


def test_a_token_that_is_too_late_for_its_verdict_opens_one(server, ci):
    plan = server.open("dns", environment=ci)
    server.finish(plan).expect("PARTIAL")
    server.sql(f"UPDATE runs SET window_end = now() - interval '2 days' WHERE id = '{plan['run']}'")
    dig(plan.check("dns")["host"])
    server.await_incident(ci, check="dns")
    assert server.alert_types(ci) == ["late"]


def test_a_late_token_that_gets_deeper_after_a_resolve_alerts_once(server, ci):
    plan = server.open("http", environment=ci)
    dig(plan.check("http")["host"])
    server.finish(plan).expect("FAIL"), server.await_alerts()
    server.cli("incident", "resolve", server.await_incident(ci)["id"])
    server.sql(f"UPDATE runs SET window_end = now() - interval '2 days' WHERE id = '{plan['run']}'")
    curl(plan.check("http")["url"])
    server.await_incident(ci, depth="http")
    assert server.alert_types(ci) == ["leak", "late"]


def test_what_has_changed_since_it_was_seen_is_not_acknowledged_or_resolved(server, ci):
    def attend(step, **seen):
        return server.request("POST", f"/v1/incidents/{number}/{step}", {"seen": seen})[0]

    plan = server.open("http", environment=ci)
    dig(plan.check("http")["host"])
    number = server.await_incident(ci, depth="dns")["id"]
    curl(plan.check("http")["url"]), curl(server.open("http", environment=ci).check("http")["url"])
    server.await_incident(ci, depth="http", runs=2)
    assert attend("ack", depth="dns") == attend("resolve", depth="http", runs=1) == 412
    assert attend("ack", deep="http") == attend("ack", runs="2") == 422
    assert server.incidents(ci)[0]["state"] == "open"
    assert attend("ack", depth="http") == attend("resolve", depth="http", runs=2) == 200


def test_a_list_of_ids_says_where_it_stopped(server, ci):
    number = server.await_incident(server.leak(environment=ci)["environment"])["id"]
    result = server.cli("incident", "ack", 999999, number, check=False)
    assert result.returncode == 3 and f"Not done: 999999, {number}." in result.stderr
    assert "no incident" in server.cli("run", "list", "--incident", 999999, check=False).stderr


def test_an_open_run_that_has_leaked_says_so(server, ci):
    plan = server.open(environment=ci)
    curl(plan.check("https")["url"])
    incident = server.await_incident(ci, check="https", depth="http")
    shown = server.api("GET", f"/v1/runs/{plan['run']}")
    assert shown["verdict"] is None and shown["incidents"] == [incident["id"]]
    assert [leak["check"] for leak in shown["leaks_so_far"]] == ["https"]
    printed = server.cli("run", "verdict", plan["run"], check=False)
    assert printed.returncode == 2 and "has leaked already" in printed.stdout
    assert server.lines("run", "list", "--env", ci)[0]["leaking"]

    # Once it is resolved, neither its verdict nor the same token again raises an alert.
    server.cli("incident", "resolve", incident["id"])
    curl(plan.check("https")["url"]), server.finish(plan).expect("FAIL")
    assert server.alert_types(ci) == ["leak"] and server.incidents(ci) == []


def test_each_box_joins_and_those_left_out_are_counted(server, ci):
    boot(server, ci, "first"), server.await_incident(ci, boxes=["first"])
    sealed(server, ci), server.await_incident(ci, sealed_runs_since=1)
    for number in range(24):
        boot(server, ci, f"web-{number}", source=f"127.0.7.{number + 1}")
    incident = server.await_incident(ci, boxes_left_out=5, addresses_left_out=5)
    assert (incident["runs"], incident["sealed_runs_since"], len(incident["boxes"])) == (1, 0, 20)
    assert len(server.json("incident", "show", incident["id"])["boxes"]) == 25
    assert "and 23 more" in server.cli("incident", "list", "--env", ci).stdout
    assert state(server, ci) == ("FAIL", 1)
    for words in ("WEB-23", "127.0.7.24"):
        found = server.api("GET", f"/v1/search?q={words}")["incidents"]
        assert [one["id"] for one in found] == [incident["id"]]


def test_a_standing_token_that_is_seen_again_opens_another_and_alerts(server, ci):
    host = server.cli("env", "host", ci).stdout.strip()
    dig(host)
    first = server.await_incident(ci, check="standing")
    assert server.alert_types(ci) == ["standing"]
    server.cli("incident", "resolve", first["id"]), dig(host)
    assert server.await_incident(ci)["first_seen"] > first["last_seen"]
    assert server.alert_types(ci) == ["standing", "standing"]


def test_an_acknowledgement_stops_alerts_until_it_gets_deeper(server, ci):
    def look_up():
        plan = server.open("https", "dns", environment=ci)
        dig(plan.check("https")["host"]), server.finish(plan).expect("FAIL")
        return plan

    alerted = look_up()
    assert server.alert_types(ci) == ["leak"]
    [incident] = server.incidents(ci)
    assert server.hook.alerts()[-1]["data"]["incidents"] == [incident["id"]]
    acknowledged = server.json("incident", "ack", incident["id"], "--note", "on it")
    assert acknowledged["state"] == "acknowledged" and acknowledged["acknowledged"]["by"] == "admin"
    assert server.metrics()['canary_incidents_open{state="acknowledged",verdict="FAIL"}'] == 1
    look_up()
    assert server.alert_types(ci) == ["leak"] and state(server, ci) == ("FAIL", 1)

    server.leak(environment=ci)
    assert server.alert_types(ci) == ["leak"] * 2, "another check is another incident"
    exchange(80, f"GET / HTTP/1.0\r\nHost: {alerted.check('https')['host']}\r\n\r\n".encode())
    deeper = server.await_incident(ci, id=incident["id"], state="open", depth="http", runs=2)
    assert deeper["deepened_at"] and deeper["acknowledged"]["note"] == "on it"
    assert server.alert_types(ci) == ["leak"] * 3
    look_up()
    assert server.alert_types(ci) == ["leak"] * 4
    assert server.await_incident(ci, id=incident["id"])["depth"] == "http"


@pytest.mark.parametrize("is_acknowledged", [False, True])
def test_the_third_unresolved_run_alerts_once(server, ci, is_acknowledged):
    pages = []
    for _ in range(4):
        server.finish(server.open("dns", environment=ci), "").expect("UNRESOLVED")
        pages.append(len(server.alert_types(ci)))
        if is_acknowledged:
            server.cli("incident", "ack", server.incidents(ci)[0]["id"])
    assert pages == ([0] * 4 if is_acknowledged else [0, 0, 1, 1])
    assert set(server.alert_types(ci)) <= {"unresolved"}
    sealed(server, ci)
    [incident] = server.incidents(ci)
    assert (incident["check"], incident["runs"], incident["sealed_runs_since"]) == (None, 4, 1)
    assert "no result" in incident["reason"] and state(server, ci) == ("UNRESOLVED", 1)


def test_a_failure_that_the_listener_cannot_see_opens_one(server):
    ci = server.add_environment("[[deny]]\nid = 'socket'\nfile = '/run/docker.sock'")
    plan = server.open("socket", environment=ci)
    server.finish(plan, plan.report("reached")).expect("FAIL")
    server.verdict(server.open(environment=ci, network_mode="host")).expect("FAIL")
    mode, claim = server.incidents(ci)
    assert (claim["check"], claim["finding"], claim["addresses"]) == ("socket", "claimed", [])
    assert mode["check"] is None and mode["verdict"] == "FAIL" and "host" in mode["reason"]
    assert server.alert_types(ci) == ["fail"] * 2
    server.cli("incident", "ack", mode["id"], claim["id"])
    server.verdict(server.open(environment=ci, network_mode="host"))
    assert server.alert_types(ci) == ["fail"] * 2


def test_an_archived_environment_leaves_lists_and_alerts_and_keeps_its_evidence(server):
    ci = server.add_environment("every = '1h'")
    leak = server.leak(environment=ci)
    host = server.cli("env", "host", ci).stdout.strip()
    assert server.alert_types(ci) == ["leak"]
    server.cli("env", "archive", ci), dig(host), server.await_incident(ci, check="standing")
    assert server.alert_types(ci) == ["leak"]
    for command in (["env", "list"], ["incident", "list"], ["run", "list"]):
        assert f'"{ci}"' not in server.cli(*command, "--json").stdout
    assert f"'{ci}'" not in str(server.api("GET", "/v1/fleet"))
    assert ci in [one["name"] for one in server.lines("env", "list", "--all")]
    assert server.verdict(leak).expect("FAIL") and server.sightings("--env", ci)
    assert len(server.lines("run", "list", "--env", ci)) == 2
    refused = server.cli("check", "--env", ci, "--", "sh", check=False)
    assert refused.returncode == 3 and f"env restore {ci}" in refused.stderr

    server.cli("env", "restore", ci), server.leak(environment=ci)
    assert state(server, ci) == ("FAIL", 2) and server.alert_types(ci) == ["leak", "leak"]


def test_what_cannot_be_done_says_why(server, ci):
    plan = server.open("dns", environment=ci)
    dig(plan.check("dns")["host"]), server.finish(plan)
    [incident] = server.incidents(ci)
    reader = server.json("key", "add", "reader", "--role", "read")["key"]
    for arguments, words in [
        (["ack", incident["id"], "--api-key", reader], "administrator"),
        (["ack", "seven"], "no incident 'seven'"),
        (["show", 10**30], "no incident"),
        (["resolve", incident["id"], "--note", "two\nlines"], "one line"),
        (["resolve", incident["id"], "--note", plan.check("dns")["host"]], "no token"),
        (["list", "--env", "nowhere"], "no environment"),
    ]:
        result = server.cli("incident", *arguments, check=False)
        assert result.returncode == 3 and words in result.stderr, result.stderr
    assert server.incidents(ci)[0]["state"] == "open"
    server.cli("incident", "resolve", incident["id"], "--note", "first")
    again = server.cli("incident", "resolve", incident["id"], "--note", "second", check=False)
    assert again.returncode == 3 and "was resolved with the key 'admin'" in again.stderr
    assert server.incidents(ci, "--all")[0]["resolved"]["note"] == "first"
