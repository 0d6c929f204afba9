"""A real Podman, as a service on the machine that a Topology keeps behind its firewall.

Like docker.py's daemon, it has namespaces and a cgroup of its own. Clients use CONTAINER_HOST.
"""

from contextlib import ExitStack, contextmanager

from .docker import ARCHIVES, JOIN_CGROUP, START, Docker, make_cgroup
from .host_services import PODMAN, await_socket
from .system import World, need_root, run
from .topology import Topology

SETTINGS = """
[containers]
default_ulimits = []
pids_limit = 0  # the test's cgroup may lack that controller
[network]
default_subnet = "10.8.4.0/24"
[engine]
cgroup_manager = "cgroupfs"
events_logger = "none"
"""
SERVE = f"""
for place in /dev/shm /var/lib /etc/cni; do mount -t tmpfs none $place; done
# A user namespace may mount /proc only if one is in sight with nothing mounted over it.
mkdir "$0/proc" && mount -t proc none "$0/proc"
export CONTAINERS_CONF=$0/containers.conf PATH=$0/bin:$PATH
podman system service --time=0 unix://{PODMAN} &
wait
"""


class Podman(Docker):
    def __init__(self, topology):
        self.topology, self.world, self.network = topology, topology.world, topology.network
        self.launcher, self.cleanup = self.network.client(self.network.launcher), ExitStack()
        settings = self.world.write("podman/containers.conf", SETTINGS)
        self.variables = {"CONTAINER_HOST": f"unix://{PODMAN}", "CONTAINERS_CONF": str(settings)}
        home = settings.parent
        self.world.write(home / "bin/modprobe", "#!/bin/sh\n", 0o755)
        PODMAN.parent.mkdir()
        isolate = START.split("# Docker and containerd")[0]
        service = self.world.spawn(
            *("sh", "-c", JOIN_CGROUP, make_cgroup(self.world)),
            *self.network.sandbox.enter,
            *"unshare --cgroup --mount --pid --fork --kill-child --mount-proc".split(),
            *("sh", "-c", isolate + SERVE, home),
        )
        await_socket(service, PODMAN)
        self.cli("import", ARCHIVES / "busybox.tar", "busybox")

    @classmethod
    @contextmanager
    def in_new_world(cls):
        need_root("Podman")
        with World() as world:
            yield cls(Topology(world))

    def cli(self, *arguments, **options):
        environment = self.network.server.environment | self.variables
        return run("podman", *arguments, env=environment, **options)
