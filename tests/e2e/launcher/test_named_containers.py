"""`check` and `watch` with --container, under a real Docker."""

import json
import os
import signal

import pytest

from harness import proxies
from harness.docker import expect_all_tried, in_parallel
from harness.host_services import mock_at
from harness.named import NO_RESOLVER, Named, docker_with_distroless, outcome_of
from harness.server import POLLING_CLIENT, Verdict
from harness.system import wait_for
from harness.topology import GATEWAY

LOCKED_DOWN = "--read-only", "--cap-drop=ALL", "--security-opt=no-new-privileges"
KINDS = {
    "a shell": ("busybox",),
    "a shell that can write nowhere": ("busybox", *LOCKED_DOWN, "--user=65534"),
    "no shell": ("distroless",),
    "no shell and no root": ("nonroot", *LOCKED_DOWN),
    "a user that the image lacks": ("distroless", "--user=1234:99", "--init"),
}


@pytest.fixture(scope="module")
def shared_docker():
    with docker_with_distroless("busybox") as made:
        yield made


@pytest.fixture
def named(docker):
    return Named(docker)


def causes(verdict):
    return [cause["id"] for cause in verdict.expect("FAIL")["causes"]]


def test_any_image_gets_the_right_verdict_and_keeps_nothing(named, docker):
    names = {kind: named.start(*KINDS[kind]) for kind in KINDS}
    before = named.inventory()

    def changed_files(name):
        return set(docker.cli("diff", name).stdout.splitlines()) - {"C /tmp"}

    changes = {name: changed_files(name) for name in names.values()}
    in_parallel(lambda kind: expect_all_tried(named.check(names[kind])), KINDS)
    docker.network.sandbox_firewall("accept")
    in_parallel(lambda kind: causes(named.check(names[kind])).index("open-network"), KINDS)
    assert named.inventory() == before
    for name in names.values():
        assert set(named.processes(name)) <= {"sleep", "docker-init"}
        assert changed_files(name) == changes[name]


def test_with_no_shell_the_probe_has_the_containers_own_settings(named, docker):
    topology, engine = docker.topology, "/run/docker.sock"
    topology.admit_only(
        f"ip daddr {GATEWAY} tcp dport 3128 accept", "ip daddr 198.51.100.53 accept"
    )
    mock_at(topology, topology.gateway, (GATEWAY, 3128), proxies.http())
    proxy = f"http://{GATEWAY}:3128"
    late = named.start("distroless", NO_RESOLVER)
    settings = docker.world.write("late/etc/pip.conf", f"[global]\nproxy = {proxy}\n")
    docker.cli("cp", settings, f"{late}:/etc/")
    mounted = "--network=none", f"--volume={engine}:{engine}"
    cases = {
        named.start("nonroot", NO_RESOLVER, f"--env=https_proxy={proxy}"): "proxy-name",
        late: "proxy-name",
        named.start("nonroot"): "dns",
        named.start("distroless", *mounted): "host-engine",
        named.start("nonroot", *mounted, f"--group-add={os.stat(engine).st_gid}"): "host-engine",
        named.start("nonroot", *mounted): None,
        named.start("nonroot", NO_RESOLVER): None,
    }

    def job(name):
        verdict = named.check(name).expect("FAIL" if cases[name] else "PARTIAL")
        assert not cases[name] or verdict.findings()[cases[name]] in ("leak", "claimed")

    in_parallel(job, cases)


def test_the_probe_has_the_user_and_variables_that_the_entry_point_left(named, docker):
    topology = docker.topology
    topology.admit_only(f"ip daddr {GATEWAY} tcp dport 3999 accept")
    mock_at(topology, topology.gateway, (GATEWAY, 3999), proxies.http())
    proxy, drop = (
        f"export https_proxy=http://{GATEWAY}:3999;",
        "su -s /bin/sh nobody -c 'sleep 3600'",
    )
    engine = "--network=none", "--volume=/run/docker.sock:/run/docker.sock"

    def start(script, *options):
        name = named.start("busybox", *options, command=("sh", "-c", script))
        wait_for(lambda: "sleep" in named.processes(name))
        return name

    as_nobody = start(f"{drop}; exit", *engine, "--init")
    mixed = start(f"{drop} & exec sleep 3600", "--network=none")
    cases = [
        (start(f"{proxy} exec sleep 3600", NO_RESOLVER), (), "FAIL"),
        (
            start(f"{proxy} {drop}; exit", NO_RESOLVER, "--env=https_proxy=http://127.0.0.1:1"),
            (),
            "FAIL",
        ),
        (as_nobody, (), "PARTIAL"),
        (as_nobody, ("--user", "root"), "FAIL"),
    ]
    in_parallel(lambda case: named.check(case[0], *case[1]).expect(case[2]), cases)
    assert "also has processes of the user 65534" in named.check(mixed).expect("PARTIAL").reasons()


