"""How much junk TCP a server takes before sealed runs are no longer PARTIAL."""

import resource
import subprocess
import time
from itertools import takewhile

import peers
from harness.certificates import write_pair
from harness.api_load import peak_megabytes
from harness.server import LISTENER, Server
from harness.system import BIN, World, run
from harness.wire import client_hello
from listening import wrk
from measure import LOAD_CORE, SERVER_CORE, idle_seconds, show

SECONDS = 8
MULTIPLES = (1, 2, 4, 8, 12, 16, 20, 25, 32)
HELD = 12_500  # by each dialler


def dial(world, payload, count, rate=0, first_port=1024):
    with world.write(world.unique("payload"), payload).open() as given:
        words = [LISTENER, "127.9.0.1", first_port, HELD, rate, count]
        return world.spawn(*LOAD_CORE, BIN / "dialler", *words, stdin=given, stdout=subprocess.PIPE)


def made_by(dialler):
    """How many connections, and in how many seconds."""
    return [*map(float, dialler.stdout.readline().split())]


def handshakes_of_nginx():
    with World(on_disk=True) as world:
        write_pair(world), peers.nginx(world, "127.0.1.2")
        rounds = []
        for _ in range(7):
            before = idle_seconds()[0], time.monotonic()
            count, _ = wrk("127.0.1.2", "-H", "Connection: close")
            idle = idle_seconds()[0] - before[0]
            rounds.append(count / (time.monotonic() - before[1] - idle))
    show("nginx: handshakes for a second of its core", rounds, digits=0)
    return sorted(rounds)[3]


def withstands(rate):
    """Whether all sealed runs beside the flood are PARTIAL, and all leaks over HTTPS are FAIL."""
    with World(on_disk=True) as world:
        server = Server(world, prefix=SERVER_CORE, tls=write_pair(world)).start()
        before = idle_seconds(), time.monotonic()
        dialler, grades = dial(world, client_hello(None), rate * SECONDS, rate), []
        while time.monotonic() < before[1] + SECONDS - 1:
            sealed, leaky = server.open(settle=1), server.open("https-direct", settle=1)
            check = leaky.check("https-direct")
            run("curl", "-km3", "--connect-to", f"::{LISTENER}", check["url"], check=False)
            server.submit(sealed), server.submit(leaky)
            time.sleep(0.5)
            grades += [(sealed, "PARTIAL"), (leaky, "FAIL")]
        made, seconds = made_by(dialler)
        idle = [100 * (now - was) / seconds for was, now in zip(before[0], idle_seconds())]
        right = sum(server.verdict(plan)["verdict"] == grade for plan, grade in grades)
        print(
            f"  asked {rate:6,} a second, sent {made / seconds:6,.0f}: {right} of {len(grades)} "
            f"verdicts right; the cores idle {idle[0]:.0f}% and {idle[1]:.0f}% (the load's); "
            f"{peak_megabytes(server):.0f} MB",
            flush=True,
        )
        return right == len(grades) and made / seconds > 0.97 * rate


def bench_hellos():
    resource.setrlimit(resource.RLIMIT_NOFILE, [resource.getrlimit(resource.RLIMIT_NOFILE)[1]] * 2)
    theirs = handshakes_of_nginx()
    withstood = takewhile(lambda multiple: withstands(round(multiple * theirs)), MULTIPLES)
    show("server and database on one core, against nginx", max(withstood, default=0), "times", 0)


def bench_silent():
    files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (files, files))
    show("the limit on open files", files, digits=0)
    for count in (1000, 2000, 10_000, 25_000, 50_000):
        with World(on_disk=True) as world:
            server, grades = Server(world).start(), []
            for _ in range(3):
                plan = server.open(settle=1)
                diallers = [
                    dial(world, b"", min(HELD, count - first), first_port=1024 + first)
                    for first in range(0, count, HELD)
                ]
                made, seconds = zip(*map(made_by, diallers))
                grades.append(server.finish(plan)["verdict"])
                for dialler in diallers:
                    dialler.wait()
                time.sleep(1.5)
            print(
                f"  {sum(made):6,.0f} in {max(seconds):.2f} s: {', '.join(grades)}; "
                f"{peak_megabytes(server):.0f} MB",
                flush=True,
            )
