"""`canary scan` of real Docker containers whose packets are dropped, with default flags."""

import re
import statistics
import time
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path

from harness.docker import in_parallel
from harness.named import NO_RESOLVER, Named, docker_with_distroless
from measure import show, show_ratio

ROUNDS = 3
MIXED = ["busybox", "slim", "busybox", "full", "slim", "nonroot"]


@contextmanager
def engine(images):
    with docker_with_distroless(*images) as docker:
        named = Named(docker)
        docker.network.sandbox_firewall()
        yield named


def start(named, images, *options):
    def job(image):
        # A scan goes by name, so these keep the images mixed.
        names.append(named.start(image, *options, name=f"{named.engine.new_name()}-{image}"))

    names = []
    in_parallel(job, images)
    return names


def timed(named, *words):
    began = time.monotonic()
    result = named.canary(*words, timeout=900)
    assert result.returncode == 0, result.stdout + result.stderr
    return time.monotonic() - began


def bench_scan():
    with engine(["busybox", "slim", "full"]) as named:
        for title, options in (("the resolver is silent", ()), ("no resolver", (NO_RESOLVER,))):
            with named.engine.cleanup:
                names = start(named, list(islice(cycle(MIXED), 30)), *options)
                kinds = {name.split("-")[-1]: name for name in names}
                singles, scans = [], []
                for _ in range(ROUNDS):
                    each = {x: timed(named, "check", "--container", kinds[x]) for x in kinds}
                    singles.append(statistics.mean(each[kind] for kind in MIXED))
                    scans.append(timed(named, "scan", "--containers"))
            show(f"thirty mixed containers; {title}", scans, "s", 1)
            show("  one of them, on average", singles, "s", 1)
            show_ratio("  ratio", scans, singles)


def megabytes_of_tree(pid):
    """The proportional set size of a process, and that of it with all its descendants."""
    try:
        own = re.search(r"^Pss:\s+(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text(), re.M)
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    except OSError:
        return 0, 0
    own = int(own[1]) / 1000 if own else 0
    return own, own + sum(megabytes_of_tree(child)[1] for child in children)


def peak_memory(named):
    log = named.engine.world.write("scan.log", "")
    with open(log, "w") as output:
        process, samples = named.spawn("scan", "--containers", stdout=output, stderr=output), []
    while process.poll() is None:
        samples.append(megabytes_of_tree(process.pid))
        time.sleep(0.25)
    assert process.returncode == 0, log.read_text()
    return [max(column) for column in zip(*samples)]


def bench_scan_memory():
    with engine(["busybox"]) as named:
        for count in (30, 300):
            while len(named.inventory()[0]) < count:
                network = named.network()
                start(
                    named, ["busybox"] * 13 + ["nonroot"] * 2, f"--network={network}", NO_RESOLVER
                )
            began = time.monotonic()
            own, whole = peak_memory(named)
            show(f"{count} containers: the scan's own process", own, "MB")
            show("  with its checks and their docker clients", whole, "MB")
            show("  time", time.monotonic() - began, "s")
