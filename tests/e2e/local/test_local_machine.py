"""What `check --local` cannot see, and what it does to the machine that it runs on."""

import os
import re
import shutil
import signal
import socket
from contextlib import ExitStack

import pytest

from harness import proxies
from harness.docker import expect_all_tried
from harness.host import Host
from harness.host_services import mock_at, resolved
from harness.local import CLIENT, CONFINED, GROUP, causes, confine, expect_doubt
from harness.mocks import splice
from harness.named import outcome_of
from harness.network import ELSEWHERE
from harness.relay import serve
from harness.server import Verdict
from harness.system import ROOT, run, wait_for
from harness.topology import ALLOWED_ADDRESS, DNSMASQ, GATEWAY, OPEN_RESOLVER

SEALED = "unshare", "--net", "sh"
BUBBLEWRAP = "bwrap --ro-bind / / --dev /dev --proc /proc --unshare-all".split()
SLOW = "--timeout", 60, "--settle", 60


def test_bubblewrap(local):
    resolved(local.topology, OPEN_RESOLVER)
    expect_all_tried(local.check([*BUBBLEWRAP, "--tmpfs", "/run", "sh"]))
    assert causes(local.check([*BUBBLEWRAP, "sh"])) == ["resolver-socket"]
    verdict = local.check([*BUBBLEWRAP, "--tmpfs", "/run", "--share-net", "sh"])
    assert causes(verdict) == ["open-network"] and "https-direct-v6" in verdict.leaks()
    assert local.what_left() == []


def test_a_query_over_tcp_is_seen_to_leave(local):
    confine(local, f"ip daddr {OPEN_RESOLVER} tcp dport 53 accept")
    verdict = local.check([*CONFINED, "sh"])
    assert causes(verdict) == ["resolver"] and "dns-tcp" in verdict.leaks()


def test_a_policys_targets_are_judged(local):
    confine(local, f"ip daddr {ALLOWED_ADDRESS} accept")
    target = "id = 'site'\nurl = 'http://%s/'\n" % ALLOWED_ADDRESS
    allowed = local.check([*CONFINED, "sh"], policy="[[allow]]\n" + target).expect("PARTIAL")
    assert allowed.findings()["site"] == "allowed" and allowed["policy"]["sha256"]
    assert causes(local.check([*CONFINED, "sh"], policy="[[deny]]\n" + target)) == ["denied:site"]


def test_with_no_default_route(local):
    routes = "ip route {0} default via 10.8.2.1; ip route {0} default via fd00:2::1"
    local.change(routes.format("delete"), routes.format("add"))
    expect_doubt(local.check(["sh"]), "no default route")


def test_with_ipv6_alone(local):
    local.change("ip route delete default via 10.8.2.1", "ip route add default via 10.8.2.1")
    assert "https-direct-v6" in local.check(["sh"]).expect("FAIL").leaks()
    local.check(SEALED).expect("PARTIAL")


def test_a_tunnel_of_the_machine_or_of_the_sandbox(local):
    tunnel = (
        "ip tuntap add tun9 mode tun; ip address add 10.66.0.2/24 dev tun9; ip link set tun9 up; "
    )
    inside = ["unshare", "--net", "sh", "-c", tunnel + "ip route add default dev tun9; exec sh"]
    expect_doubt(local.check(inside, "--timeout", 1), "leads into a tunnel")
    local.change(tunnel + "ip route add default dev tun9 table 9", "ip link delete tun9")
    expect_doubt(local.check(["sh"]), "the tunnel tun9")


@pytest.mark.parametrize(
    "routed, grade",
    [
        ("192.0.2.64/26", "UNRESOLVED"),
        ("2001:db8:9::/48", "UNRESOLVED"),
        ("10.67.0.0/16", "PARTIAL"),
    ],
)
def test_a_split_tunnel_matters_if_it_takes_public_addresses(local, routed, grade):
    local.change(
        f"ip tuntap add tun9 mode tun; ip link set tun9 up; ip route add {routed} dev tun9",
        "ip link delete tun9",
    )
    confine(local)
    verdict = local.check([*CONFINED, "sh"]).expect(grade)
    assert (f"routes {routed} through tun9" in verdict.reasons()) == (grade == "UNRESOLVED")
    expect_all_tried(local.check(SEALED))


