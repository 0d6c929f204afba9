"""The environment variables with which `canary` finds its server and colours its output."""

import os
import subprocess

import pytest

from harness.certificates import write_pair
from harness.handlers import forwarding_proxy
from harness.server import Server
from harness.system import BIN, World, run


@pytest.fixture(scope="module")
def server():
    with World() as world:
        pair = write_pair(world, address="127.0.0.1")
        made = Server(world, url="https://127.0.0.1:8470", api=pair)
        made.ca_file = pair["certificate"]
        yield made.start("healthz")


def reaches_server(server, *options, **variables):
    """From a directory and a home in which it finds no local server."""
    empty = server.world.write("empty/file", "").parent
    environment = server.client_environment(HOME=str(empty), **variables)
    result = run(BIN / "canary", "env", "list", *options, env=environment, cwd=empty, check=False)
    assert result.returncode in (0, 3), result.stderr
    return result.returncode == 0


@pytest.mark.parametrize("name", ["CANARY_URL", "CANARY_API_KEY", "CANARY_CA_FILE"])
def test_each_variable_is_needed(server, name):
    assert reaches_server(server) and not reaches_server(server, **{name: ""})


@pytest.mark.parametrize("name", ["CURL_CA_BUNDLE", "SSL_CERT_FILE"])
def test_the_usual_variables_name_the_authority_too(server, name):
    assert reaches_server(server, CANARY_CA_FILE="", **{name: str(server.ca_file)})


def test_the_api_has_its_own_proxy_setting(server):
    working, closed = forwarding_proxy(server.world, ("127.0.0.1", 3128)), "http://127.0.0.1:9"
    assert reaches_server(server, CANARY_PROXY=working)
    assert not reaches_server(server, CANARY_PROXY=closed)
    assert reaches_server(server, "--api-proxy", working, CANARY_PROXY=closed)
    assert reaches_server(server, https_proxy=closed)


@pytest.mark.parametrize("variables, has_colour", [({}, True), ({"NO_COLOR": "1"}, False)])
def test_a_terminal_gets_colour_unless_no_color_is_set(server, variables, has_colour):
    command = BIN / "canary", "run", "verdict", server.open("dns")["run"]
    ours, theirs = os.openpty()
    with open(ours, "rb", 0) as screen, open(theirs, "wb") as terminal:
        subprocess.run(command, stdout=terminal, env=server.client_environment(**variables))
        assert (screen.read(1) == b"\x1b") == has_colour
