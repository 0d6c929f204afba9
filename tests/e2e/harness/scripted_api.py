"""Mocks of the API: one that gives prepared replies, and one that alters a real server's."""

import json
import socketserver
from http.client import parse_headers

from .handlers import response
from .mocks import web_server
from .relay import serve

PROTOCOL_HEADER = "Canary-Protocol"


def api_reply(status, content, protocol=1):
    body = content if isinstance(content, str) else json.dumps(content)
    return response(status, f"{PROTOCOL_HEADER}: {protocol}", body=body)


class ScriptedApi:
    """Sends `replies` in turn, byte for byte. `requests` has each request's method and path."""

    def __init__(self, world, *replies):
        requests = self.requests = []

        class Handler(socketserver.StreamRequestHandler):
            def handle(self):
                method, target, _ = self.rfile.readline().decode().split()
                self.rfile.read(int(parse_headers(self.rfile).get("Content-Length", 0)))
                requests.append(f"{method} {target.partition('?')[0]}")
                self.wfile.write(replies[len(requests) - 1].encode())

        self.url = "http://%s:%d" % serve(world, ("127.0.0.1", 0), Handler).server_address


class RelabelledApi:
    """Relays GET and POST to a server, and names `protocol` in each reply, or none for None.

    `protocol` may be a function of the request's path. `named` collects the protocol
    that each request named.
    """

    def __init__(self, server, protocol):
        self.named = []

        def respond(request):
            self.named.append(request.headers[PROTOCOL_HEADER])
            body = request.rfile.read(int(request.headers.get("Content-Length", 0)))
            status, content, headers = server.request(request.command, request.path, body or None)
            content = content if isinstance(content, bytes) else json.dumps(content).encode()
            number = protocol(request.path) if callable(protocol) else protocol
            label = [] if number is None else [(PROTOCOL_HEADER, str(number))]
            return status, content, ("Content-Type", headers["Content-Type"]), *label

        self.url = web_server(server.world, ("127.0.0.1", 0), respond)
