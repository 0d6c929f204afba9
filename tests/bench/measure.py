"""Load, meters and the printing of results."""

import base64
import os
import random
import re
import statistics
from pathlib import Path

from harness.server import LISTENER
from harness.system import run

SERVER_CORE, LOAD_CORE = (
    ["taskset", "-c", str(core)] for core in sorted(os.sched_getaffinity(0))[:2]
)


def show(name, values, unit="", digits=1):
    """The median, and the spread of a list."""
    values = values if isinstance(values, list) else [values]
    spread = f"  ({min(values):,.{digits}f} to {max(values):,.{digits}f})" * (len(values) > 1)
    print(f"  {name:58} {statistics.median(values):,.{digits}f} {unit}{spread}", flush=True)


def show_ratio(name, ours, theirs):
    """Round by round, so that the machine's drift cancels."""
    show(name, [one / other for one, other in zip(ours, theirs)], "times", 2)


def cpu_seconds(pid):
    """Of a process, with its threads and its children."""
    fields = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()
    children = [
        child
        for task in Path(f"/proc/{pid}/task").iterdir()
        for child in (task / "children").read_text().split()
    ]
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK") + sum(map(cpu_seconds, children))


def idle_seconds():
    """Of the server's core and of the load's."""
    rows = {row[0]: row for row in map(str.split, Path("/proc/stat").read_text().splitlines())}
    return [
        int(rows["cpu" + core[-1]][4]) / os.sysconf("SC_CLK_TCK")
        for core in (SERVER_CORE, LOAD_CORE)
    ]


def token_shaped(source):
    return "c1" + base64.b32encode(source.randbytes(30)).decode().lower()


def query_file(world, count, label=token_shaped):
    source = random.Random(1)
    return world.write(
        world.unique("queries"), "".join(f"{label(source)}.canary.test A\n" for _ in range(count))
    )


def junk(source):
    return source.randbytes(8).hex()


def dnsperf(file, *options, address=LISTENER):
    """How many queries were answered, and how many a second."""
    output = run(
        *LOAD_CORE, "dnsperf", "-s", address, "-d", file, "-e", "-t", 1, *options, timeout=900
    ).stdout
    return [
        float(re.search(name + r":\s+([\d.]+)", output)[1])
        for name in ("Queries completed", "Queries per second")
    ]


def journal_records(server, kind):
    """Counted from the files, by the layout in docs/formats.md."""
    count = 0
    for segment in (server.data / "journal").iterdir():
        data, at = segment.read_bytes(), 16
        while at + 14 < len(data):
            count += data[at + 14] == kind
            at += 8 + int.from_bytes(data[at + 1 : at + 4], "big")
    return count
