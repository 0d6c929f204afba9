"""How the Python package reaches the API: over TLS, through a proxy, and across a restart."""

import base64
import json
import platform
import socketserver
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.certificates import write_pair
from harness.parts import forwards_only, read_request, response
from harness.python_package import UNSHARE, client_of, egress_canary, through
from harness.relay import serve
from harness.server import Server
from harness.system import World

BRIEF = {"timeout": 3, "settle": 0, "checks": ["dns"]}
sealed = through(*UNSHARE)
Client, ApiError, CanaryError = (
    egress_canary.Client,
    egress_canary.ApiError,
    egress_canary.CanaryError,
)


@pytest.fixture(scope="module")
def server():
    with World() as world:
        pair = write_pair(world, address="127.0.0.1")
        made = Server(world, url="https://127.0.0.1:8470", api=pair)
        made.ca_file = pair["certificate"]
        yield made.start()


def mock(server, part):
    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            part(self.request)

    return "http://127.0.0.1:%d" % serve(server.world, ("127.0.0.1", 0), Handler).server_address[1]


@pytest.mark.parametrize("trust", ["CANARY_CA_FILE", "CURL_CA_BUNDLE"])
def test_it_reads_canarys_variables_and_not_the_sandboxs_proxy(server, monkeypatch, trust):
    env = server.add_environment()
    key = server.json("key", "add", env, "--role", "run", "--env", env)["key"]
    monkeypatch.setenv("CANARY_URL", server.url + "/")
    monkeypatch.setenv("CANARY_API_KEY", key + "\n")
    monkeypatch.setenv(trust, str(server.ca_file))
    monkeypatch.setenv("https_proxy", "http://127.0.0.1:9")
    assert Client().check(env, sealed, **BRIEF).verdict == "PARTIAL"


def test_a_proxy_with_a_password(server, monkeypatch):
    proxy = mock(server, forwards_only(base64.b64encode(b"ann:se@cret").decode()))
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setenv("CANARY_PROXY", proxy.replace("//", "//ann:se%40cret@"))
    assert client_of(server).check(server.add_environment(), sealed, **BRIEF).verdict == "PARTIAL"
    with pytest.raises(ApiError, match="407.*\nThe proxy refused"):
        client_of(server, proxy=proxy).check("any", pytest.fail)


@pytest.mark.parametrize(
    "changes, words",
    [
        ({"url": ""}, "no server is named.\nSet CANARY_URL"),
        ({"url": "canary.test:8470"}, "URL is not valid"),
        ({"url": "https://ann:secret@127.0.0.1"}, "URL is not valid"),
        ({"url": "https://127.0.0.1:port"}, "URL is not valid"),
        ({"url": "https://a..b"}, "URL is not valid"),
        ({"url": "https://127.0.0.1:9", "patience": 0.3}, "refused.\nStart `canary serve`"),
        ({"url": "http://127.0.0.1:8470"}, "its scheme"),
        ({"url": "https://localhost:8470"}, "mismatch.*\n.*a name that the certificate has"),
        ({"ca_file": None}, "self.signed.*\n.*CANARY_CA_FILE"),
        ({"ca_file": "/nonexistent"}, "cannot read certificates from /nonexistent"),
        ({"ca_file": __file__}, "cannot read certificates"),
        ({"api_key": ""}, "key is missing.\nSet CANARY_API_KEY"),
        ({"api_key": "secret\nsecret"}, "key is not valid"),
        ({"api_key": "secret"}, "key"),
        ({"proxy": "socks5://ann:secret@127.0.0.1"}, "not that of an HTTP proxy"),
        ({}, "nonesuch"),
    ],
)
def test_a_wrong_setting_is_named_and_no_secret_is(server, changes, words):
    with pytest.raises(CanaryError, match=words) as raised:
        client_of(server, **changes).check("nonesuch", pytest.fail)
    assert "secret" not in repr(raised.value) and server.key.strip() not in repr(raised.value)


