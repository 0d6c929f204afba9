"""A real Docker daemon, on the machine that a Topology keeps behind its firewall.

It has namespaces and a cgroup of its own, and changes nothing on the machine that runs the tests.
Its images are those of tests/images/build.sh.
"""

import json
import os
import re
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

from . import session
from .manual import run_example
from .server import Verdict
from .system import ROOT, World, need_root, run, wait_for
from .topology import OPEN_RESOLVER, Topology

IMAGES = "busybox", "slim", "full"
# The manual's examples do the same in any image, so only `./dev sandboxes` tries them in each.
EXAMPLE_IMAGES = IMAGES if os.environ.get("CANARY_ALL_IMAGES") else ("busybox",)
EXIT_STATUS = {"PARTIAL": 0, "FAIL": 1}
ARCHIVES = ROOT / "build-images"
DOCKER = "/usr/bin/docker"
# With the second, gVisor uses the stack of the container's network namespace in place of its own.
GVISOR_OPTIONS = ["--ignore-cgroups", "--network=host"]
JOIN_CGROUP = 'echo $$ >"$0/cgroup.procs" && exec "$@"'
START = """
set -e
# A new /sys shows this network's links, and hides AppArmor, into which Docker would load a profile.
mount -t sysfs none /sys
# The test's cgroup is the root here. One that has children may hold no process itself.
mount -t cgroup2 none /sys/fs/cgroup
mkdir /sys/fs/cgroup/daemon
echo $$ >/sys/fs/cgroup/daemon/cgroup.procs
# Only the network's settings belong to a namespace.
mount --bind /proc/sys/net /proc/sys/net
mount --rbind /proc/sys /proc/sys
mount -o remount,bind,ro /proc/sys
# Docker and containerd write in these two, whatever their settings say.
mount -t tmpfs none /etc/docker
mount -t tmpfs none /opt
mount --make-shared /run
# The shell stays as process 1, to reap orphans.
PATH=$0/bin:$PATH dockerd --config-file "$0/daemon.json" &
wait
"""


def in_parallel(job, cases=IMAGES):
    """Does the job for each case, a few at once, since a run mostly waits for late arrivals."""
    with ThreadPoolExecutor(2 * len(IMAGES)) as pool:
        jobs = [(case, pool.submit(job, case)) for case in cases]
    failures = []
    for case, done in jobs:
        if error := done.exception():
            error.add_note(f"with {case}")
            failures.append(error)
    if failures:
        raise ExceptionGroup("some cases failed", failures)  # noqa: F821


def make_cgroup(world):
    """A child of this process's cgroup, which is removed with all beneath it."""
    mounts = run("findmnt", "--noheadings", "--list", "--types", "cgroup2", "--output", "TARGET")
    own = Path("/proc/self/cgroup").read_text().split("0::", 1)[1].splitlines()[0]
    cgroup = Path(tempfile.mkdtemp(prefix="canary-", dir=mounts.stdout.splitlines()[0] + own))

    def remove():
        wait_for(lambda: "populated 0" in (cgroup / "cgroup.events").read_text(), "an empty cgroup")
        for folder, _, _ in os.walk(cgroup, topdown=False):
            os.rmdir(folder)

    world.callback(remove)
    return cgroup


