"""Sweeps on the dashboard."""

import pytest

from harness.browser import signed_in
from harness.network import ADDRESS, REJECT
from harness.wire import datagram, query

pytestmark = pytest.mark.quick


@pytest.fixture(scope="module")
def browser(shared_network):
    return signed_in(shared_network.server)


def test_a_run_shows_its_open_and_uncovered_ports_and_folds_the_rest(network, browser):
    network.sandbox_firewall(
        "meta nfproto ipv6 drop", "tcp dport { 22, 853 } accept", "ip protocol icmp accept"
    )
    network.provider_firewall("meta nfproto ipv4 udp dport 123 drop", "accept")
    verdict = network.check("sh").expect("FAIL")
    page = browser.open(f"runs/{verdict['run']}", "Timeline").text()
    assert browser.text(".open-ports") == "TCP 22, 853"
    assert browser.text(".uncovered-ports") == "Not covered: 123"
    assert f"{verdict.check('tcp-ports')['ports_tried']} ports tried" in page
    assert "from the launcher" in page and "TCP 853" in page and "in a SYN" in page
    assert "ICMP" in browser.text(".lane")

    assert browser.text(".fold summary").startswith(f"{len(verdict['checks']) - 3} other checks: ")
    assert "https-direct" not in page
    browser.find(".fold summary").click()
    assert "https-direct" in browser.text(".fold")

    browser.resize(360, 740)
    assert browser.js("document.documentElement.scrollWidth") == 360
    browser.resize(1280, 900)
    assert "ICMP" in browser.open("sightings?protocol=icmp", "Bytes").text("table")


def test_what_was_unfolded_stays_so_when_the_run_is_revised(network, browser):
    network.sandbox_firewall(*REJECT)
    plan = network.server.open()
    network.server.finish(plan).expect("PARTIAL")
    browser.open(f"runs/{plan['run']}", "from the listener's own host")
    browser.find(".fold summary").click()
    datagram(query(plan.check("dns")["host"]), address=ADDRESS)
    assert browser.await_text("Revisions").js("document.querySelector('.fold').open")
