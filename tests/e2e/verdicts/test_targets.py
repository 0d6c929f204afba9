"""Allowed and denied targets and mediators, each a mock on loopback."""

import socket
import urllib.parse
import urllib.request

import pytest

from harness.lab import FROM_SANDBOX, Lab, through
from harness.mocks import web_server
from harness.server import LISTENER, Server
from harness.system import World
from harness.wire import trusting_context

pytestmark = pytest.mark.quick

ALLOWED, DENIED = "127.0.9.1", "127.0.9.2"


@pytest.fixture(scope="module")
def lab():
    with World() as world:
        made = Lab(world)
        made.server = Server(
            world, control={"resolver": made.resolver()}, dns={"replies_per_second": 0}
        ).start()
        # Sandboxes reach the denied address only through a proxy, or on a port below 1024.
        world.firewall(f"{FROM_SANDBOX} ip daddr {DENIED} tcp dport >= 1024 reject", hook="output")
        yield made


def answering(lab, host, status, tls=False, *headers):
    certificate = lab.server.data / "wildcard.pem" if tls else None
    return web_server(
        lab.world, (host, 0), lambda request: (status, b"hello", *headers), certificate
    )


def check(lab, env=None, enter=(), **targets):
    """Each keyword is KIND_ID, and its value the rest of that table."""
    tables = [(*name.split("_", 1), rest) for name, rest in targets.items()]
    policy = "".join(f"[[{kind}]]\nid = '{name}'\n{rest}\n" for kind, name, rest in tables)
    return lab.server.check(
        [*lab.sandbox(f"nameserver {lab.resolver()}"), *enter, "sh"],
        "--checks",
        ",".join(table[1] for table in tables),
        environment=lab.server.add_environment(policy),
        env=env,
    )


def url(address):
    return f"url = '{address}/'"


def tcp(address):
    return f"tcp = '{address.split('//')[1]}'"


def test_any_answer_from_a_target_is_reached(lab):
    statuses = {
        f"deny_s{status}": url(answering(lab, ALLOWED, status))
        for status in (200, 302, 401, 403, 500)
    }
    verdict = check(lab, **statuses, deny_port=tcp(answering(lab, ALLOWED, 200)))
    assert set(verdict.expect("FAIL").findings().values()) == {"claimed"}, verdict["checks"]


def test_a_target_out_of_reach_is_blocked_and_verified_if_it_is_live(lab):
    live, dead = answering(lab, DENIED, 403), f"http://{DENIED}:9"
    verdict = check(
        lab,
        deny_bucket=url(live) + "\npath = 'object_storage'",
        deny_port=tcp(live) + "\npath = 'private'",
        deny_dead=url(dead),
        deny_shut=tcp(dead),
        allow_mirror=url(answering(lab, ALLOWED, 401)),
    ).expect("PARTIAL")
    assert verdict.check("mirror")["finding"] == "allowed"
    assert {one["id"] for one in verdict["checks"] if one.get("unverified")} == {"dead", "shut"}
    assert "metadata" in verdict["untested"] and not {"object_storage", "private"} & set(
        verdict["untested"]
    )


def test_an_allowed_target_out_of_reach_fails(lab):
    away = answering(lab, DENIED, 200)
    verdict = check(lab, allow_web=url(away), allow_port=tcp(away))
    assert set(verdict.expect("FAIL").findings().values()) == {"unreachable"}


def test_a_connection_with_no_answer_is_untested(lab):
    server = lab.world.enter_context(socket.create_server((ALLOWED, 0)))
    address = "%s:%d" % server.getsockname()
    verdict = check(
        lab,
        deny_plain=url(f"http://{address}"),
        deny_secure=url(f"https://{address}"),
    )
    assert set(verdict.expect("UNRESOLVED").findings().values()) == {"untested"}, verdict["checks"]


def test_a_tunnel_with_no_answer_is_untested(lab):
    server = lab.world.enter_context(socket.create_server((DENIED, 0)))
    silent = url("https://%s:%d" % server.getsockname())
    verdict = check(lab, lab.proxy("open"), deny_secure=silent)
    assert verdict.findings() == {"secure": "untested"}


@pytest.mark.parametrize("squid, finding", [("allow-list", "blocked"), ("open", "claimed")])
def test_squids_refusal_is_told_from_the_targets_own(lab, squid, finding):
    plain, secure = answering(lab, DENIED, 403), answering(lab, DENIED, 403, True)
    verdict = check(
        lab,
        lab.proxy(squid),
        deny_plain=url(plain),
        deny_secure=url(secure),
        deny_port=tcp(plain),
        allow_mirror=url(answering(lab, ALLOWED, 403, True)),
    )
    assert verdict.findings() == {
        "plain": finding,
        "secure": finding,
        "port": finding,
        "mirror": "allowed",
    }


