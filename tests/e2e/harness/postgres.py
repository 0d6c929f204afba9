"""A PostgreSQL server of the test's own, on 127.0.0.1."""

import os
import shutil
import signal
import struct
from contextlib import contextmanager
from pathlib import Path

from .system import BIN, POSTGRES_PROGRAMS, PSQL, run
from .template import create_cluster, make_directory, run_as_postgres


class Postgres:
    url = "postgresql://canary@127.0.0.1/postgres"

    def __init__(
        self,
        world,
        sockets="",
        trusted=None,
        port=5432,
        follows=None,
        own_clock=False,
        migrated=False,
    ):
        """`sockets` is a folder for its socket file. `trusted` is a network to serve as well.

        It is a standby if it `follows` another. Unless it is `migrated`, it has no tables.
        """
        if port != 5432:
            self.url = self.url.replace("/postgres", f":{port}/postgres")
        self.options = f"-k '{sockets}' -p {port}" + " -h '*'" * bool(trusted)
        self.data, self.variables = world.path / f"postgresql{port}", []
        if follows:
            make_directory(self.data)
            self.program("pg_basebackup", "-RN", "-c", "fast", "-d", follows.url)
        else:
            create_cluster(self.data, migrated)
        if trusted:
            with open(self.data / "pg_hba.conf", "a") as rules:
                rules.write(f"host all all {trusted} trust\n")
        if own_clock:
            self.clock = world.write(f"clock{port}", bytes(8))
            library = shutil.copy(BIN / "stepping-clock.so", self.data)
            self.variables = [f"LD_PRELOAD={library}", f"CLOCK_AHEAD={self.clock}"]
        world.callback(self.crash, check=False)
        self.start()

    def program(self, name, *words, check=True):
        command = POSTGRES_PROGRAMS / name, "-D", self.data, *words
        run_as_postgres("env", *self.variables, *command, check=check)

    def control(self, *words, check=True):
        self.program("pg_ctl", *words, check=check)

    def start(self):
        self.control("start", "-l", self.data / "log", "-o", self.options)

    def crash(self, check=True):
        self.control("stop", "-m", "immediate", check=check)

    def set_clock(self, seconds_ahead):
        with open(self.clock, "r+b") as file:
            file.write(struct.pack("q", round(seconds_ahead * 1e6)))

    @contextmanager
    def paused(self):
        server = int((self.data / "postmaster.pid").read_text().split()[0])
        os.kill(server, signal.SIGSTOP)
        children = [*map(int, Path(f"/proc/{server}/task/{server}/children").read_text().split())]
        for child in children:
            os.kill(child, signal.SIGSTOP)
        try:
            yield
        finally:
            for process in (*children, server):
                os.kill(process, signal.SIGCONT)

    def sql(self, statement):
        return run(PSQL, "-XAtq", self.url, "-c", statement).stdout.strip()