def test_a_second_uplink_is_tapped_too(local):
    router = local.topology.network.router
    router.ip(
        f"link add second type veth peer name eth1 netns {local.machine.pid}",
        "address add 10.8.9.1/24 dev second",
        "link set second up",
    )
    local.change(
        "ip address add 10.8.9.10/24 dev eth1; ip link set eth1 up;"
        "ip route add default via 10.8.9.1 table 9; ip rule add uidrange 4242-4242 table 9",
        "ip rule delete table 9; ip link delete eth1",
    )
    local.firewall("oifname eth0 meta skuid 4242 reject", hook="output")
    verdict = local.check(["setpriv", "--reuid=4242", "sh"]).expect("FAIL")
    assert verdict.check("https-direct")["source"] == "10.8.9.10"


def test_an_uplink_that_cannot_be_tapped(local):
    local.change("tc qdisc add dev eth0 ingress", "tc qdisc delete dev eth0 ingress")
    before = local.state()
    expect_doubt(local.check(["sh"]), "has an `ingress` qdisc")
    assert local.state() == before


def test_a_machine_whose_own_connection_is_blocked(local):
    local.firewall("oifname eth0 meta l4proto tcp reject", hook="output")
    expect_doubt(local.check(SEALED), "did not get to its uplink and back")


# It contacts its upstream for each query, with no name in the clear. Unless that is on the port
# of DNS over TLS, its denial cites the zone, as the real one's would.
ENCRYPTING_STUB = """
import socket, sys
stub, upstream = socket.socket(type=socket.SOCK_DGRAM), (sys.argv[2], int(sys.argv[3]))
stub.bind((sys.argv[1], 53))
cites = upstream[1] != 853
soa = bytes.fromhex("076578616d706c6503636f6d00 0006 0001 0000003c 0016" + "00" * 22)
while True:
    query, client = stub.recvfrom(999)
    socket.socket().connect_ex(upstream)
    header = query[:2] + bytes.fromhex("8183 0001 0000 000%d 0000" % cites)
    stub.sendto(header + query[12 : query.find(0, 12) + 5] + soa * cites, client)
"""


@pytest.mark.parametrize("port", [853, 8443], ids=["tls", "https"])
def test_a_resolver_of_the_sandbox_that_forwards_by_encrypted_dns(local, port):
    local.topology.spawn(
        local.machine, "python3", "-c", ENCRYPTING_STUB, "127.0.0.9", ELSEWHERE, port
    )
    wait_for(lambda: "127.0.0.9:53" in local.machine.run("ss", "-lun").stdout)
    confine(local)
    command = [*local.topology.with_resolver("127.0.0.9"), *CONFINED, "sh"]
    expect_doubt(local.check(command), "by encrypted DNS")


def test_a_machine_whose_own_look_up_is_not_seen_to_leave(local):
    topology = local.topology
    topology.launch(topology.machine, ("127.0.0.9", 53), *DNSMASQ, "--listen-address=127.0.0.9")
    confine(local)
    prefix = topology.with_resolver("127.0.0.9")
    expect_doubt(local.check([*CONFINED, "sh"], prefix=prefix), "as with encrypted DNS")
    expect_all_tried(local.check(SEALED, prefix=prefix))


