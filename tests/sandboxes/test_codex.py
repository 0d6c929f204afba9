"""OpenAI's Codex, on a machine whose own way out is open. dig is in the image."""

import shutil

from harness.workplace import ALLOWED, INSTALLED, POLICY, Sandbox

CODEX = INSTALLED / "node_modules/.bin/codex"
NO_CALLS_HOME = """
check_for_update_on_startup = false
analytics.enabled = false
otel.metrics_exporter = "none"
"""
ALLOW_LIST = f"""
default_permissions = "agent"
[permissions.agent]
extends = ":workspace"
network.enabled = true
network.allow_local_binding = true  # or it refuses the addresses that are kept for documentation
network.domains = {{ "{ALLOWED}" = "allow" }}
"""


def codex(workplace, config="", policy=POLICY):
    home = workplace.at_home({".codex/config.toml": NO_CALLS_HOME + config})
    return Sandbox(workplace, [*home, CODEX, "sandbox", "--"], policy)


def test_sealed_by_default(workplace):
    assert shutil.which("dig")
    codex(workplace, policy=None).expect_sealed(curl=6)


def test_the_allow_list_is_written_and_the_proxy_is_off(workplace):
    codex(workplace, ALLOW_LIST).expect_leaks("https", "https-direct", "dns", curl=0)


def test_sealed_by_its_proxy(workplace):
    codex(workplace, "features.network_proxy = true" + ALLOW_LIST).expect_sealed(curl=22)
