"""One address that takes all it can of the API, beside other clients."""

import hashlib
import http.client
import platform
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest

from harness.api_load import MAX_MEGABYTES, allow_many_files, cap_memory, peak_megabytes, statuses
from harness.network import API
from harness.postgres import Postgres
from harness.server import Server
from harness.system import BIN, wait_for

PROBE = BIN.parent / f"lib/egress-canary/canary-probe-linux-{platform.machine()}"
DOWNLOAD = f"/download/{PROBE.name}"
GREEDY, OTHER = "127.0.9.1", "127.0.9.2"

pytestmark = [
    pytest.mark.quick,
    pytest.mark.skipif(not PROBE.exists(), reason="this build has no static programs"),
]


def request_from(stack, source, path, key=""):
    """Sends a request, and reads next to nothing of its reply."""
    client = stack.enter_context(socket.socket())
    client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2048)
    client.bind((source, 0))
    client.connect(API)
    header = f"Authorization: Bearer {key}\r\n" if key else ""
    client.sendall(f"GET {path} HTTP/1.1\r\n{header}\r\n".encode())
    return client


def body_of(client):
    client.settimeout(60)
    reply = http.client.HTTPResponse(client)
    reply.begin()
    return reply.read()


def download_from(source):
    client = http.client.HTTPConnection(*API, timeout=60, source_address=(source, 0))
    client.request("GET", DOWNLOAD)
    return hashlib.sha256(client.getresponse().read()).digest()


@pytest.mark.priority
def test_unread_downloads_keep_nobody_from_a_download_or_a_verdict(own_server):
    allow_many_files(own_server.world)
    cap_memory(own_server)
    with ExitStack() as stack:
        slow = request_from(stack, OTHER, DOWNLOAD)
        idle = [request_from(stack, GREEDY, DOWNLOAD) for _ in range(4500)]
        assert set(statuses(idle, wait=True)) <= {0, 200}
        descriptors = [*Path(f"/proc/{own_server.process.pid}/fd").iterdir()]
        assert len(descriptors) < 4096
        # Honest jobs may share that address, behind a NAT or a proxy.
        with ThreadPoolExecutor(8) as pool:
            digests = set(pool.map(download_from, [GREEDY, OTHER] * 4))
        assert digests == {hashlib.sha256(PROBE.read_bytes()).digest()}
        assert body_of(slow) == PROBE.read_bytes()
        own_server.sealed().expect("PARTIAL")
    assert peak_megabytes(own_server) < MAX_MEGABYTES


def test_a_hundred_jobs_behind_one_address_all_get_the_probe(own_server):
    path = f"/v1/probes/{platform.machine()}"
    with ExitStack() as stack:
        jobs = [request_from(stack, GREEDY, path, own_server.key) for _ in range(100)]
        assert statuses(jobs, wait=True) == {200: 100}
        expected = Path(f"{PROBE}.gz").read_bytes()
        assert all(body_of(job) == expected for job in (*jobs[:3], jobs[-1]))


def test_unread_replies_that_fill_the_memory_cost_only_their_own_address(own_server):
    path = f"/v1/runs/{own_server.open()['run']}/script"
    script = own_server.api("GET", path)
    with ExitStack() as stack:
        slow = request_from(stack, OTHER, path, own_server.key)
        statuses([slow], wait=True)
        count = (80 << 20) // len(script)
        statuses([request_from(stack, GREEDY, path, own_server.key) for _ in range(count)], True)
        assert body_of(slow).endswith(script[-1000:])


def test_wrong_keys_from_one_address_leave_room_for_a_new_key_from_another(world):
    database = Postgres(world, migrated=True)
    Server(world, database={"url": database.url}).start("healthz")
    allow_many_files(world)
    secret = "canary_new"
    with ExitStack() as stack:
        # As another correlator would add it, so that this one has yet to hear of it.
        database.sql(
            f"INSERT INTO api_keys (name, hash, role) VALUES ('new', sha256('{secret}'), 'read')"
        )
        with database.paused():
            wrong = [request_from(stack, GREEDY, "/v1/key", f"wrong{n}") for n in range(1200)]
            wait_for(lambda: statuses(wrong)[503] >= 1200 - 128, "the refusals")
            new = request_from(stack, OTHER, "/v1/key", secret)
        assert statuses([new], wait=True) == {200: 1}
