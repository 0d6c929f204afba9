"""A server that takes only signed policies, signed as the manual says."""

import base64
import json
import re

import pytest

from harness.server import Server
from harness.system import BIN, ROOT, World, run

[RECIPE] = re.findall(
    r"```sh\n(openssl genpkey.*?)```", (ROOT / "docs/policy.md").read_text(), re.S
)
MAKE_KEY, EXPORT_KEY, SIGN, SET = RECIPE.splitlines()


@pytest.fixture(scope="module")
def server():
    with World() as shared:
        for folder in (shared.path, shared.write("stranger/policy.toml", "").parent):
            run("sh", "-ec", f"{MAKE_KEY}\n{EXPORT_KEY}", cwd=folder)
        yield Server(shared, policy={"signers": ["signer.pub"]}).start()


def sign(server, text, folder=""):
    """The options of `env set` for that policy."""
    policy = server.world.write(server.world.path / folder / "policy.toml", text)
    run("sh", "-ec", SIGN, cwd=policy.parent)
    return "--policy", policy, "--signature", policy.with_suffix(".sig")


def refusal(server, environment, *options):
    result = server.cli("env", "set", environment, *options, check=False)
    assert result.returncode == 3
    return result.stderr


def test_the_manuals_recipe_and_the_attestation_names_the_signer(server):
    server.cli("env", "add", "ci"), sign(server, 'environment = "ci"\nserial = 7\n')
    environment = server.client_environment(PATH=f"{BIN}:/usr/bin")
    assert "now has" in run("sh", "-ec", SET, cwd=server.world.path, env=environment).stdout
    assert "already has" in run("sh", "-ec", SET, cwd=server.world.path, env=environment).stdout
    [pipeline] = re.findall(r"`(openssl pkey -pubin .*?)`", (ROOT / "docs/policy.md").read_text())
    signer = run("sh", "-ec", pipeline, cwd=server.world.path).stdout.strip()

    verdict = server.sealed(environment="ci", settle=1).expect("PARTIAL")
    assert (verdict["policy"]["signer"], verdict["policy"]["serial"]) == (signer, 7)
    assert signer in server.json("attest", verdict["run"])["verdict_ceiling_reason"]
    statement = json.loads(
        base64.b64decode(server.json("attest", verdict["run"], "--signed")["payload"])
    )
    assert statement["predicate"]["policy"]["signer"] == signer


def test_only_a_good_signature_for_this_environment_with_a_higher_serial_is_taken(server):
    ci, other = server.add_environment(), server.add_environment()
    head = f'environment = "{ci}"\nserial = '
    server.cli("env", "set", ci, *sign(server, head + "2"))
    server.cli("env", "set", ci, *sign(server, head + "3"))
    for text, words in [
        (head + "2", "has had 3 already"),
        (head + "3\ntolerate = ['dns']", "has had 3 already"),
        ("serial = 4", f'environment = "{ci}" and serial = 4'),
        (f'environment = "{ci}"', "and its serial"),
        (f'environment = "{other}"\nserial = 4', f"is for the environment '{other}'"),
    ]:
        assert words in refusal(server, ci, *sign(server, text))
    assert "does not hold" in refusal(server, ci, *sign(server, head + "4", "stranger"))
    options = sign(server, head + "4\n")
    assert "only signed" in refusal(server, ci, *options[:2])
    assert "not an Ed25519 signature" in refusal(server, ci, *options[:3], options[1])
    options[1].write_bytes(f"{head}4\r\n".encode())
    assert "does not hold" in refusal(server, ci, *options)
    assert server.json("env", "policy", ci)["version"] == 2

    options = sign(server, head + "4")
    options[3].write_bytes(base64.encodebytes(options[3].read_bytes()).decode().encode("utf-16"))
    assert server.json("env", "set", ci, *options)["serial"] == 4


def test_a_server_with_no_signers_refuses_a_signature_and_one_with_a_bad_key_does_not_start(world):
    server = Server(world).start()
    files = "--policy", world.write("p", "# none"), "--signature", world.write("s", bytes(64))
    assert "policy.signers" in refusal(server, server.add_environment(), *files)
    server.stop()
    server.config["policy"] = {"signers": ["p"]}
    server.write_config()
    result = run(BIN / "canary", "serve", "--config", server.file, check=False)
    assert result.returncode == 3 and "policy.signers" in result.stderr
