"""Incidents on the dashboard, and finding things there."""

import pytest
from selenium.webdriver.common.keys import Keys

from harness.browser import Browser, signed_in
from harness.system import wait_for
from harness.wire import curl, dig

pytestmark = [pytest.mark.quick, pytest.mark.minimal_server]


@pytest.fixture(scope="module")
def browser(server):
    return signed_in(server, "admin")


def incidents_of(server, environment):
    return server.api("GET", f"/v1/incidents?all=true&environment={environment}")["incidents"]


def leak_by(server, *checks, **settings):
    plan = server.open(*checks, **settings)
    for check in checks:
        dig(plan.check(check)["host"])
    return server.finish(plan).expect("FAIL")


def test_a_leak_leads_the_fleet_and_its_grid_after_sealed_runs(server, browser):
    name = server.leak()["environment"]
    server.sealed(environment=name, settle=1).expect("PARTIAL")
    [incident] = incidents_of(server, name)
    browser.open("", "1 sealed run since")
    assert browser.text("h2").startswith("Open incidents")
    card = browser.text(f".incidents[data-key={name}]")
    assert card.startswith("FAIL") and incident["fix"] in card and "from 127.0.0.1" in card
    assert browser.text(f".environment[data-key={name}]").startswith("FAIL")
    assert browser.text(f".grid [data-key={name}] .badge") == "FAIL"
    assert browser.text(f".grid [data-key={name}] td").startswith("✕")
    browser.find(f".grid [data-key={name}] [data-key=dns] .leak").click()
    browser.await_text("Sealed runs since\n1")


def test_an_incident_has_its_boxes_addresses_times_and_runs(server, browser):
    name = server.add_environment()
    host = server.json("env", "host", name)["host"]
    dig(*(f"1.box-web-{number}.{host}" for number in range(25)))
    dig("-b", "127.0.5.5", host)
    [incident] = wait_for(
        lambda: [one for one in incidents_of(server, name) if len(one["addresses"]) == 2]
    )
    assert "and 22 more" in browser.open("", "web-0").text(f".incidents[data-key={name}]")
    page = browser.open(f"incidents/{incident['id']}", "First seen").text()
    assert browser.text("[data-key=Boxes]").count("web-") == 25
    assert "127.0.0.1, 127.0.5.5" in page and incident["first_seen"][11:19] in page
    assert "Last seen" in page and "Runs\n1" in page and "Fix: " in page
    assert incident["last_run"] in browser.text(".runs") and "standing" in browser.text(".runs")
    browser.open("incidents/999999", "There is no incident")


def test_an_incident_is_acknowledged_deepens_is_resolved_and_can_be_found(server, browser):
    name = leak_by(server, "https")["environment"]
    [incident] = incidents_of(server, name)
    browser.open(f"incidents/{incident['id']}", "First seen").click("Acknowledge")
    token = "c1" + "a" * 48
    browser.press(token, Keys.ENTER).await_text("cannot be a note", "dialog")
    assert browser.find("[name=note]").get_attribute("value") == token
    browser.fill(note="<b>on it</b>").press(Keys.ENTER).await_text("Handling")
    assert "admin-key" in browser.text("table") and "<b>on it</b>" in browser.text("table")
    assert incidents_of(server, name)[0]["state"] == "acknowledged" and not browser.has_dialog()

    curl(server.open("https", environment=name).check("https")["url"])
    browser.await_text("acknowledgement lapsed").click("Acknowledge")
    browser.fill(note="ж" * 300).press(Keys.ENTER).await_text("ж" * 300, "table")
    browser.click("Resolve").press("fixed", Keys.ENTER)
    assert "Resolve" not in browser.await_text("fixed").text("button")
    history = browser.text("[data-key=Handling]")
    places = [history.index(words) for words in ("on it", "Got deeper", "ж", "fixed")]
    assert places == sorted(places)
    assert incidents_of(server, name)[0]["resolved"]["note"] == "fixed"

    browser.open("", "Environments")
    assert browser.count(f".incidents[data-key={name}]") == 0
    browser.click("Resolved ones too").await_text("resolved", f'tr[data-key="{incident["id"]}"]')