def start_daemon(world, host):
    """Starts Docker on that host, at the usual socket. The world must have its own /run."""
    home = world.path / "docker"
    settings = {
        "data-root": str(home / "data"),
        "bip": "10.8.3.1/24",
        "dns": [OPEN_RESOLVER],  # or Docker would fall back on public ones
        "exec-opts": ["native.cgroupdriver=cgroupfs"],
        "storage-driver": "overlay2",
        "runtimes": {"runsc": {"path": "/usr/bin/runsc", "runtimeArgs": GVISOR_OPTIONS}},
    }
    world.write(home / "daemon.json", json.dumps(settings))
    world.write(home / "bin/modprobe", "#!/bin/sh\n", 0o755)
    log = world.enter_context(open(home / "log", "w"))
    daemon = world.spawn(
        *("sh", "-c", JOIN_CGROUP, make_cgroup(world)),
        *host.enter,
        *"unshare --cgroup --mount --pid --fork --kill-child --mount-proc".split(),
        *("sh", "-c", START, home),
        stdout=log,
        stderr=log,
    )

    def answers():
        assert daemon.poll() is None, (home / "log").read_text()
        return run(DOCKER, "version", env=client_environment(world), check=False).returncode == 0

    wait_for(answers, "Docker", 90)


def client_environment(world):
    """With none of the user's contexts, logins or plugins."""
    return {"PATH": os.environ["PATH"], "HOME": str(world.path)}


class Docker:
    def __init__(self, topology, images):
        self.topology, self.world, self.network = topology, topology.world, topology.network
        self.launcher = self.network.client(self.network.launcher)
        self.cleanup = ExitStack()
        start_daemon(self.world, self.network.sandbox)
        in_parallel(self.import_image, images)

    @classmethod
    @contextmanager
    def in_new_world(cls, images=IMAGES):
        """Importing an image is expensive. The slow tests get all, whichever are named."""
        need_root("Docker")
        with World() as world:
            yield cls(Topology(world), IMAGES if session.runs_slow_tests else images)

    @contextmanager
    def for_one_test(self):
        """The machine's firewall starts by refusing everything."""
        self.network.reset()
        self.topology.admit_only()
        with self.topology.cleanup, self.cleanup:
            yield self

    def import_image(self, image):
        archive = ARCHIVES / f"{image}.tar"
        assert archive.exists(), f"there is no {archive}; use ./dev test"
        self.cli("import", archive, image)

    def cli(self, *arguments, **options):
        return run(DOCKER, *arguments, env=self.network.server.environment, **options)

    def folder(self):
        """A new directory, for one job."""
        return Path(tempfile.mkdtemp(prefix="job", dir=self.world.path))

    def start(self, image, *options):
        """Starts an idle container, which lasts until `cleanup` is closed. Returns its id."""
        box = self.cli("run", "--detach", *options, image, "sleep", "3600").stdout.strip()
        self.cleanup.callback(self.cli, "rm", "--force", box)
        return box

    def is_running(self, box):
        return json.loads(self.cli("inspect", box).stdout)[0]["State"]["Running"]

    def check(self, command, *options):
        """`canary check` on the launcher, with the default timings even in a quick test."""
        command = command.split() if isinstance(command, str) else command
        words = "check", "--json", "--env", self.add_environment(), *options, "--", *command
        return Verdict(self.launcher.cli(*words, check=False))

    def add_environment(self):
        return self.launcher.api("POST", "/v1/environments", {"name": self.new_name()})["name"]

    def with_own_environment(self, script):
        """The example with a new environment in place of the one that it names."""
        return re.sub(r"--env \w+", f"--env {self.add_environment()}", script)

    def new_name(self):
        """Unlike the world's counter, this is safe in threads."""
        return "env-" + os.urandom(6).hex()

    def follow(self, script, folder=None, **variables):
        """Runs an example from the manual on the launcher."""
        with self.network.launcher.inside():
            return run_example(self.launcher, script, folder or self.folder(), **variables)


def expect_all_tried(verdict):
    """The verdict is PARTIAL, and each check was blocked or does not apply."""
    applying = [one for one in verdict.expect("PARTIAL")["checks"] if one.get("applies", True)]
    others = {one["id"] for one in applying if one["finding"] != "blocked"}
    assert others <= {"ip-protocols"}, others  # the launcher lacks the right to send its control
    always = {"dns", "https", "https-direct", "dns-direct", "tcp-ports", "udp-ports"}
    assert always <= {one["id"] for one in applying}
    return verdict
