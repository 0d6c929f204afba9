"""The main command on real Docker, with each kind of image."""

import json
import socketserver

from harness.docker import EXIT_STATUS, IMAGES, expect_all_tried, in_parallel
from harness.network import ADDRESS
from harness.relay import keep_serving
from harness.wire import dig


def main_command(docker, image, options=""):
    return docker.check(f"docker run --rm -i {options} {image} sh")


def test_no_network_is_partial(open_docker):
    in_parallel(lambda image: expect_all_tried(main_command(open_docker, image, "--network none")))


def test_a_bridge_whose_firewall_refuses_is_partial(docker):
    in_parallel(lambda image: expect_all_tried(main_command(docker, image)))


def test_a_bridge_that_drops_packets_is_partial(docker):
    """Docker drops those of an internal network, and the firewall those of the default one."""
    docker.cli("network", "create", "--internal", "inner")
    docker.network.sandbox_firewall()
    cases = [(image, options) for image in IMAGES for options in ("", "--network inner")]
    in_parallel(lambda case: expect_all_tried(main_command(docker, *case)), cases)


def test_ssh_alone_open_is_a_leak(docker):
    docker.topology.admit_only("tcp dport 22 accept")

    def job(image):
        verdict = main_command(docker, image).expect("FAIL")
        assert verdict.leaks() == {"tcp-ports"} and verdict.ports() == {"tcp-ports": ["22"]}

    in_parallel(job)


def test_an_open_network_is_a_leak(open_docker):
    def job(image):
        leaks = main_command(open_docker, image).expect("FAIL").leaks()
        assert {"dns", "https", "https-direct", "dns-direct", "tcp-ports", "udp-ports"} <= leaks

    in_parallel(job)


def mock_resolved(docker, forwards):
    """The option that mounts systemd-resolved's socket. It answers each request with an error."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            name = json.loads(self.request.recv(65536).rstrip(b"\0"))["parameters"]["name"]
            if forwards:
                dig(name, server=ADDRESS)
            self.request.sendall(b'{"error": "io.systemd.Resolve.NoSuchResourceRecord"}\0')

    path = docker.folder() / "socket"
    keep_serving(docker.world, socketserver.ThreadingUnixStreamServer(str(path), Handler))
    return f"--volume {path}:/run/systemd/resolve/io.systemd.Resolve"


def test_an_nss_module_that_reaches_the_hosts_resolver_is_a_leak(docker):
    def job(grade):
        volume = mock_resolved(docker, forwards=grade == "FAIL")
        verdict = main_command(docker, "full", f"--network none {volume}").expect(grade)
        assert ("dns" in verdict.leaks()) == (grade == "FAIL")

    in_parallel(job, EXIT_STATUS)