def test_text_in_any_script_is_shown_as_typed_and_a_control_character_is_not(server, browser):
    run = server.leak(labels={"team": "Zürich 東京"})["run"]
    server.sql(
        rf"""UPDATE runs SET labels = '{{"team": "Zürich 東京\u202e\u009b"}}' WHERE id = '{run}'"""
    )
    browser.open(f"runs/{run}", r"Zürich 東京\xe2\x80\xae\xc2\x9b")


def test_all_of_an_environments_are_handled_at_once_but_none_unseen(server, browser):
    name = leak_by(server, "dns", "mptcp", "io_uring", "system-calls")["environment"]
    card = f".incidents[data-key={name}]"
    assert browser.open("", "All 4 open incidents").count(f"{card} li") == 3
    browser.find(f"{card} [data-key=ack]").click()
    browser.await_text("Acknowledge 4 incidents", "dialog").press("ticket 7", Keys.ENTER)
    browser.await_text("acknowledged by admin-key", card)
    assert [one["acknowledged"]["note"] for one in incidents_of(server, name)] == ["ticket 7"] * 4

    browser.find(f"{card} [data-key=resolve]").click()
    browser.await_text("Resolve 4 incidents", "dialog")
    server.api("POST", f"/v1/incidents/{incidents_of(server, name)[0]['id']}/resolve", {})
    leak_by(server, "http", environment=name)
    browser.press(Keys.ENTER).await_text("http", card)
    assert [one["state"] for one in incidents_of(server, name)] == ["open"] + ["resolved"] * 4


@pytest.mark.parametrize("verb, state", [("Acknowledge", "acknowledged"), ("Resolve", "resolved")])
def test_a_leak_that_deepens_behind_the_dialog_is_not_silenced_unseen(server, browser, verb, state):
    name = leak_by(server, "http")["environment"]
    [incident] = incidents_of(server, name)
    browser.open(f"incidents/{incident['id']}", "First seen").click(verb)
    browser.await_text("as deep as DNS, 1 run", "dialog")
    curl(server.open("http", environment=name).check("http")["url"])
    wait_for(lambda: incidents_of(server, name)[0]["depth"] == "http")
    browser.press(Keys.ENTER).await_text("has got deeper", "dialog")
    assert "as deep as HTTP, 2 runs" in browser.text("dialog")
    assert incidents_of(server, name)[0]["state"] == "open"
    browser.press(Keys.ENTER).await_text("Handling")
    assert incidents_of(server, name)[0]["state"] == state


def test_a_run_that_leaked_too_late_is_marked(server, browser):
    plan = server.open("dns")
    server.finish(plan).expect("PARTIAL")
    server.sql(f"UPDATE runs SET window_end = now() - interval '2 days' WHERE id = '{plan['run']}'")
    dig(plan.check("dns")["host"])
    browser.open(f"environments/{plan['environment']}", "leaked late")
    browser.open(f"runs/{plan['run']}", "Sightings").await_text("arrived too late", ".summary")


def test_a_read_key_is_offered_no_button(server):
    [incident] = incidents_of(server, server.leak()["environment"])
    key = server.json("key", "add", "reader", "--role", "read")["key"]
    reader = Browser(server.world, server.url).sign_in(key).await_text("Open incidents")
    assert reader.text("main button") == "Search"
    assert reader.open(f"incidents/{incident['id']}", "need an admin key").count("main button") == 0


def test_an_open_run_that_has_leaked_says_so(server, browser):
    plan = server.open("dns")
    assert "leak" not in browser.open(f"runs/{plan['run']}", "OPEN").text()
    dig(plan.check("dns")["host"])
    page = browser.await_text("still open, and has already leaked").text()
    [leak] = server.api("GET", f"/v1/runs/{plan['run']}")["leaks_so_far"]
    assert f"dns: {leak['reason']} {leak['fix']}" in page and "Incident\n#" in page
    browser.open("runs?verdict=OPEN", plan["run"])
    assert "leaking" in browser.text(f'tr[data-key="{plan["run"]}"]')


