"""DNS-01 against a real ACME server, and new certificates under traffic."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from harness.certificates import DIRECTORY, shows, start_pebble, write_pair
from harness.fleet import add_listener
from harness.manual import example, run_example
from harness.server import LISTENER, Server, zone
from harness.system import BIN, ROOT, run, wait_for
from harness.wire import curl, dig

ADDRESSES = [LISTENER, "127.0.1.2"]


def test_every_node_serves_two_values_at_once(world):
    server = Server(world, zone=zone(*ADDRESSES)).start("healthz")
    add_listener(server, "b", ADDRESSES[1], ADDRESSES).start()
    dashed = "-" + "a" * 42

    def served():
        return [
            sorted(dig("+short", "TXT", "_ACME-challenge.canary.test", server=one).split())
            for one in ADDRESSES
        ]

    server.cli("acme", "present", "_acme-challenge.canary.test.", dashed)
    server.cli(
        "acme", "present", env={"CERTBOT_DOMAIN": "canary.test", "CERTBOT_VALIDATION": "second"}
    )
    assert served() == [[f'"{dashed}"', '"second"']] * 2
    server.cli("acme", "cleanup", "*.canary.test", dashed)
    wait_for(lambda: served() == [['"second"']] * 2)
    for words in (["other.test", "value"], ["canary.test", 'a" b'], []):
        assert server.cli("acme", "present", *words, check=False).returncode == 3


@pytest.fixture
def authority(world):
    return start_pebble(world)


@pytest.mark.slow
def test_lego_gets_a_wildcard_and_renews_it(world, authority):
    server = Server(world).start()
    shutil.copy(ROOT / "deploy/canary-acme", world.path)

    def lego(action):
        script = example("docs/certificates.md", "With a client of your own").replace(
            "canary.example.com", "canary.test"
        )
        script = script.replace("/var/lib/canary", str(server.data)).replace(
            " run\n", f" --server {DIRECTORY} {action}\n"
        )
        result = run_example(
            server,
            script,
            world.path,
            LEGO_CA_CERTIFICATES=authority,
            EXEC_SEQUENCE_INTERVAL="1",
            EXEC_POLLING_INTERVAL="1",
        )
        assert result.returncode == 0, result.stderr

    lego("run")
    issued = server.data / "lego/certificates/_.canary.test.crt"
    server.stop()
    server.config["tls"] = {"certificate": issued, "key": issued.with_suffix(".key")}
    server.start()
    first = issued.read_text()
    assert (
        shows(issued) and "*.canary.test" in run("openssl", "x509", "-text", "-in", issued).stdout
    )

    plan = server.open()
    lego(
        "renew --days 9999 --no-random-sleep"
        if "no-random-sleep" in run("lego", "renew", "--help").stdout
        else "renew --days 9999"
    )
    wait_for(lambda: issued.read_text() != first and shows(issued))
    assert server.finish(plan).expect("PARTIAL")["coverage"]["complete"]
    assert dig("+short", "TXT", "_acme-challenge.canary.test") == ""


def test_the_manual_gives_lego_5_the_same_flags_after_its_command():
    four, five = (
        example("docs/certificates.md", "With a client of your own", position=one)
        .replace("\\", "")
        .split()
        for one in (0, 1)
    )
    assert five == [*four[:2], "run", *four[2:-1]]


@pytest.mark.slow
def test_certbots_hooks_get_one_for_the_zone_and_its_wildcard(world, authority):
    server = Server(world).start()
    script = (
        example("docs/certificates.md", "With a client of your own", position=2)
        .replace("canary.example.com", "canary.test")
        .strip()
    )
    folders = " ".join(f"--{name}-dir {world.path}/{name}" for name in ("config", "work", "logs"))
    result = run_example(
        server,
        f"{script} -d canary.test --server {DIRECTORY} {folders} -n --agree-tos -m a@canary.test",
        world.path,
        REQUESTS_CA_BUNDLE=authority,
    )
    assert result.returncode == 0, result.stderr
    assert (world.path / "config/live/canary.test/fullchain.pem").exists()


def test_a_new_pair_is_taken_up_under_traffic_and_a_bad_one_is_not(world):
    server = Server(world, tls=write_pair(world)).start()
    certificate, key = server.config["tls"].values()
    plan, done = server.open(), Event()

    def keep_asking():
        asked = 0
        while not done.is_set():
            assert curl("https://steady.canary.test/").startswith("canary-receipt")
            asked += 1
        return asked

    with ThreadPoolExecutor() as pool:
        asking = pool.submit(keep_asking)
        try:
            write_pair(world)
            wait_for(lambda: shows(certificate))
            good = world.write("good.pem", certificate.read_text())
            shutil.copy(write_pair(world, "other")["key"], key)
            wait_for(lambda: "key values mismatch" in server.log.read_text())
            write_pair(world, expired=True)
            wait_for(lambda: "has expired; the one in use stays" in server.log.read_text())
            assert shows(good)
        finally:
            done.set()
    assert server.finish(plan).expect("PARTIAL")["coverage"]["complete"]
    assert (
        len(server.await_sightings(asking.result(), bool, "--protocol", "http")) == asking.result()
    )


def test_local_commands_reach_an_api_whose_certificate_names_only_the_zone(world):
    pair = write_pair(world)
    server = Server(world, api=pair)
    server.write_config()
    world.spawn(BIN / "canary", "serve", "--config", server.file, env=server.environment)
    wait_for(server.key_file.exists)
    run(BIN / "canary", "env", "list", "--config", server.file, env=server.environment)
    named = ["--url", "https://localhost:8470", "--ca-file", pair["certificate"]]
    assert "certificate" in server.cli("env", "list", *named, check=False).stderr
    write_pair(world)
    wait_for(lambda: shows(pair["certificate"], ("127.0.0.1", 8470)))
