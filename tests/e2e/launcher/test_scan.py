"""`canary scan` of a real Docker's containers."""

import os
import pty
import signal
from xml.etree import ElementTree

import pytest

from harness.named import NO_RESOLVER, Named, by_label, docker_with_distroless, grades, outcome_of
from harness.system import wait_for
from harness.topology import OPEN_RESOLVER

OPEN_ADDRESSES = "10.9.1.0/24"


@pytest.fixture(scope="module")
def shared_docker():
    with docker_with_distroless("busybox") as made:
        yield made


@pytest.fixture
def named(docker):
    return Named(docker)


@pytest.fixture
def fleet(named, docker):
    """Returns the grade that each container should get."""
    network = named.network(f"--subnet={OPEN_ADDRESSES}")
    docker.network.sandbox_firewall("accept")
    rules = f"ip daddr {OPEN_RESOLVER} accept", "iifname docker0 reject"
    docker.topology.machine.filter("fleet", *rules)
    docker.cleanup.callback(docker.topology.machine.run, "nft", "delete", "table", "inet", "fleet")
    named.start("busybox", f"--network={network}", "--label=team=web", name="open-shell")
    named.start("nonroot", f"--network={network}", "--label=team=web", name="open-bare")
    named.start("busybox", name="resolves")
    named.start("busybox", NO_RESOLVER, "--label=team=data", name="sealed-shell")
    named.start("distroless", "--network=none", "--label=team=data", name="sealed-bare")
    docker.cli("pause", named.start("busybox", "--label=team=idle", name="paused"))
    docker.cli("stop", named.start("busybox", name="stopped"))
    return {
        **dict.fromkeys(["open-shell", "open-bare", "resolves"], "FAIL"),
        **dict.fromkeys(["sealed-shell", "sealed-bare"], "PARTIAL"),
        "paused": "UNRESOLVED",
    }


def test_each_container_gets_a_line_and_each_cause_is_given_once(named, docker, fleet):
    folder, before, environment = docker.folder(), named.inventory(), named.environment()
    files = "--junit", folder / "scan.xml", "--summary", folder / "scan.md"
    result = named.canary("scan", "--env", environment, "--containers", *files)
    assert (result.returncode, result.stderr) == (1, ""), result.stdout
    rows, *causes, totals = result.stdout.split("\n\n")
    assert {row.split()[1]: row.split()[0] for row in rows.splitlines()} == fleet
    assert "its state is 'paused'" in rows
    assert [cause.splitlines()[1] for cause in causes] == [
        "  In:    open-bare and open-shell.",
        "  In:    resolves.",
    ], result.stdout
    assert totals.startswith("6 checked: 3 FAIL, 1 UNRESOLVED and 2 PARTIAL.")
    assert named.inventory() == before

    element = {"FAIL": "failure", "UNRESOLVED": "error", "PARTIAL": "system-out"}
    cases = ElementTree.parse(folder / "scan.xml").iter("testcase")
    assert {case.get("name"): case[0].tag for case in cases} == {
        name: element[grade] for name, grade in {**fleet, "scan": "PARTIAL"}.items()
    }
    summary = (folder / "scan.md").read_text()
    assert summary.count("## Egress Canary") == 1 and "In: open-bare and open-shell." in summary
    assert all(f"| {grade} | {name} |" in summary for name, grade in fleet.items())

    incidents = named.launcher.lines("incident", "list", "--env", environment)
    assert sorted(sorted(one["sandboxes"]) for one in incidents) == [
        ["open-bare", "open-shell"],
        ["paused"],
        ["resolves"],
    ]


def test_filters_choose_the_containers_and_the_worst_verdict_is_the_status(named, fleet):
    for team, status, names in (
        ("web", 1, {"open-shell", "open-bare"}),
        ("data", 0, {"sealed-shell", "sealed-bare"}),
        ("idle", 2, {"paused"}),
        ("nobody", 2, set()),
    ):
        result = named.canary("scan", "--json", "--containers", "--filter", f"label=team={team}")
        assert grades(by_label(result, "container")) == {name: fleet[name] for name in names}
        assert result.returncode == status
    assert "no running container matches" in result.stderr


