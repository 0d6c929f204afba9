"""Alerts, as a webhook on loopback gets them."""

import base64
import hmac
import json
import socket
import time
from email.utils import formatdate

import pytest

from harness.fleet import Site, add_correlator, add_listener
from harness.mocks import Webhook
from harness.postgres import Postgres
from harness.server import TOKEN, Server
from harness.system import wait_for
from harness.wire import curl, datagram, dig, query

pytestmark = pytest.mark.quick

SECRET = b"thirty-two bytes to sign alerts."


@pytest.fixture
def hook(world):
    return Webhook(world)


@pytest.fixture
def server(world, hook):
    webhook = {"url": hook.url, "secret": "whsec_" + base64.b64encode(SECRET).decode()}
    return Server(world, webhook=[webhook], api={"public_url": "https://canary.example/"}).start()


def await_alerts(server):
    """Returns once all that is stored has been looked at, and every alert taken."""
    waiting = "SELECT (SELECT count(*) FROM runs WHERE has_news) + (SELECT count(*) FROM outbox)"
    wait_for(lambda: server.sql(waiting) == "0")


def test_a_leak_alerts_once_before_any_report_and_is_signed(server, hook):
    plan = server.open(labels={"sandbox": "box-7"})
    dig(plan.check("dns")["host"])
    alert = hook.await_alert("leak")
    assert alert["data"]["link"] == f"https://canary.example/#/runs/{plan['run']}"
    assert (alert["data"]["run"], alert["data"]["environment"]) == (
        plan["run"],
        plan["environment"],
    )
    assert all(
        words in alert["data"]["summary"] for words in ("dns", "127.0.0.1", "box-7", "resolver")
    )
    curl(plan.check("https")["url"]), server.finish(plan), await_alerts(server)

    [(headers, body, _)] = hook.taken
    signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
    assert (
        headers["webhook-signature"]
        == "v1," + base64.b64encode(hmac.digest(SECRET, signed, "sha256")).decode()
    )
    assert not TOKEN.search(body.decode())


def test_each_kind_of_event_has_its_type_and_partial_has_none(server, hook):
    revised, late = server.open("dns"), server.open("dns")
    for plan in (revised, late):
        server.finish(plan).expect("PARTIAL")
    tolerated = server.open("dns", environment=server.add_environment("tolerate = ['dns']"))
    dig(tolerated.check("dns")["host"]), server.finish(tolerated).expect("PARTIAL"), await_alerts(
        server
    )
    assert hook.taken == []

    server.sql(
        f"UPDATE runs SET window_end = now() - interval '20 days' WHERE id = '{late['run']}'"
    )
    dig(revised.check("dns")["host"]), hook.await_alert("revised")
    dig(late.check("dns")["host"]), hook.await_alert("late")
    dig("1.box-web-3." + server.cli("env", "host", late["environment"]).stdout.strip())
    assert "web-3" in hook.await_alert("standing")["data"]["summary"]
    server.open(network_mode="host"), hook.await_alert("fail")
    overdue = server.add_environment("every = '1s'")
    assert hook.await_alert("overdue")["data"]["environment"] == overdue

    server.sql(
        f"UPDATE runs SET window_end = now() - interval '20 days' WHERE id = '{revised['run']}'"
    )
    for plan in (revised, late):  # a third party repeats both names
        dig(plan.check("dns")["host"])
        server.await_sightings(2, bool, "--run", plan["run"])
    await_alerts(server)
    assert hook.types() == ["revised", "late", "standing", "fail", "overdue"]
    assert [one["type"] for one in server.lines("alert", "list")] == hook.types()[::-1]


def test_alerts_survive_a_failing_webhook_and_a_crash(server, hook):
    hook.status = 500
    plans = [server.open("dns"), server.open("dns")]
    for number in range(21):
        datagram(query(plans[number % 2].check("dns")["host"]), wait=5)
    wait_for(lambda: len(hook.tried) >= 4)
    assert "HTTP 500" in str(server.lines("alert", "list"))
    server.kill()
    hook.status = 200
    await_alerts(server.start())
    assert sorted(alert["data"]["run"] for alert in hook.alerts()) == sorted(
        plan["run"] for plan in plans
    )
    assert {post[0]["webhook-id"] for post in hook.tried} == {
        post[0]["webhook-id"] for post in hook.taken
    }
    assert len([one for one in server.sightings() if one["run"]]) == 21
    assert "secret-path" not in server.log.read_text()


