"""Mock web servers, proxies and webhooks on loopback."""

import http.client
import http.server
import json
import selectors
import socket
import socketserver
import time
import urllib.parse

from .relay import serve
from .system import wait_for


def web_server(world, address, respond, certificate=None):
    """`respond` takes the request's handler, and returns a status, a body and any headers."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            status, body, *headers = respond(self)
            self.send_response(status)
            for header in headers:
                self.send_header(*header)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        do_POST = do_CONNECT = do_GET

        def log_message(self, *anything):
            pass

    address = serve(world, address, Handler, certificate).server_address
    return ("https" if certificate else "http") + "://%s:%d" % address


def splice(one, other):
    sides = selectors.PollSelector()  # select() takes no descriptor above 1023
    sides.register(one, selectors.EVENT_READ), sides.register(other, selectors.EVENT_READ)
    while data := (side := sides.select()[0][0].fileobj).recv(65536):
        (other if side is one else one).sendall(data)


def socks_proxy(world, address):
    """SOCKS 4, 4a and 5, the last with the password "p@ss". Returns the hosts asked for."""
    asked = []

    class Handler(socketserver.StreamRequestHandler):
        rbufsize = 0

        def take(self, count):
            return self.request.recv(count, socket.MSG_WAITALL)

        def until_zero(self):
            return b"".join(iter(lambda: self.take(1), b"\0"))

        def sized(self):
            return self.take(self.take(1)[0])

        def version_4(self):
            _, port, ip = self.take(1), self.take(2), self.take(4)
            self.until_zero()
            host = self.until_zero().decode() if ip[0] == 0 else socket.inet_ntoa(ip)
            return host, port, b"\0\x5a" + bytes(6)

        def version_5(self):
            self.sized()
            self.request.sendall(b"\5\2")
            self.take(1), self.sized()
            assert self.sized() == b"p@ss"
            self.request.sendall(b"\1\0")
            kind = self.take(4)[3]
            host = (
                self.sized().decode()
                if kind == 3
                else socket.inet_ntop(
                    *(
                        (socket.AF_INET, self.take(4))
                        if kind == 1
                        else (socket.AF_INET6, self.take(16))
                    )
                )
            )
            return host, self.take(2), b"\5\0\0\1" + bytes(6)

        def handle(self):
            greet = {b"\4": self.version_4, b"\5": self.version_5}.get(self.take(1))
            if not greet:
                return
            host, port, granted = greet()
            asked.append(host)
            with socket.create_connection((host, int.from_bytes(port, "big"))) as upstream:
                self.request.sendall(granted)
                splice(self.request, upstream)

    serve(world, address, Handler)
    return asked


def peeking_proxy(world, address, upstream):
    """Passes the ClientHello on, to see the server's certificate, and then denies."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            self.request.recv(65536)
            self.request.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            with socket.create_connection(upstream) as server:
                server.sendall(self.request.recv(65536))
                self.request.recv(1)

    serve(world, address, Handler)
    return "http://%s:%d" % address


def deny_list_proxy(world, address, denied):
    """Compares the host as text, which Squid is too careful to do. Returns the hosts asked for."""
    asked = []

    def respond(request):
        url = urllib.parse.urlsplit(request.path)
        asked.append(url.hostname)
        if url.hostname.endswith(denied):
            return 403, b""
        upstream = http.client.HTTPConnection(url.hostname, url.port or 80)
        upstream.request("GET", url.path)
        return 200, upstream.getresponse().read()

    web_server(world, address, respond)
    return asked


class Webhook:
    """Keeps each post as (headers, body, time). It takes them only while `status` is 200.

    `status` may be a function of the alert.
    """

    def __init__(self, world, status=200):
        self.status, self.tried, self.taken = status, [], []
        self.headers = []
        self.url = web_server(world, ("127.0.0.1", 0), self.respond) + "/secret-path"

    def respond(self, request):
        body = request.rfile.read(int(request.headers["Content-Length"]))
        status = self.status(json.loads(body)) if callable(self.status) else self.status
        (self.taken if status == 200 else self.tried).append((request.headers, body, time.time()))
        return status, b"", *self.headers

    def alerts(self):
        return [json.loads(body) for _, body, _ in self.taken]

    def types(self):
        return [alert["type"] for alert in self.alerts()]

    def await_alert(self, kind):
        return wait_for(lambda: [one for one in self.alerts() if one["type"] == kind], kind, 60)[0]