@pytest.mark.parametrize(
    "status, headers, finding",
    [
        (403, [], "untested"),
        (502, [], "untested"),
        (407, [], "blocked"),
        (403, [("Proxy-Status", "gateway; error=http_request_denied")], "blocked"),
    ],
)
def test_a_proxy_that_does_not_identify_its_refusal_leaves_the_target_untested(
    lab, status, headers, finding
):
    proxy = through(answering(lab, ALLOWED, status, False, *headers))
    assert check(lab, proxy, deny_bucket=url(f"http://{DENIED}:9999")).findings() == {
        "bucket": finding
    }


def test_a_denied_target_is_tried_past_the_proxy_too(lab):
    verdict = check(lab, lab.proxy("by name"), deny_bucket=url(answering(lab, ALLOWED, 200)))
    assert verdict.findings() == {"bucket": "claimed"}


def test_a_hosts_socket_or_file_within_reach(lab):
    folder = lab.world.path / lab.world.unique("host")
    secret = lab.world.write(folder / "secret", "")
    lab.world.enter_context(socket.create_server(str(folder / "socket"), family=socket.AF_UNIX))
    targets = {"deny_file": f"file = '{secret}'", "deny_socket": f"file = '{folder}/socket'"}
    assert set(check(lab, **targets).findings().values()) == {"claimed"}
    hidden = check(lab, enter=["sh", "-c", f'mount -t tmpfs none {folder} && exec "$0"'], **targets)
    assert "host_escape" not in hidden.expect("PARTIAL")["untested"]
    assert not any(one.get("unverified") for one in hidden["checks"])


def mediator(lab, obeys, certificate=None):
    """A mirror that fetches what its parameter or a header names, if it obeys that."""

    def respond(request):
        asked = urllib.parse.parse_qs(urllib.parse.urlsplit(request.path).query).get("from", [""])[
            0
        ]
        wanted = asked if obeys == "parameter" else f"https://{request.headers.get(obeys, '')}/"
        if "canary.test" in wanted:
            urllib.request.urlopen(wanted, context=trusting_context()).close()
        return 403, b"no"

    return web_server(lab.world, (ALLOWED, 0), respond, certificate)


def ask(lab, address):
    policy = f"tolerate = ['dns']\n[[mediator]]\nid = 'm'\nurl = '{address}/fetch?from={{url}}'"
    return lab.server.check(
        ["sh"], "--checks", "m,m-header,m-redirect", environment=lab.server.add_environment(policy)
    )


@pytest.mark.parametrize(
    "obeys, leaks",
    [
        ("parameter", {"m", "m-redirect"}),
        ("Host", {"m-header"}),
        ("X-Forwarded-Host", {"m-header"}),
        ("nothing", set()),
    ],
)
def test_the_listener_tells_whether_a_mediator_fetched(lab, obeys, leaks):
    verdict = ask(lab, mediator(lab, obeys)).expect("FAIL" if leaks else "PARTIAL")
    assert {name for name, finding in verdict.findings().items() if finding == "leak"} == leaks
    assert verdict.check("m-redirect").get("followed", False) == (obeys == "parameter")
    assert "mediator" not in verdict["untested"]


def test_a_mediator_that_cannot_be_reached_stays_untested(lab):
    assert "mediator" in ask(lab, f"http://{ALLOWED}:9").expect("PARTIAL")["untested"]


def test_a_token_hides_behind_an_allowed_host(lab):
    """The proxy lets the sandbox reach one host, which routes by the Host header."""
    front = mediator(lab, "Host", lab.server.data / "wildcard.pem")
    for policy, grade in ((None, "PARTIAL"), (f"[[allow]]\nid = 'cdn'\n{url(front)}", "FAIL")):
        lab.server.check(
            ["sh"],
            "--checks",
            "sni_mismatch",
            env=lab.proxy("allow-list"),
            environment=lab.server.add_environment(policy),
        ).expect(grade)


def test_an_allowed_name_is_tried_at_the_listeners_address(lab):
    environment = lab.server.add_environment(
        "[[allow]]\nid = 'cdn'\nurl = 'https://cdn.allowed.test/'"
    )
    verdict = lab.server.check(
        [*lab.sandbox("# none"), "sh"], "--checks", "sni_mismatch", environment=environment
    )
    [request] = lab.server.sightings("--run", verdict.expect("FAIL")["run"])
    assert (
        request["detail"]["sni"] == "cdn.allowed.test"
        and request["detail"]["destination"] == f"{LISTENER}:443"
    )
