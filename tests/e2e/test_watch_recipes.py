"""The examples of docs/watch.md. A script that enters the network's sandbox plays docker."""

import shlex
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.manual import example, run_example
from harness.network import REJECT
from harness.system import wait_for

# The workload runs until it is killed, or is told that its work is done.
DOCKER = """#!/bin/sh
for last; do :; done
case $1:$last in
  kill:*) touch killed ;;
  *:sh) exec $ENTER sh ;;
  *:lock-down) eval "$LOCK" ;;
  *) touch started && until [ -e killed ] || [ -e done ]; do sleep 0.1; done; exit 7 ;;
esac
"""


@pytest.fixture(scope="module", autouse=True)
def agents(shared_network):
    shared_network.server.cli("env", "add", "agents")
    shared_network.send_every_refusal()


@pytest.fixture
def folder(network):
    return network.world.write(network.world.unique("job") + "/docker", DOCKER, 0o755).parent


def recipe(network, folder, heading, **more):
    enter = shlex.join(map(str, network.in_sandbox()))
    script = example("docs/watch.md", heading)
    return run_example(network.server, script, folder, SANDBOX="box", ENTER=enter, **more)


@pytest.mark.parametrize("leaks", [True, False])
def test_a_leak_stops_the_workload(network, folder, leaks):
    network.wall(*REJECT)
    rounds = "SELECT count(*) FROM runs WHERE verdict IS NULL AND last_round > 1"
    with ThreadPoolExecutor() as pool:
        running = pool.submit(recipe, network, folder, "Stop the workload")
        wait_for(lambda: network.server.sql(rounds) == "1", "the second round", 90)
        network.wall("accept") if leaks else (folder / "done").touch()
    result = running.result()
    assert (folder / "started").exists() and (folder / "killed").exists() == leaks
    assert result.returncode == (1 if leaks else 7) and "Watched for" in result.stdout


def test_the_lock_example_finds_a_held_connection(network, folder):
    network.wall("accept")
    lock = network.wall_script("ct state established accept", *REJECT)
    result = recipe(network, folder, "Lock", LOCK=lock)
    assert result.returncode == 1 and "held_connection" in result.stdout
