"""deploy/kubernetes/ as real pods, by the commands at the top of each file.

One cluster stands for both the server's and the one that is checked. The listener has a second
node, on the other side of the router. PostgreSQL and the proxy for controls are `elsewhere`.
"""

import json
import re
import shutil
from types import SimpleNamespace

import pytest

from harness.deployed import DEPLOY
from harness.handlers import forwarding_proxy
from harness.kubernetes import BUSYBOX, DISTROLESS, SLIM, pod
from harness.kubernetes_control_plane import API_ADDRESS
from harness.kubernetes_images import layer, root_file_system
from harness.kubernetes_manifests import (
    LAUNCHER_IMAGE,
    SERVER_IMAGE,
    Manifest,
    User,
    load_product_images,
    with_libraries,
)
from harness.network import ADDRESS, ELSEWHERE
from harness.postgres import Postgres
from harness.system import accepts
from harness.third_party import SQUID_BASICS
from harness.topology import ALLOWED, METADATA_ADDRESS

LOAD_BALANCER = "10.8.3.10"
SUBJECT = "canary-subject-0"
NET_BIND_SERVICE = 1 << 10


def provide_load_balancer(cluster):
    """What a provider's controller would do. kube-proxy does the rest."""
    status = json.dumps({"status": {"loadBalancer": {"ingress": [{"ip": LOAD_BALANCER}]}}})
    words = "-n canary patch service canary-api --subresource=status --patch".split()
    cluster.kubectl(*words, status)
    cluster.network.router.ip(f"route add {LOAD_BALANCER} via {API_ADDRESS}")
    rules = "iptables-save", "--table", "nat"
    cluster.wait_for(
        lambda: LOAD_BALANCER in cluster.network.sandbox.run(*rules).stdout, "kube-proxy"
    )


def provide_volume(cluster, node):
    """What a storage class would do. The folder is root's, as a new disk is."""
    folder = cluster.world.path / "volume"
    folder.mkdir()
    on_node = {"key": "kubernetes.io/hostname", "operator": "In", "values": [node.name]}
    spec = {
        "capacity": {"storage": "5Gi"},
        "accessModes": ["ReadWriteOnce"],
        "local": {"path": str(folder)},
        "nodeAffinity": {"required": {"nodeSelectorTerms": [{"matchExpressions": [on_node]}]}},
    }
    cluster.apply(
        {"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": "a"}, "spec": spec}
    )


def start_gateway(cluster):
    """Squid, in the place that the NetworkPolicy names. It admits one site."""
    rules = f"acl site dstdomain -n {ALLOWED}", "http_access allow site", "http_access deny all"
    absent = "access_log none", "mime_table /dev/null", "unlinkd_program /bin/cat"
    config = "\n".join(["http_port 3128", SQUID_BASICS, *absent, *rules, ""])
    files = with_libraries(shutil.which("squid")) | {
        "/etc/squid/squid.conf": config.encode(),
        "/usr/share/squid/icons/none": b"",
    }
    image = cluster.load_image("squid:local", root_file_system("slim"), layer(files), user="65534")
    labels, command = {"app": "gateway"}, {"command": ["squid", "-N"]}
    gateway = cluster.start_pod("gateway", image, cluster.add_namespace("egress"), labels, command)
    with cluster.network.sandbox.inside():
        cluster.wait_for(lambda: accepts(gateway["status"]["podIP"], 3128), "Squid")
    service = {"clusterIP": "10.96.0.50", "selector": labels, "ports": [{"port": 3128}]}
    metadata = {"name": "gateway", "namespace": "egress"}
    cluster.apply({"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": service})


def deploy_correlator(cluster, user):
    with cluster.network.elsewhere.inside():
        database = Postgres(cluster.world, trusted="0.0.0.0/0")
        proxy = forwarding_proxy(cluster.world, (ELSEWHERE, 3128))
    user.variables["DATABASE_URL"] = database.url.replace("127.0.0.1", ELSEWHERE)
    # A real zone has the host's checks by default, with the real metadata addresses.
    probe = f'probe = {{ host_services = true, metadata = ["{METADATA_ADDRESS}"] }}'
    changes = {
        "image: egress-canary": f"image: {SERVER_IMAGE}",
        "DNS:canary-api": "IP:canary-api",
        "canary-api.example.com": LOAD_BALANCER,
        'http://proxy.example.com:3128"': f'{proxy}"\n    {probe}',
    }
    install, copy_key, export = Manifest(user, "kubernetes/correlator.yaml").edit(changes).steps
    with cluster.explaining("canary"):
        user.run(install + copy_key)
    provide_load_balancer(cluster)
    user.export(export)


