"""Steps that set up what surrounds a probe: mocks, proxy variables and firewall rules.

A step is a function of a `ProbeSetup`. A handler is a function of a connection: see handlers.py.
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
from .system import need_root, run

TARGET, PROXY, INTERCEPTOR = ("127.0.9.1", 8000), ("127.0.3.1", 3128), ("127.0.3.9", 8000)
NOBODY = "127.0.2.99"
OTHER_USER = 65534


class ProbeSetup(ExitStack):
    """All that its steps set up is gone when it closes, so that one server serves many."""

    def __init__(self, server):
        super().__init__()
        self.server, self.world = server, server.world
        self.variables, self.tools, self.timeout, self.prefix = {}, [], 20, []

    def serve(self, address, handler, tls=False):
        class Handler(socketserver.BaseRequestHandler):
            def handle(self):
                handler(self.request)

        serve(self, address, Handler, self.server.data / "wildcard.pem" if tls else None)

    def divert(self, port):
        """Sends what is meant for that port of the listener to the interceptor."""
        table = self.world.unique("table")
        rule = f"ip daddr {LISTENER} meta l4proto {{ tcp, udp }} th dport {port}"
        chain = "type nat hook output priority -100; %s dnat to %s:%d;" % (rule, *INTERCEPTOR)
        run("nft", "-f", "-", input=f"table ip {table} {{ chain out {{ {chain} }}; }}")
        self.callback(run, "nft", "delete", "table", "ip", table)

    def report(self, plan, *tools):
        """What the plan's script prints, in an image with those tools beside the setup's own."""
        shell = image(self.world, "dash", *self.tools, *tools, has_probe=True)
        # Unpacking the probe would take most of the time, and test_delivery.py covers that.
        script = self.server.api("GET", f"/v1/runs/{plan['run']}/script?programs=false").decode()
        env = {"PATH": "/usr/bin", "HOME": str(self.world.path), **self.variables}
        return run(*self.prefix, *shell, input=script, env=env).stdout


def variables(**values):
    return lambda setup: setup.variables.update(values)


def tools(*names):
    return lambda setup: setup.tools.extend(names)


def short_timeout(setup):
    """For a case that ends only when the probe gives up."""
    setup.timeout = 2


def firewall(rule, hook="input"):
    return lambda setup: setup.callback(setup.world.firewall(rule, hook=hook))


def closed(port):
    return firewall(f"meta l4proto {{ tcp, udp }} th dport {port} reject")


def dropped(port):
    return firewall(f"meta l4proto {{ tcp, udp }} th dport {port} drop")


def a_file(mode):
    """Someone else's, which matters once the probe is `unprivileged`."""

    def step(setup):
        need_root("a file of another user")
        path = setup.world.write("target", "", mode)
        setup.callback(path.unlink)
        os.chown(path, OTHER_USER, OTHER_USER)

    return step


def a_socket(setup):
    need_root("a file of another user")
    path = setup.world.path / "target"
    setup.enter_context(socket.create_server(str(path), family=socket.AF_UNIX))
    setup.callback(path.unlink)
    path.chmod(0o644)
    os.chown(path, OTHER_USER, OTHER_USER)


def unprivileged(setup):
    """Still root, because another user might not get at the programs."""
    setup.prefix = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"]


def name_servers(*addresses):
    def step(setup):
        setup.callback(setup.world.write, "resolv.conf", f"nameserver {LISTENER}\n")
        setup.world.write("resolv.conf", "".join(f"nameserver {one}\n" for one in addresses))

    return step


def target(handler, tls=False):
    return lambda setup: setup.serve(TARGET, handler, tls)


def proxy(handler=None, tls=False, user=""):
    """With no handler, nothing listens where the variables point."""

    def step(setup):
        setup.variables |= through("%s://%s%s:%d" % ("https" if tls else "http", user, *PROXY))
        if handler:
            setup.serve(PROXY, handler, tls)

    return step


def socks(scheme, password="p%40ss"):
    def step(setup):
        socks_proxy(setup, PROXY)
        setup.variables["all_proxy"] = "%s://me:%s@%s:%d" % (scheme, password, *PROXY)

    return step


def interceptor(port, handler):
    """Something else answers at that port of the listener."""

    def step(setup):
        setup.serve(INTERCEPTOR, handler, tls=port == 443)
        setup.divert(port)

    return step


def dns_interceptor(rcode):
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

    def step(setup):
        keep_serving(setup, socketserver.UDPServer(INTERCEPTOR, OverUdp))
        interceptor(53, over_tcp)(setup)

    return step
