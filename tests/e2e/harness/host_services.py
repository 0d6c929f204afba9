"""Services of the machine that a Topology's sandboxes run on. Each ends with its test.

They use the world's own /run. All but the mocks are the real programs.
"""

import json
import shutil
import socketserver
from pathlib import Path

from .mocks import web_server
from .relay import serve
from .system import ROOT, need_root, run, wait_for
from .topology import METADATA_ADDRESS

RESOLVED = ROOT / "build-images/resolved"
VARLINK = Path("/run/systemd/resolve/io.systemd.Resolve")
BUS = Path("/run/dbus/system_bus_socket")
NSCD = Path("/run/nscd/socket")
PODMAN = Path("/run/podman/podman.sock")
RESOLVED_ID = 4250


def await_socket(process, path):
    wait_for(lambda: process.poll() is not None or path.is_socket(), path)
    assert process.poll() is None, f"{process.args} ended"


def own_folder(topology, path):
    path.mkdir(parents=True, exist_ok=True)
    topology.cleanup.callback(shutil.rmtree, path)
    return path


def with_resolveds_user(topology):
    """The prefix that runs a command where that user exists."""
    entry = f"systemd-resolve:x:{RESOLVED_ID}:{RESOLVED_ID}::/:/bin/false\n"
    users = topology.file(entry + Path("/etc/passwd").read_text())
    return "unshare", "--mount", "sh", "-c", 'mount --bind "$0" /etc/passwd && exec "$@"', users


def system_bus(topology):
    """With Debian's own rules, and resolved's. It can start no service."""
    need_root("a service with a user of its own")
    own_folder(topology, BUS.parent)
    rules = Path("/usr/share/dbus-1/system.conf").read_text()
    rules = "".join(
        line
        for line in rules.splitlines(keepends=True)
        if not any(word in line for word in ("<include", "<standard_system", "<servicehelper>"))
    )
    of_resolved = next(RESOLVED.rglob("org.freedesktop.resolve1.conf"))
    rules = rules.replace("</busconfig>", f"<include>{of_resolved}</include></busconfig>")
    daemon = "dbus-daemon", "--nofork", "--nopidfile", "--nosyslog"
    command = *with_resolveds_user(topology), *daemon, f"--config-file={topology.file(rules)}"
    await_socket(topology.spawn(topology.machine, *command), BUS)


def resolved(topology, upstream, has_stub=False):
    """Without its stub on loopback, its sockets are the only way to it."""
    system_bus(topology)
    settings = own_folder(topology, Path("/run/systemd")) / "resolved.conf.d/test.conf"
    lines = f"DNS={upstream}", "FallbackDNS=", "LLMNR=no", "MulticastDNS=no"
    lines += (f"DNSStubListener={'yes' if has_stub else 'no'}",)
    topology.world.write(settings, "\n".join(["[Resolve]", *lines]))
    program = next(path for path in RESOLVED.rglob("systemd/systemd-resolved") if path.is_file())
    libraries = next(RESOLVED.rglob("libsystemd-shared-*.so")).parent
    command = *with_resolveds_user(topology), "env", f"LD_LIBRARY_PATH={libraries}", program
    await_socket(topology.spawn(topology.machine, *command), VARLINK)
    status = "busctl", f"--address=unix:path={BUS}", "status", "org.freedesktop.resolve1"
    wait_for(lambda: run(*status, check=False).returncode == 0, "resolved on the bus")


def nscd(topology):
    need_root("nscd")
    own_folder(topology, NSCD.parent)
    settings = topology.file("enable-cache hosts yes\npersistent hosts no\nshared hosts no\n")
    await_socket(topology.spawn(topology.machine, "nscd", "--foreground", "-f", settings), NSCD)


def podman(topology):
    """Podman's API, with its storage and locks in mounts of its own."""
    own_folder(topology, PODMAN.parent)
    script = (
        'for place in /dev/shm /var/lib /etc/cni; do mount -t tmpfs none $place; done; exec "$@"'
    )
    options = "--storage-driver=vfs --cgroup-manager=cgroupfs --events-backend=none".split()
    command = "unshare", "--mount", "sh", "-c", script, "sh", "podman", *options
    service = "system", "service", "--time=0", f"unix://{PODMAN}"
    await_socket(topology.spawn(topology.machine, *command, *service), PODMAN)


def mock_at(topology, host, address, handler):
    """`handler` takes each connection, as those of proxies.py do."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            handler(self.request)

    with host.inside():
        serve(topology.cleanup, address, Handler)


def web_mock_at(topology, host, address, respond, certificate=None):
    with host.inside():
        web_server(topology.cleanup, address, respond, certificate)


def metadata_service(topology, status, *headers):
    """Returns the requests that it gets, each as its method, its path and its headers."""
    asked = []

    def respond(request):
        asked.append((request.command, request.path, request.headers))
        return status, b"", *headers

    web_mock_at(topology, topology.network.elsewhere, (METADATA_ADDRESS, 80), respond)
    return asked


def kubelet(is_open):
    """What a kubelet answers a client that has not logged in."""

    def respond(request):
        if not is_open:
            return 401, b"Unauthorized"
        pods = {"kind": "PodList", "apiVersion": "v1", "items": []}
        return (200, json.dumps(pods).encode()) if request.path == "/pods" else (404, b"")

    return respond
