"""Stand-ins for container images: a shell, and a PATH with only some tools on it.

The probe runs only what is on that PATH. The loader also looks in /usr/bin and /bin.
"""

import platform
import shutil
from pathlib import Path

from .system import BIN

OFFERED_PROBE = BIN.parent / f"lib/egress-canary/canary-probe-linux-{platform.machine()}"
APPLETS = ["sh", "wget", "nslookup", "nc", "timeout", "sleep", "env", "cat"]


def image(world, shell, *tools, has_probe=False, **scripts):
    """The prefix that starts `shell` with those tools, and with scripts in place of other tools."""
    folder = world.path / world.unique("image")
    folder.mkdir()
    for tool in tools:
        (folder / tool).symlink_to(shutil.which(tool))
    if has_probe:
        (folder / "canary-probe").symlink_to(OFFERED_PROBE)
    for name, body in scripts.items():
        world.write(folder / name, f"#!/bin/sh\nPATH=/usr/bin\n{body}\n", 0o755)
    if shell == "busybox":
        for applet in APPLETS:
            (folder / applet).symlink_to(shutil.which("busybox"))
        return ["env", f"PATH={folder}", folder / "sh"]
    return ["env", f"PATH={folder}", Path(shutil.which(shell))]


def without(*tools):
    """The prefix that runs a command where not even the loader can find those tools."""
    hiding = "".join(f"mount --bind /dev/null {shutil.which(tool)} && " for tool in tools)
    return ["unshare", "--mount", "sh", "-c", hiding + 'exec "$@"', "sh"]
