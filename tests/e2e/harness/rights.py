"""Runs the tests with the rights that there are: root's, or those of a user namespace, or none."""

import os
from pathlib import Path

from .system import CLONE_NEWNET, CLONE_NEWUSER, LIBC, run


def enter_user_namespace():
    """Makes an ordinary user the root of a namespace, with no network, if the kernel allows it.

    Call it before any thread starts. Child processes inherit the namespace.
    """
    # Some systems let a user make the namespace and then grant no rights in it. There is no way
    # back out, so another process tries first.
    trial = "unshare --map-root-user --net --mount ip link set lo up".split()
    if run(*trial, check=False).returncode != 0:
        return
    # Or pytest would use root's temporary directory, which is not ours.
    os.environ.setdefault("LOGNAME", str(os.geteuid()))
    user, group = os.geteuid(), os.getegid()
    if LIBC.unshare(CLONE_NEWUSER | CLONE_NEWNET) != 0:
        return
    Path("/proc/self/setgroups").write_text("deny")
    Path("/proc/self/uid_map").write_text(f"0 {user} 1")
    Path("/proc/self/gid_map").write_text(f"0 {group} 1")
    run("ip", "link", "set", "lo", "up")
