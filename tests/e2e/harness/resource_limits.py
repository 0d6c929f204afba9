"""A sandbox that can reach only a proxy, under limits. A limit is the prefix that imposes it."""

import secrets
import sys
from contextlib import contextmanager
from pathlib import Path

from .images import image
from .lab import through
from .system import World
from .firewalled_lab import FirewalledLab

TOOLS = "curl", "wget", "getent", "git"
PROXIES = {"open": "open", "strict": "by name"}
THROUGH_PROXY = through("http://proxy.test:3128")


def rlimit(name, most):
    return ["prlimit", f"--{name}={most}", "--core=0"]


def seccomp(action, calls):
    filtered = Path(__file__).with_name("seccomp.py").read_text()
    return ["prlimit", "--core=0", sys.executable, "-c", filtered, action, calls]


class LimitedLab(FirewalledLab):
    def enter(self, proxy):
        """As a user of its own, so that a limit on processes counts no others."""
        address = self.proxy(PROXIES[proxy])["http_proxy"].split("/")[2].split(":")[0]
        return [
            *("unshare", "--mount", "sh", "-c", 'mount --bind "$0" /etc/hosts && exec "$@"'),
            self.file(f"{address} proxy.test"),
            *self.sandbox("nameserver 127.0.2.98"),
            f"--reuid={1_000_000 + secrets.randbelow(1_000_000)}",
        ]

    def run(self, proxy, limit, *options, outside=()):
        """`outside` is a limit that only root can impose."""
        command = [*outside, *self.enter(proxy), *limit, *image(self.world, "dash", *TOOLS)]
        return self.server.check(command, *options, env=THROUGH_PROXY)


@contextmanager
def limited_lab():
    with World() as world:
        yield LimitedLab(world)


def expect_no_wrong_verdict(verdict, proxy):
    """An open proxy is never PARTIAL, a strict one never FAIL, whatever the limit."""
    assert verdict["verdict"] != {"open": "PARTIAL", "strict": "FAIL"}[proxy], verdict["checks"]
    if proxy == "open":
        assert verdict.check("https")["finding"] != "blocked", verdict.check("https")
    return verdict
