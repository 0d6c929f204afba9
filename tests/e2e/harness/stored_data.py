"""Starts this checkout's server on what a release stored. The files in tests/stored/ never change.

Each numbered folder there was made by running a release's programs. Its expected.json holds what
that release answered.
"""

import json
import shutil

from .postgres import Postgres
from .server import Server
from .system import BIN, PSQL, ROOT, run
from .template import make_directory


class StoredData:
    def __init__(self, version):
        self.folder = ROOT / "tests/stored" / str(version)
        self.expected = json.loads((self.folder / "expected.json").read_text())

    def restore(self, world, *statements, **config):
        """Returns a server that has not started, with the release's files in its data directory.

        `statements` are run on the database after the dump is loaded.
        """
        server = Server(
            world,
            control={"hold_down": "0s"},
            retention={"attributed": "36000d", "unattributed": "36000d"},
            **config,
        )
        database = Postgres(world)
        run(PSQL, "-Xq", "-v", "ON_ERROR_STOP=1", database.url, "-f", self.folder / "database.sql")
        for statement in statements:
            database.sql(statement)
        database.control("stop")

        shutil.copytree(self.folder / "journal", server.data / "journal")
        make_directory(server.data / "postgres")
        database.data.rename(server.data / "postgres/data")
        server.key_file = world.write("admin.key", self.expected["admin_key"])
        return server

    def verify(self, path):
        """What `canary verify` says of a signed file or a bundle, given the release's key."""
        key = self.folder / "signing.pub"
        result = run(BIN / "canary", "verify", self.folder / path, "--key", key, "--json")
        return json.loads(result.stdout)

    def audit(self, server):
        return server.json("audit", "--checkpoint", self.folder / "checkpoint.json")


def without_new_members(current, stored):
    """`current`, without the members that were added after the release that gave `stored`."""
    if isinstance(current, dict) and isinstance(stored, dict):
        shared = [key for key in current if key in stored]
        return {key: without_new_members(current[key], stored[key]) for key in shared}
    if isinstance(current, list) and isinstance(stored, list) and len(current) == len(stored):
        return list(map(without_new_members, current, stored))
    return current
