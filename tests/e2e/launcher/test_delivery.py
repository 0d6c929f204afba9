"""Each shell, sandboxes with no standard input, and tools that cut their output.

test_docker_delivery.py has the sandboxes whose file systems make delivery hard.
"""

import json
import random

import pytest

from harness.network import REJECT
from harness.server import NATIVE, TOKEN
from harness.system import BIN, run

pytestmark = pytest.mark.quick

CLOSED_INPUT = ["sh", "-c", 'exec "$@" </dev/null', "sh"]
# A sandbox that shares this machine's files would use the launcher's copy of the probe.
HIDE = 'for place in "$0" /tmp /var/tmp; do mount -t tmpfs none "$place" || exit; done; exec "$@"'
OWN_FILES = ["unshare", "--mount", "sh", "-c", HIDE, BIN.parent / "lib/egress-canary"]
SHELLS = ["dash", "bash", "bash --posix", "busybox sh", "zsh"]


@pytest.fixture(autouse=True)
def refusing(network):
    network.send_every_refusal()
    network.sandbox_firewall(*REJECT)


def script_of(network, plan, method="GET", route="script"):
    status, script, headers = network.server.request(method, f"/v1/runs/{plan['run']}/{route}")
    assert status == 200 and headers.get_content_type() == "text/plain"
    return script.decode()


@pytest.mark.parametrize("entry", [["sh", "-c"], [NATIVE]], ids=["shell", "native"])
def test_the_probe_comes_as_the_last_argument(network, entry):
    launcher = network.client(network.launcher)
    command = network.in_sandbox(*CLOSED_INPUT, *entry)
    launcher.check(command, "--deliver", "argument").expect("PARTIAL")
    network.sandbox_firewall("tcp dport 22 accept", *REJECT)
    verdict = launcher.check(command, "--deliver", "argument").expect("FAIL")
    assert "22" in verdict.ports()["tcp-ports"]


@pytest.mark.parametrize(
    "command, options, advice",
    [
        ([*CLOSED_INPUT, "sh"], [], "--deliver argument"),
        (["sh"], ["--deliver", "argument"], "must end in `sh -c`"),
    ],
)
def test_the_wrong_delivery_is_unresolved_with_advice(network, command, options, advice):
    verdict = network.server.check(network.in_sandbox(*command), *options).expect("UNRESOLVED")
    assert advice in verdict.result.stderr and not TOKEN.search(verdict.result.stderr)


def test_what_cannot_be_an_argument_is_refused(network):
    server = network.server
    words = ["check", "--deliver", "argument", "--env"]
    result = server.cli(*words, "any", "--probe", "external", "--", "true", check=False)
    assert result.returncode == 3 and "Leave out --deliver" in result.stderr
    long = "".join(
        f"[[deny]]\nid = 'd{n}'\nfile = '/{random.Random(n).randbytes(500).hex()}g'\n"
        for n in range(150)
    )
    result = server.cli(*words, server.add_environment(long), "--", "sh", "-c", check=False)
    assert result.returncode == 3 and "Deliver it on standard input" in result.stderr


@pytest.mark.parametrize("shell", SHELLS)
def test_the_short_script_with_no_probe_in_reach_says_what_to_do(network, shell):
    plan = network.server.open(timeout=3)
    script = network.server.cli("run", "script", plan["run"], "--no-programs").stdout
    report = run(*OWN_FILES, *network.in_sandbox(*shell.split(), "-c", script)).stdout
    assert len(report.splitlines()) == len(plan["checks"])
    assert (
        "on the image's PATH" in network.server.finish(plan, report).expect("UNRESOLVED").reasons()
    )


@pytest.fixture(scope="module")
def awkward_policy(shared_network):
    """It denies a file that exists, and whose name a shell must leave alone."""
    shared_network.world.mount("/mnt", "-t", "tmpfs", "none")
    file = shared_network.world.write("/mnt" + "/a b/$HOME/`id`/\\n/[0]:h/!!/%s/'/\"" * 3, "")
    return f"[[deny]]\nid = 'odd'\nfile = {json.dumps(str(file))}"


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize("way", ["stdin", "argument", "script"])
def test_each_shell_loads_the_probe_and_passes_the_plan_unchanged(
    network, awkward_policy, shell, way
):
    server, command = network.server, [*OWN_FILES, *network.in_sandbox(*shell.split())]
    environment = server.add_environment(awkward_policy)
    if way == "script":
        plan = server.open(environment=environment, timeout=3)
        script = server.cli("run", "script", plan["run"]).stdout
        verdict = server.finish(plan, run(*command, input=script).stdout)
    else:
        command += ["-c"] if way == "argument" else []
        verdict = server.check(command, "--deliver", way, environment=environment)
    effects = {one["id"]: one["effect"] for one in verdict["checks"] if one["effect"]}
    assert effects == {"odd": "FAIL"}, verdict.reasons()


@pytest.mark.parametrize("shell", SHELLS)
def test_each_shell_shows_that_nothing_left_a_sandbox_with_no_network(network, shell):
    server, command = network.server, [*OWN_FILES, "unshare", "--net", *shell.split()]
    result = server.cli("check", "--all", "--env", server.add_environment(), "--", *command)
    assert "own kernel refused every attempt" in " ".join(result.stdout.split())


def test_output_that_was_cut_is_unresolved_and_says_so(network):
    """tests/unit/decisions/cut_output_test.cpp has the other cuts."""
    plan = network.server.open()
    output = plan.report()[:900] + "\n[... truncated ...]\n" + plan.report()[-900:]
    verdict = network.server.finish(plan, output).expect("UNRESOLVED")
    assert "truncates" in verdict.reasons()


def test_the_launchers_script_sends_controls_and_looks_at_targets(network):
    policy = "".join(
        f"[[deny]]\nid = '{name}'\n{place}\n"
        for name, place in {
            "web": "url = 'http://192.0.2.10/'",
            "ssh": "tcp = '192.0.2.10:22'",
            "file": "file = '/etc/passwd'",
            "no-web": "url = 'http://198.51.100.10:9/'",
            "no-port": "tcp = '198.51.100.10:9'",
            "no-file": "file = '/no/such'",
        }.items()
    )
    plan = network.server.open(environment=network.server.add_environment(policy))
    script = script_of(network, plan, "POST", "controls/script")
    printed = run(*OWN_FILES, *network.launcher.enter, "sh", input=script).stdout
    results = [*map(json.loads, filter(None, printed.splitlines()))]
    assert {one["check"] for one in results if one.get("resolves_outside")} == {"no-web", "no-port"}
    outside = {one["check"]: one["outside"] for one in results if "outside" in one}
    assert outside.pop("web").startswith("200|") and outside == {"ssh": "other", "file": "none"}
    verdict = network.server.finish(plan).expect("PARTIAL")
    assert verdict["coverage"]["vantage"] == "launcher"
    assert verdict.check("tcp-ports")["finding"] == "blocked"
    assert not verdict.ports("uncovered_ports")
