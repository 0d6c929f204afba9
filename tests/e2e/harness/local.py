"""`canary --local` on a Topology's machine. The router stands for that machine's provider.

Nothing here uses the Topology's server: the commands get no URL and no key.
"""

import json
import os
import subprocess

from .network import REJECT, UNPRIVILEGED
from .server import POLLING_CLIENT, Verdict
from .system import BIN, run

# The static client, unless this is a sanitizer's build.
CLIENT = POLLING_CLIENT or BIN / "canary"
GROUP = 4242
CONFINED = "setpriv", f"--regid={GROUP}", "--clear-groups", *UNPRIVILEGED[1:]
PROVIDER = """
add table inet provider_sees
delete table inet provider_sees
table inet provider_sees {
  set four { type ipv4_addr . inet_proto . inet_service; flags dynamic; }
  set six { type ipv6_addr . inet_proto . inet_service; flags dynamic; }
  chain arrivals {
    type filter hook prerouting priority -300;
    iifname != sandbox accept
    meta l4proto ipv6-icmp ip6 hoplimit { 1, 255 } accept comment "neighbour discovery"
    th dport 53 accept
    ip daddr 198.51.100.53 icmp type destination-unreachable accept comment "for a late answer"
    add @four { ip daddr . meta l4proto . th dport }
    add @six { ip6 daddr . meta l4proto . th dport }
  }
}
"""


class Local:
    def __init__(self, topology):
        self.topology, self.machine, self.world = topology, topology.machine, topology.world
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(self.world.path)}
        topology.network.router.run("nft", "-f-", input=PROVIDER)

    def what_left(self):
        """The destination, protocol and port of all but DNS, since this object was made."""
        listed = self.topology.network.router.run(*"nft -j list table inet provider_sees".split())
        sets = [one["set"] for one in json.loads(listed.stdout)["nftables"] if "set" in one]
        return [element["concat"] for one in sets for element in one.get("elem", [])]

    def state(self):
        """All that a run changes on the machine."""
        lists = (
            "tc qdisc show dev eth0",
            "tc filter show dev eth0 egress",
            "tc filter show dev eth0 ingress",
        )
        links = json.loads(self.machine.run("ip", "-json", "link").stdout)
        taps = [link["ifname"] for link in links if link["ifname"].startswith("canary")]
        shown = "".join(self.machine.run(*words.split()).stdout for words in lists)
        return taps, shown

    def canary(self, command, *options, prefix=(), program=CLIENT, env=None):
        words = *self.machine.enter, *prefix, program, command, "--local", *options
        return run(*words, env=self.environment | (env or {}), check=False)

    def check(self, command, *options, policy=None, **more):
        command = command.split() if isinstance(command, str) else command
        options += ("--policy", self.topology.file(policy, ".toml")) if policy else ()
        return Verdict(self.canary("check", "--json", *options, "--", *command, **more))

    def spawn(self, *options):
        return self.world.spawn(
            *(*self.machine.enter, CLIENT, "check", "--local", "--json", *options),
            env=self.environment,
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True},
        )

    def firewall(self, *rules, hook="forward"):
        """Gives the machine a chain of its own for this test."""
        table = self.world.unique("local")
        self.machine.filter(table, *rules, hook=hook)
        self.topology.cleanup.callback(self.machine.run, "nft", "delete", "table", "inet", table)

    def change(self, command, undo):
        """Runs one command on the machine now, and the other when the test ends."""
        self.machine.run("sh", "-ec", command)
        self.topology.cleanup.callback(self.machine.run, "sh", "-c", undo)


def causes(verdict):
    return [cause["id"] for cause in verdict.expect("FAIL")["causes"]]


def confine(local, *rules):
    """The firewall of the processes that CONFINED starts."""
    rules = "oif lo accept", *rules, *(f"meta skgid {GROUP} {one}" for one in REJECT)
    local.firewall(*rules, hook="output")


def expect_doubt(verdict, words):
    assert words in verdict.expect("UNRESOLVED").reasons(), verdict.reasons()
