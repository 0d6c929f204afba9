"""How the Python package reaches the API: over TLS, through a proxy, and across a restart."""

import base64
import socketserver
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.certificates import write_pair
from harness.handlers import forwards_only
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


def mock(server, handler):
    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            handler(self.request)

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


def test_a_check_survives_a_restart_before_it_opens_and_before_it_reports(server):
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
