"""What the Python package does with each reply, from a mock of the API that follows a script."""

import platform

import pytest

from harness.handlers import response
from harness.python_package import egress_canary
from harness.scripted_api import ScriptedApi, api_reply
from harness.system import World

pytestmark = pytest.mark.xdist_group(__name__)

OPEN, FETCH, CONTROLS = "POST /v1/runs", "GET /v1/runs/r/script", "POST /v1/runs/r/controls/script"
REPORT, WAIT, PROBES = "POST /v1/runs/r/report", "GET /v1/runs/r", "GET /v1/probes"

PLAN = {
    "run": "r",
    "unprobed": False,
    "timeout": 12,
    "deadline": 300.0,
    "every": 0,
    "policy": {"max_pause": 60},
    "checks": [{"id": "dns"}],
}
VERDICT = {
    "run": "r",
    "environment": "ci",
    "verdict": "PARTIAL",
    "reasons": [],
    "checks": [],
    "coverage": {"complete": True},
    "untested": [],
}
OPENED, SCRIPT, ACCEPTED = api_reply(201, PLAN), api_reply(200, ":"), api_reply(200, {"results": 1})
NO_PROBES = api_reply(200, {"probes": []})
ONE_PROBE = api_reply(200, {"probes": [{"processor": platform.machine(), "sha256": "0" * 64}]})
UNTIL_REPORT = [(OPEN, OPENED), (FETCH, SCRIPT), (PROBES, NO_PROBES), (CONTROLS, SCRIPT)]
UNTIL_VERDICT = [*UNTIL_REPORT, (REPORT, ACCEPTED)]


@pytest.fixture(scope="module")
def shared_world():
    with World() as made:
        yield made


def check(world, steps):
    """Each step is a request that the package must make, and the reply to it."""
    api = ScriptedApi(world, *(reply for _, reply in steps))
    try:
        return egress_canary.Client(api.url, "the-key").check("ci", lambda command: "")
    finally:
        assert api.requests == [request for request, _ in steps]


def test_a_call_that_is_safe_to_repeat_is_repeated(shared_world):
    steps = [
        (OPEN, response(503, "Retry-After: 0")),
        (OPEN, OPENED),
        (FETCH, SCRIPT[:-1]),
        (FETCH, SCRIPT),
        (PROBES, NO_PROBES),
        (CONTROLS, SCRIPT),
        (REPORT, response(502)),
        (REPORT, ACCEPTED),
        (WAIT, ""),
        (WAIT, api_reply(200, {"run": "r", "verdict": None})),
        (WAIT, api_reply(200, VERDICT)),
    ]
    assert check(shared_world, steps).require_partial().document == VERDICT


def until_verdict(**changes):
    return [*UNTIL_VERDICT, (WAIT, api_reply(200, VERDICT | changes))]


OTHER_PROTOCOL = api_reply(409, {"detail": "update"}, protocol=2)
ERRORS = {
    "no reply to the opening": ([(OPEN, "")], "cannot reach"),
    "an error at the opening": ([(OPEN, response(500))], "HTTP 500"),
    "a redirect": ([(OPEN, response(307, "Location: /elsewhere"))], "redirects"),
    "no JSON": ([(OPEN, api_reply(200, "<html>"))], "as a correlator does: it is not JSON"),
    "a missing member": ([(OPEN, api_reply(201, {"run": "r"}))], "Plan lacks a member"),
    "a member of another type": (
        [(OPEN, api_reply(201, PLAN | {"deadline": True}))],
        "deadline has an unexpected value",
    ),
    "a refusal that quotes the key": (
        [(OPEN, api_reply(403, {"detail": "not the-key Zürich\x1b\u202e"}))],
        r"^not <key> Zürich\\x1b\\xe2\\x80\\xae$",
    ),
    "no script": ([(OPEN, OPENED), (FETCH, response(404)), (REPORT, ACCEPTED)], "HTTP 404"),
    "a damaged probe": (
        [
            *UNTIL_REPORT[:2],
            (PROBES, ONE_PROBE),
            (f"{PROBES}/{platform.machine()}", api_reply(200, "damaged")),
            (REPORT, ACCEPTED),
        ],
        "does not match its checksum",
    ),
    "another protocol at the report": (
        [*UNTIL_REPORT, (REPORT, OTHER_PROTOCOL), (REPORT, OTHER_PROTOCOL)],
        "speaks protocol 2",
    ),
    "another run's verdict": (until_verdict(run="other"), "about another run"),
    "an unknown verdict": (until_verdict(verdict="PASS"), "verdict has an unexpected value"),
    "a damaged verdict": (until_verdict(checks=[7]), "checks has an unexpected value"),
}


@pytest.mark.parametrize("steps, words", ERRORS.values(), ids=ERRORS)
def test_any_other_failure_is_an_error_at_once(shared_world, steps, words):
    with pytest.raises(egress_canary.CanaryError, match=words):
        check(shared_world, steps)
