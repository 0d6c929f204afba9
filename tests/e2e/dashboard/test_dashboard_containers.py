"""What the dashboard shows of containers and pods."""

import pytest

from harness.browser import signed_in
from harness.wire import dig

pytestmark = [pytest.mark.quick, pytest.mark.minimal_server]

FACTS = {"runtime": "runc", "network_mode": "bridge", "networks": ["shop"], "privileged": True}


def test_the_fleet_names_each_container_and_pod_that_leaks(server):
    name, browser = server.add_environment(), signed_in(server, "admin")
    leaking = [{"container": f"web-{number}"} for number in range(6)]
    for labels in (*leaking, {"namespace": "team", "pod": "agent", "container": "main"}):
        facts = {**FACTS, "image_digest": "sha256:0123"}
        plan = server.open("dns", environment=name, labels=labels, container=facts)
        dig(plan.check("dns")["host"])
        run = server.finish(plan).expect("FAIL")["run"]
    server.sealed(environment=name, labels={"container": "database"}).expect("PARTIAL")
    browser.open("", "team/agent")
    card = browser.text(f".incidents[data-key={name}]")
    assert all(one["container"] in card for one in leaking) and "database" not in card
    assert "sealed run" not in card
    browser.open(f"runs/{run}", "sha256:0123")
    assert "Networks\nshop" in browser.text("main") and "Privileged\nyes" in browser.text("main")
