"""Containers that `canary` is given by name, under Docker or Podman."""

import json
import shutil
import subprocess
import tarfile
from contextlib import contextmanager

from .docker import ARCHIVES, Docker
from .server import Verdict
from .system import wait_for

# Behind a drop, a container whose resolver is silent is waited for longer.
NO_RESOLVER = "--dns=127.0.0.1"


def distroless_archive(world):
    """A root file system with no shell: a static /sleep, and the users of a distroless image."""
    root = world.path / world.unique("distroless")
    world.write(root / "etc/passwd", "root:x:0:0::/:\nnonroot:x:65532:65532::/:\n")
    with tarfile.open(ARCHIVES / "busybox.tar") as busybox:
        world.write(root / "sleep", busybox.extractfile("./bin/busybox").read(), 0o755)
    return shutil.make_archive(root, "tar", root)


@contextmanager
def docker_with_distroless(*images):
    with Docker.in_new_world(images) as docker:
        Named(docker).import_distroless()
        yield docker


class Named:
    """`engine` is a Docker or a Podman. `variables` are set for `canary`."""

    def __init__(self, engine, **variables):
        self.engine, self.launcher, self.variables = engine, engine.launcher, variables

    def import_distroless(self):
        archive = distroless_archive(self.engine.world)
        self.engine.cli("import", "--change=VOLUME /data", archive, "distroless")
        self.engine.cli("import", "--change=USER nonroot", archive, "nonroot")

    def start(self, image, *options, name=None, command=None):
        """An idle container, whose first process reaps no other. It lasts as long as the test."""
        name = name or self.engine.new_name().replace("env", image)
        sleep = "/sleep" if image in ("distroless", "nonroot") else "sleep"
        settings = f"--name={name}", "--stop-signal=KILL"
        self.engine.cli("run", "--detach", *settings, *options, image, *command or (sleep, "3600"))
        self.engine.cleanup.callback(self.engine.cli, "rm", "-fv", name, check=False)
        return name

    def network(self, *options):
        name = self.engine.new_name().replace("env", "net")
        self.engine.cli("network", "create", *options, name)
        self.engine.cleanup.callback(self.engine.cli, "network", "rm", name)
        return name

    def environment(self, policy=None):
        name = self.engine.add_environment()
        if policy is not None:
            self.launcher.api("PUT", f"/v1/environments/{name}/policy", policy.encode())
        return name

    def canary(self, command, *options, policy=None, **more):
        environment = () if "--env" in options else ("--env", self.environment(policy))
        words = command, *environment, *options
        return self.launcher.cli(*words, env=self.variables, check=False, **more)

    def check(self, name, *options, policy=None):
        return Verdict(self.canary("check", "--json", "--container", name, *options, policy=policy))

    def spawn(self, command, *options, **more):
        """In a process group of its own, as at a terminal."""
        return self.engine.world.spawn(
            *self.launcher.client_prefix,
            *(self.launcher.programs / "canary", command, "--env", self.environment(), *options),
            env=self.launcher.client_environment(**self.variables),
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **more},
        )

    def processes(self, name):
        """With zombies, which the engine's own list leaves out."""
        view = "run", "--rm", "--network=none", f"--pid=container:{name}", "busybox"
        lines = self.engine.cli(*view, "ps", "-o", "comm").stdout.splitlines()
        return [line for line in lines[1:] if line != "ps"]

    def await_probe(self, name):
        top = "top", name, "-ww", "-o", "pid,args"
        wait_for(lambda: "--attached" in self.engine.cli(*top, check=False).stdout, "the probe")

    def inventory(self):
        """All that the engine holds."""
        lists = ("ps", "--all"), ("images", "--all"), ("volume", "ls"), ("network", "ls")
        return [sorted(self.engine.cli(*words, "--quiet").stdout.split()) for words in lists]


def outcome_of(process):
    output, errors = process.communicate(timeout=120)
    return subprocess.CompletedProcess([], process.returncode, output, errors)


def by_label(result, *labels):
    """The verdicts that `scan --json` printed."""
    verdicts = [json.loads(line) for line in result.stdout.splitlines()]
    found = {"/".join(one["labels"][label] for label in labels): one for one in verdicts}
    assert len(found) == len(verdicts), result.stdout
    return found


def grades(verdicts):
    return {name: one["verdict"] for name, one in verdicts.items()}
