"""Policies that another release accepted. SQL stands in for that release."""

from harness.server import SEALED
from harness.system import wait_for
from harness.wire import dig


def store(server, environment, text):
    server.sql(
        "INSERT INTO policies (environment, version, bytes, sha256) "
        f"VALUES ('{environment}', 9, decode('{text.encode().hex()}', 'hex'), '')"
    )


def standing_host(server, environment, check):
    return server.json("env", "plan", environment, "--checks", check)["checks"][0]["host"]


def test_a_policy_keeps_an_id_that_a_built_in_check_has_taken(server):
    environment = server.add_environment()
    store(server, environment, "deny = {id = 'http-direct', file = '/nowhere'}")
    findings = server.check(["sh"], environment=environment).expect("FAIL").findings()
    assert (findings["http-direct"], findings["_http-direct"]) == ("blocked", "leak")
    server.check(SEALED, environment=environment).expect("PARTIAL")


def test_a_mediator_with_such_an_id_gains_no_tolerance_by_it(server):
    standing_host(server, server.add_environment(), "cname")
    environment = server.add_environment()
    store(
        server, environment, "tolerate = 'dns'\nmediator = {id = 'cname', url = 'http://m/{url}'}"
    )
    dig(standing_host(server, environment, "cname"))
    [run] = wait_for(lambda: server.lines("run", "list", "--env", environment))
    server.verdict(run).expect("FAIL")


def test_a_policy_that_cannot_be_read_holds_up_no_record(server):
    environment = server.add_environment()
    host = standing_host(server, environment, "https")
    store(server, environment, "tolerate = ['dns']\nfrom_a_later_release = true")
    dig(host)
    [run] = wait_for(lambda: server.lines("run", "list", "--env", environment))
    server.verdict(run).expect("FAIL")
    server.leak()

    refused = server.cli("check", "--env", environment, "--", *SEALED, check=False)
    assert refused.returncode == 3 and "from_a_later_release" in refused.stderr
    assert "canary env set" in refused.stderr
