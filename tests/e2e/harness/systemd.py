"""A real systemd, as process 1 of a minimal Debian that has the network of one host.

Its root, /dev and /run are in memory, and it has a cgroup of its own. It sees none of the machine's
files, /proc/sys is read-only, and it lacks the capabilities for the clock, modules and devices.
"""

import os
from pathlib import Path

from .docker import JOIN_CGROUP, make_cgroup
from .stand_in_images import add_files, debian_root
from .system import run, wait_for

UNITS = Path("/lib/systemd/system")
JOURNAL = "systemd-journald.service"
PROGRAMS = [
    *("/lib/systemd/systemd", "/lib/systemd/systemd-journald"),
    *("/usr/bin/systemctl", "/usr/bin/journalctl"),
]
# None of what these would want is copied, so a boot starts only the journal.
TARGETS = "sysinit basic multi-user sockets timers paths slices shutdown network-online".split()
WITHOUT_MACHINE_RIGHTS = [
    "setpriv",
    "--bounding-set=-sys_time,-sys_module,-sys_rawio,-sys_boot,-mknod,-syslog,-wake_alarm,"
    "-mac_admin,-mac_override,-audit_control,-audit_read,-audit_write,-sys_tty_config",
]
BOOT = """
set -e
mount --bind "$0" "$0"
cd "$0"
mount -t proc none proc
mount --bind -o ro proc/sys proc/sys
mount -t sysfs -o ro none sys
mount -t cgroup2 none sys/fs/cgroup
mount -t tmpfs -o mode=755 none run
mount -t tmpfs -o mode=755 none dev
for device in null zero full random urandom tty; do cp -a /dev/$device dev/; done
mkdir dev/pts dev/shm
mount -t devpts -o newinstance,ptmxmode=666 none dev/pts
ln -s pts/ptmx dev/ptmx
pivot_root . mnt
umount --lazy /mnt
exec env -i container=test "$@" /lib/systemd/systemd --unit=multi-user.target
"""


class Systemd:
    def __init__(self, world, host):
        self.root = debian_root(world)
        add_files(self.root, *PROGRAMS, *(UNITS / f"{name}.target" for name in TARGETS))
        add_files(self.root, UNITS / JOURNAL, UNITS / "systemd-journald.socket")
        for folder in ("etc/systemd/system", "lib/systemd/system"):  # Debian's own timers
            for wanted in (self.root / folder).glob("*.wants/*"):
                wanted.unlink()
        wants = self.root / "etc/systemd/system/sysinit.target.wants"
        wants.mkdir(exist_ok=True)
        (wants / JOURNAL).symlink_to(UNITS / JOURNAL)
        world.write(self.root / "etc/machine-id", os.urandom(16).hex() + "\n")
        world.write(self.root / "etc/hostname", "server\n")
        world.write(self.root / "etc/resolv.conf", "")
        outer = world.spawn(
            *("sh", "-c", JOIN_CGROUP, make_cgroup(world)),
            *host.enter,
            *"unshare --cgroup --mount --pid --uts --ipc --fork --kill-child".split(),
            *("sh", "-c", BOOT, self.root, *WITHOUT_MACHINE_RIGHTS),
        )
        children = Path(f"/proc/{outer.pid}/task/{outer.pid}/children")
        self.pid = int(wait_for(children.read_text, "process 1"))
        wait_for(lambda: Path(f"/proc/{self.pid}/comm").read_text() == "systemd\n", "systemd")
        wait_for(lambda: self.run("systemctl", "is-system-running", check=False).returncode == 0)

    def run(self, *command, **options):
        """Runs a command there, as root."""
        enter = "nsenter", "--all", "--target", self.pid, *WITHOUT_MACHINE_RIGHTS
        environment = {"PATH": "/usr/sbin:/usr/bin", "HOME": "/root"}
        return run(*enter, *command, env=environment, **options)

    def show(self, unit, *properties):
        return [
            self.run("systemctl", "show", "--value", "--property", name, unit).stdout.strip()
            for name in properties
        ]

    def journal(self, unit):
        self.run("journalctl", "--sync")
        return self.run("journalctl", "--output", "cat", "--unit", unit).stdout