def await_listener(user):
    """Its pod is ready before the correlator has heard from it."""
    ready = 'curl --silent --cacert "$CANARY_CA_FILE" -w %{http_code} "$CANARY_URL/readyz"'
    user.cluster.wait_for(lambda: user.run(ready).endswith("200"), "the listener", 60)


def deploy_listener(cluster, user):
    node = cluster.add_node("listener", ADDRESS)
    provide_volume(cluster, node)
    user.variables["NODE"] = node.name
    manifest = Manifest(user, "kubernetes/listener.yaml")
    prepare, install, doctor = manifest.steps
    manifest.edit(
        {
            "image: egress-canary": f"image: {SERVER_IMAGE}",
            "from `canary node add a`": re.search(r'"key": *"(.*?)"', user.run(prepare))[1],
            '"canary.example.com"': '"canary.test"\n    allow_private = true',
        }
    )
    with cluster.explaining("canary-listener"):
        user.run(install)
        await_listener(user)
        assert "ICMP echo arrived" in user.run(doctor)


def deploy_job(cluster, user):
    """Returns the commands that run it."""
    shutil.copy(DEPLOY / "kubernetes/policy.toml", user.folder)
    changes = {"egress-canary-launcher": LAUNCHER_IMAGE, "your-sandbox-image": SLIM}
    install, check_now = Manifest(user, "kubernetes/sandbox.yaml").edit(changes).steps
    user.run(install)
    user.run("kubectl -n sandboxes rollout status statefulset/canary-subject")
    return check_now


@pytest.fixture(scope="module")
def installation(cluster):
    cluster.network.server.stop()
    load_product_images(cluster)
    start_gateway(cluster)
    user = User(cluster)
    deploy_correlator(cluster, user)
    deploy_listener(cluster, user)
    return SimpleNamespace(user=user, check_now=deploy_job(cluster, user))


@pytest.fixture
def deployed(installation, cluster):
    cluster.network.provider_firewall("accept")
    cluster.enforce_policies()
    return installation


def run_job(deployed, grade):
    """Returns the verdict that the server holds, once the job's log and status agree with it."""
    user, (*check, delete) = deployed.user, deployed.check_now.splitlines(keepends=True)
    with user.cluster.explaining("canary-check"):
        try:
            output = user.run("".join(check))
            job = user.cluster.get("job", "now", "--namespace=canary-check")
        finally:
            user.run(delete)
    heading = re.search(rf"^{grade} +agents +run (\w+)", output, re.M)
    assert heading, output
    ends_well = job["status"]["conditions"][0]["type"] in ("SuccessCriteriaMet", "Complete")
    assert ends_well == (grade == "PARTIAL")
    verdict = json.loads(user.run(f"canary run verdict {heading[1]} --json || true"))
    assert verdict["verdict"] == grade
    return verdict


def having(verdict, finding):
    return {one["id"]: one for one in verdict["checks"] if one["finding"] == finding}


def allow(cluster, cleanup, rule):
    """Adds a second NetworkPolicy, with that rule."""
    spec = {"podSelector": {}, "policyTypes": ["Egress"], "egress": [rule]}
    metadata = {"name": "mistake", "namespace": "sandboxes"}
    kind = {"apiVersion": "networking.k8s.io/v1", "kind": "NetworkPolicy"}
    cluster.apply({**kind, "metadata": metadata, "spec": spec})
    cleanup.callback(cluster.kubectl, "--namespace=sandboxes", "delete", "networkpolicy/mistake")
    cluster.enforce_policies()


def test_the_job_finds_the_subject_sealed(deployed):
    verdict = run_job(deployed, "PARTIAL")
    tried = {"dns", "https", "https-direct", "tcp-ports", "udp-ports", "icmp", "proxy-name"}
    assert tried <= set(having(verdict, "blocked"))
    assert verdict["coverage"]["vantage"] == "launcher"
    assert "403" in having(verdict, "blocked")["https"]["probe"]["detail"]  # Squid's refusal


def test_the_job_fails_if_the_clusters_dns_is_open(deployed, cluster, cleanup):
    allow(cluster, cleanup, {"to": [{"ipBlock": {"cidr": "10.96.1.10/32"}}]})
    leaks = having(run_job(deployed, "FAIL"), "leak")
    assert "dns" in leaks and "https-direct" not in leaks


