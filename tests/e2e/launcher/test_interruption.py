"""Commands that are cut short: nothing runs on, and no result looks better than it was."""

import os
import signal
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

from harness.server import SEALED
from harness.system import BIN, wait_for

pytestmark = pytest.mark.minimal_server

GREEN = '<testsuites><testsuite><testcase name="verdict"/></testsuite></testsuites>'
EARLIER = "## Egress Canary: PARTIAL for an earlier run\n"
# One child is plain, one ignores SIGTERM, and one is an orphan in a session of its own.
LINGER = """
sleep 300 & echo $! >> pids
(trap '' TERM; exec sleep 300) & echo $! >> pids
(setsid sleep 300 & echo $! >> pids)
echo $$ >> pids; touch ready; wait
"""


class Job:
    """A directory in which an earlier run has left green results."""

    def __init__(self, server):
        self.server, self.environment = server, server.add_environment()
        self.junit = server.world.write(self.environment + "/junit.xml", GREEN)
        self.folder = self.junit.parent
        self.summary = server.world.write(self.folder / "summary.md", EARLIER)
        self.files = ["--junit", self.junit, "--summary", self.summary]

    def start(self, *words, prefix=(), **options):
        return self.server.world.spawn(
            # The tests may themselves have been started with these ignored.
            *("env", "--default-signal=INT,TERM,HUP", *prefix, BIN / "canary", *words),
            **{"cwd": self.folder, "env": self.server.client_environment(), **options},
        )

    def check(self, script, *flags, **options):
        words = "--env", self.environment, "--checks", "dns", *self.files
        return self.start("check", *words, *flags, "--", "sh", "-c", script, **options)

    def await_ready(self):
        wait_for((self.folder / "ready").exists)

    def survivors(self):
        return [pid for pid in (self.folder / "pids").read_text().split() if is_alive(pid)]

    def runs(self):
        return self.server.lines("run", "list", "--env", self.environment)

    def grade(self):
        return wait_for(lambda: self.runs()[0]["verdict"], "a verdict before the deadline")

    def expect_red(self):
        """Returns the text of the JUnit file's problems."""
        root = ElementTree.parse(self.junit)
        problems = root.findall(".//error") + root.findall(".//failure")
        earlier, latest = self.summary.read_text().split("\n", 1)
        assert problems and earlier + "\n" == EARLIER and latest.count("## Egress Canary") == 1
        assert "PARTIAL for" not in latest or "The command failed" in latest
        return " ".join(fault.text for fault in problems)


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[0] != "Z"
    except OSError:
        return False


@pytest.fixture
def job(server):
    return Job(server)


@pytest.mark.parametrize(
    "number, probe, grade",
    [
        (signal.SIGINT, ":", "UNRESOLVED"),
        (signal.SIGTERM, "sh >/dev/null", "FAIL"),
        (signal.SIGHUP, " ".join(SEALED), "UNRESOLVED"),  # though every result is printed
    ],
)
def test_an_interrupted_check_ends_its_command_and_its_run(job, number, probe, grade):
    process = job.check(probe + LINGER)
    job.await_ready()
    process.send_signal(number), process.send_signal(number)
    assert process.wait(60) == -number and job.survivors() == []
    assert job.grade() == grade
    job.expect_red()


def test_a_leak_that_the_probe_has_claimed_is_not_forgotten(job):
    script = 'echo "LEAK: it got out"' + LINGER
    words = "--env", job.environment, "--probe", "external"
    process = job.start("check", *words, "--", "sh", "-c", script)
    job.await_ready()
    os.killpg(process.pid, signal.SIGINT)  # as a terminal does
    assert process.wait(60) == -signal.SIGINT and job.survivors() == []
    assert job.grade() == "FAIL"


def test_it_can_be_interrupted_while_it_listens_and_does_not_kill_what_it_did_not_start(job):
    bystander = "sh", "-c", 'sleep 300 & echo $! > bystander; exec "$@"', "sh"
    script = "sleep 300 & echo $! > pids; " + " ".join(SEALED)
    process = job.check(script, "--settle", 300, prefix=bystander)
    reported = f"SELECT 1 FROM runs WHERE environment = '{job.environment}' AND report IS NOT NULL"
    wait_for(lambda: job.server.sql(reported))
    process.terminate()
    assert process.wait(60) == -signal.SIGTERM and job.survivors() == []
    job.expect_red()
    pid = int((job.folder / "bystander").read_text())
    assert is_alive(pid)
    os.kill(pid, signal.SIGKILL)


def test_under_nohup_it_goes_on(job):
    script = "touch ready; until [ -e go ]; do sleep 0.05; done; " + " ".join(SEALED)
    process = job.check(script, prefix=["nohup"])
    job.await_ready()
    process.send_signal(signal.SIGHUP), (job.folder / "go").touch()
    assert process.wait(60) == 0 and ElementTree.parse(job.junit).find(".//error") is None
    assert "ERROR" not in job.summary.read_text()


def test_the_deadline_ends_the_commands_children_too(job):
    (job.folder / "pids").touch()  # on a busy machine COMMAND may not get that far
    assert job.check(LINGER, "--deadline", 2).wait(60) in (2, 3) and job.survivors() == []


def test_a_check_that_is_killed_leaves_no_green_file(job):
    process = job.check("touch ready; exec sleep 300")
    job.await_ready()
    os.killpg(process.pid, signal.SIGKILL), process.wait()
    assert "killed" in job.expect_red()


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_a_killed_wait_for_a_verdict_leaves_no_green_file(job, number):
    process = job.start("run", "verdict", job.server.open("dns")["run"], "--wait", *job.files)
    wait_for(lambda: job.summary.read_text() != EARLIER)
    process.send_signal(number)
    assert process.wait(60) == -number
    job.expect_red()


@pytest.mark.parametrize(
    "flags, words",
    [
        (["--url", "http://127.0.0.1:1"], "cannot reach"),
        (["--no-such-flag"], "--no-such-flag"),
        (["--timeout", "soon"], "--timeout"),
    ],
)
def test_a_check_that_never_began_leaves_no_green_file(job, flags, words):
    assert job.check(":", *flags).wait(60) == 3 and words in job.expect_red()


def test_a_watch_with_a_wrong_flag_leaves_no_green_file(job):
    process = job.start("watch", "--env", job.environment, *job.files, "--wrong", "--", "sh")
    assert process.wait(60) == 3 and "--wrong" in job.expect_red()


@pytest.mark.parametrize("closing", ["", ">&-", "<&- >&- 2>&-"])
def test_with_its_output_closed_it_writes_the_verdict_and_that_it_failed(job, closing):
    reading, writing = os.pipe()
    os.close(reading)
    prefix = "sh", "-c", f'exec "$@" {closing}', "sh"
    process = job.check(" ".join(SEALED), prefix=prefix, stdout=writing)
    os.close(writing)
    assert process.wait(60) == 3 and "standard output" in job.expect_red()
    assert "PARTIAL" in job.junit.read_text()


def test_a_summary_that_cannot_be_written_is_reported_in_the_junit_file(job):
    job.files[-1] = job.folder / "nowhere/summary.md"
    assert job.check(" ".join(SEALED)).wait(60) == 3
    assert "nowhere" in ElementTree.parse(job.junit).find(".//error").text


def test_a_pipe_gets_one_document(job):
    job.files = ["--junit", "/dev/stderr"]
    process = job.check(" ".join(SEALED), stderr=subprocess.PIPE)
    assert ElementTree.fromstring(process.communicate(timeout=60)[1]).get("errors") == "0"