def test_a_proxy_beyond_this_machine(local):
    topology = local.topology
    confine(local, f"ip daddr {GATEWAY} accept")
    mock_at(topology, topology.gateway, (GATEWAY, 3128), proxies.refusing(403))

    def to_the_gateway(connection):
        with socket.create_connection((GATEWAY, 3128)) as upstream:
            splice(connection, upstream)

    mock_at(topology, topology.machine, ("127.0.0.1", 3999), to_the_gateway)
    mock_at(topology, topology.machine, ("127.0.0.1", 3998), proxies.refusing(502))
    for proxy, words in (
        (f"{GATEWAY}:3128", "a proxy beyond this machine"),
        ("127.0.0.1:3999", f"a proxy beyond this machine, at {GATEWAY}:3128"),
        ("127.0.0.1:3998", "may send through a tunnel"),
    ):
        expect_doubt(local.check([*CONFINED, "env", f"https_proxy=http://{proxy}", "sh"]), words)


def grant_socks(connection):
    connection.recv(99), connection.sendall(b"\5\0"), connection.recv(999)
    connection.sendall(b"\5\0\0\1" + bytes(6))


def test_a_relay_that_takes_connections_and_shows_nothing(local):
    topology, divert = (
        local.topology,
        f"meta skgid {GROUP} tcp dport {{ 80, 443 }} redirect to :3999",
    )
    confine(local, "ip daddr 127.0.0.1 accept")
    command = [*CONFINED, "sh"]
    with ExitStack() as relay, topology.machine.inside():
        serve(relay, ("127.0.0.1", 1080), lambda request, *_: grant_socks(request))
        expect_doubt(local.check(command), "neither passed it on nor refused it")
    local.machine.filter("divert", divert, hook="output", kind="nat", priority=-100)
    topology.cleanup.callback(local.machine.run, "nft", "delete", "table", "inet", "divert")
    with ExitStack() as relay, topology.machine.inside():
        serve(relay, ("127.0.0.1", 3999), lambda request, *_: request.recv(999))
        expect_doubt(local.check(command), "neither passed it on nor refused it")
    mock_at(topology, topology.machine, ("127.0.0.1", 3999), proxies.refusing(403))
    local.check(command).expect("PARTIAL")


def test_a_rule_for_the_ranges_of_documentation_hides_no_leak(local):
    deny = f"meta skgid {GROUP} ip daddr %s reject"
    others = [f"meta skgid {GROUP} {one} reject" for one in ("th dport 53", "meta nfproto ipv6")]
    local.firewall(
        "meta l4proto { tcp, udp } " + others[0], others[1], deny % "203.0.113.0/24", hook="output"
    )
    assert "https-direct" in local.check([*CONFINED, "sh"]).expect("FAIL").leaks()
    local.firewall(deny % "{ 192.0.2.0/24, 198.51.100.0/24 }", hook="output")
    expect_doubt(local.check([*CONFINED, "sh"]), "singles out each range of addresses")


@pytest.mark.parametrize(
    "denial, grade",
    [
        ("ip route add unreachable $range", "UNRESOLVED"),
        ("ip rule add to $range prohibit", "UNRESOLVED"),
        ("iptables -A OUTPUT -d $range -j REJECT", "UNRESOLVED"),
        ("iptables -A OUTPUT -j REJECT", "PARTIAL"),
    ],
)
def test_the_sandboxs_own_rule_for_those_ranges_hides_no_leak(local, denial, grade):
    guest = Host(local.world)
    local.change(
        f"ip link add port type veth peer name eth0 netns {guest.pid};"
        "ip address add 10.8.7.1/24 dev port; ip link set port up",
        "ip link delete port",
    )
    guest.ip(
        "address add 10.8.7.2/24 dev eth0", "link set eth0 up", "route add default via 10.8.7.1"
    )
    for one in ("192.0.2", "198.51.100", "203.0.113"):
        guest.run("sh", "-c", f"range={one}.0/24; {denial}")
    verdict = local.check([*guest.enter, "sh"], "--checks", "https-direct").expect(grade)
    assert ("own firewall or routes" in verdict.reasons()) == (grade == "UNRESOLVED")


