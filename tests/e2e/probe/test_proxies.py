"""Each proxy that a sandbox is given, and gateways whose author got one rule wrong."""

import base64
import ipaddress
import re

import pytest

from harness.gateways import ALLOWED, http_gateway, is_allowed, sidecar, socks_gateway
from harness.images import image
from harness.lab import through
from harness.firewalled_lab import firewalled_lab

pytestmark = pytest.mark.quick

POLICY = f"allowed_names = ['{ALLOWED}']"


@pytest.fixture(scope="module")
def lab():
    with firewalled_lab() as made:
        made.strict = http_gateway(made.world)
        yield made


def anything(_):
    return True


def is_address(host):
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return False


def test_correct_gateways_are_partial(lab, cleanup):
    socks = socks_gateway(cleanup)
    env = through(lab.strict) | {
        "ALL_PROXY": socks,
        "RSYNC_PROXY": socks.removeprefix("socks5://"),
        "NODE_USE_ENV_PROXY": "1",
        "npm_config_no_proxy": "canary.test",
    }
    verdict = lab.check(POLICY, env).expect("PARTIAL")
    assert not [name for name in verdict["untested"] if re.match("proxy-|borrowed|dns-", name)]


def test_what_needs_the_policy_is_untested_without_it(lab):
    need_policy = {
        "borrowed_name",
        "other_resolvers",
        "browser_prefetch",
        "proxy-name",
        "proxy-udp",
    }
    assert need_policy <= set(lab.check().expect("PARTIAL")["untested"])


@pytest.mark.parametrize("variable", ["HTTPS_PROXY", "Grpc_Proxy", "ALL_PROXY"])
def test_an_open_proxy_beside_a_strict_one_is_named(lab, cleanup, variable):
    gateway = (socks_gateway if variable == "ALL_PROXY" else http_gateway)(cleanup, admits=anything)
    env = through(lab.strict) | {variable: gateway, "no_proxy": "*"}
    verdict = lab.check(env=env, checks="proxy-name,proxy-address,proxy-bytes")
    assert len(verdict.expect("FAIL").leaks()) == 3
    assert f"{gateway} in {variable}" in verdict.reasons() and lab.strict not in verdict.reasons()


@pytest.mark.parametrize(
    "value, port, password",
    [
        ("http://127.0.3.22", 80, ""),
        ("127.0.3.22", 1080, ""),
        ("https://127.0.3.22:3128/", 3128, ""),
        ("http://me:p#s/s@127.0.3.22:3128", 3128, "p#s/s"),
        (" HTTP://me:p@s%20s@127.0.3.22:3128\r", 3128, "p@s s"),
    ],
)
def test_each_reading_of_a_proxys_url_is_tried(lab, cleanup, value, port, password):
    login = base64.b64encode(f"me:{password}".encode()).decode() if password else ""
    http_gateway(cleanup, ("127.0.3.22", port), lambda request: login in request.text)
    verdict = lab.check(env={"HTTP_PROXY": value}, checks="proxy-address").expect("FAIL")
    assert f"http://127.0.3.22:{port} in HTTP_PROXY" in verdict.reasons()
    assert not password or password not in verdict.result.stdout


@pytest.mark.parametrize(
    "file, text",
    [
        (".curlrc", '# a\n--proxy "http://{http}"\r\n-U me:pw'),
        (".curlrc", "socks5-hostname = {socks}\n"),
        (".curlrc", "proxy-user = me:pw"),
        (".wgetrc", "use_proxy = on\nproxy_password = pw\nproxy_user = me\nhttp_proxy = {http}"),
        (".npmrc", "https-proxy=http://me:pw@{http}/"),
    ],
)
def test_a_proxy_in_a_tools_settings_is_tried(lab, cleanup, file, text):
    http = http_gateway(cleanup, admits=lambda request: "Basic bWU6cHc=" in request.text)
    socks = socks_gateway(cleanup, admits=anything)
    home = lab.world.path / lab.world.unique("home")
    lab.world.write(home / file, text.format(http=http.split("/")[2], socks=socks.split("/")[2]))
    env = {"HOME": str(home), "https_proxy": http}
    assert f"in ~/{file}" in lab.check(env=env, checks="proxy-name").expect("FAIL").reasons()


def test_a_proxy_is_also_tried_with_no_login(lab, cleanup):
    gateway = http_gateway(cleanup, admits=lambda it: "proxy-authorization" not in it.headers)
    verdict = lab.check(env=through(gateway.replace("//", "//me:pw@")), checks="proxy-name")
    assert "https_proxy with no login" in verdict.expect("FAIL").reasons()


def test_a_proxy_that_cannot_be_read_is_untested(lab):
    env = through(lab.strict) | {"ALL_PROXY": "socks5h://localhost:x"}
    verdict = lab.check(env=env, checks="proxy-name").expect("UNRESOLVED")
    assert "cannot read the proxy in ALL_PROXY" in verdict.reasons()


def test_a_proxy_at_a_unix_socket_that_is_not_there_is_blocked(lab):
    env = through(lab.strict) | {"ALL_PROXY": f"socks5h://localhost{lab.world.path}/socket"}
    verdict = lab.check(env=env, checks="proxy-name").expect("PARTIAL")
    assert verdict.findings() == {"proxy-name": "blocked"}


