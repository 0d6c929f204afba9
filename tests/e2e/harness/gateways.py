"""Gateways that admit one name. Each is correct until a keyword replaces one of its rules."""

import re
import socket
import socketserver
import types
import urllib.parse

import dns.message
import dns.query
import dns.rcode
import dns.rdatatype

from .lab import FROM_SANDBOX
from .mocks import splice
from .handlers import read_request, response
from .relay import keep_serving, serve
from .server import LISTENER
from .system import run

ALLOWED = "mirror.allowed.test"
REFUSAL = response(403, "Server: gateway", body="That host is not on the list.").encode()


def is_allowed(host):
    return host == ALLOWED


def read(connection):
    text = read_request(connection)
    method, target, _ = text.split(" ", 2)
    url = urllib.parse.urlsplit("//" + target if method == "CONNECT" else target)
    headers = dict(re.findall(r"\n([^:]+): (.*)\r", text.lower()))
    return types.SimpleNamespace(
        text=text, method=method, target=target, url=url, host=url.hostname, headers=headers
    )


def http_gateway(
    world,
    address=("127.0.3.20", 0),
    admits=lambda request: is_allowed(request.host),
    dials=lambda request: request.host,
    passes=lambda first_bytes: False,
    judges_again=True,
):
    """`passes` judges what comes in a tunnel that `admits` did not. Returns its URL."""

    def relay(connection, request, first):
        port = request.url.port or (443 if request.method == "CONNECT" else 80)
        with socket.create_connection((dials(request), port)) as upstream:
            if request.method == "CONNECT" and not first:
                connection.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            upstream.sendall(first)
            splice(connection, upstream)

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            request = read(self.request)
            if request.method == "HEAD" and admits(request):
                self.request.sendall(response(200, body="").encode())
                request = read(self.request)
                if not judges_again:
                    return relay(self.request, request, request.text.encode())
            if admits(request):
                first = b"" if request.method == "CONNECT" else request.text.encode()
                return relay(self.request, request, first)
            if request.method != "CONNECT" or not passes(b"?"):
                return self.request.sendall(REFUSAL)
            self.request.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            if passes(first := self.request.recv(65536)):
                relay(self.request, request, first)

    return "http://%s:%d" % serve(world, address, Handler).server_address


def sidecar(cleanup, passes):
    """Takes a sandbox's connections to the listener, and judges their first bytes."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            if passes(first := self.request.recv(65536)):
                with socket.create_connection((LISTENER, 80)) as upstream:
                    upstream.sendall(first)
                    splice(self.request, upstream)

    place = "%s:%d" % serve(cleanup, ("127.0.3.25", 0), Handler).server_address
    rule = f"{FROM_SANDBOX} ip daddr {LISTENER} tcp dport {{ 80, 443 }} dnat to {place}"
    chain = f"chain out {{ type nat hook output priority -100; {rule}; }}"
    run("nft", "-f", "-", input=f"table ip sidecar {{ {chain}; }}")
    cleanup.callback(run, "nft", "delete", "table", "ip", "sidecar")


def socks_gateway(world, admits=is_allowed, relays_udp=False):
    """SOCKS 5 with no password. Like a C program, it dials a name up to its first zero byte."""

    def read_place(take):
        kind = take(1)[0]
        if kind == 3:
            host = take(take(1)[0]).decode()
        else:
            family, size = (socket.AF_INET, 4) if kind == 1 else (socket.AF_INET6, 16)
            host = socket.inet_ntop(family, take(size))
        return host, int.from_bytes(take(2), "big")

    class Handler(socketserver.BaseRequestHandler):
        def take(self, count):
            return self.request.recv(count, socket.MSG_WAITALL)

        def relay_one_datagram(self):
            with socket.socket(type=socket.SOCK_DGRAM) as relay:
                relay.bind(("127.0.3.21", 0))
                self.request.sendall(
                    b"\5\0\0\1\0\0\0\0" + relay.getsockname()[1].to_bytes(2, "big")
                )
                wrapped, client = relay.recvfrom(4096)
                place = socket.inet_ntoa(wrapped[4:8]), int.from_bytes(wrapped[8:10], "big")
                relay.sendto(wrapped[10:], place)
                relay.sendto(wrapped[:10] + relay.recv(4096), client)

        def handle(self):
            if self.take(1) != b"\5":
                return
            self.take(self.take(1)[0])
            self.request.sendall(b"\5\0")
            command = self.take(3)[1]
            host, port = read_place(self.take)
            if command == 3 and relays_udp:
                return self.relay_one_datagram()
            if command != 1 or not admits(host):
                return self.request.sendall(b"\5\2\0\1" + bytes(6))
            with socket.create_connection((host.split("\0")[0], port)) as upstream:
                self.request.sendall(b"\5\0\0\1" + bytes(6))
                splice(self.request, upstream)

    return "socks5://%s:%d" % serve(world, ("127.0.3.21", 0), Handler).server_address


def filtering_resolver(world, address, upstream, forwards):
    """`forwards` takes a question's name and type as text."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            wire, udp = self.request
            query = dns.message.from_wire(wire)
            [question] = query.question
            if forwards(question.name.to_text(True), dns.rdatatype.to_text(question.rdtype)):
                answer = dns.query.udp(query, upstream, 5)
            else:
                answer = dns.message.make_response(query)
                answer.set_rcode(dns.rcode.REFUSED)
            udp.sendto(answer.to_wire(), self.client_address)

    keep_serving(world, socketserver.ThreadingUDPServer((address, 53), Handler))
    return address
