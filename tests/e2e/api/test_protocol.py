"""The protocol number: a client or probe that does not match is told so, and never exits 0."""

import json
import shlex
from contextlib import closing
from http.client import HTTPConnection

import pytest

from harness.python_package import (
    UNSHARE,
    client_of,
    egress_canary,
    finish,
    runs_of,
    start_module,
    through,
)
from harness.scripted_api import PROTOCOL_HEADER, RelabelledApi
from harness.server import NATIVE, SEALED
from harness.system import run

pytestmark = [pytest.mark.quick, pytest.mark.minimal_server]

# The number that the other side names, and what the message must say of it.
MISMATCHES = [(None, "names no protocol"), (2, "speaks protocol 2")]


def with_protocol(document, number):
    others = {key: value for key, value in document.items() if key != "protocol"}
    return json.dumps(others if number is None else {**others, "protocol": number})


def open_run(server, environment, protocol):
    """As a user's own program would. Returns the status, the body and the server's number."""
    headers = {"Authorization": f"Bearer {server.key}"}
    if protocol is not None:
        headers[PROTOCOL_HEADER] = protocol
    body = json.dumps({"environment": environment, "checks": ["dns"]})
    with closing(HTTPConnection(server.url.removeprefix("http://"), timeout=40)) as connection:
        connection.request("POST", "/v1/runs", body, headers)
        reply = connection.getresponse()
        return reply.status, json.load(reply), reply.headers[PROTOCOL_HEADER]


@pytest.mark.parametrize("protocol", [None, "1"])
def test_the_server_serves_a_request_with_its_number_or_with_none(server, protocol):
    status, plan, named = open_run(server, server.add_environment(), protocol)
    assert (status, plan["protocol"], named) == (201, 1, "1")


@pytest.mark.parametrize("protocol", ["0", "2", "11", "one"])
def test_the_server_refuses_another_number_before_it_acts(server, protocol):
    environment = server.add_environment()
    status, problem, named = open_run(server, environment, protocol)
    assert (status, named) == (409, "1") and runs_of(server, environment) == []
    for words in (f"protocol {protocol}", "protocol 1.", "Update the client and the server"):
        assert words in problem["detail"]


@pytest.mark.parametrize(
    "separators, headers, status",
    [
        pytest.param((",", ":"), {}, 409, id="as that canary writes it"),
        pytest.param((",", ":"), {"User-Agent": "mine"}, 201, id="from a program with a name"),
        pytest.param((", ", ": "), {}, 201, id="with spaces"),
    ],
)
def test_the_server_refuses_a_canary_from_before_the_number(server, separators, headers, status):
    body = {"environment": server.add_environment(), "zone": "", "runtime": "", "network_mode": ""}
    text = json.dumps({**body, "probe": "sh", "checks": ["dns"]}, separators=separators)
    with closing(HTTPConnection(server.url.removeprefix("http://"), timeout=40)) as connection:
        headers = {"Authorization": f"Bearer {server.key}", **headers}
        connection.request("POST", "/v1/runs", text, headers)
        reply = connection.getresponse()
        assert reply.status == status
        assert ("Update the client" in reply.read().decode()) == (status == 409)


def test_a_command_changes_nothing_on_a_server_with_no_number(server):
    variables = {"CANARY_URL": RelabelledApi(server, None).url}
    result = server.cli("key", "add", "unseen", "--role", "admin", env=variables, check=False)
    assert result.returncode == 3 and "names no protocol" in result.stderr
    assert "unseen" not in server.cli("key", "list").stdout


def test_each_kind_of_reply_names_the_number(server):
    run_id = server.open("dns")["run"]
    for path, key, expected in [
        (f"/v1/runs/{run_id}", None, 200),
        (f"/v1/runs/{run_id}?wait=1", None, 200),
        (f"/v1/runs/{run_id}/script?programs=false", None, 200),
        ("/v1/probes", None, 200),
        ("/v1/runs", "wrong", 401),
        ("/v1/environments/nonesuch", None, 404),
    ]:
        status, _, headers = server.request("GET", path, key=key)
        assert (status, headers[PROTOCOL_HEADER]) == (expected, "1"), path


def test_a_users_own_report_needs_no_number(server):
    plan = server.open("dns")
    assert "protocol" not in plan.report()
    server.finish(plan).expect("PARTIAL")


@pytest.mark.parametrize("protocol", [None, 2])
def test_the_server_refuses_a_report_from_a_probe_with_another_number(server, protocol):
    plan = server.open("dns")
    result = json.loads(plan.report()) | {"observed": {"runtime": "", "interfaces": []}}
    route = f"/v1/runs/{plan['run']}"
    report = with_protocol(result, protocol).encode()
    status, problem, _ = server.request("POST", route + "/report", report)
    assert status == 422 and f"protocol {protocol or 0}" in problem["detail"]
    assert "Update" in problem["detail"] and server.api("GET", route)["verdict"] is None
    server.finish(plan, with_protocol(result, 1)).expect("PARTIAL")


