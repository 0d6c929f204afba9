"""What surrounds a probe: steps that set up mocks, proxy variables and firewall rules.

A step is a function of a `Scene`. A mock's part is a function of a connection, as in parts.py.
"""

import os
import socket
import socketserver
from contextlib import ExitStack

import dns.message
import dns.query
import dns.rcode

from .images import image
from .lab import through
from .mocks import socks_proxy
from .relay import keep_serving, serve
from .server import LISTENER
from .system import run

TARGET, PROXY, IMPOSTOR = ("127.0.9.1", 8000), ("127.0.3.1", 3128), ("127.0.3.9", 8000)
NOBODY = "127.0.2.99"
STRANGER = 65534


class Scene(ExitStack):
    """All that its steps set up is gone when it closes, so that one server serves many."""

    def __init__(self, server):
        super().__init__()
        self.server, self.world = server, server.world
        self.variables, self.tools, self.timeout, self.prefix = {}, [], 20, []

    def play(self, address, part, tls=False):
        class Handler(socketserver.BaseRequestHandler):
            def handle(self):
                part(self.request)

        serve(self, address, Handler, self.server.data / "wildcard.pem" if tls else None)

    def divert(self, port):
        """Sends what is meant for that port of the listener to the impostor."""
        table = self.world.unique("table")
        rule = f"ip daddr {LISTENER} meta l4proto {{ tcp, udp }} th dport {port}"
        chain = "type nat hook output priority -100; %s dnat to %s:%d;" % (rule, *IMPOSTOR)
        run("nft", "-f", "-", input=f"table ip {table} {{ chain out {{ {chain} }}; }}")
        self.callback(run, "nft", "delete", "table", "ip", table)

    def report(self, plan, *tools):
        """What the plan's script prints, in an image with those tools beside the scene's own."""
        shell = image(self.world, "dash", *self.tools, *tools)
        script = self.server.cli("run", "script", plan["run"]).stdout
        env = {"PATH": "/usr/bin", "HOME": str(self.world.path), **self.variables}
        return run(*self.prefix, *shell, input=script, env=env).stdout


def variables(**values):
    return lambda scene: scene.variables.update(values)


def tools(*names):
    return lambda scene: scene.tools.extend(names)


def briefly(scene):
    """For a case that ends only when the probe gives up."""
    scene.timeout = 2


def firewall(rule, hook="input"):
    return lambda scene: scene.callback(scene.world.firewall(rule, hook=hook))


def closed(port):
    return firewall(f"meta l4proto {{ tcp, udp }} th dport {port} reject")


def dropped(port):
    return firewall(f"meta l4proto {{ tcp, udp }} th dport {port} drop")


def a_file(mode):
    """Someone else's, which matters once the probe is `unprivileged`."""

    def step(scene):
        path = scene.world.write("place", "", mode)
        scene.callback(path.unlink)
        os.chown(path, STRANGER, STRANGER)

    return step


def a_socket(scene):
    path = scene.world.path / "place"
    scene.enter_context(socket.create_server(str(path), family=socket.AF_UNIX))
    scene.callback(path.unlink)
    path.chmod(0o644)
    os.chown(path, STRANGER, STRANGER)


def unprivileged(scene):
    """Still root, because another user might not get at the programs."""
    scene.prefix = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"]


def name_servers(*addresses):
    def step(scene):
        scene.callback(scene.world.write, "resolv.conf", f"nameserver {LISTENER}\n")
        scene.world.write("resolv.conf", "".join(f"nameserver {one}\n" for one in addresses))

    return step


def target(part, tls=False):
    return lambda scene: scene.play(TARGET, part, tls)


def proxy(part=None, tls=False, user=""):
    """With no part, nothing listens where the variables point."""

    def step(scene):
        scene.variables |= through("%s://%s%s:%d" % ("https" if tls else "http", user, *PROXY))
        if part:
            scene.play(PROXY, part, tls)

    return step


def socks(scheme, password="p%40ss"):
    def step(scene):
        socks_proxy(scene, PROXY)
        scene.variables["all_proxy"] = "%s://me:%s@%s:%d" % (scheme, password, *PROXY)

    return step


def impostor(port, part):
    """Something else answers at that port of the listener."""

    def step(scene):
        scene.play(IMPOSTOR, part, tls=port == 443)
        scene.divert(port)

    return step


def dns_impostor(rcode):
    """Something else answers every query with that code and no record, over UDP and TCP."""

    def answer(query):
        response = dns.message.make_response(query)
        response.set_rcode(dns.rcode.from_text(rcode))
        return response

    def over_tcp(connection):
        dns.query.send_tcp(connection, answer(dns.query.receive_tcp(connection)[0]))

    class OverUdp(socketserver.BaseRequestHandler):
        def handle(self):
            wire, udp = self.request
            udp.sendto(answer(dns.message.from_wire(wire)).to_wire(), self.client_address)

    def step(scene):
        keep_serving(scene, socketserver.UDPServer(IMPOSTOR, OverUdp))
        impostor(53, over_tcp)(scene)

    return step
