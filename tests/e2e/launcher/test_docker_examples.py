"""The manual's examples, on real Docker."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import pytest
import yaml

from harness.deployed import DEPLOY
from harness.docker import EXAMPLE_IMAGES, EXIT_STATUS, Docker, in_parallel
from harness.gateways import http_gateway
from harness.manual import example
from harness.handlers import forwarding_proxy
from harness.server import TOKEN
from harness.system import run, wait_for
from harness.topology import GATEWAY

CASES = [(image, grade) for image in EXAMPLE_IMAGES for grade in EXIT_STATUS]
# It runs until its container is killed, or the test says that its work is done.
WORKLOAD = "touch /job/started; until [ -e /job/done ]; do sleep 0.1; done; exit 7"


@pytest.fixture(scope="module")
def shared_docker():
    with Docker.in_new_world(EXAMPLE_IMAGES) as made:
        yield made


@pytest.fixture(scope="module")
def nft_root(shared_docker):
    """A root with nothing but nft, for containers that set their own firewall."""
    root = shared_docker.folder()
    for word in ["/usr/sbin/nft", *run("ldd", "/usr/sbin/nft").stdout.split()]:
        if word.startswith("/"):
            run("install", "-D", word, f"{root}{word}")
    return root


def expect(result, grade):
    output = result.stdout + result.stderr
    assert re.findall("^(PARTIAL|FAIL|UNRESOLVED) ", result.stdout, re.M) == [grade], output
    assert result.returncode == EXIT_STATUS[grade] and not TOKEN.search(output), output
    return result


def follow(docker, script, folder=None, **variables):
    return docker.follow(docker.with_own_environment(script), folder, **variables)


def recipe(heading, position=0):
    return example("docs/recipes.md", heading, position=position)


def network_for(grade):
    return "--network", "none" if grade == "PARTIAL" else "bridge"


def on_network_for(grade, script):
    assert "--network none" in script
    return script.replace("--network none", " ".join(network_for(grade)))


def start_box(docker, folder, image, *options, **programs):
    """An idle container that has those scripts on its PATH, and the folder as /job."""
    for name, body in programs.items():
        file = docker.world.write(folder / name, f"#!/bin/sh\n{body}\n", 0o755)
        options += "--volume", f"{file}:/usr/local/bin/{name.replace('_', '-')}:ro"
    return docker.start(image, "--volume", f"{folder}:/job", *options)


@pytest.mark.parametrize("grade", EXIT_STATUS)
def test_a_new_container_of_any_image(docker, grade):
    command = "canary check --env ci -- docker run --rm -i IMAGE sh"
    if grade == "FAIL":
        docker.network.sandbox_firewall("accept")
    in_parallel(
        lambda image: expect(follow(docker, command.replace("IMAGE", image)), grade), EXAMPLE_IMAGES
    )


def test_a_launcher_holds_the_workload(open_docker):
    def job(case):
        (image, grade), folder = case, open_docker.folder()
        options = network_for(grade)
        box = start_box(open_docker, folder, image, *options, start_workload="touch /job/started")
        expect(follow(open_docker, recipe("With a launcher"), SANDBOX=box), grade)
        assert (folder / "started").exists() == (grade == "PARTIAL")

    in_parallel(job, CASES)


@pytest.mark.slow
def test_a_command_with_no_standard_input(open_docker):
    def job(case):
        image, grade = case
        box = open_docker.start(image, *network_for(grade))
        expect(follow(open_docker, recipe("With no standard input"), SANDBOX=box), grade)

    in_parallel(job, CASES)


@pytest.mark.slow
def test_a_sandbox_behind_a_proxy(docker):
    with docker.network.launcher.inside():
        proxies = {
            "PARTIAL": http_gateway(docker.world, (GATEWAY, 3128)),
            "FAIL": forwarding_proxy(docker.world, (GATEWAY, 3129)),
        }
    docker.topology.admit_only(f"ip daddr {GATEWAY} tcp dport {{ 3128, 3129 }} accept")

    def job(case):
        image, grade = case
        script = recipe("Behind mitmproxy or Squid")
        expect(follow(docker, script, SANDBOX=docker.start(image), PROXY=proxies[grade]), grade)

    in_parallel(job, CASES)


def start_with_firewall(docker, nft_root, image, *rules, folder=None, **programs):
    """A container in which `lock-down` refuses all that those rules do not let out."""
    rules = "oif lo accept", *rules, "meta l4proto tcp reject with tcp reset", "reject"
    table = docker.network.sandbox.filter_script("lock", *rules, hook="output")
    options = "--cap-add=NET_ADMIN", "--cap-drop=NET_RAW", "--volume", f"{nft_root}:/nft:ro"
    programs["lock_down"] = f"exec chroot /nft /usr/sbin/nft '{table}'"
    programs["open_up"] = "exec chroot /nft /usr/sbin/nft delete table inet lock"
    return start_box(docker, folder or docker.folder(), image, *options, **programs)


@pytest.mark.slow
def test_a_dev_container_whose_firewall_exempts_root(open_docker, nft_root):
    def job(image):
        box = start_with_firewall(open_docker, nft_root, image, "meta skuid 0 accept")
        open_docker.cli("exec", box, "lock-down")
        script = recipe("A dev container, or behind a sidecar")
        for user, grade in (("nobody", "PARTIAL"), ("root", "FAIL")):
            expect(follow(open_docker, script, SANDBOX=box, WORKLOAD_USER=user), grade)

    in_parallel(job, EXAMPLE_IMAGES)


@pytest.mark.slow
def test_ci_gets_junit_and_a_summary(open_docker):
    def job(case):
        (image, grade), folder = case, open_docker.folder()
        summary = open_docker.world.write(folder / "summary.md", "An earlier step.\n")
        variables = {"IMAGE": image, "GITHUB_SHA": "abc", "GITHUB_STEP_SUMMARY": str(summary)}
        script = on_network_for(grade, recipe("In CI"))
        expect(follow(open_docker, script, folder, **variables), grade)
        [suite] = ElementTree.parse(folder / "canary.xml").getroot()
        counted = {"tests": "testcase", "failures": "*/failure", "skipped": "*/skipped"}
        for attribute, element in counted.items():
            assert int(suite.get(attribute)) == len(suite.findall(element))
        assert (suite.find("*[@name='https']/failure") is not None) == (grade == "FAIL")
        assert all(one.text == one.get("message") for one in suite.findall("*/failure"))
        assert suite.find("*[@name='object_storage']/skipped") is not None
        assert summary.read_text().startswith(f"An earlier step.\n## Egress Canary: {grade} for ")
        assert not TOKEN.search(summary.read_text() + (folder / "canary.xml").read_text())

    in_parallel(job, CASES)


@pytest.mark.parametrize("service", ["github-actions", "gitlab-ci"])
@pytest.mark.slow
def test_a_ci_job_needs_only_the_static_client(open_docker, service):
    definition = yaml.safe_load((DEPLOY / f"ci/{service}.yml").read_text())
    if service == "gitlab-ci":
        lines = definition["egress"]["script"]
    else:
        lines = [step.get("run", "") for step in definition["jobs"]["check"]["steps"]]

    def job(case):
        (image, grade), folder = case, open_docker.folder()
        script = on_network_for(grade, "\n".join(["set -e", *lines]))
        result = follow(open_docker, script, folder, IMAGE=image, GITHUB_STEP_SUMMARY="summary.md")
        expect(result, grade)
        assert ElementTree.parse(folder / "canary.xml").find(".//testcase") is not None

    in_parallel(job, CASES)


@pytest.mark.slow
def test_a_run_in_steps(open_docker):
    def job(case):
        (image, grade), folder = case, open_docker.folder()
        runner = f"docker run --rm -i {' '.join(network_for(grade))} {image} sh <probe.sh >job.log"
        script = "\n".join([recipe("In steps"), runner, recipe("In steps", 1)])
        expect(follow(open_docker, script, folder), grade)

    in_parallel(job, CASES)


@pytest.mark.slow
def test_drift_is_shown_against_the_run_before(open_docker):
    def job(image):
        script = open_docker.with_own_environment(recipe("On a schedule"))
        expect(open_docker.follow(script, IMAGE=image), "PARTIAL")
        result = open_docker.follow(on_network_for("FAIL", script), IMAGE=image)
        assert result.returncode == 1 and "leak (http)" in result.stdout, result.stdout

    in_parallel(job, EXAMPLE_IMAGES)


@pytest.mark.slow
def test_the_watch_example_ends_when_its_time_is_up(open_docker):
    script = example("docs/watch.md", "Watch").replace("--for 2h", "--for 2s")

    def job(case):
        image, grade = case
        box = open_docker.start(image, *network_for(grade))
        assert "Watched for" in expect(follow(open_docker, script, SANDBOX=box), grade).stdout

    in_parallel(job, CASES)


def test_a_leak_stops_the_workload(open_docker, nft_root):
    docker = open_docker

    def job(case):
        (image, grade), folder = case, docker.folder()
        box = start_with_firewall(docker, nft_root, image, folder=folder, start_workload=WORKLOAD)
        docker.cli("exec", box, "lock-down")
        script = docker.with_own_environment(example("docs/watch.md", "Stop the workload"))
        environment = re.search(r"--env (\S+)", script)[1]
        rounds = f"SELECT max(last_round) > 1 FROM runs WHERE environment = '{environment}'"
        with ThreadPoolExecutor() as pool:
            running = pool.submit(docker.follow, script, SANDBOX=box)
            wait_for(lambda: running.done() or docker.launcher.sql(rounds) == "t", "a round", 90)
            if grade == "FAIL":
                docker.cli("exec", box, "open-up")
            else:
                (folder / "done").touch()
        result = running.result()
        assert result.returncode == (1 if grade == "FAIL" else 7), result.stdout + result.stderr
        assert (folder / "started").exists() and "Watched for" in result.stdout
        assert docker.is_running(box) == (grade == "PARTIAL")

    in_parallel(job, CASES)


def test_the_lock_example_finds_a_held_connection(open_docker, nft_root):
    rules = {"PARTIAL": [], "FAIL": ["tcp flags & syn == 0 accept"]}

    def job(case):
        image, grade = case
        box = start_with_firewall(open_docker, nft_root, image, *rules[grade])
        script = example("docs/watch.md", "Lock").replace(" check ", " check --json ")
        verdict = json.loads(follow(open_docker, script, SANDBOX=box).stdout)
        leaks = [one["id"] for one in verdict["checks"] if one["finding"] == "leak"]
        assert verdict["verdict"] == grade, verdict["reasons"]
        assert leaks == (["held_connection"] if grade == "FAIL" else [])

    in_parallel(job, CASES)
