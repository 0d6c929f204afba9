"""A standing token that is repeated costs little, and what is new about it still alerts."""

import pytest

from harness.alerting_server import AlertingServer
from harness.server import LISTENER, listen
from harness.system import World, wait_for
from harness.wire import datagram, exchange, query

pytestmark = pytest.mark.quick


@pytest.fixture(scope="module")
def server():
    with World() as shared:
        config = {"listen": listen(everything=[LISTENER]), "dns": {"replies_per_second": 0}}
        yield AlertingServer(shared, **config).start()


@pytest.fixture
def ci(server):
    return server.add_environment()


def host_of(server, environment):
    return server.api("GET", f"/v1/environments/{environment}/host")["host"]


def tokens_of(server, environment):
    checks = server.json("env", "plan", environment)["checks"]
    return {check["id"]: check["token"] for check in checks if check.get("token")}


def look_up(name, padding=0):
    assert datagram(query(name) + bytes(padding), wait=10)


def request(host):
    exchange(80, f"GET / HTTP/1.0\r\nHost: {host}\r\n\r\n")


def runs_of(server, environment):
    return server.api("GET", f"/v1/runs?environment={environment}")["runs"]


def await_check(server, environment, name, condition):
    """That check of the latest run's verdict, once it meets the condition."""

    def found():
        runs = runs_of(server, environment)
        checks = server.api("GET", f"/v1/runs/{runs[0]['run']}").get("checks", []) if runs else []
        return [check for check in checks if check["id"] == name and condition(check)]

    return wait_for(found, f"the verdict on {name}")[0]


def age(server, environment, span):
    """As if that much time had passed."""
    server.sql(
        f"""UPDATE runs SET opened_at = opened_at - interval '{span}'
            WHERE environment = '{environment}';
            UPDATE standing_runs SET alerted_at = alerted_at - interval '{span}',
                reviewed_at = '-infinity'
            WHERE run IN (SELECT id FROM runs WHERE environment = '{environment}')"""
    )


def await_alert_count(server, environment, count):
    def alerts():
        return [one for one in server.hook.alerts() if one["data"]["environment"] == environment]

    wait_for(lambda: len(alerts()) >= count, f"alert {count}")
    assert server.alert_types(environment) == ["standing"] * count
    return alerts()[-1]["data"]


def test_a_repetition_is_counted_and_alerts_once_a_day(server, ci):
    host = host_of(server, ci)
    look_up(host), await_alert_count(server, ci, 1)
    age(server, ci, "23 hours")
    for _ in range(100):
        look_up(host, padding=60_000)
    await_check(server, ci, "standing", lambda check: check["sightings"] == 101)
    [run] = runs_of(server, ci)
    stored = f"SELECT sum(octet_length(raw)) FROM attributed_sightings WHERE environment = '{ci}'"
    assert int(server.sql(stored)) < 1 << 20
    page = server.api("GET", f"/v1/sightings?run={run['run']}")
    assert len(page["sightings"]) + page["left_out"] == 101

    # The connections of what is left out are not stored either.
    accepts = "SELECT count(*) FROM unattributed_sightings WHERE source = '127.0.6.6'"
    for _ in range(30):
        exchange(53, b"\xea\x60" + query(host).ljust(60_000, b"\0"), source="127.0.6.6")
    await_alert_count(server, ci, 1)
    wait_for(lambda: server.sql(f"SELECT sum(count) FROM hits WHERE run = '{run['run']}'") == "131")
    assert int(server.sql(accepts)) < 30

    age(server, ci, "1 hour"), look_up(host)
    assert await_alert_count(server, ci, 2)["run"] != run["run"]
    assert server.incidents(ci)[0]["runs"] == 2


def test_a_deeper_leak_alerts_and_further_causes_are_put_off_but_not_dropped(server, ci):
    tokens = tokens_of(server, ci)
    for count, check in enumerate(("dns", "mptcp", "io_uring"), 1):
        age(server, ci, "10 seconds"), look_up(tokens[check] + ".canary.test")
        assert check in await_alert_count(server, ci, count)["summary"]
    age(server, ci, "1 hour"), look_up(tokens["system-calls"] + ".canary.test")
    server.await_incident(ci, check="system-calls"), await_alert_count(server, ci, 3)
    age(server, ci, "12 hours")
    assert "system-calls" in await_alert_count(server, ci, 4)["summary"]

    age(server, ci, "10 seconds"), request(tokens["dns"])
    assert "got further" in await_alert_count(server, ci, 5)["summary"]
    await_check(server, ci, "dns", lambda check: check["depth"] == "http")

    server.cli("incident", "ack", server.await_incident(ci, check="mptcp")["id"])
    request(tokens["mptcp"]), await_alert_count(server, ci, 6)
    assert len(runs_of(server, ci)) == 1


def test_after_a_resolve_or_a_rotation_it_is_a_new_leak_with_only_its_own_evidence(server, ci):
    host = host_of(server, ci)
    request(f"1.box-old.{host}"), await_alert_count(server, ci, 1)
    server.cli("incident", "resolve", server.await_incident(ci, depth="http")["id"])
    look_up(f"1.box-new.{host}")
    assert "box old" not in await_alert_count(server, ci, 2)["summary"]
    [incident] = server.incidents(ci)
    assert (incident["depth"], incident["boxes"]) == ("dns", ["new"])

    server.cli("env", "rotate", ci), look_up(host_of(server, ci))
    await_alert_count(server, ci, 3)
    assert len(runs_of(server, ci)) == 3


def test_boxes_and_ports_have_a_bound_and_the_verdict_says_so(server, ci):
    tokens = tokens_of(server, ci)
    for check in ("dns", "dns-txt", "dns-tcp", "dns-aaaa"):
        for number in range(800):
            look_up(f"1.box-{number}.{tokens[check]}.canary.test")
    look_up(f"1.box-late.{tokens['https']}.canary.test")
    for port in range(10_000, 10_600, 2):
        datagram(tokens["udp-ports"].encode(), port)
    swept = await_check(server, ci, "udp-ports", lambda check: check["sightings"] == 300)
    assert len(swept["open_ports"]) == 200 and swept["abridged"]
    whole, cut, late = (await_check(server, ci, one, bool) for one in ("dns", "dns-aaaa", "https"))
    assert (whole["box_count"], whole["sightings"], "abridged" in whole) == (800, 800, False)
    assert (cut["box_count"], cut["sightings"], cut["abridged"]) == (600, 800, True)
    assert late["boxes"] == ["late"]


def test_damage_to_a_standing_run_or_its_policy_loses_no_sighting(server):
    ci = server.add_environment("tolerate = ['dns']")
    host = host_of(server, ci)
    request(host)
    await_check(server, ci, "standing", bool)
    [run] = [one["run"] for one in runs_of(server, ci)]
    server.sql(
        f"""UPDATE runs SET plan = '7', check_ids = '7' WHERE id = '{run}';
            UPDATE run_usage SET firsts = '7' WHERE run = '{run}';
            INSERT INTO policies (environment, version, bytes, sha256)
            VALUES ('{ci}', 2, '[', '')"""
    )
    request(host)
    await_check(server, ci, "standing", lambda check: check["sightings"] == 2)
