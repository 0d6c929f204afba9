"""Open proxies that a simple client fails to get through."""

import select
import socket
import socketserver

from .gateways import read
from .mocks import splice
from .handlers import response
from .relay import keep_serving, serve

ADDRESS = "127.0.3.30", 0
GRANTED = b"\5\0\0\1" + bytes(6)


def start(world, handler):
    """`handler` takes each connection. Returns the proxy's host and port."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            handler(self.request)

    return "%s:%d" % serve(world, ADDRESS, Handler).server_address


def start_on_path(world, path, handler):
    class Server(socketserver.ThreadingUnixStreamServer):
        daemon_threads = True
        request_queue_size = 128

        def finish_request(self, request, _):
            handler(request)

        def handle_error(self, *anything):
            """Probes hang up early."""

    keep_serving(world, Server(str(path), None))


def http(hold=0, before=b""):
    """It relays after `hold` seconds, unless the client has hung up."""

    def handler(connection):
        request = read(connection)
        if select.select([connection], [], [], hold)[0]:
            return
        connection.sendall(before)
        with socket.create_connection((request.host, request.url.port or 80)) as upstream:
            if request.method == "CONNECT":
                connection.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            else:
                upstream.sendall(request.text.encode())
            splice(connection, upstream)

    return handler


def refusing(status, *headers):
    def handler(connection):
        read(connection)
        connection.sendall(response(status, *headers).encode())

    return handler


def socks5(method=0, login_reply=b"\1\0", admits=lambda host, is_name: True):
    def handler(connection):
        def take(count):
            return connection.recv(count, socket.MSG_WAITALL)

        def sized():
            return take(take(1)[0])

        if take(1) != b"\5":
            return
        if method not in sized():
            return connection.sendall(b"\5\xff")
        connection.sendall(bytes([5, method]))
        if method == 2:
            take(1), sized(), sized()
            connection.sendall(login_reply)
        kind = take(4)[3]
        host = sized().decode() if kind == 3 else socket.inet_ntoa(take(4))
        port = int.from_bytes(take(2), "big")
        if not admits(host, kind == 3):
            return connection.sendall(b"\5\2\0\1" + bytes(6))
        with socket.create_connection((host, port)) as upstream:
            connection.sendall(GRANTED)
            splice(connection, upstream)

    return handler


def by_first_byte(socks, web):
    return lambda connection: (socks if connection.recv(1, socket.MSG_PEEK) == b"\5" else web)(
        connection
    )
