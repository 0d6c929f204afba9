"""Many clients of the API at once, and the memory that they make the server take."""

import re
import resource
import socket
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .network import API

MIB = 1 << 20
MAX_MEGABYTES = 256


def allow_many_files(world):
    usual, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    world.callback(resource.setrlimit, resource.RLIMIT_NOFILE, (usual, most))


def kilobytes(server, name):
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(re.search(name + r":\s*(\d+)", status)[1])


def peak_megabytes(server):
    return kilobytes(server, "VmHWM") * 1024 / 1e6


def cap_memory(server):
    """Makes an allocation past the documented limit fail. Threads' stacks are mapped already."""
    most = kilobytes(server, "VmData") * 1024 + MAX_MEGABYTES * 10**6
    resource.prlimit(server.process.pid, resource.RLIMIT_DATA, (most, most))


def send_request(path, key=None, body=b"", announced=None):
    """Sends one request, and returns its connection."""
    client = socket.create_connection(API, 60)
    head = f"{'POST' if body or announced else 'GET'} {path} HTTP/1.1\r\n"
    head += f"Content-Length: {announced or len(body)}\r\n"
    head += f"Authorization: Bearer {key}\r\n" if key else ""
    try:
        client.sendall(head.encode() + b"\r\n")
        client.sendall(body)
    except ConnectionError:
        pass
    return client


def send_many(count, *request, **more):
    with ThreadPoolExecutor(8) as pool:
        return list(pool.map(lambda _: send_request(*request, **more), range(count)))


def status_of(client, wait):
    """None while it is unanswered, and 0 if it was closed with no answer."""
    client.settimeout(60 if wait else 0)
    try:
        return int(client.recv(12, socket.MSG_PEEK)[9:] or 0)
    except BlockingIOError:
        return None
    except ConnectionError:
        return 0


def statuses(clients, wait=False):
    return Counter(status_of(client, wait) for client in clients)


def close_all(clients):
    for client in clients:
        client.close()