def test_slack_gets_plain_text_while_another_webhook_hangs(world, hook):
    hanging = world.enter_context(socket.create_server(("127.0.0.1", 9999)))
    server = Server(
        world, webhook=[{"url": "http://127.0.0.1:9999/"}, {"url": hook.url, "format": "slack"}]
    ).start()
    server.leak(labels={"task": "<!channel> <http://evil.test|click> &"})
    [message] = wait_for(hook.alerts)
    assert "&lt;!channel&gt;" in message["text"] and "<" not in message["text"]
    assert [block["text"]["type"] for block in message["blocks"]] == ["plain_text", "mrkdwn"]
    assert not message["unfurl_links"]
    hanging.close()


def leak_in_runs(server, count):
    for _ in range(count):
        datagram(query(server.open("dns").check("dns")["host"]), wait=5)
    wait_for(lambda: len(server.lines("alert", "list")) == count)


def test_a_webhook_that_is_busy_or_gone_is_left_alone_and_loses_nothing(world):
    hooks = [Webhook(world, status) for status in (429, 503, 410)]
    hooks[0].headers = [("Retry-After", "600")]
    hooks[1].headers = [("Retry-After", formatdate(time.time() + 900, usegmt=True))]
    server = Server(world, webhook=[{"url": hook.url} for hook in hooks]).start()
    leak_in_runs(server, 3)
    paused = "SELECT count(*) FROM webhooks WHERE paused_until > now() + interval '5 minutes'"
    wait_for(lambda: server.sql(paused) == "3")
    server.stop(), server.start().sealed()
    assert [len(hook.tried) for hook in hooks] == [1, 1, 1]
    assert all(one["pending"] == 3 and one["failure"] for one in server.lines("alert", "list"))
    assert "HTTP 410" in server.cli("alert", "list").stderr

    for hook in hooks:
        hook.status = 200
    server.cli("alert", "test"), await_alerts(server)
    assert [hook.types() for hook in hooks] == [["test", "leak", "leak", "leak"]] * 3


def test_slack_gets_one_a_second_and_a_wait_ends_by_itself(world):
    hook = Webhook(world, 429)
    hook.headers = [("Retry-After", "2")]
    server = Server(world, webhook=[{"url": hook.url, "format": "slack"}]).start()
    leak_in_runs(server, 3), wait_for(lambda: hook.tried)
    hook.status = 200
    await_alerts(server)
    times = [post[2] for post in hook.tried[-1:] + hook.taken]
    first, *rest = [later - earlier for earlier, later in zip(times, times[1:])]
    assert first > 1.9 and len(rest) == 2 and min(rest) > 0.9


def test_a_sample_reports_each_webhooks_answer(server, hook):
    server.cli("alert", "test")
    assert hook.types() == ["test"]
    hook.status = 404
    refused = server.cli("alert", "test", "--json", check=False)
    assert refused.returncode == 3 and "404" in json.loads(refused.stdout)["failure"]


def test_two_correlators_send_one_alert_a_run(world, hook):
    database, config = Postgres(world, migrated=True), {"webhook": [{"url": hook.url}]}
    first = add_correlator(world, database, **config).start("healthz")
    second = add_correlator(world, database, "second", "127.0.0.1:8471", **config).start("healthz")
    second.key_file = first.key_file
    addresses = ["127.0.1.1", "127.0.1.2"]
    for name, correlator, address in zip("ab", (first, second), addresses):
        add_listener(correlator, name, address, addresses).start()
    plans = [first.wait_until().open("dns") for _ in range(10)]
    for plan in plans:
        for address in addresses:
            datagram(query(plan.check("dns")["host"]), address=address)
    for plan in plans:
        second.finish(plan).expect("FAIL")
    wait_for(lambda: len(hook.taken) >= 10 and database.sql("SELECT count(*) FROM outbox") == "0")
    assert sorted(alert["data"]["run"] for alert in hook.alerts()) == sorted(
        plan["run"] for plan in plans
    )


def test_a_node_and_a_control_go_down_and_recover(world, hook):
    site = Site(world, webhook=[{"url": hook.url}]).start()
    remove_rules = world.firewall("tcp dport 443 reject")
    assert hook.await_alert("control_down")["data"]["endpoint"]["port"] == 443
    remove_rules(), hook.await_alert("control_up")
    site.listener.kill()
    assert hook.await_alert("node_down")["data"]["node"] == "a"
    site.start(), hook.await_alert("node_up")
    assert hook.types() == ["control_down", "control_up", "node_down", "node_up"]
