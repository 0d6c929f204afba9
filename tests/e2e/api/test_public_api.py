"""From `canary init` to a check from elsewhere, with no file edited."""

import json
import shutil

import pytest

from harness.certificates import DIRECTORY, shows, start_pebble
from harness.manual import example, run_example
from harness.server import LISTENER, SEALED, Server
from harness.system import BIN, run, wait_for

INIT = "init --zone canary.test --allow-private --data-dir a --config a.toml".split()
URL = "https://api.canary.test:8470"


def init(world, *options, address=LISTENER):
    words = BIN / "canary", *INIT, "--address", address, *options
    return run(*words, cwd=world.path, check=False)


class Hosted(Server):
    """With the file that `init` wrote. Its clients dial it by name."""

    def __init__(self, world, *options, **more):
        super().__init__(world, url=URL)
        self.instructions = init(world, "--public-api", *options, **more).stdout

    def write_config(self):
        pass

    def wait_until(self, route="readyz"):
        wait_for(self.key_file.exists)
        self.ca_file = self.ca_file or self.data / "ca.pem"
        return super().wait_until(route)

    def local(self, *arguments, prefix=(), **environment):
        words = *prefix, BIN / "canary", *arguments, "--config", self.file
        return run(*words, env=self.environment | environment, check=False)

    def renew(self, authority, *options, **more):
        return self.local(
            "acme", "renew", "--json", *options, LEGO_CA_CERTIFICATES=authority, **more
        )


def test_the_private_authority_serves_the_api_at_a_name_in_the_zone(world):
    world.write("resolv.conf", f"nameserver {LISTENER}\n")
    server = Hosted(world, address=f"{LISTENER},::1").start()
    assert f"CANARY_URL={URL}" in server.instructions and str(server.ca_file) in server.instructions
    server.check(SEALED).expect("PARTIAL")
    for url in (f"https://{LISTENER}:8470", "https://[::1]:8470"):
        server.cli("env", "list", "--url", url)
    assert server.local("env", "list").returncode == 0
    assert "nothing to renew" in server.local("acme", "renew").stdout
    server.ca_file = None
    assert "CANARY_CA_FILE" in server.cli("env", "list", check=False).stderr


def test_a_public_certificate_comes_and_is_renewed_with_no_restart(world):
    authority = start_pebble(world)
    server = Hosted(world, "--acme-email", "you@canary.test", "--acme-server", DIRECTORY).start()
    assert "no public one has been issued" in server.local("doctor").stdout
    plan, private = server.open(), server.ca_file
    root = run("curl", "-sf", "--cacert", authority, "https://127.0.0.1:15000/roots/0").stdout
    public = world.write("public.pem", root)
    shutil.copy(private, world.path)
    trust = example("docs/certificates.md", "The private authority").replace(
        "/etc/ssl/certs/ca-certificates.crt", str(public)
    )

    def both_are_trusted():
        return run_example(server, trust + "canary env list", world.path).returncode == 0

    def renewed(*options, **more):
        result = server.renew(authority, *options, **more)
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)["renewed"]

    assert both_are_trusted() and renewed(CANARY_URL="http://127.0.0.1:9")
    issued, server.ca_file = server.data / "public.pem", public
    wait_for(lambda: shows(issued) and server.request("GET", "/healthz")[0] == 200)
    assert both_are_trusted() and server.local("env", "list").returncode == 0
    assert "public.pem expires on" in server.local("doctor").stdout

    first = issued.read_text()
    assert not renewed() and issued.read_text() == first
    assert renewed("--force")
    wait_for(lambda: issued.read_text() != first and shows(issued))
    assert server.finish(plan).expect("PARTIAL")["coverage"]["gaps"] == []
    server.stop()
    server.start().check(SEALED).expect("PARTIAL")


def test_one_is_due_with_a_third_of_its_life_left_and_a_failure_keeps_the_old(world):
    authority = start_pebble(world, certificateValidityPeriod=90 * 86400)
    server = Hosted(world, "--acme-email", "you@canary.test", "--acme-server", DIRECTORY).start()
    assert server.renew(authority).returncode == 0
    held = (server.data / "public.pem").read_text()
    for days, status in ((59, 0), (61, 3)):
        # With no authority that lego trusts, each try fails.
        result = server.local("acme", "renew", prefix=["faketime", "-f", f"+{days}d"])
        assert result.returncode == status, result.stderr
    assert "the one in use stays" in result.stderr
    assert "apt-get install lego" in server.local("acme", "renew", "--force", PATH="/none").stderr
    assert (server.data / "public.pem").read_text() == held


@pytest.mark.parametrize(
    "options, words",
    [
        (["--acme-email", "nobody"], "'nobody' is not an e-mail address"),
        (["--acme-server", DIRECTORY], "Give --acme-email"),
        (["--acme-email", "a@canary.test", "--acme-server", "pebble"], "'pebble' is not a URL"),
    ],
)
def test_init_refuses_what_no_authority_could_take(world, options, words):
    result = init(world, *options)
    assert result.returncode == 3 and words in result.stderr
    assert not (world.path / "a.toml").exists()