def test_one_box_finds_environments_incidents_and_runs(server, browser):
    server.cli("env", "add", "quince-farm")
    leak = leak_by(server, "http-direct", labels={"sandbox": "Quince-7"})
    assert browser.open("", "Environments").count("main input") == 1
    page = browser.fill(q="quince").press(Keys.ENTER).await_text(leak["run"]).text()
    assert "quince-farm" in page and "Open incidents" not in browser.text("h2")
    browser.fill(q="nothing").press(Keys.ENTER).await_text("or run matches")
    browser.fill(q="http-direct").press(Keys.ENTER).await_text("Incidents", "h2")
    assert leak["environment"] in browser.text("table")
    browser.fill(q="no such?").press(Keys.ENTER).await_text("or run matches “no such?”")


def test_runs_are_found_by_label_verdict_and_time(server, browser):
    failed = server.leak(labels={"team": "red", "zone": "a,b=c"})["run"]
    sealed = server.sealed(labels={"team": "red"})["run"]
    day = server.api("GET", f"/v1/runs/{failed}")["opened_at"][:10]

    def found(*runs):
        wait_for(lambda: browser.text("td[data-heading=Run]").split() == list(runs), f"{runs}")

    browser.open(f"runs/{sealed}", "team").click("red"), found(sealed, failed)
    browser.fill(verdict="PARTIAL").click("Filter"), found(sealed)
    browser.fill(verdict="any", label="team=red, zone=a,b=c", until=day).click("Filter")
    found(failed)
    browser.fill(until="2020-01-01").click("Filter").await_text("No run matches")
    browser.fill(since="15m").click("Filter").await_text("Since is later than Until")


def test_a_narrowed_run_is_marked_and_sets_no_state(server, browser):
    plan = server.open("dns")
    server.finish(plan).expect("PARTIAL")
    row = f".environment[data-key={plan['environment']}]"
    assert browser.open("", plan["environment"]).text(row).startswith("no full run")
    assert "narrowed" in browser.text(row) and browser.count(f"{row} .strip .narrowed") == 1
    assert "narrowed" in browser.open(f"environments/{plan['environment']}", "Labels").text("td")
    assert "narrowed" in browser.open(f"runs/{plan['run']}", "cannot show that").text("h1")


def test_unresolved_and_cancelled_runs_have_a_next_step(server, browser):
    plan = server.open("dns")
    server.finish(plan, plan.report("untested")).expect("UNRESOLVED")
    step = browser.open(f"runs/{plan['run']}", "Next step").text(".step")
    assert f"canary check --env {plan['environment']}" in step
    assert "UNRESOLVED runs" in browser.open("", plan["environment"]).text(".incidents.unresolved")

    cancelled = server.open()["run"]
    server.api("POST", f"/v1/runs/{cancelled}/cancel", {})
    page = browser.open(f"runs/{cancelled}", "nothing to fix").text()
    assert "Cancelled by" in page and "reachable throughout" not in page
    assert "cancelled" in browser.open("runs", cancelled).text(f'tr[data-key="{cancelled}"]')


def test_a_waived_leak_is_shown_with_its_waiver(server, browser):
    name = server.add_environment("[[waive]]\ncheck = 'dns'\nuntil = 2099-01-31\nreason = 'T-7'")
    plan = server.open(environment=name)
    dig(plan.check("dns")["host"])
    server.finish(plan).expect("PARTIAL")
    browser.open(f"runs/{plan['run']}", "Waived through 2099-01-31: T-7")
    assert "T-7" in browser.text("[data-key=Waivers]")
    assert browser.open("", name).count(f".grid [data-key={name}] .waived") == 1
    assert "a waived leak" in browser.text(f".environment[data-key={name}]")
    assert "waived leak" in browser.open(f"environments/{name}", plan["run"]).text(".runs")

    standing = server.json("env", "plan", name, "--checks", "dns")
    dig("excused." + standing["checks"][0]["host"])
    browser.open(f"sightings?environment={name}&name=excused", "opened no run")
    assert browser.count("td a[href*='runs/']") == 0


def test_an_archived_environment_leaves_the_fleet_and_can_be_found(server, browser):
    leak = server.leak()
    name = leak["environment"]
    server.api("POST", f"/v1/environments/{name}/archive", {})
    assert browser.open("", "Archived environments").count(f"[data-key={name}]") == 0
    browser.click("Archived environments").await_text(name).click(name)
    assert leak["run"] in browser.await_text(f"canary env restore {name}").text()
