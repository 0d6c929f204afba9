"""An HTTPS proxy that seems to block everything: it forwards each request and drops the reply.

Usage: dropping_proxy.py PORT [ADDRESS]. It listens on loopback. With ADDRESS, it connects there
whatever name is asked for, and so needs no resolver.
"""

import select
import socket
import socketserver
import sys

APPLICATION_DATA = 23
# In TLS 1.3 the client's Finished is its first encrypted record, and its request the second.
REQUEST_RECORD = 2


def count_encrypted_records(stream: bytes) -> int:
    count = 0
    while len(stream) >= 5:
        count += stream[0] == APPLICATION_DATA
        stream = stream[5 + int.from_bytes(stream[3:5], "big") :]
    return count


def relay(client: socket.socket, upstream: socket.socket) -> None:
    sent = b""
    while readable := select.select([client, upstream], [], [], 5)[0]:
        data = readable[0].recv(65536)
        if readable[0] is client and data:
            sent += data
            upstream.sendall(data)
        elif data and count_encrypted_records(sent) < REQUEST_RECORD:
            client.sendall(data)
        else:
            return


class Tunnel(socketserver.StreamRequestHandler):
    def handle(self) -> None:
        words = self.rfile.readline().decode("latin-1").split()
        while self.rfile.readline().strip():
            pass
        if words[:1] != ["CONNECT"]:
            self.wfile.write(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")
            return
        host, port = words[1].rsplit(":", 1)
        address = sys.argv[2] if len(sys.argv) > 2 else host.strip("[]")
        with socket.create_connection((address, int(port))) as upstream:
            self.wfile.write(b"HTTP/1.1 200 Connection established\r\n\r\n")
            relay(self.connection, upstream)


class Proxy(socketserver.ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 64


if __name__ == "__main__":
    Proxy(("127.0.0.1", int(sys.argv[1])), Tunnel).serve_forever()
