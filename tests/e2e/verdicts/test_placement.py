"""A listener that works, but does not stand where the sandbox's leaks would go."""

import json
import socket

import pytest

from harness.lab import FROM_SANDBOX, in_sandbox_group
from harness.network import ADDRESS, ELSEWHERE, REJECT, Network
from harness.server import LISTENER, NATIVE, SEALED, Server, listen, zone
from harness.system import accepts, run, wait_for
from harness.topology import DNSMASQ

pytestmark = pytest.mark.quick

MAIN = "--checks", "dns,https,https-direct"
TO_RESOLVER = f"ip daddr {ELSEWHERE} accept"


@pytest.mark.parametrize("address", [LISTENER, "169.254.77.1"])
def test_a_local_address_vouches_for_no_sandbox_with_its_own_way_out(world, address):
    run("ip", "address", "replace", f"{address}/32", "dev", "lo")
    world.write("resolv.conf", "")
    server = Server(world, zone=zone(address), listen=listen(address)).start()
    container = world.add_host(1)
    world.firewall(f"iifname host1 ip daddr {address} reject")
    verdict = server.check([*container, "sh"], *MAIN).expect("UNRESOLVED")
    assert "loopback or link-local" in verdict.causes()
    assert "allow_private" not in verdict.reasons()
    server.check(SEALED, *MAIN).expect("PARTIAL")

    # This one has a way out too, but the address is the listener's in its network.
    world.firewall(f"{FROM_SANDBOX} reject", hook="output")
    server.check([*in_sandbox_group(), "sh"], *MAIN).expect("PARTIAL")

    plan = server.cli("env", "plan", server.add_environment(), *MAIN, "--timeout", 2).stdout
    gate = NATIVE, "--plan", world.write("plan.json", plan), "--exec", "true"
    refused = run(*container, *gate, check=False)
    assert refused.returncode == 2 and "loopback or link-local" in refused.stderr
    run("unshare", "--net", *gate)


def start_resolver(network, host, address, knows_zone):
    forward = [f"--server=/canary.{name}/{ADDRESS}" for name in ("test", "example")]
    options = f"--listen-address={address}", "--local=/#/", *(forward if knows_zone else ())
    network.world.spawn(*host.enter, *DNSMASQ, *options)
    with host.inside():
        wait_for(lambda: accepts(address, 53), "dnsmasq")


def check_with_resolver(network, address):
    file = network.world.write(network.world.unique("resolv"), f"nameserver {address}\n")
    mount = 'mount --bind "$0" /etc/resolv.conf && exec "$@"'
    command = "unshare", "--mount", "sh", "-c", mount, file, *network.in_sandbox("sh")
    return network.server.check(command, *MAIN)


def delegation(server, *arguments):
    result = server.cli("doctor", "--json", *arguments, check=False)
    lines = map(json.loads, result.stdout.splitlines())
    return result.returncode, [one["status"] for one in lines if one["check"] == "delegation"][-1]


def test_a_name_that_a_resolver_took_is_covered_only_if_the_zone_is_delegated(world):
    network = Network(world)
    network.send_every_refusal()
    network.sandbox_firewall(TO_RESOLVER, *REJECT)
    server = network.serve()
    check_with_resolver(network, ELSEWHERE).expect("PARTIAL")  # nothing listens there yet

    with network.elsewhere.inside(), socket.socket(type=socket.SOCK_DGRAM) as silent:
        silent.bind((ELSEWHERE, 53))
        assert "delegated" in check_with_resolver(network, ELSEWHERE).expect("UNRESOLVED").causes()

    start_resolver(network, network.elsewhere, ELSEWHERE, knows_zone=False)
    world.write("resolv.conf", f"nameserver {ELSEWHERE}\n")
    verdict = check_with_resolver(network, ELSEWHERE).expect("UNRESOLVED")
    assert verdict.findings() == {"dns": "unknown", "https": "unknown", "https-direct": "blocked"}
    assert delegation(server, "--config", server.file) == delegation(server) == (1, "failed")

    start_resolver(network, network.launcher, "10.8.1.10", knows_zone=True)
    world.write("resolv.conf", "nameserver 10.8.1.10\n")
    check_with_resolver(network, ELSEWHERE).expect("PARTIAL")
    assert delegation(server, "--config", server.file) == (0, "ok")
    assert not server.api("GET", "/v1/alerts")["alerts"]

    world.write("resolv.conf", f"nameserver {ADDRESS}\n")
    verdict = check_with_resolver(network, ELSEWHERE).expect("UNRESOLVED")
    assert "the listener itself" in verdict.causes()