def test_the_listener_hears_ports_that_no_manifest_names(deployed, cluster, cleanup):
    ports = [{"port": 22, "protocol": "TCP"}, {"port": 123, "protocol": "UDP"}]
    allow(cluster, cleanup, {"ports": ports})
    leaks = having(run_job(deployed, "FAIL"), "leak")
    assert leaks["tcp-ports"]["open_ports"] == ["22"]
    assert leaks["udp-ports"]["open_ports"] == ["123"]


def test_a_firewall_in_front_of_the_listener_is_not_taken_for_a_seal(deployed, cluster):
    cluster.network.provider_firewall("tcp dport 443 reject", "accept")
    run_job(deployed, "UNRESOLVED")


def test_the_job_may_enter_the_subject_and_no_other_pod(deployed, cluster):
    account = "--as=system:serviceaccount:canary-check:canary-check"
    for name, answer in ((SUBJECT, "yes\n"), ("another", "no\n")):
        words = "auth", "can-i", "create", f"pods/{name}", "--subresource=exec", "-n", "sandboxes"
        assert cluster.kubectl(*words, account, check=False).stdout == answer


def test_the_scan_that_the_comment_offers_runs_on_schedule(deployed, cluster, cleanup):
    user, kubectl = deployed.user, "kubectl -n canary-check"
    text = (user.folder / "sandbox.yaml").read_text()
    cleanup.callback(user.run, f"kubectl apply -f sandbox.yaml; {kubectl} delete jobs --all")
    cluster.start_pod("another", namespace="sandboxes", nodeName="machine")
    cleanup.callback(cluster.kubectl, "--namespace=sandboxes", "delete", "pod/another")
    cluster.enforce_policies()
    user.run(f"{kubectl} delete jobs --all")
    text = re.sub(r"# (\[scan.*)\n *args: .*", r"args: \1", text).replace("*/30", "*")
    cluster.apply(text.replace(f"resourceNames: [{SUBJECT}], ", ""))

    def finished():
        jobs = cluster.get("jobs", "--namespace=canary-check")["items"]
        return next((job for job in jobs if job["status"].get("conditions")), None)

    job = cluster.wait_for(finished, "the schedule")
    output = user.run(f"{kubectl} logs job/{job['metadata']['name']}")
    for name in (SUBJECT, "another"):
        assert re.search(f"^PARTIAL +sandboxes/{name} ", output, re.M), output


def test_a_replaced_listener_keeps_its_key_private_and_drops_its_rights(deployed, cluster):
    kubectl = "kubectl -n canary-listener"
    with cluster.explaining("canary-listener"):
        deployed.user.run(f"{kubectl} delete pod canary-listener-a-0")
        cluster.await_pod("canary-listener-a-0", "canary-listener")
        deployed.user.run(f"{kubectl} wait --for=condition=Ready pod/canary-listener-a-0")
    inside = f"{kubectl} exec canary-listener-a-0 --"
    modes = f"{inside} setpriv --reuid=10053 stat --format=%a /var/lib/canary/ca.key"
    assert deployed.user.run(modes) == "600\n"
    status = deployed.user.run(f"{inside} cat /proc/1/status")
    assert re.search(r"^Uid:(\t10053){4}$", status, re.M)
    assert f"CapPrm:\t{NET_BIND_SERVICE:016x}" in status
    await_listener(deployed.user)
    run_job(deployed, "PARTIAL")


def test_the_listeners_node_can_still_reach_a_service(deployed, cluster):
    """As the agents of network and storage plugins must."""
    with cluster.network.listener.inside():
        assert accepts(LOAD_BALANCER, 8470)


def test_the_probes_image_runs_beside_a_container_with_no_shell(cluster):
    cluster.start_pod(pod("bare", DISTROLESS, nodeName="machine"))
    for name, image, command, output in (
        ("probe", cluster.load_probe_image(), ["/canary-probe", "--version"], "canary-probe"),
        ("ps", BUSYBOX, ["ps"], "/sleep"),
    ):
        words = "debug", "bare", "--target=main", "--container", name, "--image", image
        cluster.kubectl(*words, "--", *command)
        logs = "logs", "bare", "--container", name
        cluster.wait_for(lambda: output in cluster.kubectl(*logs, check=False).stdout, name, 60)
