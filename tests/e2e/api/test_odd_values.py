"""Whatever the server accepts, PostgreSQL gives back, and people see text as it was typed."""

import json
import random
import re
from xml.etree import ElementTree

import pytest

from harness.bundles import export, verify
from harness.system import run

pytestmark = [pytest.mark.minimal_server, pytest.mark.quick]

CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e]")
PIECES = [
    "a",
    "ü",
    "🐤",
    "\0",
    "\x1b",
    "\x9b",
    "\u202e",
    "\uffff",
    "\ud800",
    "\\u0000",
    "%00",
    "%ff",
]
NUMBERS = ["1", "600", "1e-320", "1e308", "nan", "inf", "3153600000", "9007199254740991"]
DAYS = ["0000-01-01", "0227-01-31", "1000-01-01", "1969-12-31", "9999-12-31", "10000-01-01"]


def odd_text(source):
    return "".join(source.choices(PIECES, k=source.randrange(3)))


def odd_policy(source):
    def quoted(form):
        escaped = json.dumps(form.format(odd_text(source)), ensure_ascii=False)
        return escaped.replace("\ud800", "\\ud800")

    number, day = source.choice(NUMBERS), source.choice(DAYS)
    return source.choice(
        [
            f"every = {number}",
            f"max_pause = {number}",
            f"serial = {number}",
            f"waive = {{check = 'dns', until = {day}, reason = 'r'}}",
            f"waive = {{check = 'dns', until = 9999-12-31, reason = {quoted('r{}')}}}",
            f"deny = {{id = 'target', url = {quoted('https://a{}.test/')}}}",
            f"mediator = {{id = 'mirror', url = {quoted('http://a{}.test/{{url}}')}}}",
            f"resolvers = {quoted('192.0.2.53{}')}",
        ]
    )


def odd_report(source, plan):
    def result(check):
        return {
            "run": plan["run"],
            "check": check["id"],
            "outcome": "blocked",
            "detail": "x" * source.randrange(195, 201) + odd_text(source),
            "exit_code": source.choice([1, 1e308, -1e-320, 2**64]),
            "doors": [odd_text(source)],
            "outside": f"200|1|{odd_text(source)}",
        }

    return "\n".join(json.dumps(result(check)) for check in plan["checks"])


def reply_text(server, path):
    return run("curl", "-sSf", "--oauth2-bearer", server.key, server.url + path).stdout


def test_whatever_is_accepted_is_read_back_and_judged(server):
    source, plans, policies = random.Random(1), [], 0
    for _ in range(40):
        environment, policy = server.add_environment(), odd_policy(source)
        path = f"/v1/environments/{environment}/policy"
        status = server.request("PUT", path, policy.encode())[0]
        assert status in (200, 422), policy
        if status == 200:
            policies += 1
            assert server.api("GET", path)["text"] == policy
        labels = {"k" + odd_text(source): odd_text(source)}
        body = {"environment": environment, "labels": labels, "settle": 0}
        status, plan, _ = server.request("POST", "/v1/runs", body)
        assert status in (201, 400, 422), (policy, labels)
        if status != 201:
            plan = server.open(environment=environment, settle=0)
        assert status != 201 or plan["labels"] == labels
        assert server.api("GET", f"/v1/runs/{plan['run']}/plan") == plan
        server.submit(plan, odd_report(source, plan))
        plans.append(plan)
    assert 10 < policies < 40
    for plan in plans:
        verdict = server.api("GET", f"/v1/runs/{plan['run']}?wait=30")
        assert len(verdict["checks"]) == len(plan["checks"]), verdict["reasons"]
    assert server.sql("SELECT count(plan::jsonb || report) FROM runs") == str(len(plans))
    assert server.sql("SELECT count(document::jsonb) FROM verdicts") == str(len(plans))
    server.api("GET", "/v1/environments")
    assert server.json("audit")["intact"]


def test_a_mistyped_year_is_refused_with_its_line(server):
    text = "[[waive]]\ncheck = 'dns'\nreason = 'r'\nuntil = 0227-01-31\n"
    policy = server.world.write("year.toml", text)
    result = server.cli("env", "set", server.add_environment(), "--policy", policy, check=False)
    assert result.returncode == 3
    assert "year.toml:4: waive.until: its year is before 1000" in result.stderr


def test_text_is_shown_as_typed_and_controls_are_escaped(server):
    typed, world = "Zürich 東京 👩\u200d💻", server.world
    reason = json.dumps(f"{typed} \x9b\u202e https://a.test/b", ensure_ascii=False)
    policy = f"waive = {{check = 'dns-direct', until = 9999-12-31, reason = {reason}}}"
    environment = server.add_environment(policy)
    junit, summary = world.path / "junit.xml", world.path / "summary.md"
    verdict = server.check(
        ["sh"],
        *("--checks", "dns-direct", "--junit", junit, "--summary", summary),
        *("--label", f"team={typed}", "--label", "odd=\x9b\u202e"),
        environment=environment,
    ).expect("PARTIAL")
    run_id = verdict["run"]
    assert verdict["labels"] == {"team": typed, "odd": "\x9b\u202e"}
    key = world.write("canary.pub", server.cli("key", "public").stdout)
    leak = server.leak(labels=verdict["labels"])["run"]
    signed = world.write("signed.json", server.cli("attest", leak, "--signed", check=False).stdout)
    listing = "run", "list", "--env", environment
    shown = {
        "JUnit": " ".join(ElementTree.parse(junit).getroot().itertext()),
        "Markdown": summary.read_text(),
        "check --json": verdict.result.stdout,
        "verdict": " ".join(server.cli("run", "verdict", run_id).stdout.split()),
        "list": server.cli(*listing).stdout,
        "list --json": server.cli(*listing, "--json").stdout,
        "policy --json": server.cli("env", "policy", environment, "--json").stdout,
        "verify": server.cli("verify", signed, "--key", key).stdout,
        "an error": server.cli("env", "add", typed + "\x9b", check=False).stderr,
    }
    for path in (
        f"/v1/runs/{run_id}",
        f"/v1/runs/{run_id}/plan",
        f"/v1/runs?environment={environment}",
    ):
        shown[path] = reply_text(server, path)
    for where, text in shown.items():
        assert typed in text and not CONTROLS.search(text), (where, text)
    assert "`https://a.test/b" in shown["Markdown"]
    assert verify(server, export(server, environment)[0]).returncode == 0
    assert server.json("audit")["intact"]