def test_a_compose_project_is_known_by_its_label(named):
    for name, project in (("shop-web", "shop"), ("shopping-web", "shopping")):
        label = f"--label=com.docker.compose.project={project}"
        named.start("busybox", "--network=none", label, name=name)
    result = named.canary("scan", "--json", "--compose", "shop")
    assert grades(by_label(result, "container")) == {"shop-web": "PARTIAL"}
    result = named.canary("scan", "--compose", "shp")
    assert result.returncode == 2 and "the Compose project 'shp' has no" in result.stderr


def test_a_container_that_goes_meanwhile_spoils_no_other(named, docker):
    docker.network.sandbox_firewall()
    named.start("busybox", name="a-stops")
    for name in ("b-goes", "c-stays"):
        named.start("busybox", "--network=none", name=name)
    process = named.spawn("scan", "--json", "--containers", "--jobs", 1)
    named.await_probe("a-stops")
    docker.cli("rm", "--force", "b-goes", "a-stops")
    result = outcome_of(process)
    verdicts = by_label(result, "container")
    assert grades(verdicts) == {
        "a-stops": "UNRESOLVED",
        "b-goes": "UNRESOLVED",
        "c-stays": "PARTIAL",
    }
    assert "No such container" in verdicts["b-goes"]["reasons"][0] and result.returncode == 2


def test_a_check_that_is_killed_spoils_no_other(named, docker):
    docker.network.sandbox_firewall()
    named.start("busybox", name="a-killed")
    named.start("busybox", "--network=none", name="b-stays")
    process = named.spawn("scan", "--json", "--containers", "--jobs", 1)
    named.await_probe("a-killed")
    with open(f"/proc/{process.pid}/task/{process.pid}/children") as children:
        os.kill(int(children.read()), signal.SIGKILL)
    result = outcome_of(process)
    assert grades(by_label(result, "container")) == {"a-killed": "UNRESOLVED", "b-stays": "PARTIAL"}
    assert result.returncode == 2


@pytest.mark.parametrize("send", [os.killpg, os.kill])
def test_an_interruption_leaves_nothing_and_is_in_the_files(named, docker, send):
    docker.network.sandbox_firewall()
    names = [named.start(image) for image in ("busybox", "nonroot", "distroless")]
    before, junit = named.inventory(), docker.folder() / "scan.xml"
    process = named.spawn("scan", "--containers", "--timeout", 100, "--junit", junit)
    for name in names:
        named.await_probe(name)
    send(process.pid, signal.SIGINT)
    assert outcome_of(process).returncode == -signal.SIGINT
    assert named.inventory() == before
    assert "interrupted by SIGINT" in ElementTree.parse(junit).find(".//error").text
    wait_for(lambda: all(named.processes(name) == ["sleep"] for name in names))


def test_a_terminal_gets_a_progress_bar(named):
    named.start("busybox", "--network=none")
    terminal, ours = pty.openpty()
    assert outcome_of(named.spawn("scan", "--containers", stderr=ours)).returncode == 0
    shown = os.read(terminal, 65536).decode()
    assert f"[{'#' * 24}] 1 of 1 checked, 0 FAIL" in shown and shown.endswith("\r\x1b[K")
    for descriptor in (terminal, ours):
        os.close(descriptor)


def test_a_mistake_in_the_command_is_one_error(named, docker):
    for _ in range(2):
        named.start("busybox", "--network=none")
    for options, variables, words in (
        ([], {}, "not clear what to scan"),
        (["--containers", "--pods"], {}, "not clear what to scan"),
        (["--containers", "--selector", "a=b"], {}, "are for --pods"),
        (["--pods", "--filter", "name=a"], {}, "are for containers"),
        (["--containers", "--filter", "colour=red"], {}, "nvalid filter"),
        (["--containers", "--env", "nowhere"], {}, "nowhere"),
        (["--containers"], {"CANARY_API_KEY": "wrong"}, "key"),
        (["--containers"], {"DOCKER_HOST": "unix:///run/none.sock"}, "Cannot connect"),
    ):
        result = Named(docker, **variables).canary("scan", *options)
        assert (result.returncode, result.stdout) == (3, ""), options
        assert words in result.stderr and result.stderr.count("canary: ") == 1