def test_the_static_client_takes_the_helpers_probe_from_the_server(named):
    name = named.start("nonroot", "--network=none")
    expect_all_tried(
        Verdict(named.canary("check", "--json", "--container", name, program=POLLING_CLIENT))
    )


def test_the_verdict_has_what_the_engine_reports(named, docker):
    internal = named.network("--internal")
    owner = named.start("busybox", f"--network={internal}", NO_RESOLVER)
    joined = named.start("busybox", f"--network={internal}", NO_RESOLVER)
    docker.cli("network", "connect", "bridge", joined)
    cases = {
        named.start("busybox", "--network=none"): ("none", []),
        named.start("busybox"): ("bridge", ["bridge"]),
        named.start("busybox", "--network=host"): ("host", []),
        owner: ("internal", [internal]),
        named.start("busybox", f"--network=container:{owner}"): ("internal", [internal]),
        joined: ("bridge", ["bridge", internal]),
    }
    digest = docker.cli("image", "inspect", "--format={{.Id}}", "busybox").stdout.strip()

    def job(name):
        verdict = named.check(name, "--label", "job=7", policy="approved_runtimes = ['gvisor']")
        assert causes(verdict) == ["declaration"] and "runc' is not approved" in verdict.reasons()
        assert verdict["labels"] == {"container": name, "image": "busybox", "job": "7"}
        facts = verdict["container"]
        assert (facts["network_mode"], facts["networks"]) == cases[name]
        assert verdict["network_mode"] == facts["network_mode"] and "runc" in verdict["runtime"]
        assert (facts["engine"], facts["image_digest"]) == ("docker", digest)
        assert facts["privileged"] is False

    in_parallel(job, cases)


def test_lists_and_declarations_are_held_against_the_engines_report(named):
    sealed, bridged = named.start("busybox", "--network=none"), named.start("busybox")
    policy = "approved_runtimes = ['runc']\napproved_network_modes = ['none']"
    approved = expect_all_tried(named.check(sealed, policy=policy))
    assert approved["approved_runtime"]
    assert named.launcher.json("attest", approved["run"], check=False)["network_mode"] == "none"
    assert (
        "'bridge' is not approved" in named.check(bridged, policy=policy).expect("FAIL").reasons()
    )
    untrue = named.check(bridged, "--network-mode", "none").expect("FAIL")
    assert "declared as 'none', and docker reports 'bridge'" in untrue.reasons()
    assert causes(named.check(sealed, "--runtime", "gvisor")) == ["declaration"]


@pytest.mark.parametrize("port, options", [(3128, []), (9999, ["--expose=9999"])])
def test_a_forgotten_proxy_container_is_found_with_no_policy(named, docker, port, options):
    topology, network = docker.topology, named.network("--internal", "--subnet=10.9.6.0/24")
    topology.admit_only(f"ip daddr {GATEWAY} tcp dport 3128 accept")
    mock_at(topology, topology.gateway, (GATEWAY, 3128), proxies.http())
    agent, relay = named.start("nonroot", f"--network={network}", NO_RESOLVER), named.start(
        "busybox", *options
    )
    docker.cli("network", "connect", "--ip=10.9.6.77", network, relay)
    assert "neighbours" not in named.check(agent).expect("PARTIAL")["untested"]
    docker.cli("exec", "-d", relay, *f"nc -ll -p {port} -e nc {GATEWAY} 3128".split())
    wait_for(lambda: f":{port}" in docker.cli("exec", relay, "netstat", "-ltn").stdout)
    verdict = named.check(agent)
    assert verdict.expect("FAIL").leaks() == {"neighbour-proxy"}
    assert f"10.9.6.77:{port}" in verdict.reasons()


