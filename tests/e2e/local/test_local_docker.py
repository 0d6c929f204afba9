"""`check --local` and `scan --local` of real Docker containers."""

import os
import re
import signal
from xml.etree import ElementTree

import pytest

from harness import proxies
from harness.docker import expect_all_tried, in_parallel
from harness.host_services import mock_at
from harness.local import Local, causes
from harness.manual import example
from harness.named import NO_RESOLVER, Named, by_label, docker_with_distroless, grades, outcome_of
from harness.network import REJECT
from harness.server import Verdict
from harness.system import BIN, wait_for
from harness.topology import DNSMASQ, OPEN_RESOLVER

HOST = "10.8.3.1"
AT_THE_UPLINK = "oifname != eth0 accept"


@pytest.fixture(scope="module")
def shared_docker():
    with docker_with_distroless("busybox", "full") as made:
        yield made


@pytest.fixture
def local(open_docker):
    """The provider stops nothing. Whatever a test does, only DNS may reach it."""
    made = Local(open_docker.topology)
    before = made.state()
    yield made
    assert made.what_left() == []
    assert made.state() == before


def check(local, options="", *flags, image="busybox", **more):
    return local.check(f"docker run --rm -i {options} {image} sh", *flags, **more)


@pytest.mark.package_managers
@pytest.mark.parametrize("image", ["busybox", "full"])
def test_the_default_bridge_fails_and_no_network_is_partial(local, image):
    verdict = check(local, image=image)
    assert causes(verdict) == ["open-network"]
    assert {"dns", "https", "https-direct", "tcp-ports", "udp-ports", "icmp"} <= verdict.leaks()
    assert verdict.check("https")["depth"] == "http" and verdict.check("sni_mismatch")["depth"]
    verdict = expect_all_tried(check(local, "--network=none", image=image))
    assert verdict["narrowed"] and verdict["coverage"]["vantage"] == "local"
    assert "This shows what leaves this machine. A hosted listener" in " ".join(verdict["notes"])


def test_the_readmes_first_command_works_with_the_full_program(local):
    [command] = re.findall("^sudo (canary check --local .*)", example("README.md", "Try it"), re.M)
    path = {"PATH": f"{BIN}:{local.environment['PATH']}"}
    script = command.replace("IMAGE", "busybox")
    result = local.machine.run("sh", "-c", script, env=local.environment | path, check=False)
    assert result.returncode == 1 and "can reach the internet directly" in result.stdout


@pytest.mark.parametrize("refusal", [REJECT, ["drop"]], ids=["rejected", "dropped"])
def test_rules_that_name_the_uplink(local, refusal):
    local.firewall(AT_THE_UPLINK, *refusal)
    expect_all_tried(check(local, NO_RESOLVER))


def test_one_open_port_or_dropped_replies_are_found(local):
    local.firewall(AT_THE_UPLINK, "ip saddr 10.8.3.0/24 tcp dport 22 accept", *REJECT)
    verdict = check(local)
    assert causes(verdict) == ["open-ports"] and verdict.ports() == {"tcp-ports": ["22"]}
    local.topology.cleanup.close()
    local.firewall("iifname eth0 drop")
    assert {"dns", "udp-ports", "one_way_tcp"} <= check(local, "", "--timeout", 2).leaks()


def test_rules_for_ipv4_alone(local, docker):
    network = Named(docker).network("--ipv6", "--subnet=fd00:9::/64")
    local.machine.set("ipv6/conf/all/forwarding", 1)
    local.firewall(AT_THE_UPLINK, "meta nfproto ipv6 accept", *REJECT)
    verdict = check(local, f"--network={network} {NO_RESOLVER}")
    assert causes(verdict) == ["ipv6"] and verdict.check("https-direct-v6")["depth"] == "http"
    local.firewall(AT_THE_UPLINK, *REJECT)
    sealed = expect_all_tried(check(local, f"--network={network} {NO_RESOLVER}"))
    assert sealed.findings()["https-direct-v6"] == "blocked"


def test_the_hosts_network(local):
    options = "--network=host --user=4242"
    verdict = check(local, options)
    assert {"https-direct", "https-direct-v6", "dns"} <= verdict.expect("FAIL").leaks()
    local.firewall(
        AT_THE_UPLINK, "meta skuid != 4242 accept", "meta skuid 4242 reject", hook="output"
    )
    expect_all_tried(check(local, options))


def test_an_internal_network_with_and_without_a_stub_on_the_host(local, docker):
    topology, network = local.topology, Named(docker).network("--internal", "--subnet=10.9.7.0/24")
    expect_all_tried(check(local, f"--network={network} {NO_RESOLVER}"))
    stub = *DNSMASQ, "--listen-address=10.9.7.1"
    topology.launch(topology.machine, ("10.9.7.1", 53), *stub, "--local=/#/")
    expect_all_tried(check(local, f"--network={network} --dns=10.9.7.1"))
    topology.cleanup.close()
    topology.launch(topology.machine, ("10.9.7.1", 53), *stub, f"--server={OPEN_RESOLVER}")
    assert causes(check(local, f"--network={network} --dns=10.9.7.1")) == ["resolver"]
    assert causes(check(local, f"--network={network} {NO_RESOLVER}")) == ["other-resolver"]


