"""A lab whose sandboxes reach neither the listener nor a resolver, except as a test allows."""

from contextlib import contextmanager

from .lab import FROM_SANDBOX, Lab
from .server import LISTENER, Server
from .system import World

TARGET = "127.0.9.2"


class FirewalledLab(Lab):
    def __init__(self, world):
        super().__init__(world)
        self.server = Server(
            world, control={"resolver": self.resolver()}, dns={"replies_per_second": 0}
        ).start()
        closed = f"{FROM_SANDBOX} ip daddr {{ {LISTENER}, {TARGET}, {self.resolver()} }}"
        world.firewall(f"{closed} meta l4proto tcp reject with tcp reset", hook="output")
        world.firewall(f"{closed} meta l4proto udp reject", hook="output")

    def check(self, policy=None, env=None, resolver="127.0.2.98", checks=None):
        return self.server.check(
            [*self.sandbox(f"nameserver {resolver}"), "sh"],
            # Refusals come at once here, so even a quick test gains nothing by a short timeout.
            *("--timeout", 10, *(("--checks", checks) if checks else ())),
            environment=self.server.add_environment(policy),
            env=env,
        )


@contextmanager
def firewalled_lab():
    with World() as world:
        yield FirewalledLab(world)