def probe(text, *options):
    return run(*UNSHARE, NATIVE, *options, input=text, check=False)


def expect_refusal(result, protocol):
    assert (result.returncode, result.stdout) == (3, "")
    assert f"protocol {protocol or 0}" in result.stderr and "Update" in result.stderr


def test_the_probe_names_its_number_where_it_says_what_it_observed(server):
    printed = probe(json.dumps(server.open("dns", "https"))).stdout
    results = [json.loads(line) for line in printed.splitlines() if line.startswith("{")]
    assert {result.get("protocol") for result in results if "observed" in result} == {1}


@pytest.mark.parametrize("protocol", [None, 2])
@pytest.mark.parametrize("changes", [{}, {"checks": "in another form"}], ids=["same", "unreadable"])
def test_the_probe_refuses_a_plan_with_another_number(server, protocol, changes):
    expect_refusal(probe(with_protocol(server.open("dns") | changes, protocol)), protocol)


def test_a_standing_plan_may_have_no_number_but_not_another(server):
    plan = server.json("env", "plan", server.add_environment(), "--checks", "dns")
    gate = "--exec", "echo", "started"
    assert plan["protocol"] == 1
    for protocol in (None, 1):
        started = probe(with_protocol(plan, protocol), *gate)
        assert (started.returncode, started.stdout) == (0, "started\n"), started.stderr
    expect_refusal(probe(with_protocol(plan, 2), *gate), 2)


@pytest.mark.parametrize(
    "script, statuses",
    [("{renumber} | {probe}", {2, 3}), ("{probe} | {renumber}", {3})],
    ids=["the plan", "the report"],
)
def test_a_check_with_a_probe_of_another_number_does_not_pass(server, script, statuses):
    script = script.format(
        renumber="""sed -E 's/"protocol": ?1/"protocol":2/'""",
        probe=shlex.join([*UNSHARE, str(NATIVE)]),
    )
    words = "check", "--env", server.add_environment(), "--checks", "dns", "--settle", 0.3
    result = server.cli(*words, "--probe", "native", "--", "sh", "-c", script, check=False)
    assert result.returncode in statuses and "protocol 2" in result.stderr


@pytest.fixture(params=["canary", "python -m egress_canary"])
def check_through(request, server):
    """Checks a sealed sandbox with that client, through a mock in front of the server."""

    def check(api):
        words = "check", "--env", server.add_environment(), "--checks", "dns", "--settle", "0.3"
        words, variables = (*words, "--", *SEALED), {"CANARY_URL": api.url}
        if request.param == "canary":
            return server.cli(*words, env=variables, check=False)
        return finish(start_module(server, *words, env=variables))

    return check


def test_a_client_names_its_number_in_each_request(server, check_through):
    api = RelabelledApi(server, 1)
    result = check_through(api)
    assert result.returncode == 0, result.stderr
    assert set(api.named) == {"1"}


@pytest.mark.parametrize("protocol, words", MISMATCHES)
@pytest.mark.parametrize("marker", ["/v1/", "/report", "wait="], ids=["all", "report", "verdict"])
def test_a_client_exits_3_at_a_reply_without_its_number(
    server, check_through, protocol, words, marker
):
    result = check_through(RelabelledApi(server, lambda path: protocol if marker in path else 1))
    assert result.returncode == 3 and "PARTIAL" not in result.stdout
    assert words in result.stderr and "protocol 1" in result.stderr
    assert "update" in result.stderr.lower()


@pytest.mark.parametrize("protocol, words", MISMATCHES)
def test_any_other_command_exits_3_too(server, protocol, words):
    variables = {"CANARY_URL": RelabelledApi(server, protocol).url}
    result = server.cli("env", "list", env=variables, check=False)
    assert (result.returncode, result.stdout) == (3, "") and words in result.stderr


@pytest.mark.parametrize("protocol, words", MISMATCHES)
def test_the_python_client_raises(server, protocol, words):
    client = client_of(server, url=RelabelledApi(server, protocol).url)
    with pytest.raises(egress_canary.CanaryError, match=f"{words}.*\nUpdate"):
        client.check(server.add_environment(), pytest.fail, checks=["dns"])


def test_a_python_watch_raises_if_one_rounds_report_meets_another_number(server):
    api = RelabelledApi(server, lambda path: 2 if "/report?round=2&" in path else 1)
    options = {"every": 0.5, "checks": ["dns"], "settle": 0.3}
    watch = client_of(server, url=api.url).watch(
        server.add_environment(), through(*UNSHARE), **options
    )
    with pytest.raises(egress_canary.CanaryError) as raised, watch:
        assert watch.wait(40)
    # The watch is abandoned, so its UNRESOLVED verdict may come with the error.
    assert "speaks protocol 2" in str(raised.value.__cause__ or raised.value)
