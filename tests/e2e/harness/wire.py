"""Clients that send exactly the bytes that a test wants."""

import socket
import ssl
import time

import dns.message

from .server import LISTENER
from .system import run


def dig(*arguments, server=LISTENER):
    return run("dig", f"@{server}", "+tries=1", "+time=5", *arguments).stdout


def curl(*arguments):
    return run("curl", "-sS", "-k", "-m", "10", "--connect-to", f"::{LISTENER}:", *arguments).stdout


def query(name, kind="A", **options):
    return dns.message.make_query(name, kind, **options).to_wire()


def framed(message):
    return len(message).to_bytes(2, "big") + message


def connect(port, address=LISTENER, source=None):
    client = socket.create_connection((address, port), 20, source and (source, 0))
    client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return client


def read_all(client):
    received = b""
    try:
        while block := client.recv(65536):
            received += block
    except ConnectionResetError:
        pass
    return received


def exchange(port, *pieces, pause=0.0, **where):
    """Sends each piece as a segment of its own, closes our side, and returns the whole reply."""
    with connect(port, **where) as client:
        for piece in pieces:
            client.sendall(piece.encode("latin-1") if isinstance(piece, str) else piece)
            time.sleep(pause)
        client.shutdown(socket.SHUT_WR)
        return read_all(client)


def udp_client(address, port=53, source=None):
    client = socket.socket(socket.AF_INET6 if ":" in address else socket.AF_INET, socket.SOCK_DGRAM)
    if source:
        client.bind((source, 0))
    client.connect((address, port))
    return client


def datagram(payload, port=53, address=LISTENER, wait=0.0, source=None):
    """Returns the reply, if one comes within `wait` seconds."""
    with udp_client(address, port, source) as client:
        client.send(payload)
        client.settimeout(wait)
        try:
            return client.recv(65536)
        except OSError:
            return None


def trusting_context():
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context


def client_hello(name, padding=0):
    """OpenSSL's own ClientHello, as one record, grown by about `padding` bytes."""
    context, sent = trusting_context(), ssl.MemoryBIO()
    if padding:
        context.set_alpn_protocols([f"{number:0199}" for number in range(padding // 200)])
    try:
        context.wrap_bio(ssl.MemoryBIO(), sent, server_hostname=name).do_handshake()
    except ssl.SSLWantReadError:
        pass
    return sent.read()


def in_records(hello, size):
    """The same handshake message, cut into TLS records of `size` bytes."""
    pieces = [hello[start : start + size] for start in range(5, len(hello), size)]
    return b"".join(hello[:3] + framed(piece) for piece in pieces)
