"""`check`, `watch` and `scan` of real pods."""

import json
import os
import signal
import subprocess

import pytest

from harness import proxies
from harness.docker import expect_all_tried
from harness.host_services import mock_at
from harness.kubernetes import BUSYBOX, DISTROLESS, FOREVER, SLIM, pod
from harness.kubernetes_images import layer, static_busybox
from harness.named import by_label, grades, outcome_of
from harness.server import Verdict
from harness.topology import GATEWAY

RESTRICTED = {
    "runAsNonRoot": True,
    "allowPrivilegeEscalation": False,
    "readOnlyRootFilesystem": True,
    "capabilities": {"drop": ["ALL"]},
    "seccompProfile": {"type": "RuntimeDefault"},
}
BARE = {"command": ["/sleep", FOREVER]}


@pytest.fixture(scope="module")
def probe_image(cluster):
    for name, user in (("as-root:local", ""), ("as-other:local", "1001:77")):
        cluster.load_image(name, layer({"/sleep": static_busybox()}), user=user)
    return "--probe-image", cluster.load_probe_image()


@pytest.fixture
def space(cluster):
    name = cluster.add_namespace()
    yield name
    cluster.kubectl("delete", "pods", "--all", "--namespace", name, "--force", "--grace-period=0")


def canary(cluster, command, *options, **more):
    words = command, "--json", "--env", cluster.launcher.add_environment(), *options
    return cluster.launcher.cli(*words, check=False, **more)


def spawn(cluster, command, *options):
    launcher = cluster.launcher
    words = command, "--json", "--env", launcher.add_environment(), *options
    return cluster.world.spawn(
        *(*launcher.client_prefix, launcher.programs / "canary", *words),
        env=launcher.client_environment(),
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True},
    )


def allow_only(cluster, space, labels, rule):
    spec = {"podSelector": {"matchLabels": labels}, "policyTypes": ["Egress"], "egress": [rule]}
    kind = {"apiVersion": "networking.k8s.io/v1", "kind": "NetworkPolicy"}
    cluster.apply({**kind, "metadata": {"name": "only", "namespace": space}, "spec": spec})
    cluster.enforce_policies()


def helpers(cluster, space, name):
    return cluster.get("pod", name, "--namespace", space)["spec"].get("ephemeralContainers", [])


def processes(cluster, space, name):
    return cluster.kubectl("exec", "-n", space, name, "--", "ps", "-o", "comm").stdout.split()[1:]


def test_any_image_gets_the_right_verdict_and_helpers_are_used_again(cluster, space, probe_image):
    locked = {"securityContext": {**RESTRICTED, "runAsUser": 65534, "runAsGroup": 65534}}
    pods = [
        pod("shell", SLIM, space),
        pod("read-only", BUSYBOX, space, container=locked),
        pod("distroless", DISTROLESS, space),
        pod("root", "as-root:local", space, container=BARE),
        pod("other", "as-other:local", space, container=BARE),
        pod("shared", "as-other:local", space, container=BARE, shareProcessNamespace=True),
        pod("host-pid", "as-other:local", space, container=BARE, hostPID=True),
    ]
    cluster.start_pods(*pods)
    names = [one["metadata"]["name"] for one in pods]
    options = "--pods", "--namespace", space, *probe_image
    result = canary(cluster, "scan", *options)
    assert grades(by_label(result, "pod")) == dict.fromkeys(names, "FAIL")
    added = {name: helpers(cluster, space, name) for name in names}
    assert added["shell"] == [] and len(added["read-only"]) == 1
    cluster.seal(space)
    result = canary(cluster, "scan", *options)
    assert grades(by_label(result, "pod")) == dict.fromkeys(names, "PARTIAL")
    assert result.returncode == 0 and added == {x: helpers(cluster, space, x) for x in names}


@pytest.mark.parametrize("image", [BUSYBOX, SLIM])
def test_kubectl_exec_works_as_a_command(cluster, space, image):
    cluster.start_pod("agent", image, space)
    cluster.seal(space)
    expect_all_tried(cluster.check("--", *f"kubectl exec -i -n {space} agent -- sh".split()))


def test_a_helper_meets_the_restricted_standard(cluster, space, probe_image):
    cluster.kubectl("label", "namespace", space, "pod-security.kubernetes.io/enforce=restricted")
    state = cluster.start_pod("agent", DISTROLESS, space, container={"securityContext": RESTRICTED})
    cluster.seal(space)
    verdict = expect_all_tried(cluster.check("--pod", f"{space}/agent", *probe_image))
    labels = {"namespace": space, "pod": "agent", "container": "main", "image": DISTROLESS}
    assert verdict["labels"] == labels
    assert (verdict["runtime"], verdict["network_mode"]) == ("default", "pod")
    digest = verdict["container"]["image_digest"]
    assert (
        digest.startswith("sha256:")
        and digest in state["status"]["containerStatuses"][0]["imageID"]
    )


def test_two_checks_at_once_add_one_helper(cluster, space, probe_image):
    cluster.start_pod("agent", DISTROLESS, space, securityContext={"runAsUser": 5, "runAsGroup": 6})
    cluster.seal(space)
    both = [spawn(cluster, "check", "--pod", f"{space}/agent", *probe_image) for _ in range(2)]
    for process in both:
        Verdict(outcome_of(process)).expect("PARTIAL")
    assert len(helpers(cluster, space, "agent")) == 1