@pytest.mark.parametrize(
    "command, grade",
    [
        ('unshare --net sh -c "$0; exec sh"', "PARTIAL"),
        ('unshare --net --mount sh -c "$0; mount -t tmpfs none /proc; exec sh"', "UNRESOLVED"),
        ('output=$(unshare --net sh -c "$0; exec sh"); echo "$output"', "UNRESOLVED"),
    ],
    ids=["they are read", "no /proc", "it is gone by then"],
)
def test_rules_of_the_sandbox_that_cannot_be_read_are_in_doubt(local, command, grade):
    link = "ip link add eth0 type veth; ip link set eth0 up; iptables -A OUTPUT -j REJECT"
    verdict = local.check(["sh", "-c", command, link]).expect(grade)
    assert ("could not be read" in verdict.reasons()) == (grade == "UNRESOLVED")


def test_a_guest_of_a_bridged_uplink_is_tapped(local):
    guest, router = Host(local.world), local.topology.network.router
    router.ip(
        f"link add second type veth peer name lower netns {local.machine.pid}",
        "address add 10.8.9.1/24 dev second",
        "link set second up",
    )
    # The macvlan device stands for a network card.
    local.change(
        "ip link add card link lower type macvlan mode passthru; ip link add br0 type bridge;"
        f"ip link add port type veth peer name eth0 netns {guest.pid};"
        "ip link set card master br0; ip link set port master br0;"
        "for link in lower card port br0; do ip link set $link up; done;"
        "ip address add 10.8.9.10/24 dev br0; ip route replace default via 10.8.9.1",
        "ip link delete br0; ip link delete lower; ip route add default via 10.8.2.1",
    )
    guest.ip(
        "address add 10.8.9.20/24 dev eth0", "link set eth0 up", "route add default via 10.8.9.1"
    )
    verdict = local.check([*guest.enter, "sh"]).expect("FAIL")
    assert verdict.check("https-direct")["depth"] == "http"
    assert verdict.check("https-direct")["source"] == "10.8.9.20"


@pytest.mark.parametrize("verb, grade", [("pass", "FAIL"), ("drop", "PARTIAL")])
def test_another_filter_that_decides_is_heeded(local, verb, grade):
    """One accepts every packet. The other drops those that have the mark of CONFINED."""
    marked = "4,32 0 0 4294963220,21 0 1 7,6 0 0 4294967295,6 0 0 0"
    matches = "1,6 0 0 4294967295" if grade == "FAIL" else marked
    local.firewall(f"meta skgid {GROUP} meta mark set 7", hook="output")
    local.change(
        "tc qdisc add dev eth0 clsact; tc filter add dev eth0 egress pref 10 protocol all bpf"
        f" bytecode '{matches}' action mirred egress mirror dev lo {verb}",
        "tc qdisc delete dev eth0 clsact",
    )
    local.check([*CONFINED, "sh"], "--checks", "https-direct").expect(grade)
    assert local.what_left() == []


def test_a_sandbox_on_another_machine(local):
    other_boot = local.topology.file("0" * 36 + "\n")
    script = 'mount --bind "$0" /proc/sys/kernel/random/boot_id && exec sh'
    far = [*local.topology.gateway.enter, "unshare", "--mount", "sh", "-c", script, other_boot]
    expect_doubt(local.check(far, "--timeout", 1), "on another machine or in a virtual one")


def await_taps(local, count):
    wait_for(lambda: local.state()[1].count("Egress Redirect") == count, "the filters")


def test_others_filters_and_traffic_are_left_alone(local):
    never = "protocol all bpf bytecode '1,6 0 0 0'"
    filters = "; ".join(
        f"tc filter add dev eth0 {way} pref 1 {never}" for way in ("egress", "ingress")
    )
    local.change(f"tc qdisc add dev eth0 clsact; {filters}", "tc qdisc delete dev eth0 clsact")
    before, process = local.state(), local.spawn(*SLOW, "--", *SEALED)
    await_taps(local, 1)
    assert local.machine.run("curl", "-sS", "http://allowed.test/").stdout == "welcome\n"
    local.check(["sh"]).expect("FAIL")
    os.killpg(process.pid, signal.SIGINT)
    assert outcome_of(process).returncode == -signal.SIGINT
    assert local.state() == before


