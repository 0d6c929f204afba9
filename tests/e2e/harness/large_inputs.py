"""Each file that the programs read, with a command that reads it, and a cap on its memory."""

from .bundles import export
from .server import NATIVE
from .system import BIN, run

CAP_MEGABYTES = 512
CAPPED = ["prlimit", f"--as={CAP_MEGABYTES << 20}", "--core=0"]
FILE = "{}"
SQUID_LINE = "1900000000.123 5 192.0.2.9 TCP_TUNNEL/200 39 CONNECT a.example:443 - HIER_NONE/- -\n"


class Readers:
    """`commands` has each kind of file's command, in which FILE stands for the file."""

    def __init__(self, server):
        self.server, world, canary = server, server.world, BIN / "canary"
        self.environment = server.add_environment()
        self.leak = server.leak(environment=self.environment)["run"]
        self.key = world.write("canary.pub", server.cli("key", "public").stdout)
        self.open_run = server.open(environment=self.environment)
        policy, empty = world.write("policy.toml", "# no rules\n"), world.write("empty", "")
        set_policy = canary, "env", "set", self.environment, "--policy"
        self.commands = {
            "policy": [*set_policy, FILE],
            "signature": [*set_policy, policy, "--signature", FILE],
            "report": [canary, "run", "report", self.open_run["run"], FILE],
            "gateway log": [canary, "run", "reconcile", self.leak, FILE],
            "list": [canary, "policy", "compare", empty, FILE, empty],
            "checkpoints": [canary, "audit", "--checkpoint", FILE],
            "attestation": [canary, "verify", FILE, "--key", self.key],
            "public key": [canary, "verify", empty, "--key", FILE],
            "authority": [canary, "env", "list", "--ca-file", FILE],
            "configuration": [canary, "serve", "--config", FILE],
            "plan": [NATIVE, "--plan", FILE],
        }

    def bundle(self):
        return export(self.server, self.environment)[0]

    def read(self, kind, file, prefix=CAPPED, **options):
        command = [file if word == FILE else word for word in self.commands[kind]]
        return run(*prefix, *command, env=self.server.client_environment(), check=False, **options)


def sparse(path, size=10**9):
    """A file of NULs that takes no room: one line, with no end."""
    with open(path, "wb") as file:
        file.truncate(size)
    return path
