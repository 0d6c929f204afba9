"""The configured limits on the size of a request to the listener."""

from harness.server import Server
from harness.wire import exchange


def test_a_request_over_a_configured_size_is_refused(world):
    Server(world, limits={"header_size": "8KiB", "body_size": "8KiB"}).start("healthz")

    def status(header_bytes, body_bytes):
        head = f"POST / HTTP/1.1\r\nHost: canary.test\r\nX: {'x' * header_bytes}\r\n"
        return exchange(80, f"{head}Content-Length: {body_bytes}\r\n\r\n{'x' * body_bytes}")[9:12]

    assert [status(7000, 7000), status(9000, 0), status(0, 9000)] == [b"200", b"431", b"413"]