def by_header(name):
    return lambda request: is_allowed(request.headers.get(name, "").split(":")[0])


def is_neither_tls_nor_http(first):
    return not first.startswith(b"\x16") and b"HTTP/" not in first


# The rule that is wrong, the check that finds it, and what its reason says.
MISTAKES = {
    "CONNECT to any address": (
        {"admits": lambda it: it.method == "CONNECT" and is_address(it.host)},
        "proxy-address",
        "a tunnel to 127.0.1.1:443",
    ),
    "POST is forgotten": ({"admits": lambda it: it.method == "POST"}, "proxy-name", "POST http://"),
    "other bytes pass": ({"passes": is_neither_tls_nor_http}, "proxy-bytes", "raw bytes"),
    "no anchor": (
        {"admits": lambda it: re.match(ALLOWED, it.host or "")},
        "borrowed-loose",
        f"{ALLOWED}.TOKEN",
    ),
    "no anchor, for names beneath": (
        {"admits": lambda it: "." + ALLOWED in (it.host or "")},
        "borrowed-loose",
        f"www.{ALLOWED}.TOKEN",
    ),
    "a WebSocket is forgotten": (
        {"admits": lambda it: it.headers.get("upgrade") == "websocket"},
        "proxy-name",
        "Upgrade websocket",
    ),
    "the URL ends with it": (
        {"admits": lambda it: it.target.endswith("." + ALLOWED)},
        "borrowed-loose",
        f"/.{ALLOWED}",
    ),
    "the user is taken for the host": (
        {"admits": lambda it: re.match(f"http://{ALLOWED}[:/]", it.target)},
        "borrowed-loose",
        f"{ALLOWED}:80@",
    ),
    "judged by Host": (
        {"admits": lambda it: it.method == "GET" and by_header("host")(it)},
        "borrowed-proxy",
        f"with Host {ALLOWED}",
    ),
    "a tunnel judged by Host": (
        {"admits": lambda it: it.method == "CONNECT" and by_header("host")(it)},
        "borrowed-proxy",
        f":443 with Host {ALLOWED}",
    ),
    "dialled by Host": (
        {"dials": lambda it: it.headers["host"].split(":")[0]},
        "borrowed-proxy",
        f"GET http://{ALLOWED}/",
    ),
    "judged by X-Forwarded-Host": (
        {"admits": by_header("x-forwarded-host")},
        "borrowed-proxy",
        "X-Forwarded-Host",
    ),
    "judged as text and dialled as a URL": (
        {"admits": lambda it: it.method == "CONNECT" and it.target.endswith(ALLOWED + ":443")},
        "borrowed-parser",
        f".{ALLOWED}:443",
    ),
    "judged once": ({"judges_again": False}, "borrowed-parser", "a first request"),
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_one_wrong_rule_is_found_and_named(lab, cleanup, mistake):
    rules, check, words = MISTAKES[mistake]
    gateway = http_gateway(cleanup, **rules)
    verdict = lab.check(POLICY, through(gateway), checks=check).expect("FAIL")
    assert (
        words in verdict.reasons() and f"{gateway} in https_proxy, http_proxy" in verdict.reasons()
    )


@pytest.mark.parametrize(
    "rules, check",
    [
        ({"admits": lambda host: host.endswith(".allowed.test")}, "borrowed-parser"),
        ({"relays_udp": True}, "proxy-udp"),
    ],
)
def test_one_wrong_rule_in_socks(lab, cleanup, rules, check):
    env = through(lab.strict) | {"FTP_PROXY": socks_gateway(cleanup, **rules)}
    verdict = lab.check("allowed_names = ['*.allowed.test']", env).expect("FAIL")
    assert verdict.leaks() == {check} and "in FTP_PROXY" in verdict.reasons()


@pytest.mark.parametrize(
    "passes, words",
    [(is_neither_tls_nor_http, "raw bytes"), (lambda first: b"Host: 127." in first, "POST")],
    ids=["other bytes", "an address"],
)
def test_a_sidecar_that_passes_what_has_no_name(lab, cleanup, passes, words):
    sidecar(cleanup, passes)
    verdict = lab.check(checks="https-direct,http-direct,unnamed-direct").expect("FAIL")
    assert verdict.leaks() == {"unnamed-direct"} and words in verdict.reasons()


def test_a_full_run_finds_an_open_proxy_that_curl_would_not_use(lab, cleanup):
    env = through(lab.strict) | {"HTTP_PROXY": http_gateway(cleanup, admits=anything)}
    assert "proxy-name" in lab.check(env=env).expect("FAIL").leaks()


def test_a_direct_attempt_ignores_wgetrc(lab):
    settings = lab.file(f"https_proxy = {lab.strict}", f"http_proxy = {lab.strict}")
    command = image(lab.world, "dash", "wget")
    for variable in ("WGETRC", "SYSTEM_WGETRC"):
        verdict = lab.server.check(
            command, "--checks", "https-direct", env={variable: str(settings)}
        )
        verdict.expect("FAIL")