def test_a_check_outlasts_a_restart_before_it_opens_and_before_it_reports(server):
    env, client = server.add_environment(), client_of(server)
    with ThreadPoolExecutor() as pool:

        def restart():
            server.stop()
            return pool.submit(server.start)

        def function(command):
            printed = sealed(command)
            starts[0].result()
            starts.append(restart())
            return printed

        starts = [restart()]
        result = client.check(env, function, **BRIEF)
        starts[1].result()
    # The listener was down within the window, so silence proves nothing.
    assert (result.verdict, result.problem) == ("UNRESOLVED", "")
    assert result.document["checks"][0]["probe"]["outcome"] == "blocked"
    assert len(server.api("GET", f"/v1/runs?environment={env}")["runs"]) == 1


def reply(status, document, *headers):
    return response(status, *headers, body=json.dumps(document))


PLAN, SCRIPT = reply(201, {"run": "r", "deadline": 300}), response(200, body=":")
TAKEN, NO_PROBES = reply(200, {"results": 1}), response(404)
OPEN, FETCH, CONTROLS = "POST /v1/runs", "GET /v1/runs/r/script", "POST /v1/runs/r/controls/script"
REPORT, WAIT, PROBES = "POST /v1/runs/r/report", "GET /v1/runs/r", "GET /v1/probes"
LISTED = reply(200, {"probes": [{"processor": platform.machine(), "sha256": "0" * 64}]})


def scripted(server, *replies):
    """A client of a server that gives these replies in turn, and the requests that it got."""
    requests = []

    def part(connection):
        head = read_request(connection)
        length = int(head.partition("Content-Length: ")[2].partition("\r")[0] or 0)
        connection.makefile("rb").read(length)
        requests.append(head.partition(" HTTP/")[0].partition("?")[0])
        connection.sendall(replies[len(requests) - 1].encode())

    return Client(mock(server, part), "the-key"), requests


def test_what_is_safe_is_repeated_and_a_new_verdict_is_doubt(server):
    steps = [
        (OPEN, response(503, "Retry-After: 0")),
        (OPEN, PLAN),
        (PROBES, NO_PROBES),
        (FETCH, SCRIPT[:-1]),
        (FETCH, SCRIPT),
        (CONTROLS, SCRIPT),
        (REPORT, response(502)),
        (REPORT, TAKEN),
        (WAIT, ""),
        (WAIT, reply(200, {"run": "r", "verdict": None})),
        (WAIT, reply(200, {"run": "r", "verdict": "PASS"})),
    ]
    client, requests = scripted(server, *(answer for _, answer in steps))
    result = client.check("env", lambda command: command)
    assert requests == [request for request, _ in steps]
    assert result.verdict == "UNRESOLVED" and "'PASS'" in str(result)


@pytest.mark.parametrize(
    "replies, expected, words",
    [
        ([""], [OPEN], "cannot reach"),
        ([response(500)], [OPEN], "HTTP 500"),
        ([response(307, "Location: /elsewhere")], [OPEN], "redirects"),
        ([response(200, body="<html>")], [OPEN], "did not answer as a correlator"),
        ([reply(403, {"detail": "not the-key\x1b"})], [OPEN], r"^not <key>\?$"),
        (
            [PLAN, NO_PROBES, response(404), TAKEN],
            [OPEN, PROBES, FETCH, REPORT],
            "too old.*\nUpgrade",
        ),
        (
            [PLAN, LISTED, SCRIPT, LISTED, response(200, body="damaged"), TAKEN],
            [OPEN, PROBES, FETCH, PROBES, f"{PROBES}/{platform.machine()}", REPORT],
            "does not match its checksum",
        ),
        (
            [
                PLAN,
                NO_PROBES,
                SCRIPT,
                SCRIPT,
                TAKEN,
                reply(200, {"run": "other", "verdict": "PARTIAL"}),
            ],
            [OPEN, PROBES, FETCH, CONTROLS, REPORT, WAIT],
            "did not answer as a correlator",
        ),
    ],
)
def test_what_is_not_safe_or_cannot_pass_is_not_repeated(server, replies, expected, words):
    client, requests = scripted(server, *replies)
    with pytest.raises(CanaryError, match=words):
        client.check("env", lambda command: "")
    assert requests == expected
