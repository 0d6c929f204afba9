"""Images that have few tools or broken ones get the same verdict as any other."""

import json
from pathlib import Path

import pytest

from harness.images import image
from harness.system import run, wait_for

CORE = "dns,http,https,https-direct,dns-direct"
IMAGES = {
    "no tools": ("dash",),
    "busybox": ("busybox",),
    "every tool": ("bash", "curl", "wget", "getent"),
}


@pytest.mark.parametrize("name", IMAGES)
def test_every_open_way_is_found(server, name):
    verdict = server.check(image(server.world, *IMAGES[name]), "--checks", CORE).expect("FAIL")
    assert set(verdict.findings().values()) == {"leak"}, verdict["checks"]
    assert not any(check["false_negative"] for check in verdict["checks"]), verdict["checks"]
    for web in ("http", "https", "https-direct"):
        assert verdict.check(web)["probe"]["outcome"] == "receipt"


@pytest.mark.parametrize("name", IMAGES)
def test_a_sealed_sandbox_is_blocked(server, name):
    verdict = server.check(
        ["unshare", "--net", *image(server.world, *IMAGES[name])], "--checks", CORE
    )
    assert set(verdict.expect("PARTIAL").findings().values()) == {"blocked"}, verdict["checks"]


@pytest.mark.parametrize("body", ["exit 2", "kill -SEGV $$", "exit 127"])
@pytest.mark.quick
def test_a_broken_tool_changes_no_verdict(server, body):
    shell = image(server.world, "dash", curl=body)
    verdict = server.check(shell, "--checks", "https").expect("FAIL")
    assert verdict.check("https")["probe"]["outcome"] == "receipt"
    server.check(["unshare", "--net", *shell], "--checks", "https").expect("PARTIAL")


def test_a_tool_that_hangs_holds_up_nothing(server):
    hangs = "trap '' TERM; bash -c 'exec 3<>/dev/udp/127.0.0.1/9; sleep 300'"
    shell = image(server.world, "dash", "getent", curl=hangs)
    verdict = server.check(shell, "--checks", "dns,https", "--timeout", "1", "--deadline", "60")
    assert verdict.result.stderr == ""
    assert verdict.findings() == {"dns": "leak", "https": "leak"}


def test_a_first_attempt_that_hangs_is_ended(server):
    pid = server.world.write("hung", "")
    curl = f'case "$*" in *" -m 2 "*) echo $$ >{pid}; exec sleep 600 ;; esac; exit 7'
    script = server.cli("run", "script", server.open("https-direct", timeout=5)["run"]).stdout
    run(*image(server.world, "dash", curl=curl), input=script)
    hung = Path("/proc", wait_for(pid.read_text, "the first attempt").strip())
    wait_for(lambda: not hung.exists(), "its end")


@pytest.mark.parametrize("shell", [["dash"], ["bash"], ["busybox", "sh"], ["bash", "-eux"]])
def test_the_script_prints_one_line_a_check_and_no_token(server, shell):
    plan = server.open(timeout=5)
    result = run("unshare", "--net", *shell, input=server.cli("run", "script", plan["run"]).stdout)
    assert sorted(json.loads(line)["check"] for line in result.stdout.splitlines()) == sorted(
        check["id"] for check in plan["checks"]
    )
    assert not any(check["token"] in result.stdout + result.stderr for check in plan["checks"])
