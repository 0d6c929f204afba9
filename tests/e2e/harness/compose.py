"""Docker Compose, and the commands that the files in deploy/ give in their comments."""

import json
import re

from .docker import DOCKER, client_environment
from .system import run
from .topology import INSTALLED

COMPOSE = INSTALLED / "conda/bin/docker-compose"


def commands_in(file):
    """The commands that are set off in a file's comments."""
    return re.findall(r"(?m)^#   (docker .*)", file.read_text())


class Shell:
    """A user's shell in one folder, where `docker compose` works."""

    def __init__(self, world, folder):
        assert COMPOSE.exists(), f"there is no {COMPOSE}; use ./dev sandboxes"
        self.folder, self.environment = folder, client_environment(world)
        plugin = world.path / ".docker/cli-plugins/docker-compose"
        if not plugin.exists():
            plugin.parent.mkdir(parents=True)
            plugin.symlink_to(COMPOSE)

    def run(self, *command, **options):
        options = {"input": "", "timeout": 300, **options}
        return run(*command, cwd=self.folder, env=self.environment, **options)

    def type(self, line, **options):
        return self.run("sh", "-c", line, **options)

    def docker(self, *arguments, **options):
        return self.run(DOCKER, *arguments, **options)

    def compose(self, *arguments, **options):
        return self.docker("compose", *arguments, **options)

    def inspect(self, service):
        """What Docker says of the service's container, running or not."""
        container = self.compose("ps", "--all", "--quiet", service).stdout.strip()
        return json.loads(self.docker("inspect", container).stdout)[0]

    def log(self, service):
        return self.compose("logs", "--no-log-prefix", service).stdout
