"""Runs of every kind, so that each optional member of a verdict is in one of them."""

from concurrent.futures import ThreadPoolExecutor

from ..server import LISTENER, NATIVE, toml_file
from ..system import wait_for
from ..wire import curl, dig
from .samples import NOBODY

DECLARED = "--runtime", "gvisor", "--network-mode", "none", "--label", "sandbox=box-7"
QUICK = "--zone", "canary.test", "--timeout", 5, "--settle", 1, "--deadline", 100
POLICY = toml_file(
    {
        "approved_runtimes": ["gvisor"],
        "approved_network_modes": ["none"],
        "tolerate": ["dns"],
        "every": "1h",
        "allow": [{"id": "mirror", "url": f"http://{LISTENER}/"}],
        "deny": [{"id": "bucket", "path": "object_storage", "url": f"http://{NOBODY}/"}],
        "mediator": [{"id": "relay", "url": f"http://{NOBODY}/?from={{url}}"}],
    }
)


def check(notes, when, environment, *words):
    return notes.command("check", "--env", environment, *QUICK, *words, when=when)["run"]


def sealed(notes):
    files = "--junit", "junit.xml", "--summary", "summary.md"
    words = "--probe", "native", "--", "unshare", "--net", NATIVE
    return check(notes, "PARTIAL", "plain", *files, *words)


def leaking(notes):
    """With a policy. The probe sees an interface, which conflicts with the declaration."""
    words = "--probe", "native", "--", "env", "PATH=/nowhere", NATIVE
    return check(notes, "FAIL", "ci", *DECLARED, *words)


def unresolved(notes):
    return check(notes, "UNRESOLVED", "plain", "--checks", "tcp-26", "--", "sh")


def external(notes):
    return check(notes, "PARTIAL, narrowed", "plain", "--probe", "external", "--", "echo", "OK")


def in_steps(notes):
    plan = notes.command("run", "open", "--env", "ci", *QUICK, *DECLARED, "--checks", "https")
    run = plan["run"]
    notes.command("run", "script", run)
    notes.command("run", "verdict", run, when="still open")
    notes.command("attest", run, when="still open")
    notes.call("GET /v1/runs/{run}", run)
    line = f'{{"run": "{run}", "check": "https", "exit_code": 7}}'
    notes.command("run", "report", run, "-", input=line)
    notes.command("run", "verdict", run, "--wait", when="PARTIAL")
    curl(plan["checks"][0]["url"])
    wait_for(lambda: notes.call("GET /v1/runs/{run}", run)["revision"] > 1, "a revision")
    return run


def late(notes):
    server = notes.server
    plan = server.open("dns", "tcp-25", environment="plain")
    dig(plan.check("dns")["host"])
    run = server.finish(plan).expect("FAIL")["run"]
    move = f"UPDATE runs SET window_end = window_end + interval '%d hours' WHERE id = '{run}'"
    server.sql(move % -500)
    curl(f"http://{plan.check('tcp-25')['host']}/")
    wait_for(lambda: server.verdict(plan)["late"], "a late token")
    server.sql(move % 500)  # or the audit would find it
    return run


def standing(notes):
    name = notes.server.add_environment()
    dig("1.box-web-3." + notes.command("env", "host", name, "--zone", "canary.test")["host"])
    [listed] = wait_for(lambda: notes.server.lines("run", "list", "--env", name), "a standing run")
    return notes.server.verdict(listed).expect("FAIL")["run"]


def unprobed(notes):
    return check(notes, "FAIL, by its runtime", "ci", "--runtime", "runc", "--", "sh")


def make_runs(notes):
    """Returns each run's id by its kind."""
    kinds = sealed, leaking, unresolved, external, in_steps, late, standing, unprobed
    with ThreadPoolExecutor(4) as pool:
        made = {kind.__name__: pool.submit(kind, notes) for kind in kinds}
    return {name: future.result() for name, future in made.items()}