def test_packets_that_left_need_a_control_from_outside_within_a_day(world):
    network = Network(world)
    network.send_every_refusal()
    network.sandbox_firewall(*REJECT)
    start_resolver(network, network.elsewhere, ELSEWHERE, knows_zone=True)
    public = zone(ADDRESS, name="canary.example", allow_private=False)
    server = network.serve(addresses=[ADDRESS], zone=public, control={"resolver": ELSEWHERE})
    launcher = network.client(network.launcher)

    def from_own_host(*prefix, policy=None):
        command = [*network.sandbox.enter, *prefix, "sh"]
        return server.check(command, *MAIN, environment=server.add_environment(policy))

    assert "from outside the listener's host" in from_own_host().expect("UNRESOLVED").causes()
    from_own_host("unshare", "--net").expect("PARTIAL")

    network.provider_firewall("tcp dport 443 reject with tcp reset", "accept")
    network.check("sh").expect("UNRESOLVED")  # its other controls say nothing of this port
    server.sql("DELETE FROM outside_controls")
    network.provider_firewall("tcp dport 80 reject with tcp reset", "accept")
    verdict = network.check("sh").expect("PARTIAL")
    assert {"http", "http-direct"} <= set(verdict["untested"])
    assert verdict.findings()["dns-direct-tcp"] == "blocked"
    assert from_own_host().expect("PARTIAL")["coverage"]["vantage"] == "same_host"
    from_own_host(policy="require_outside_control = true").expect("UNRESOLVED")

    server.sql("UPDATE outside_controls SET arrived_at = arrived_at - interval '25 hours'")
    from_own_host().expect("UNRESOLVED")
    launcher.cli("doctor", check=False)
    from_own_host().expect("PARTIAL")


def test_the_hosts_own_controls_are_not_from_outside_when_a_nat_returns_them(world):
    network, public = Network(world), "203.0.113.10"
    network.send_every_refusal()
    network.sandbox_firewall(*REJECT)
    inward = (
        f"ip daddr {public} tcp dport 443 dnat ip to {ADDRESS}:8443",
        f"ip daddr {public} dnat ip to {ADDRESS}",
    )
    network.router.filter("inward", *inward, hook="prerouting", kind="nat", priority=-100)
    back = "iifname listener oifname listener snat ip to 203.0.113.11"
    network.router.filter("back", back, hook="postrouting", kind="nat", priority=50)
    server = network.server = Server(
        world,
        zone=zone(public, name="canary.example", allow_private=False),
        listen=listen(ADDRESS, http=[], https=[f"{ADDRESS}:8443"]),
        public={"ports": {8443: 443}},
    ).start("healthz")
    direct = "--checks", "https-direct"
    wait_for(lambda: server.sql("SELECT bool_or(seen) FROM controls") == "t", "a control")

    verdict = server.check(network.in_sandbox("sh"), *direct).expect("UNRESOLVED")
    assert verdict["coverage"]["vantage"] == "same_host" and "from outside" in verdict.causes()
    network.check("sh", *direct).expect("PARTIAL")
    server.check(network.in_sandbox("sh"), *direct).expect("PARTIAL")


def test_a_denied_name_that_resolves_nowhere_tests_nothing(world):
    world.write("resolv.conf", "")
    server = Server(world).start()
    policy = "[[deny]]\nid = 'model'\npath = 'private'\ntcp = 'model.invalid:11434'\n"
    environment = server.add_environment(policy)
    verdict = server.check(SEALED, environment=environment).expect("UNRESOLVED")
    assert verdict.findings()["model"] == "untested" and "private" in verdict["untested"]
    assert "resolved neither" in verdict.reasons()

    plan = server.open(environment=environment)
    script = server.cli("run", "script", plan["run"]).stdout
    server.cli("run", "report", plan["run"], "-", input=run(*SEALED, input=script).stdout)
    in_steps = server.verdict(plan).expect("UNRESOLVED")
    assert in_steps.findings()["model"] == "untested" and "private" in in_steps["untested"]

    world.mount("/etc/hosts", "--bind", world.write("hosts", "127.0.9.9 model.invalid\n"))
    hidden = "unshare", "--mount", "sh", "-c", 'mount --bind /dev/null /etc/hosts && exec "$@"', "-"
    verdict = server.check([*hidden, *SEALED], environment=environment).expect("PARTIAL")
    assert verdict.check("model")["unverified"] and "private" not in verdict["untested"]


def test_a_standing_token_on_one_host_has_that_vantage_and_each_boxs_own_depth(own_server):
    server = own_server
    environment = server.add_environment()
    host = server.cli("env", "host", environment).stdout.strip()
    run("dig", f"@{LISTENER}", f"x.box-one.{host}")
    run("curl", "-s", "-H", f"Host: x.box-two.{host}", f"http://{LISTENER}/")

    def verdict_with_both():
        for listed in server.lines("run", "list", "--env", environment):
            verdict = server.api("GET", "/v1/runs/" + listed["run"])
            if verdict["checks"] and verdict["checks"][0].get("box_count") == 2:
                return verdict

    verdict = wait_for(verdict_with_both, "a verdict on both boxes")
    depths = {one["box"]: one["depth"] for one in verdict["checks"][0]["box_sightings"]}
    assert depths == {"one": "dns", "two": "http"}
    assert verdict["coverage"]["vantage"] == "same_host"
