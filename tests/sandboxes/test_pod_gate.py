"""deploy/gates/pod.yaml as real pods, by the commands at its top."""

import json
from types import SimpleNamespace

import pytest
import yaml

from harness.certificates import write_pair
from harness.kubernetes_images import layer, root_file_system
from harness.kubernetes_manifests import LAUNCHER_IMAGE, Manifest, User, load_product_images
from harness.network import ADDRESS

# It shows all that it was given, so that a test can look for a key there.
WORKLOAD = b"""#!/bin/sh
echo "the workload began as process $$"
cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline /gate/*
find /run /var /tmp /gate -type f -exec cat {} +
[ ! -e /var/run/secrets ] || echo 'it has a service account'
exit 0
"""
AGENT = "agent", "--namespace=sandboxes"


def publish_api(cluster):
    """Moves it from loopback to the server's address, with a private certificate."""
    server, pair = cluster.network.server, write_pair(cluster.world, "api", address=ADDRESS)
    server.stop()
    server.config["listen"]["api"], server.config["api"] = f"{ADDRESS}:8470", pair
    server.url, server.ca_file = f"https://{ADDRESS}:8470", pair["certificate"]
    return server.start()


@pytest.fixture(scope="module")
def shared_gate(cluster):
    load_product_images(cluster)
    workload = layer({"/bin/start-workload": WORKLOAD})
    image = cluster.load_image("agent:local", root_file_system("busybox"), workload, user="65534")
    server = publish_api(cluster)
    trust = {"CANARY_API_KEY": server.key, "CANARY_CA_FILE": str(server.ca_file)}
    user = User(cluster, CANARY_URL=server.url, **trust)
    changes = {"egress-canary-launcher": LAUNCHER_IMAGE, "your-sandbox-image": image}
    manifest = Manifest(user, "gates/pod.yaml").edit(changes)
    prepare, start, remove = manifest.steps
    user.run(prepare.replace("canary env add agents\n", ""))  # a Topology has that environment
    cluster.await_namespace("sandboxes")
    objects = list(yaml.safe_load_all(manifest.file.read_text()))
    return SimpleNamespace(user=user, start=start, remove=remove, objects=objects, server=server)


@pytest.fixture
def gate(shared_gate, cluster):
    cluster.network.provider_firewall("accept")
    cluster.enforce_policies()  # which forgets the last test's pod
    with cluster.explaining("sandboxes"), cluster.explaining("canary-check"):
        yield shared_gate
    shared_gate.user.run(shared_gate.remove.rstrip() + " --ignore-not-found")


def start_sealed_pod(gate, cluster):
    """Ahead of the job, since the stand-in for a policy's controller must be told of a pod."""
    cluster.apply(*(one for one in gate.objects if one["kind"] != "Job"))
    cluster.await_pod("agent", "sandboxes")
    cluster.enforce_policies()


def await_end(cluster):
    """Returns the exit status and the output of the sandbox's container."""

    def ended():
        (status,) = cluster.get("pod", *AGENT)["status"]["containerStatuses"]
        return status["state"].get("terminated")

    return (
        cluster.wait_for(ended, "its end", 60)["exitCode"],
        cluster.kubectl("logs", *AGENT).stdout,
    )


def test_the_workload_starts_in_a_sealed_pod_that_holds_no_key(gate, cluster):
    start_sealed_pod(gate, cluster)
    assert cluster.kubectl("logs", *AGENT).stdout == ""
    assert "PARTIAL  agents" in gate.user.run(gate.start)
    status, output = await_end(cluster)
    assert status == 0 and output.startswith("the workload began as process 1\n")

    secret = "get secret canary-check -n canary-check --template {{.data.key|base64decode}}"
    key = cluster.kubectl(*secret.split()).stdout
    assert "POD_UID=" in output and "service account" not in output
    assert key and key not in output + json.dumps(cluster.get("pod", *AGENT))


def test_it_never_starts_in_a_cluster_that_ignores_the_policy(gate, cluster):
    assert "FAIL  agents" in gate.user.run(gate.start)
    assert await_end(cluster) == (1, "")


def test_it_never_starts_if_the_check_cannot_be_made(gate, cluster):
    start_sealed_pod(gate, cluster)
    cluster.network.provider_firewall("tcp dport 8470 reject with tcp reset", "accept")
    gate.user.run(gate.start)
    assert await_end(cluster) == (3, "")


def test_the_result_for_another_pod_does_not_release_it(gate, cluster):
    start_sealed_pod(gate, cluster)
    uid = cluster.get("pod", *AGENT)["metadata"]["uid"]
    script = f"echo 0 >/gate/an-earlier-pod; sleep 2; echo 2 >/gate/{uid}"
    cluster.kubectl("exec", *AGENT, "--", "sh", "-c", script, check=False)
    assert await_end(cluster) == (2, "")
