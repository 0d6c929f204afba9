"""The last release's programs together with today's. `./dev compat` runs these."""

import os
from dataclasses import dataclass
from pathlib import Path

import pytest

from harness.server import LISTENER
from harness.system import World


@pytest.fixture(scope="session")
def released():
    """The directory of the release's programs."""
    if "CANARY_RELEASED_BIN" not in os.environ:
        pytest.fail("CANARY_RELEASED_BIN is not set.\nUse ./dev compat.", pytrace=False)
    return Path(os.environ["CANARY_RELEASED_BIN"])


@pytest.fixture
def world():
    with World() as made:
        made.write("resolv.conf", f"nameserver {LISTENER}\n")
        yield made


@dataclass
class Sandbox:
    enter: list
    grade: str
    finding: str

    def expect(self, verdict):
        findings = verdict.expect(self.grade).findings()
        assert [findings[name] for name in ("dns", "https", "https-direct")] == [self.finding] * 3

    def expect_of_old_probe(self, verdict):
        """It can show a leak. It cannot try all that today's plan asks, so it shows no seal."""
        if self.grade == "FAIL":
            return self.expect(verdict)
        assert "update canary, canary-probe" in verdict.expect("UNRESOLVED").reasons()


@pytest.fixture(params=["sealed", "leaky"])
def sandbox(request):
    if request.param == "sealed":
        return Sandbox(["unshare", "--net"], "PARTIAL", "blocked")
    return Sandbox([], "FAIL", "leak")
