"""What one key can hold open, the order of verdicts, and the coverage of long runs."""

import pytest

from harness.long_runs import add_past, backdate
from harness.system import wait_for

pytestmark = [pytest.mark.quick, pytest.mark.minimal_server]


def copy_run(server, plan, count, window_end):
    """Open runs with the same plan but for its id. They come before it by their ids too."""
    server.sql(
        f"""INSERT INTO runs (id, environment, opened_by, plan, check_ids, labels, is_full,
                              opened_at, window_end)
        SELECT copy, environment, opened_by, replace(plan::text, id, copy)::json, check_ids, labels,
               is_full, opened_at, {window_end}
        FROM runs, generate_series(1, {count}) n,
             concat('00', right(id, 12), lpad(n::text, 6, '0')) copy
        WHERE id = '{plan["run"]}'"""
    )


def test_a_key_holds_only_so_many_runs_open(server):
    plan = server.open("dns")
    body = {"environment": plan["environment"], "checks": ["dns"]}
    copy_run(server, plan, 4999, "window_end")
    status, refusal, _ = server.request("POST", "/v1/runs", body)
    assert status == 429 and "5000 runs open" in refusal["detail"]
    key = server.json("key", "add", "other", "--role", "run", "--env", plan["environment"])["key"]
    assert server.request("POST", "/v1/runs", body, key)[0] == 201
    assert server.open("dns")
    server.finish(plan).expect("PARTIAL")
    assert server.request("POST", "/v1/runs", body)[0] == 201
    server.sql("DELETE FROM runs WHERE id LIKE '00%'")


def test_a_verdict_does_not_wait_behind_another_environments_queue(server):
    busy, quiet = server.open("dns"), server.open("dns")
    copy_run(server, busy, 200, "window_end")
    server.sql(
        "UPDATE runs SET cancelled_by = 'admin', window_end = opened_at"
        f" WHERE environment IN ('{busy['environment']}', '{quiet['environment']}')"
    )
    server.verdict(busy), server.verdict(quiet)
    before_it = server.sql(
        f"SELECT count(*) FROM chain WHERE run LIKE '00%' AND position < "
        f"(SELECT position FROM chain WHERE run = '{quiet['run']}')"
    )
    assert int(before_it) < 100  # two judges may each have a batch under way


def test_old_controls_are_thinned_and_still_show_each_gap(server):
    https = "endpoint ->> 'service' = 'https' AND now() - sent_at BETWEEN"
    add_past(
        server,
        3600,
        f"UPDATE controls SET seen = false, answered = false WHERE {https} '20 min' AND '25 min';"
        f"DELETE FROM controls WHERE {https} '40 min' AND '40 min 5 s'",
    )
    old = "SELECT count(*) FROM controls WHERE sent_at < now() - interval '3 minutes'"
    ages = {"https": [10, 30, 50], "dns-direct": [50]}
    plans = {(check, age): server.open(check) for check in ages for age in ages[check]}
    for (_, age), plan in plans.items():
        backdate(server, [plan], 60 * age)
    server.stop(), server.start()
    wait_for(lambda: int(server.sql(old)) <= 12, "the thinning")
    # The second start is a gap of its own, so these windows end before it.
    server.sql(
        "UPDATE runs SET window_end = now() - interval '5 minutes',"
        """ report = '{"https": {"outcome": "blocked"}, "dns-direct": {"outcome": "blocked"}}'"""
        " WHERE opened_at < now() - interval '5 minutes'"
    )
    verdicts = {case: server.verdict(plan) for case, plan in plans.items()}
    verdicts["https", 10].expect("PARTIAL"), verdicts["dns-direct", 50].expect("PARTIAL")
    [failed] = verdicts["https", 30].expect("UNRESOLVED")["coverage"]["gaps"]
    [both] = verdicts["https", 50].expect("UNRESOLVED")["coverage"]["gaps"]
    assert failed["kind"] == both["kind"] == "closed"
    assert both["from"] < failed["from"] and both["to"] == failed["to"]
