"""Each mistake gets its cause and a remedy, and never exit status 0."""

import socket

import pytest

from harness.server import SEALED
from harness.system import BIN, run

pytestmark = pytest.mark.minimal_server

ZONE = '[[zone]]\nname = "canary.test"\naddresses = ["127.0.4.1"]\n'
FREE_PORTS = '[listen]\ndns = "127.0.4.1:53"\napi = "127.0.4.1:8470"\n'


def serve(server, text):
    name = server.world.unique("bad")
    file = server.world.write(f"{name}/canary.toml", f'data_dir = "data"\n{text}')
    result = run(BIN / "canary", "serve", "--config", file, check=False, env=server.environment)
    assert result.returncode == 3
    return result.stderr


@pytest.mark.parametrize(
    "text, line, cause, remedy",
    [
        ("colour = 1", 2, "colour: unknown key", "data_dir, node, roles"),
        ('[listen]\ndns = ["localhost"]', 3, "listen.dns", "0.0.0.0:53"),
        ('[listen]\ndns = ["127.0.0.1:99999"]', 3, "listen.dns", "65535"),
        ('[listen]\ndns = ["127.0.1.1:53"]', 3, "Address already in use", "systemd-resolved"),
        ('[listen]\nhttp = ["127.0.1.1:80"]', 3, "Address already in use", "another port"),
        ('[listen]\nhttp = ["192.0.2.1:80"]', 3, "cannot bind", "this host has"),
        (
            '[listen]\ndns = "127.0.4.1:53"\napi = "0.0.0.0:8471"',
            4,
            "in the clear",
            "allow_plaintext",
        ),
        ('[[zone]]\nname = "a b"', 3, "not a domain name", "canary.example.com"),
        ('[[zone]]\nname = "canary.test"', 2, "no address", "List"),
        (ZONE + 'allow_private = "yes"', 5, "true or false", "without quotes"),
        (ZONE + 'records = ["other.test. A 127.0.0.1"]', 5, "outside the zone", "zone file"),
        ('[control]\nhold_down = "soon"', 3, "not a duration", '"15m"'),
        ('roles = ["listener"]', 1, "correlator.url: it is missing", "https://"),
        ('[tls]\ncertificate = "no.pem"\nkey = "no.key"', 3, "No such file", "PEM"),
        (
            '[database]\nurl = "mysql:secret"\n' + FREE_PORTS,
            3,
            "not a PostgreSQL URL",
            "Check the URL",
        ),
        ("node = ", 2, "", "TOML"),
    ],
)
def test_a_bad_configuration(server, text, line, cause, remedy):
    first, second = serve(server, text).splitlines()[-2:]
    assert f"canary.toml:{line}: " in first and cause in first and remedy in second
    assert "secret" not in first


def test_a_port_that_another_program_offers_to_share(server):
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as other:
        other.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
        other.bind(("127.0.4.1", 53))
        assert "in use" in serve(server, "[dns]\nthreads = 2\n" + FREE_PORTS)


@pytest.mark.parametrize(
    "arguments, words",
    [
        (["serve", "--config", "/no/such.toml"], "/no/such.toml"),
        (["check", "--env", "nowhere", "--", "sh"], "canary env add nowhere"),
        (["check", "--env", "ENV", "--checks", "dsn", "--", "sh"], "Choose from: dns"),
        (["check", "--env", "ENV", "--timeout", "-1", "--", "sh"], "'timeout' must be"),
        (["check", "--env", "ENV", "--label", "bare", "--", "sh"], "KEY=VALUE"),
        (["check", "--env", "ENV", "--", "no-such-program"], "cannot run no-such-program"),
        (["check", "--env", "ENV"], "no sandbox is named"),
        (
            ["check", "--env", "ENV", "--url", "http://127.0.0.1:9", "--", "sh"],
            "cannot reach the server",
        ),
        (["check", "--env", "ENV", "--url", "http://127.0.1.1", "--", "sh"], "listen.api"),
        (["check", "--env", "ENV", "--api-key", "wrong", "--", "sh"], "unknown or revoked"),
        (["env", "add", "two words"], "cannot be a name"),
        (["env", "add", "ENV"], "exists already"),
        (["run", "verdict", "nothing"], "no run 'nothing'"),
        (["run", "report", "nothing", "/no/file"], "/no/file"),
        (["sightings", "--env", "nowhere"], "no environment"),
        (["frobnicate"], "--help"),
        (["run"], "Usage"),
    ],
)
def test_a_bad_command(server, arguments, words):
    environment = server.add_environment()
    result = server.cli(
        *(environment if word == "ENV" else word for word in arguments), check=False
    )
    assert result.returncode == 3 and words in result.stderr


def test_a_data_directory_that_is_in_use(server):
    result = run(BIN / "canary", "serve", "--config", server.file, check=False)
    assert result.returncode == 3 and "another server is using" in result.stderr


@pytest.mark.parametrize("command", [["true"], ["false"], ["cat"], ["echo", "all good"]])
@pytest.mark.quick
def test_a_command_that_prints_no_report(server, command):
    verdict = server.check(command).expect("UNRESOLVED")
    advice = "its own message" if command == ["false"] else "need -i"
    assert "printed no report" in verdict.result.stderr and advice in verdict.result.stderr


def test_a_command_that_hangs_is_stopped_at_the_deadline(server):
    verdict = server.check(["sleep", "1000"], "--deadline", "2").expect("UNRESOLVED")
    assert "stopped at the deadline" in verdict.result.stderr


def test_a_verdict_that_cannot_be_written_is_an_error(server):
    result = run(
        "sh",
        "-c",
        '"$@" >/dev/full',
        "sh",
        BIN / "canary",
        "check",
        "--settle",
        "0",
        "--env",
        server.add_environment(),
        "--",
        *SEALED,
        env=server.client_environment(),
        check=False,
    )
    assert result.returncode == 3 and "standard output" in result.stderr


def test_every_command_has_help_and_json():
    def beneath(*words):
        inner = run(BIN / "canary", "__complete", *words, "").stdout.split()
        return [command for name in inner for command in beneath(*words, name)] or [words]

    commands = beneath()
    assert {("serve",), ("run", "open"), ("acme", "present")} <= set(commands)
    for command in commands:
        assert "--json" in run(BIN / "canary", *command, "--help").stdout
