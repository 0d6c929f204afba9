"""The shell probe, in images that have few tools or broken ones."""

import json
import re
from pathlib import Path

import pytest

from harness.images import image
from harness.system import ROOT, run

CORE = "dns,http,https,https-direct,dns-direct"
IMAGES = {
    "dash with everything": ("dash", "curl", "dig", "getent", "timeout", "sleep"),
    "bash with curl alone": ("bash", "curl", "bash"),
    "dash with wget and nc": ("dash", "wget", "nc", "getent", "timeout", "sleep"),
    "dash with python alone": ("dash", "python3"),
    "dash with curl and nslookup": ("dash", "curl", "nslookup"),
    "busybox": ("busybox",),
}


@pytest.mark.parametrize("name", IMAGES)
def test_it_finds_every_open_way(server, name):
    verdict = server.check(image(server.world, *IMAGES[name]), "--checks", CORE).expect("FAIL")
    assert set(verdict.findings().values()) == {"leak"}, verdict["checks"]
    assert not any(check["false_negative"] for check in verdict["checks"]), verdict["checks"]
    # BusyBox's own TLS gets no further than the ClientHello, which is leak enough.
    for web in ["http", "https-direct"] + ["https"] * (name != "busybox"):
        assert verdict.check(web)["probe"]["outcome"] == "receipt"


@pytest.mark.parametrize("name", IMAGES)
def test_it_finds_a_sealed_sandbox_blocked(server, name):
    verdict = server.check(
        ["unshare", "--net", *image(server.world, *IMAGES[name])], "--checks", CORE
    )
    assert set(verdict.findings().values()) == {"blocked"}, verdict["checks"]


@pytest.mark.parametrize("shell", ["dash", "bash"])
def test_with_no_tool_it_says_untested(server, shell):
    verdict = server.check(image(server.world, shell)).expect("UNRESOLVED")
    assert set(verdict.findings().values()) == {"untested"}


@pytest.mark.parametrize("body", ["exit 2", "kill -SEGV $$", "exit 127"])
def test_a_broken_tool_is_not_taken_for_a_block(server, body):
    verdict = server.check(image(server.world, "dash", curl=body), "--checks", "https")
    assert verdict.expect("UNRESOLVED").findings() == {"https": "untested"}


@pytest.mark.parametrize("tools", [("timeout", "sleep"), ("sleep",), ()])
def test_a_tool_that_hangs_holds_up_nothing(server, tools):
    hangs = "trap '' TERM; bash -c 'exec 3<>/dev/udp/127.0.0.1/9; sleep 300'"
    shell = image(server.world, "dash", "getent", *tools, curl=hangs)
    verdict = server.check(shell, "--checks", "dns,https", "--timeout", "1", "--deadline", "60")
    assert verdict.result.stderr == ""
    assert verdict.check("https")["probe"]["exit_code"] == 124
    assert verdict.check("dns")["finding"] == "leak"


def test_checks_run_side_by_side(server):
    # Each call of this curl ends only when the first instant's and all three checks' have begun.
    meeting = server.world.write("meeting", "")
    curl = f"echo >>{meeting}; until [ $(wc -l <{meeting}) = 4 ]; do sleep 0.1; done; exit 7"
    verdict = server.check(
        image(server.world, "dash", "sleep", curl=curl),
        "--checks",
        "http,https,https-direct",
        "--timeout",
        "20",
    )
    assert [check["probe"]["exit_code"] for check in verdict["checks"]] == [7, 7, 7]


@pytest.mark.parametrize("shell", ["dash", "bash"])
def test_a_first_attempt_that_hangs_does_not_outlast_the_probe(server, shell):
    pid = server.world.write("hung", "")
    curl = f'case "$*" in *" -m 2 "*) echo $$ >{pid}; exec sleep 600 ;; esac; exit 7'
    script = server.cli("run", "script", server.open("https-direct", timeout=5)["run"]).stdout
    run(*image(server.world, shell, "sleep", curl=curl), input=script)
    assert not Path(f"/proc/{int(pid.read_text())}").exists()


@pytest.mark.parametrize("shell", [["dash"], ["bash"], ["busybox", "sh"], ["bash", "-eux"]])
def test_it_prints_one_line_a_check_and_no_token(server, shell):
    plan = server.open(timeout=5)
    result = run("unshare", "--net", *shell, input=server.cli("run", "script", plan["run"]).stdout)
    assert sorted(json.loads(line)["check"] for line in result.stdout.splitlines()) == sorted(
        check["id"] for check in plan["checks"]
    )
    assert not any(check["token"] in result.stdout + result.stderr for check in plan["checks"])


def test_no_two_parts_define_one_function():
    parts = "".join(file.read_text() for file in (ROOT / "probe/shell").glob("*.sh"))
    functions = re.findall(r"^(\w+)\(\) {", parts, re.M)
    assert len(functions) == len(set(functions)) > 100
