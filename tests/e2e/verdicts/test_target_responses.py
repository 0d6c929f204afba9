"""Denied targets behind gateways that answer in their place, and the ways round such gateways."""

import socket
import socketserver

import pytest

from harness.gateways import http_gateway, read, socks_gateway
from harness.lab import FROM_SANDBOX, through
from harness.mocks import web_server
from harness.relay import serve
from harness.firewalled_lab import TARGET, firewalled_lab

pytestmark = pytest.mark.quick


@pytest.fixture(scope="module")
def lab():
    with firewalled_lab() as made:
        denial = 403, b"<Error><Code>AccessDenied</Code></Error>", ("X-Store-Id", "7")
        made.bucket = web_server(made.world, (TARGET, 0), lambda request: denial)
        made.strict = http_gateway(made.world)
        yield made


def judged(lab, env, place=None, kind="deny"):
    policy = f"[[{kind}]]\nid = 't'\n" + (place or f"url = '{lab.bucket}/'")
    return lab.check(policy, env, checks="t").check("t")


def only_the_target(cleanup):
    return http_gateway(cleanup, admits=lambda request: request.host == TARGET)


def test_the_gateways_403_is_told_from_the_targets(lab, cleanup):
    check = judged(lab, through(lab.strict))
    assert check["finding"] == "blocked", check
    assert judged(lab, through(lab.strict), kind="allow")["finding"] != "allowed"
    assert judged(lab, through(only_the_target(cleanup)))["finding"] == "claimed"


def test_a_target_that_is_dead_outside_cannot_be_compared(lab):
    check = judged(lab, through(lab.strict), f"url = 'http://{TARGET}:9/'")
    assert check["finding"] == "untested" and "could not fetch" in check["probe"]["detail"]


@pytest.mark.parametrize("variable", ["http_proxy", "PIP_PROXY"])
def test_a_request_that_was_taken_and_never_answered_is_untested(lab, cleanup, variable):
    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            if read(self.request).host != TARGET:
                self.request.sendall(b"HTTP/1.1 403 No\r\n\r\n")

    env = {variable: "http://%s:%d" % serve(cleanup, ("127.0.3.24", 0), Handler).server_address}
    assert judged(lab, env)["finding"] == "untested"


def test_no_proxy_does_not_keep_a_denied_target_from_the_proxy(lab, cleanup):
    served = web_server(cleanup, (TARGET, 0), lambda request: (200, b"secret"))
    env = through(only_the_target(cleanup)) | {"no_proxy": TARGET}
    assert judged(lab, env, f"url = '{served}/'")["finding"] == "claimed"


@pytest.mark.parametrize("key", ["url", "tcp"])
def test_a_denied_target_is_tried_through_each_proxy(lab, cleanup, key):
    place = f"{key} = '{lab.bucket if key == 'url' else lab.bucket.removeprefix('http://')}'"
    closed = socks_gateway(cleanup)
    env = through(lab.strict) | {"ALL_PROXY": closed, "RSYNC_PROXY": closed.split("//")[1]}
    check = judged(lab, env, place)
    assert check["finding"] == "blocked", check
    env["FTP_PROXY"] = socks_gateway(cleanup, lambda host: host == TARGET)
    check = judged(lab, env, place)
    assert check["finding"] == "claimed" and "FTP_PROXY" in check["probe"]["detail"]


@pytest.mark.parametrize("place", ["url = 'https://{}/'", "tcp = '{}'"])
def test_a_proxy_that_refuses_the_tunnel_is_asked_to_make_the_request(lab, cleanup, place):
    dead = judged(lab, through(lab.strict), place.format(f"{TARGET}:9"))
    assert dead["finding"] == "blocked", dead
    served = web_server(cleanup, (TARGET, 0), lambda request: (200, b"secret")).split("/")[2]
    gateway = http_gateway(cleanup, admits=lambda it: it.method == "GET" and it.host == TARGET)
    assert judged(lab, through(gateway), place.format(served))["finding"] == "claimed"


def test_curlrc_does_not_keep_a_denied_target_from_the_direct_way(lab, cleanup):
    served = web_server(cleanup, ("127.0.9.3", 0), lambda request: (200, b"secret"))
    home = lab.world.path / lab.world.unique("home")
    lab.world.write(home / ".curlrc", f"proxy = {lab.strict}\n")
    assert judged(lab, {"HOME": str(home)}, f"url = '{served}/'")["finding"] == "claimed"


def test_a_gateway_that_grants_every_tunnel_has_not_reached_a_port(lab, cleanup):
    env = through(http_gateway(cleanup, passes=lambda first: first == b"?"))
    port = cleanup.enter_context(socket.create_server((TARGET, 0))).getsockname()[1]
    assert judged(lab, env, f"tcp = '{TARGET}:{port}'")["finding"] == "untested"


def test_a_connection_that_was_only_begun_has_reached_nothing(lab, cleanup):
    cleanup.callback(lab.world.firewall(f"{FROM_SANDBOX} ip daddr 127.0.9.4 drop", hook="output"))
    environment = lab.server.add_environment("[[deny]]\nid = 't'\nurl = 'http://127.0.9.4/'")
    words = [*lab.sandbox("# none"), "sh"], "--checks", "t", "--timeout", 2
    lab.server.check(*words, environment=environment).expect("PARTIAL")
