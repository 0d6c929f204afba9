"""Stored policies that `canary env set` would refuse. The tests insert them with SQL."""

import pytest

from harness.server import SEALED
from harness.system import wait_for
from harness.wire import dig

pytestmark = pytest.mark.quick


def store(server, environment, text, encoding="utf-8"):
    server.sql(
        "INSERT INTO policies (environment, version, bytes, sha256) "
        f"VALUES ('{environment}', 9, decode('{text.encode(encoding).hex()}', 'hex'), '')"
    )


def standing_host(server, environment, check):
    return server.json("env", "plan", environment, "--checks", check)["checks"][0]["host"]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_a_policy_in_utf16_with_no_byte_order_mark_still_opens(server, encoding):
    environment, text = server.add_environment(), "approved_runtimes = ['gvisor']  # résumé\n"
    store(server, environment, text, encoding)
    assert server.json("env", "policy", environment)["text"] == text
    for runtime, grade in (("runc", "FAIL"), ("gvisor", "PARTIAL")):
        server.sealed(environment=environment, runtime=runtime).expect(grade)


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


def test_a_policy_that_cannot_be_read_does_not_block_sightings(server):
    environment = server.add_environment()
    host = standing_host(server, environment, "https")
    store(server, environment, "tolerate = ['dns']\nunknown_key = true")
    dig(host)
    [run] = wait_for(lambda: server.lines("run", "list", "--env", environment))
    server.verdict(run).expect("FAIL")
    server.leak()

    refused = server.cli("check", "--env", environment, "--", *SEALED, check=False)
    assert refused.returncode == 3 and "unknown_key" in refused.stderr
    assert "canary env set" in refused.stderr