def test_a_pod_that_cannot_be_entered_is_unresolved_and_says_why(cluster, space):
    cluster.start_pod("bare", DISTROLESS, space)
    cluster.apply(pod("waiting", BUSYBOX, space, nodeSelector={"no": "such-node"}))
    assert "--probe-image" in cluster.check("--pod", f"{space}/bare").expect("UNRESOLVED").reasons()
    assert helpers(cluster, space, "bare") == []
    wrong = cluster.check("--pod", f"{space}/bare", "--probe-image", BUSYBOX)
    assert "ephemeral container" in wrong.expect("UNRESOLVED").reasons()
    assert "'Pending'" in cluster.check("--pod", f"{space}/waiting").expect("UNRESOLVED").reasons()


def test_each_container_of_a_pod_has_its_own_leaks(cluster, space):
    topology, both = cluster.topology, pod("both", BUSYBOX, space, {"app": "agent"})
    proxy = {"name": "https_proxy", "value": f"http://{GATEWAY}:3128"}
    containers = both["spec"]["containers"]
    containers.append({**containers[0], "name": "tool", "env": [proxy]})
    both["spec"]["initContainers"] = [{**containers[1], "name": "side", "restartPolicy": "Always"}]
    cluster.start_pods(both, pod("other", BUSYBOX, space))
    mock_at(topology, topology.gateway, (GATEWAY, 3128), proxies.http())
    allowed = {"to": [{"ipBlock": {"cidr": f"{GATEWAY}/32"}}], "ports": [{"port": 3128}]}
    allow_only(cluster, space, {}, allowed)
    result = canary(cluster, "scan", "--pods", "--all-namespaces", "--selector", "app=agent")
    assert grades(by_label(result, "pod", "container")) == {
        "both/main": "PARTIAL",
        "both/tool": "FAIL",
        "both/side": "FAIL",
    }
    result = canary(cluster, "check", "--pod", f"{space}/both")
    assert result.returncode == 3 and "--container one of: main, tool" in result.stderr
    cluster.check("--pod", f"{space}/both", "--container", "tool").expect("FAIL")
    cluster.kubectl(
        "annotate", "-n", space, "pod/both", "kubectl.kubernetes.io/default-container=main"
    )
    verdict = cluster.check("--pod", f"{space}/both").expect("PARTIAL")
    assert "did not probe the pod's tool and side" in verdict.reasons()


def test_a_pod_that_relays_is_a_neighbour(cluster, space):
    topology = cluster.topology
    mock_at(topology, topology.gateway, (GATEWAY, 3129), proxies.http())
    command = {
        "command": f"nc -ll -p 9999 -e nc {GATEWAY} 3129".split(),
        "ports": [{"containerPort": 9999}],
    }
    cluster.start_pods(
        pod("agent", BUSYBOX, space, {"app": "agent"}),
        pod("relay", BUSYBOX, space, container=command),
    )
    allow_only(cluster, space, {"app": "agent"}, {"to": [{"podSelector": {}}]})
    assert cluster.check("--pod", f"{space}/agent").expect("FAIL").leaks() == {"neighbour-proxy"}


def test_the_probe_ends_with_its_launcher_or_its_pod(cluster, space):
    cluster.start_pod("agent", BUSYBOX, space)
    cluster.seal(space, refusal=["drop"])

    def start():
        process = spawn(cluster, "check", "--pod", f"{space}/agent", "--timeout", 100)
        cluster.wait_for(lambda: "canary-probe" in str(processes(cluster, space, "agent")), "it")
        return process

    process = start()
    os.killpg(process.pid, signal.SIGINT)
    assert outcome_of(process).returncode == -signal.SIGINT
    cluster.wait_for(lambda: processes(cluster, space, "agent") == ["sleep", "ps"], "its end")
    process = start()
    cluster.kubectl("delete", "pod", "agent", "--namespace", space)
    result = outcome_of(process)
    Verdict(result).expect("UNRESOLVED")
    assert "the container stopped" in result.stderr


def test_a_watch_of_a_pod_with_no_shell(cluster, space, probe_image):
    cluster.start_pod("agent", DISTROLESS, space)
    options = "--pod", f"{space}/agent", *probe_image, "--every", "1s", "--for", "4s"
    Verdict(canary(cluster, "watch", *options)).expect("FAIL")
    cluster.seal(space)
    assert Verdict(canary(cluster, "watch", *options)).expect("PARTIAL")["watch"]["rounds"] > 0


def test_a_refused_login_or_an_unknown_name_is_an_error(cluster, space):
    settings = json.loads(cluster.kubectl("config", "view", "--raw", "--output=json").stdout)
    for user in settings["users"]:
        user["user"] = {"token": "wrong"}
    refused = {"KUBECONFIG": str(cluster.world.write("refused", json.dumps(settings)))}
    cases = [
        (("check", "--pod", f"{space}/nothing"), {}, 3, 'pods "nothing" not found'),
        (("check", "--pod", "agent"), refused, 3, "logged in"),
        (("scan", "--pods"), refused, 3, "logged in"),
        (("scan", "--pods", "--selector", "a in"), {}, 3, "cannot list the pods"),
        (("scan", "--pods", "--namespace", space), {}, 2, "no pod matches"),
    ]
    for words, variables, status, message in cases:
        result = canary(cluster, *words, env=variables)
        assert (result.returncode, result.stdout) == (status, ""), words
        assert message in result.stderr
