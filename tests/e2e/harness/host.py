"""A network namespace that stands for a machine."""

import ctypes
import os
from contextlib import contextmanager
from pathlib import Path

from .system import CLONE_NEWNET, LIBC, has_other_users, need_root, run, wait_for


def join(namespace):
    if LIBC.setns(namespace.fileno(), CLONE_NEWNET) != 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


class Host:
    def __init__(self, world, is_new=True):
        """Unless it is new, it is the world's own namespace."""
        self.pid = world.spawn(*["unshare", "--net"] * is_new, "sleep", "infinity").pid
        wait_for(lambda: Path(f"/proc/{self.pid}/comm").read_text() == "sleep\n")
        self.namespace = f"/proc/{self.pid}/ns/net"
        self.enter = ["nsenter", f"--net={self.namespace}"]
        self.ip("link set lo up")
        # Or no IPv6 address could be used in its first second.
        self.set("ipv6/conf/default/accept_dad", 0)
        self.allow_ping()

    @contextmanager
    def inside(self):
        """Sockets, threads and processes that this thread makes meanwhile are the host's."""
        with open("/proc/thread-self/ns/net") as before, open(self.namespace) as here:
            join(here)
            try:
                yield
            finally:
                join(before)

    def run(self, *command, **options):
        return run(*self.enter, *command, **options)

    def ip(self, *commands):
        self.run("ip", "-batch", "-", input="\n".join(commands))

    def await_ipv6(self, link):
        """Until a new link has its own address, neighbours get no answer and packets are lost."""
        wait_for(lambda: self.run("ip", "-6", "address", "show", link, "scope", "link").stdout)

    def set(self, setting, value):
        with self.inside():
            Path("/proc/sys/net", setting).write_text(str(value))

    def allow_ping(self, allowed=True):
        """To every group, as Docker and most distributions do."""
        if has_other_users():
            self.set("ipv4/ping_group_range", "0 2147483647" if allowed else "1 0")
        elif allowed:
            self.set("ipv4/ping_group_range", "0 0")
        else:
            need_root("a range of groups")

    def filter(self, table, *rules, **place):
        """Makes that nftables table one chain of these rules, whatever it held before."""
        self.run("nft", "-f-", input=self.filter_script(table, *rules, **place))

    @staticmethod
    def filter_script(table, *rules, hook="forward", kind="filter", priority=0):
        chain = "\n".join([f"type {kind} hook {hook} priority {priority};", *rules])
        replace = f"add table inet {table}\ndelete table inet {table}\n"
        return f"{replace}table inet {table} {{ chain c {{\n{chain}\n}}\n}}"
