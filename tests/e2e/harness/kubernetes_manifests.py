"""Follows a manifest of deploy/ as a user would: edits it, and runs the commands in its comment."""

import re
from pathlib import Path

from .deployed import DEPLOY
from .kubernetes_images import layer, root_file_system
from .system import BIN, run
from .topology import INSTALLED

SERVER_IMAGE, LAUNCHER_IMAGE = "egress-canary:local", "egress-canary-launcher:local"


def with_libraries(program):
    """The files that a layer needs for the program to be in /usr/bin."""
    paths = map(Path, re.findall(r"=> (/\S+)", run("ldd", program).stdout))
    libraries = {str(path.parent.resolve() / path.name): path for path in paths}
    return libraries | {f"/usr/bin/{Path(program).name}": Path(program)}


def load_product_images(cluster):
    """Stand-ins for those of deploy/docker/Dockerfile, with the same user, commands and kubectl."""
    offered = (BIN.parent / "lib/egress-canary").iterdir()
    files = with_libraries(BIN / "canary") | {
        f"/usr/lib/egress-canary/{x.name}": x for x in offered
    }
    files["/etc/passwd"] = b"root:x:0:0::/root:/bin/sh\ncanary:x:10053:10053::/var/lib/canary:\n"
    server = root_file_system("slim"), layer(files)
    kubectl = layer({"/usr/bin/kubectl": INSTALLED / "clients/usr/bin/kubectl"})
    settings = {"user": "10053:10053", "Entrypoint": ["canary"]}
    serve = ["serve", "--config", "/etc/canary/canary.toml"]
    cluster.load_image(SERVER_IMAGE, *server, Cmd=serve, **settings)
    cluster.load_image(LAUNCHER_IMAGE, *server, kubectl, Cmd=["--help"], **settings)


class Manifest:
    """A copy of the file in the user's folder. `steps` are the groups of commands at its top."""

    def __init__(self, user, name):
        self.file = user.folder / Path(name).name
        self.file.write_text((DEPLOY / name).read_text())

    def edit(self, changes):
        text = self.file.read_text()
        for old, new in changes.items():
            assert old in text, f"{self.file.name} does not have {old!r}"
            text = text.replace(old, new)
        self.file.write_text(text)
        return self

    @property
    def steps(self):
        groups = re.findall(r"(?:^#   .*\n)+", self.file.read_text(), re.M)
        return [re.sub("^#   ", "", group, flags=re.M) for group in groups]


class User:
    """Someone on the launcher, with a folder, the cluster's kubectl, and `variables` exported."""

    def __init__(self, cluster, **variables):
        self.cluster, self.folder = cluster, cluster.world.path / cluster.world.unique("user")
        self.folder.mkdir()
        path = f"{BIN}:{cluster.environment['PATH']}"
        self.variables = cluster.environment | {"PATH": path, **variables}

    def run(self, script):
        """Stops at the first command that fails. Returns the output."""
        options = {"cwd": self.folder, "env": self.variables, "timeout": 240}
        return self.cluster.network.launcher.run("sh", "-ec", script, **options).stdout

    def export(self, script):
        self.variables = dict(x.split("=", 1) for x in self.run(script + "env").splitlines())
