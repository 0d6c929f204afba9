"""Alerts keep their order, and none is lost, whatever a webhook does."""

import random
from collections import Counter

import pytest

from harness.backlog import queue, webhook_id
from harness.fleet import add_correlator
from harness.mocks import Webhook
from harness.postgres import Postgres
from harness.server import Server
from harness.stored_data import StoredData
from harness.system import wait_for

pytestmark = pytest.mark.quick

WAITING = "SELECT count(*) FROM outbox"


@pytest.fixture
def hook(world):
    made = Webhook(world)
    made.id = webhook_id(made.url)
    return made


@pytest.fixture
def server(world, hook):
    return Server(world, webhook=[{"url": hook.url}]).start()


def unsent(hook):
    """What the summaries have told of, by cause, type and subject."""
    counts = Counter()
    for alert in hook.alerts():
        for row in alert["data"].get("unsent", []):
            about = row.get("environment") or row.get("node")
            counts[row["cause"], row["type"], about] += row["count"]
    return counts


def test_a_subjects_alerts_keep_their_order_across_failures_correlators_and_a_restart(world, hook):
    seeded, failed = random.Random(1), set()

    def flaky(alert):
        key = alert["data"]["node"], alert["data"]["summary"]
        if key not in failed and seeded.random() < 0.1:
            failed.add(key)
            return 500
        return 200

    hook.status = flaky
    database, config = Postgres(world, migrated=True), {"webhook": [{"url": hook.url}]}
    first = add_correlator(world, database, **config).start("healthz")
    add_correlator(world, database, "second", "127.0.0.1:8471", **config).start("healthz")
    database.sql("".join(queue(hook.id, "node_down", {"node": node}, 10) for node in "abcdefgh"))
    wait_for(lambda: hook.tried)
    first.stop(), first.start("healthz")
    wait_for(lambda: database.sql(WAITING) == "0")
    for node in "abcdefgh":
        got = [one["data"]["summary"] for one in hook.alerts() if one["data"]["node"] == node]
        assert got == [f"Number {number}." for number in range(1, 11)]


def test_a_full_outbox_is_summed_up_and_a_new_leak_passes_it_and_the_pause(server, hook):
    hook.status = 503
    server.sql(
        queue(hook.id, "leak", {"environment": "ci", "run": "r#"}, 5300)
        + queue(hook.id, "node_down", {"node": "b"}, 5020)
        + "UPDATE webhooks SET failures = 50"
    )
    wait_for(lambda: hook.tried and server.sql(WAITING) == "10000")
    server.sql("UPDATE webhooks SET paused_until = now() + '1h', head_start = '1h'")
    hook.status = 200
    run = server.leak()["run"]
    assert "node b (20)" in hook.await_alert("summary")["data"]["summary"]
    assert hook.alerts()[0]["data"]["run"] == run

    server.stop(), server.start("healthz")
    hook.status = 410
    wait_for(lambda: server.sql("SELECT paused_until > now() + '5min' FROM webhooks") == "t")
    waiting = int(server.sql(WAITING + " WHERE subject <> 'summary'"))
    untold = int(server.sql("SELECT coalesce(sum(count), 0) FROM unsent_alerts"))
    sent = len([kind for kind in hook.types() if kind != "summary"])
    assert unsent(hook)["overflow", "leak", "ci"] >= 300
    assert sent + unsent(hook).total() + untold + waiting == 10321


def test_an_alert_that_is_refused_or_damaged_goes_into_a_summary(server, hook):
    hook.status = lambda alert: 400 if alert["type"] == "node_down" else 200
    server.sql(
        queue(hook.id, "node_down", {"node": "b"}) + queue(hook.id, "node_up", {"node": "b"})
    )
    server.leak(), hook.await_alert("leak")
    assert hook.tried and "node_up" not in hook.types()
    server.sql("UPDATE outbox SET refusals = 7 WHERE is_next")
    hook.await_alert("node_up"), hook.await_alert("summary")
    assert unsent(hook) == {("refused", "node_down", "b"): 1}

    damaged = "7", '{"summary": 7}', r'{"summary": "\u0000", "run": "x"}'
    server.sql("".join(queue(hook.id, "fail", text) for text in damaged))
    server.leak()
    wait_for(lambda: hook.types().count("leak") == 2 and server.sql(WAITING) == "0")
    assert "This alert is damaged." in server.cli("alert", "list").stdout
    server.sql("UPDATE webhooks SET summed_up_at = NULL")
    wait_for(lambda: unsent(hook)["damaged", "fail", None] == 2)
    assert hook.await_alert("fail")["data"]["summary"] == r"\x00"


def test_what_waited_for_a_removed_webhook_is_summed_up_for_the_others(server, hook):
    server.sql(
        queue("removed", "overdue", {"environment": "e#"}, 130)
        + "UPDATE webhooks SET seen_at = now() - interval '8 days' WHERE id = 'removed'"
    )
    wait_for(lambda: server.sql("SELECT count(*) FROM webhooks") == "1")
    wait_for(lambda: server.sql(WAITING) == "0")
    assert unsent(hook) == {("removed", "overdue", f"e{n}"): 1 for n in range(1, 131)}


def test_what_a_release_left_waiting_is_all_kept_and_sent_in_order(world, hook):
    hook.status = 410
    server = StoredData(2).restore(
        world,
        queue(hook.id, "node_down", {"node": "b"}, 5100),
        queue(hook.id, "fail", r'{"summary": "\u0000"}'),
        "UPDATE outbox SET attempts = 900 - alert % 7, next_at = now() + '5min', failure = 'down'",
        webhook=[{"url": hook.url}],
    )
    server.start()
    wait_for(lambda: hook.tried)
    assert server.sql(WAITING + " WHERE subject = 'node b'") == "5100"
    hook.status = 200
    server.cli("alert", "test")

    def numbers():
        return [one["data"]["summary"] for one in hook.alerts() if one["data"].get("node") == "b"]

    wait_for(lambda: len(numbers()) >= 30)
    assert numbers()[:30] == [f"Number {number}." for number in range(1, 31)]
    assert server.sql("SELECT count(*) FROM unsent_alerts WHERE cause <> 'damaged'") == "0"
    assert all(cause == "damaged" for cause, _, _ in unsent(hook))