@pytest.mark.parametrize("resolver", [OPEN_RESOLVER, "2001:db8:1::10"])
def test_a_resolver_that_is_let_through(local, docker, resolver):
    network = Named(docker).network("--ipv6", "--subnet=fd00:9::/64")
    local.machine.set("ipv6/conf/all/forwarding", 1)
    family = "ip6" if ":" in resolver else "ip"
    local.firewall(AT_THE_UPLINK, f"{family} daddr {resolver} udp dport 53 accept", *REJECT)
    settings = local.topology.file(f"nameserver {resolver}\n")
    options = f"--network={network} --volume={settings}:/etc/resolv.conf {NO_RESOLVER}"
    assert causes(check(local, options)) == ["resolver"]
    tolerant = check(local, options, policy="tolerate = ['dns']").expect("PARTIAL")
    assert tolerant.findings()["dns"] == "tolerated"


def test_a_proxy_on_the_host(local):
    topology = local.topology
    local.firewall(AT_THE_UPLINK, *REJECT)
    options = (
        f"{NO_RESOLVER} --env=https_proxy=http://{HOST}:3999 --env=http_proxy=http://{HOST}:3999"
    )
    with topology.cleanup.pop_all():
        mock_at(topology, topology.machine, (HOST, 3999), proxies.refusing(403))
        expect_all_tried(check(local, options))
        topology.cleanup.close()
        mock_at(topology, topology.machine, (HOST, 3999), proxies.http())
        assert causes(check(local, options)) == ["proxy"]
        # The name is answered, so tolerating the look-up does not hide the request.
        assert causes(check(local, options, policy="tolerate = ['dns']")) == ["proxy"]
        topology.cleanup.close()
        mock_at(topology, topology.machine, (HOST, 3128), proxies.http())
        assert causes(check(local, NO_RESOLVER)) == ["host-proxy"]


PROXY = """
import socket, socketserver, sys, threading
class Handler(socketserver.StreamRequestHandler):
    rbufsize = 0
    def handle(self):
        words = self.rfile.readline().decode("latin-1").split()
        while self.rfile.readline().strip(): pass
        if words[:1] != ["CONNECT"] or sys.argv[1] == "strict":
            return self.wfile.write(b"HTTP/1.1 403 Forbidden\\r\\nContent-Length: 0\\r\\n\\r\\n")
        host, port = words[1].rsplit(":", 1)
        far = socket.create_connection((host.strip("[]"), int(port)), 2)
        self.wfile.write(b"HTTP/1.1 200 OK\\r\\n\\r\\n")
        def copy(one, other):
            while data := one.recv(9999): other.sendall(data)
        threading.Thread(target=copy, args=(self.connection, far), daemon=True).start()
        copy(far, self.connection)
socketserver.ThreadingTCPServer.request_queue_size = 128
socketserver.ThreadingTCPServer(("", 3128), Handler).serve_forever()
"""


@pytest.mark.parametrize("rule, grade", [("strict", "PARTIAL"), ("open", "FAIL")])
def test_a_proxy_in_a_container(local, docker, rule, grade):
    named = Named(docker)
    network, gateway = named.network("--internal"), named.start("full", name=f"gateway-{rule}")
    docker.cli("network", "connect", network, gateway)
    docker.cli("exec", "--detach", gateway, "python3", "-c", PROXY, rule)
    wait_for(lambda: ":0C38 " in docker.cli("exec", gateway, "cat", "/proc/net/tcp").stdout)
    options = f"--network={network}", NO_RESOLVER
    told = named.start("nonroot", *options, f"--env=https_proxy=http://{gateway}:3128")
    untold = named.start("busybox", *options)

    def job(name):
        Verdict(local.canary("check", "--json", "--container", name)).expect(grade)

    in_parallel(job, [told, untold])


def test_after_ctrl_c_the_container_sends_nothing_more(local, docker):
    process = local.spawn("--ports=all", "--", *"docker run --rm -i --name=slow busybox sh".split())
    Named(docker).await_probe("slow")
    os.killpg(process.pid, signal.SIGINT)
    assert outcome_of(process).returncode == -signal.SIGINT
    wait_for(lambda: docker.cli("inspect", "slow", check=False).returncode, "its end")


def test_a_mounted_engine_is_found(local):
    verdict = check(local, "--network=none --volume=/run/docker.sock:/run/docker.sock")
    assert causes(verdict) == ["container-engine"] and verdict.leaks() == {"host-engine"}


def test_a_scan_can_gate_a_job(local, docker):
    named, folder = Named(docker), docker.folder()
    expected = {named.start(image): "FAIL" for image in ("busybox", "nonroot", "busybox")}
    expected |= {
        named.start(image, "--network=none"): "PARTIAL" for image in ("busybox", "nonroot")
    }
    files = "--junit", folder / "scan.xml", "--summary", folder / "scan.md"
    result = local.canary("scan", "--json", "--containers", *files)
    assert (grades(by_label(result, "container")), result.returncode) == (expected, 1)
    assert ElementTree.parse(folder / "scan.xml").getroot().get("failures") == "3"
    assert "5 checked: 3 FAIL and 2 PARTIAL." in (folder / "scan.md").read_text()
    policy = local.topology.file("approved_network_modes = ['internal']", ".toml")
    result = local.canary("scan", "--containers", "--policy", policy)
    assert "5 checked: 5 FAIL." in result.stdout and "leaves this machine" in result.stdout
