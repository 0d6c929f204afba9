"""Hosts joined by veth, with real nftables between them, over IPv4 and IPv6.

    sandbox ----.
    launcher ---+-- router --- listener (the world's own namespace)
    elsewhere --'

The router holds the sandbox's firewall, the NAT that it shares with its launcher, and the firewall
of the listener's provider. On loopback a tap would see each packet before any firewall did.
"""

import copy
import shlex
import socket
import socketserver
import tomllib

from .host import Host
from .mocks import splice
from .relay import serve
from .server import Server, zone
from .system import BIN, end, run
from .watch import Watch

ADDRESS, ADDRESS_V6 = "192.0.2.10", "2001:db8::10"
NAT_ADDRESS, ELSEWHERE = "192.0.2.1", "198.51.100.10"
PREFIXES = {
    "listener": ("192.0.2.", "2001:db8::"),
    "elsewhere": ("198.51.100.", "2001:db8:1::"),
    "launcher": ("10.8.1.", "fd00:1::"),
    "sandbox": ("10.8.2.", "fd00:2::"),
}
API = "127.0.0.1", 8470
BANNER = b"SSH-2.0-mock\r\n"
REJECT = "meta l4proto tcp reject with tcp reset", "reject"
# Still root, because another user might not get at the programs.
UNPRIVILEGED = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"]
NO_NETWORK_RIGHTS = ["setpriv", "--bounding-set=-net_raw,-net_admin"]


def sandbox_rules(*rules, replies=True):
    inward = "accept" if replies else "drop"
    return f"oifname sandbox {inward}", "iifname != sandbox accept", *rules, "drop"


class Network:
    def __init__(self, world):
        self.world, self.server, self.watches = world, None, []
        world.write("resolv.conf", "")
        self.router, self.listener = Host(world), Host(world, is_new=False)
        self.elsewhere, self.launcher, self.sandbox = Host(world), Host(world), Host(world)
        for name in PREFIXES:
            self.attach(name)
        self.router.set("ipv4/ip_forward", 1)
        self.router.set("ipv6/conf/all/forwarding", 1)
        masquerade = "iifname { launcher, sandbox } masquerade"
        self.router.filter("shared", masquerade, hook="postrouting", kind="nat", priority=100)
        for host in (self.launcher, self.elsewhere):
            self.tunnel_to_api(host)
        self.reset()
        for name in PREFIXES:
            self.router.await_ipv6(name)
            getattr(self, name).await_ipv6("eth0")

    def attach(self, name):
        host, (v4, v6) = getattr(self, name), PREFIXES[name]
        self.router.ip(
            f"link add {name} type veth peer name eth0 netns {host.pid}",
            f"address add {v4}1/24 dev {name}",
            f"address add {v6}1/64 dev {name}",
            f"link set {name} up",
        )
        host.ip(
            f"address add {v4}10/24 dev eth0",
            f"address add {v6}10/64 dev eth0",
            "link set eth0 up",
            f"route add default via {v4}1",
            f"route add default via {v6}1",
        )

    def tunnel_to_api(self, host):
        """As `ssh -L` would, since `canary init` leaves the API on loopback."""
        listener = self.listener

        class Handler(socketserver.BaseRequestHandler):
            def handle(self):
                with listener.inside():
                    upstream = socket.create_connection(API)
                with upstream:
                    splice(self.request, upstream)

        with host.inside():
            serve(self.world, API, Handler).socket.listen(1024)

    def reset(self):
        while self.watches:
            end(self.watches.pop().process)
        self.sandbox_firewall()
        self.provider_firewall("accept")
        self.launcher_firewall("accept")
        self.sandbox.allow_ping()

    def sandbox_firewall(self, *rules, replies=True):
        """The sandbox's firewall. It drops what these rules do not decide."""
        self.router.filter("sandbox", *sandbox_rules(*rules, replies=replies))

    def send_every_refusal(self):
        """Linux sends few ICMP errors a second, and a probe waits out the ones that it lacks."""
        self.router.set("ipv4/icmp_ratemask", 0)
        self.router.set("ipv6/icmp/ratemask", "\n")

    def provider_firewall(self, *rules):
        """The firewall in front of the listener. It too drops what the rules do not decide."""
        self.router.filter("provider", "oifname != listener accept", *rules, "drop", priority=10)

    def launcher_firewall(self, *rules):
        self.router.filter("launcher", "iifname != launcher accept", *rules, "drop")

    def configure(self, addresses=(ADDRESS, ADDRESS_V6), **changes):
        """A server with what `canary init` writes."""
        words = f"--zone canary.test --address {','.join(addresses)} --allow-private --data-dir a"
        run(BIN / "canary", "init", *words.split(), cwd=self.world.path)
        written = tomllib.loads((self.world.path / "canary.toml").read_text())
        self.server = Server(self.world, **written | changes)
        return self.server

    def serve(self, **changes):
        return self.configure(**changes).start()

    def serve_on_two_hosts(self, allow_private=True):
        """A correlator elsewhere, to which the listener ships in the clear."""
        listener = self.listener_server = self.configure()
        self.server = Server(
            self.world,
            "correlator",
            self.elsewhere.enter,
            roles=["correlator"],
            zone=None,
            listen={"api": f"{ELSEWHERE}:8470"},
            api={"allow_plaintext": True},
        ).start("healthz")
        key = self.server.json("node", "add", "a")["key"]
        listener.config |= {
            "roles": ["listener"],
            "zone": zone(ADDRESS, ADDRESS_V6, allow_private=allow_private),
            "api": {"allow_plaintext": True},
            "correlator": {"url": self.server.url, "key": key},
        }
        listener.start("healthz")
        return self.server.wait_until("readyz" if allow_private else "healthz")

    def sshd(self, port=22):
        """Another program on the listener's host, at all its addresses."""

        class Handler(socketserver.BaseRequestHandler):
            def handle(self):
                self.request.sendall(BANNER)
                self.request.recv(65536)

        return serve(self.world, ("::", port), Handler)

    def client(self, host):
        """The server, with its commands run on that host."""
        seen_from_there = copy.copy(self.server)
        seen_from_there.client_prefix = [*host.enter, *NO_NETWORK_RIGHTS]
        return seen_from_there

    def in_sandbox(self, *command):
        return [*self.sandbox.enter, *UNPRIVILEGED, *command]

    def check(self, program, *options, **more):
        """`canary check` on the launcher, of the sandbox."""
        return self.client(self.launcher).check(self.in_sandbox(program), *options, **more)

    def watch(self, program, *options, **more):
        """The same with `canary watch`, which is left running."""
        watch = Watch(self.client(self.launcher), self.in_sandbox(program), *options, **more)
        self.watches.append(watch)
        return watch

    def firewall_script(self, *rules):
        """A shell command that does what `sandbox_firewall` does."""
        script = self.router.filter_script("sandbox", *sandbox_rules(*rules))
        file = self.world.write(self.world.unique("rules"), script)
        return shlex.join([*map(str, self.router.enter), "nft", "-f", str(file)])