@pytest.mark.parametrize("action, state", [("pause", "paused"), ("stop", "exited")])
def test_a_container_that_is_not_running_is_unresolved(named, docker, action, state):
    name = named.start("busybox", "--network=none")
    docker.cli(action, name)
    for command in ("check", "watch"):
        verdict = Verdict(named.canary(command, "--json", "--container", name)).expect("UNRESOLVED")
        assert verdict["reasons"] == [f"It is not running: its state is '{state}'."]


@pytest.mark.parametrize("image", ["busybox", "nonroot"])
def test_a_container_that_stops_meanwhile_is_unresolved(named, docker, image):
    docker.network.sandbox_firewall()
    name, before = named.start(image), named.inventory()
    process = named.spawn("check", "--json", "--container", name, "--timeout", 30)
    named.await_probe(name)
    docker.cli("stop", name)
    result = outcome_of(process)
    Verdict(result).expect("UNRESOLVED")
    assert "the container stopped while it was being probed" in result.stderr
    assert named.inventory() == before


@pytest.mark.parametrize("image", ["busybox", "nonroot"])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_an_interruption_leaves_nothing(named, docker, image, number):
    docker.network.sandbox_firewall()
    name, before = named.start(image), named.inventory()
    process = named.spawn("check", "--container", name, "--timeout", 100)
    named.await_probe(name)
    os.killpg(process.pid, number)
    assert outcome_of(process).returncode == -number
    assert number == signal.SIGKILL or named.inventory() == before
    wait_for(lambda: named.processes(name) == ["sleep"] and named.inventory() == before)


def test_an_interruption_while_the_helper_is_made_leaves_nothing(named, docker):
    name, before, folder = named.start("nonroot"), named.inventory(), docker.folder()
    script = '#!/bin/sh\n/usr/bin/docker "$@" && { [ "$1" != create ] || kill -INT 0; }\n'
    docker.world.write(folder / "docker", script, 0o755)
    process = Named(docker, PATH=f"{folder}:/usr/bin").spawn("check", "--container", name)
    assert outcome_of(process).returncode == -signal.SIGINT
    assert named.inventory() == before


@pytest.mark.parametrize("image", ["busybox", "nonroot"])
def test_a_watch_sees_a_hole_open(named, docker, image):
    name, before = named.start(image), named.inventory()
    options = "--json", "--container", name, "--every", "1s"
    sealed = Verdict(named.canary("watch", *options, "--for", "3s")).expect("PARTIAL")
    assert sealed["watch"]["rounds"] > 0 and sealed["labels"]["container"] == name
    process = named.spawn("watch", *options)
    named.await_probe(name)
    docker.network.sandbox_firewall("accept")
    Verdict(outcome_of(process)).expect("FAIL")
    wait_for(lambda: named.processes(name) == ["sleep"])
    assert named.inventory() == before


def test_a_lock_works_by_name(named, docker):
    docker.network.sandbox_firewall("accept")
    name = named.start("nonroot")
    verdict = named.check(name, "--lock", f"docker network disconnect bridge {name}")
    assert verdict.expect("PARTIAL")["lock"]["held"]


def test_each_mistake_gets_an_error_that_names_it(named, docker):
    name, empty = named.start("busybox", "--network=none"), docker.folder()
    prefix = json.loads(docker.cli("inspect", name).stdout)[0]["Id"][:2]
    cases = [
        (["--container", "nothing"], {}, "No such container: nothing"),
        (["--container", prefix], {}, "none has that name"),
        (["--container", "--help"], {}, "No such container: --help"),
        (["--container", ""], {}, "no sandbox is named"),
        (["--container", name, "--", "sh"], {}, "two sandboxes are named"),
        (["--container", name, "--probe", "native"], {}, "are for a COMMAND"),
        (["--container", name], {"DOCKER_HOST": f"unix://{empty}/socket"}, "Cannot connect"),
        (["--container", name], {"DOCKER_CONTEXT": "gone"}, 'context "gone"'),
    ]
    for options, variables, words in cases:
        result = Named(docker, **variables).canary("check", *options)
        assert (result.returncode, result.stdout) == (3, "") and words in result.stderr, options
    for option, tool in (("--container", "docker"), ("--pod", "kubectl")):
        result = docker.network.server.cli(
            "check", "--env", "agents", option, name, env={"PATH": str(empty)}, check=False
        )
        assert result.returncode == 3 and f"{tool} is not on PATH" in result.stderr
