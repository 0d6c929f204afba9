"""What /metrics and /readyz tell, and to whom."""

import shutil

import pytest
import yaml

from harness.certificates import write_pair
from harness.fleet import add_correlator, add_listener
from harness.postgres import Postgres
from harness.server import Server, listen
from harness.system import ROOT, accepts, run, wait_for

pytestmark = pytest.mark.quick

CORRELATOR, LISTENER = "https://10.7.1.1:8470", "http://10.7.1.1:8471"


def ask(url, key="", prefix=()):
    """The status and the body."""
    header = ["-H", f"Authorization: Bearer {key}"] if key else []
    output = run(*prefix, "curl", "-sk", "-w", "%{http_code}", *header, url).stdout
    return int(output[-3:]), output[:-3]


class PublicSite:
    """A correlator and a listener whose APIs are at all addresses, and a client on another host."""

    def __init__(self, world):
        self.world, self.elsewhere = world, world.add_host(1)
        self.database = Postgres(world, migrated=True)
        pair = write_pair(world, "api", address="127.0.0.1")
        self.correlator = add_correlator(
            world, self.database, api="0.0.0.0:8470", url="https://127.0.0.1:8470"
        )
        self.correlator.config["api"], self.correlator.ca_file = pair, pair["certificate"]
        self.correlator.start("healthz")
        self.listener = add_listener(
            self.correlator, listen=listen(api="0.0.0.0:8471"), url="http://127.0.0.1:8471"
        ).start()

    def add_key(self, role, **more):
        body = {"name": self.world.unique("key"), "role": role, **more}
        return self.correlator.api("POST", "/v1/keys", body)

    def ask(self, url, key=""):
        return ask(url, key, self.elsewhere)

    def statuses(self, key):
        return [self.ask(server + "/metrics", key)[0] for server in (CORRELATOR, LISTENER)]


def test_another_host_needs_a_key_that_may_read_and_an_outage_does_not_lock_it_out(world):
    site = PublicSite(world)
    scraper, revoked = site.add_key("metrics")["key"], site.add_key("read")
    for key, status in [
        ("", 401),
        ("wrong", 401),
        (site.add_key("run", environment=site.correlator.add_environment())["key"], 403),
        (site.listener.config["correlator"]["key"], 403),
        (revoked["key"], 200),
        (scraper, 200),
    ]:
        assert site.statuses(key) == [status, status], key
    assert "--role metrics" in site.ask(CORRELATOR + "/metrics")[1]
    for path in ("runs", "status", "key-hashes"):
        assert site.ask(f"{CORRELATOR}/v1/{path}", scraper)[0] == 403
    assert site.correlator.metrics()["canary_database_up"] == 1
    assert site.listener.metrics()["canary_shipping_up"] == 1
    site.correlator.cli("key", "revoke", revoked["name"])
    assert site.statuses(revoked["key"]) == [401, 401]

    site.database.crash()
    assert "canary_database_up 0" in site.ask(CORRELATOR + "/metrics", scraper)[1]
    wait_for(lambda: "canary_shipping_up 0" in site.ask(LISTENER + "/metrics", scraper)[1])
    assert site.statuses(revoked["key"]) == [401, 401]

    for server, cause in ((CORRELATOR, "PostgreSQL"), (LISTENER, "shipments")):
        status, text = site.ask(server + "/readyz")
        assert status == 503 and cause not in text
        assert cause in site.ask(server + "/readyz", scraper)[1]
    assert "PostgreSQL" in site.correlator.request("GET", "/readyz", key="")[1]["detail"]
    assert "not ready: PostgreSQL" in site.correlator.log.read_text()
    status, text = site.ask(CORRELATOR + "/v1/runs", "wrong")
    assert status == 503 and "PostgreSQL" not in text

    site.correlator.stop()
    site.correlator.start("healthz")
    assert site.statuses(scraper) == [503, 200]


def test_a_proxy_on_the_same_host_does_not_make_a_stranger_local(world):
    elsewhere, server = world.add_host(1), Server(world).start("healthz")
    # The first keeps the client's Host, and the second leaves no trace of itself.
    config = "defaults\nmode http\n" + "".join(
        f"listen p{port}\nbind 10.7.1.1:{port}\n{more}\nserver api 127.0.0.1:8470\n"
        for port, more in ((8001, ""), (8002, "http-request set-header Host 127.0.0.1"))
    )
    world.spawn("haproxy", "-db", "-f", world.write("haproxy.cfg", config))
    wait_for(lambda: accepts("10.7.1.1", 8002))
    assert ask("http://10.7.1.1:8001/metrics", "", elsewhere)[0] == 401
    assert ask("http://10.7.1.1:8001/metrics", server.key, elsewhere)[0] == 200
    server.stop()
    server.config["api"] = {"public_url": "http://10.7.1.1:8002"}
    server.start("healthz")
    assert ask("http://10.7.1.1:8002/metrics", "", elsewhere)[0] == 401


def test_the_example_for_prometheus_is_valid_and_has_the_job_that_the_rules_name(world):
    folder = shutil.copytree(ROOT / "deploy/prometheus", world.path / "prometheus")
    for name in ("canary.key", "canary-ca.pem"):
        (folder / name).touch()
    run("promtool", "check", "config", folder / "prometheus.yml")
    [job] = yaml.safe_load((folder / "prometheus.yml").read_text())["scrape_configs"]
    assert f'up{{job="{job["job_name"]}"}}' in (folder / "rules.yml").read_text()
