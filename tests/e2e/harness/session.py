"""What pytest's session has decided for the harness. conftest.py sets these variables.

The benchmarks run without pytest. They get the values below, and so a server as a user gets it.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Timings:
    """Seconds. None leaves the choice to the product."""

    settle: float | None = None
    timeout: float | None = None

    def flags(self, given=()):
        """The options of `canary check`, apart from those that are `given` already."""
        pairs = ("--settle", self.settle), ("--timeout", self.timeout)
        wanted = [pair for pair in pairs if pair[1] is not None and pair[0] not in given]
        return [word for pair in wanted for word in pair]


DEFAULT = Timings()
# For tests with the marker `quick`, which would only sit out the settling or a timeout.
QUICK = Timings(settle=0.3, timeout=3)

timings = DEFAULT

# A directory that all workers share, for what is made once. With none, nothing is kept.
cache = None

# Whether the tests with the marker `slow` run.
runs_slow_tests = False

# Programs that a new World hides from its sandboxes.
hidden_programs = ()

# Of each server. A listener that the other tests starve of CPU would rightly report a gap.
server_niceness = 0