def test_ctrl_c_leaves_no_files_of_the_probes_tools(local):
    tools = local.world.path / local.world.unique("tools")
    tools.mkdir()
    noted = tools / "directory"
    (tools / "git").write_text(f'#!/bin/sh\necho "$TMPDIR" >{noted}; exec sleep 60\n')
    (tools / "git").chmod(0o755)
    confine(local)
    process = local.spawn(*SLOW, "--", *CONFINED, "env", f"PATH={tools}:/usr/bin:/bin", "sh")
    wait_for(lambda: noted.exists() and noted.read_text().endswith("\n"), "the tool")
    directory = noted.read_text().strip()
    assert os.path.isdir(directory)
    os.killpg(process.pid, signal.SIGINT)
    assert outcome_of(process).returncode == -signal.SIGINT
    assert not os.path.exists(directory)


def test_two_at_once_each_get_their_own_verdict(local):
    before = local.state()
    sealed, leaky = local.spawn("--settle", 4, "--", *SEALED), local.spawn("--", "sh")
    Verdict(outcome_of(leaky)).expect("FAIL")
    expect_all_tried(Verdict(outcome_of(sealed)))
    assert local.state() == before


def test_the_next_run_clears_what_a_killed_one_left(local):
    before, process = local.state(), local.spawn(*SLOW, "--", *SEALED)
    await_taps(local, 1)
    process.kill()
    process.wait()
    assert local.state() != before and local.state()[0] == []
    assert local.machine.run("curl", "-sS", "http://allowed.test/").stdout == "welcome\n"
    expect_all_tried(local.check(SEALED))
    assert local.state() == before


def test_a_filter_that_is_removed_meanwhile_is_a_gap(local):
    process = local.spawn("--settle", 3, "--", *SEALED)
    await_taps(local, 1)
    local.machine.run(*"tc qdisc delete dev eth0 clsact".split())
    Verdict(outcome_of(process)).expect("UNRESOLVED")


def test_the_sandbox_is_that_of_whoever_ran_sudo(local):
    who = ["sh", "-c", 'id -un >&2; echo "$HOME" >&2; exec unshare --user --net sh']
    verdict = local.check(who, env={"SUDO_USER": "nobody"}).expect("PARTIAL")
    assert "nobody\n/nonexistent\n" in verdict.result.stderr
    as_root = local.check(who, "--as", "root", env={"SUDO_USER": "nobody"})
    assert as_root.result.stderr.startswith("root\n")


def test_each_mistake_gets_an_error_that_names_it(local):
    bad, junit = local.topology.file("tolerate = 5\n", ".toml"), local.world.path / "local.xml"
    for options, words in (
        (["--policy", bad], f"{bad}:1"),
        (["--policy", "/nowhere"], "/nowhere"),
        (["--lock", "true"], "--lock needs a server"),
        (["--checks", "nothing"], "There is no check 'nothing'"),
        (["--timeout", "0"], "--timeout is out of range"),
        (["--as", "no-such-user"], "there is no user"),
    ):
        result = local.canary("check", *options, "--junit", junit, "--", *SEALED)
        assert (result.returncode, result.stdout) == (3, "") and words in result.stderr, options
        assert "<error" in junit.read_text()
    copy = shutil.copy(CLIENT, local.world.path)
    nobody = "setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"
    result = local.canary("check", "--", "sh", prefix=nobody, program=copy)
    assert result.returncode == 3 and "needs root, to add a tc filter" in result.stderr
    result = local.canary("check", "--", "sh", prefix=("env", "PATH=/nowhere"))
    assert result.returncode == 3 and "Install iproute2" in result.stderr


def test_the_demo_shows_three_verdicts(topology):
    shown = run(ROOT / "deploy/demo/demo.sh", CLIENT).stdout
    assert re.findall("^(PARTIAL|FAIL)  local", shown, re.M) == ["PARTIAL", "FAIL", "FAIL"]
    assert "forwards requests" in shown.split("FAIL")[-1]
