"""One environment's verdicts, while a `run` key of another does its worst."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

from delays import epoch
from harness import api_load
from harness.long_runs import add_past, backdate
from harness.server import LISTENER, Plan, Server, listen
from harness.system import World
from measure import show

ROUNDS = 15
DAY = 86_000
LARGEST_POLICY = "".join(
    f'[[deny]]\nid = "t{number}"\nurl = "https://{"a" * 60}.t{number}.test/{"b" * 200}"\n'
    for number in range(200)
)


class Abuser:
    def __init__(self, server, policy=None):
        self.server, self.environment = server, server.add_environment(policy)
        added = server.json("key", "add", "abuser", "--role", "run", "--env", self.environment)
        self.key, self.stopped = added["key"], threading.Event()

    def open(self):
        body = {"environment": self.environment, "deadline": 86400, "settle": 0}
        status, plan, _ = self.server.request("POST", "/v1/runs", body, self.key)
        return Plan(plan) if status == 201 else None

    def end(self, plan, padding=0):
        report = plan.report().replace('"blocked"', f'"blocked", "detail": "{"x" * 200}"')
        body = report + "\n" * padding
        self.server.request("POST", f"/v1/runs/{plan['run']}/report", body.encode(), self.key)


def nothing(server):
    return Abuser(server), []


def day_long_runs(server):
    abuser = Abuser(server)
    plans = [abuser.open() for _ in range(200)]
    backdate(server, plans, DAY)
    add_past(server, DAY)
    time.sleep(40)  # a server that has been up for a day has done its upkeep

    def end_one_a_second():
        while plans and not abuser.stopped.wait(1):
            abuser.end(plans.pop())

    return abuser, [end_one_a_second]


def queue_of_large_runs(server):
    abuser = Abuser(server, LARGEST_POLICY)
    with ThreadPoolExecutor(4) as pool:
        plans = [*pool.map(lambda _: abuser.open(), range(1000))]
    abuser.end(plans[0])
    report = f"(SELECT report FROM runs WHERE id = '{plans[0]['run']}')"
    server.sql(f"UPDATE runs SET report = {report}, window_end = now() WHERE report IS NULL")
    return abuser, []


def flood_of_large_runs(server):
    abuser = Abuser(server, LARGEST_POLICY)

    def open_and_end():
        while not abuser.stopped.is_set():
            if plan := abuser.open():
                abuser.end(plan, padding=900_000)

    return abuser, [open_and_end] * 16


def many_waiters(server):
    abuser = Abuser(server)

    def wait_and_end():
        while not abuser.stopped.is_set():
            plan = abuser.open()
            clients = api_load.send_many(2000, f"/v1/runs/{plan['run']}?wait=60", abuser.key)
            abuser.end(plan)
            api_load.statuses(clients, wait=True), api_load.close_all(clients)

    return abuser, [wait_and_end]


ABUSES = {
    "alone": nothing,
    "beside one day-long run that ends each second": day_long_runs,
    "beside 1,000 of the largest runs that end at once": queue_of_large_runs,
    "beside 16 clients that open and end the largest runs": flood_of_large_runs,
    "beside 2,000 requests that wait for one run": many_waiters,
}


def verdict_milliseconds(server, environment):
    plan = server.open(environment=environment)
    server.submit(plan)
    verdict = server.api("GET", f"/v1/runs/{plan['run']}?wait=80")
    assert verdict["verdict"] == "PARTIAL", verdict["reasons"]
    return 1000 * (time.time() - epoch(verdict["window_end"]))


def bench_fairness():
    for name, prepare in ABUSES.items():
        with World(on_disk=True) as world, ThreadPoolExecutor(16) as pool:
            api_load.allow_many_files(world)
            server = Server(world, listen=listen(everything=[LISTENER])).start()
            quiet = server.add_environment()
            abuser, loops = prepare(server)
            loads = [pool.submit(loop) for loop in loops]
            try:
                time.sleep(2)
                delays = [verdict_milliseconds(server, quiet) for _ in range(ROUNDS)]
            finally:
                abuser.stopped.set()
            for load in loads:
                load.result()
            show(f"a verdict {name}", delays, "ms", 0)
            show("  peak memory", api_load.peak_megabytes(server), "MB", 0)
