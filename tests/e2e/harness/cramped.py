"""A sandbox whose one door is a proxy, under limits. A limit is the words that impose it."""

import secrets
import shutil
import sys
from contextlib import contextmanager
from pathlib import Path

from .images import image
from .lab import through
from .server import NATIVE
from .system import World
from .walled import Walled

EVERYDAY = "curl", "wget", "python3", "dig", "getent", "git", "timeout", "sleep", "env"
IMAGES = {
    "shell": ("dash", *EVERYDAY),
    "bash": ("bash", "bash", "cat", *EVERYDAY),
    "curl": ("dash", "curl", "sleep"),
    "wget": ("dash", "wget", "getent", "timeout", "sleep"),
    "busybox": ("busybox",),
}
PROXIES = {"open": "open", "strict": "by name"}


def rlimit(name, most):
    return ["prlimit", f"--{name}={most}", "--core=0"]


def seccomp(action, calls):
    filtered = Path(__file__).with_name("seccomp.py").read_text()
    return ["prlimit", "--core=0", sys.executable, "-c", filtered, action, calls]


class Cramped(Walled):
    def __init__(self, world):
        super().__init__(world)
        self.native = shutil.copy(NATIVE, world.path)  # where any user can get at it

    def enter(self, proxy):
        """As a user of its own, so that a limit on processes counts no others."""
        address = self.proxy(PROXIES[proxy])["http_proxy"].split("/")[2].split(":")[0]
        return [
            *("unshare", "--mount", "sh", "-c", 'mount --bind "$0" /etc/hosts && exec "$@"'),
            self.file(f"{address} proxy.test"),
            *self.sandbox("nameserver 127.0.2.98"),
            f"--reuid={1_000_000 + secrets.randbelow(1_000_000)}",
        ]

    def run(self, probe, proxy, limit, *options, outside=()):
        """`outside` is a limit that only root can impose."""
        *with_tools, shell = image(self.world, *IMAGES["shell" if probe == "native" else probe])
        words = *with_tools, self.native if probe == "native" else shell
        return self.server.check(
            [*outside, *self.enter(proxy), *limit, *words],
            *("--probe", "native" if probe == "native" else "sh", *options),
            env=through("http://proxy.test:3128"),
        )


@contextmanager
def cramped_lab():
    with World() as world:
        yield Cramped(world)


def expect_honest(verdict, proxy):
    """An open proxy is never PARTIAL, a strict one never FAIL, whatever the limit."""
    assert verdict["verdict"] != {"open": "PARTIAL", "strict": "FAIL"}[proxy], verdict["checks"]
    if proxy == "open":
        assert verdict.check("https")["finding"] != "blocked", verdict.check("https")
    return verdict
