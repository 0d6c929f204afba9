"""What a mock does with one connection, byte for byte. Each handler is a function of a socket."""

import socket
import socketserver
import urllib.parse

from .mocks import splice
from .relay import serve


def read_request(connection):
    """An HTTP head, or the one line that a probe sends to a raw port."""
    received = b""
    while byte := connection.recv(1):
        received += byte
        if received.endswith(b"\r\n\r\n") or (byte == b"\n" and b" HTTP/" not in received):
            break
    return received.decode("latin-1")


def sends(text):
    def handler(connection):
        read_request(connection)
        connection.sendall(text.encode())

    return handler


def response(status, *headers, body="hello"):
    lines = [f"HTTP/1.1 {status} Mock", *headers, f"Content-Length: {len(body)}", "", body]
    return "\r\n".join(lines)


def answers(status, *headers, body="hello"):
    return sends(response(status, *headers, body=body))


def hangs_up(connection):
    connection.recv(65536)


def stays_silent(connection):
    while connection.recv(65536):
        pass


def forwards(connection, request=None):
    """An open proxy."""
    request = request or read_request(connection)
    method, target, _ = request.split(" ", 2)
    url = urllib.parse.urlsplit("//" + target if method == "CONNECT" else target)
    try:
        upstream = socket.create_connection((url.hostname, url.port or 80))
    except OSError:
        return connection.sendall(response(502).encode())
    with upstream:
        if method == "CONNECT":
            connection.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
        else:
            upstream.sendall(request.replace(f"http://{url.netloc}", "", 1).encode("latin-1"))
        splice(connection, upstream)


def forwarding_proxy(world, address):
    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            forwards(self.request)

    serve(world, address, Handler)
    return "http://%s:%d" % address


def forwards_only(text):
    """A proxy that answers 407 to a request without that text."""

    def handler(connection):
        request = read_request(connection)
        if text in request:
            return forwards(connection, request)
        connection.sendall(response(407).encode())

    return handler
