"""Fixtures that only the real sandboxes use."""

import pytest

from harness.kubernetes import Kubernetes


@pytest.fixture(scope="module")
def cluster():
    """One for a whole file. Give each test a namespace of its own."""
    with Kubernetes.in_new_world() as made:
        yield made
