"""The HTTP API's keys, errors, limits and paging."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.routes import ROUTES
from harness.server import Plan
from harness.wire import exchange, datagram, query

pytestmark = [pytest.mark.quick, pytest.mark.minimal_server]


def add_key(server, role, *options):
    return server.json("key", "add", server.world.unique("key"), "--role", role, *options)


@pytest.fixture(scope="module")
def credentials(server):
    environment = server.add_environment()
    keys = {role: add_key(server, role)["key"] for role in ("admin", "read", "node")}
    keys["run"] = add_key(server, "run", "--env", environment)["key"]
    revoked = add_key(server, "admin")
    server.cli("key", "revoke", revoked["name"])
    run = server.api("POST", "/v1/runs", {"environment": environment}, keys["run"])["run"]
    return environment, run, keys, revoked["key"]


@pytest.mark.parametrize("method, path, roles", ROUTES)
def test_each_route_with_each_key(server, credentials, method, path, roles):
    environment, run, keys, revoked = credentials
    path = path.replace("ENV", environment).replace("RUN", run)
    body = {} if method in ("POST", "PUT") else None
    for role, key in keys.items():
        status = server.request(method, path, body, key)[0]
        assert (status == 403) == (role != "admin" and role not in roles), role
        assert status != 401 and status < 500
    for key in ("", "wrong", revoked):
        assert server.request(method, path, body, key)[0] == 401
    assert not any(key in server.log.read_text() for key in keys.values())


def test_only_a_node_ships(server, credentials):
    for role, key in credentials[2].items():
        assert server.request("POST", "/v1/journal", b"junk", key)[0] == (
            400 if role == "node" else 403
        )


def test_a_run_key_sees_only_the_runs_that_it_opened(server, credentials):
    environment, _, keys, _ = credentials
    elsewhere = {"environment": server.add_environment()}
    assert server.request("POST", "/v1/runs", elsewhere, keys["run"])[0] == 403
    others = server.open(environment=environment)["run"]
    for path in (f"/v1/runs/{others}", f"/v1/runs/{others}/plan", f"/v1/runs/{others}/attestation"):
        assert server.request("GET", path, key=keys["run"])[0] == 404


@pytest.mark.parametrize(
    "method, path, body, status",
    [
        ("GET", "/v1/nothing", None, 404),
        ("DELETE", "/v1/runs", None, 405),
        ("GET", "/v1/runs/%00%ff", None, 404),
        ("GET", "/v1/runs?limit=many", None, 400),
        ("GET", "/v1/sightings?env=ci", None, 400),
        ("POST", "/v1/runs", b"{", 400),
        ("POST", "/v1/runs", b'{"labels":' + b"[" * 100000 + b"]" * 100000 + b"}", 400),
        ("POST", "/v1/runs", {"environment": 7}, 422),
        ("POST", "/v1/runs", {"environment": "x", "checks": []}, 422),
        ("POST", "/v1/runs", {"environment": "x", "labels": {"a": "\0"}}, 422),
        ("POST", "/v1/runs", {"environment": "x", "setle": 1}, 400),
        ("POST", "/v1/runs/RUN/report", b"x" * (2 << 20), 413),
        ("POST", "/v1/runs", b"x" * (5 << 20), 413),
    ],
    ids=lambda value: str(value)[:30],
)
def test_errors_are_problem_documents(server, credentials, method, path, body, status):
    got, document, headers = server.request(method, path.replace("RUN", credentials[1]), body)
    assert (got, document["status"]) == (status, status) and document["detail"]
    assert headers["Content-Type"] == "application/problem+json"


def test_the_sink_does_not_serve_the_api(server):
    reply = exchange(80, "GET /v1/runs HTTP/1.1\r\n\r\n")
    assert reply.endswith(b"canary-receipt\n")


def test_pages_hold_each_sighting_once_and_in_order(server):
    plan = server.open("dns")
    names = [f"{number}.{plan.check('dns')['host']}" for number in range(25)]
    for name in names:
        assert datagram(query(name), wait=5)
    server.finish(plan)
    seen, after = [], ""
    while after is not None:
        page = server.api(
            "GET", f"/v1/sightings?run={plan['run']}&environment=&limit=10&after={after}"
        )
        seen, after = seen + [one["name"] for one in page["sightings"]], page["next"]
    assert seen == names


def test_a_wait_that_runs_out_gives_the_open_run(server):
    assert server.api("GET", f"/v1/runs/{server.open()['run']}?wait=0.3")["verdict"] is None


@pytest.mark.parametrize("role", ["run", "read"])
@pytest.mark.parametrize("grade", ["PARTIAL", "FAIL", "UNRESOLVED"])
def test_a_verdict_that_was_waited_for_is_the_one_that_is_read_later(
    server, credentials, role, grade
):
    environment, _, keys, _ = credentials
    asked = {"environment": environment, "settle": 1, "labels": {"job": 'é "quoted"'}}
    plan = Plan(server.api("POST", "/v1/runs", asked, keys["run"]))
    path = f"/v1/runs/{plan['run']}"
    if grade == "FAIL":
        datagram(query(plan.check("dns")["host"]), wait=20)
    with ThreadPoolExecutor() as pool:
        waited = pool.submit(server.request, "GET", f"{path}?wait=40", key=keys[role])
        server.submit(plan, plan.report().partition("\n")[0] if grade == "UNRESOLVED" else None)
    _, document, headers = server.request("GET", path, key=keys[role])
    assert document["verdict"] == grade and waited.result()[1] == document
    assert waited.result()[2]["Content-Type"] == headers["Content-Type"]


def test_a_key_that_is_revoked_while_it_waits_gets_no_verdict(server):
    plan, key = server.open(settle=1), add_key(server, "read")
    with ThreadPoolExecutor() as pool:
        waited = pool.submit(
            server.request, "GET", f"/v1/runs/{plan['run']}?wait=40", key=key["key"]
        )
        time.sleep(0.5)
        server.cli("key", "revoke", key["name"])
        server.submit(plan)
    assert waited.result()[0] == 401
