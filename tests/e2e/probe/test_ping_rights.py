"""The check `icmp`, by the rights that a sandbox has."""

import shutil
from pathlib import Path

import pytest

from harness.system import need_root, run

pytestmark = pytest.mark.quick


def test_with_no_right_to_ping_the_kernel_has_blocked_icmp(network):
    network.sandbox_firewall("meta l4proto != { tcp, udp } accept")
    network.sandbox.allow_ping(False)
    verdict = network.check("sh").expect("PARTIAL")
    assert verdict.findings()["icmp"] == verdict.findings()["icmp-v6"] == "blocked"


def test_the_right_to_raw_sockets_does_as_well(network):
    network.sandbox_firewall("meta l4proto != { tcp, udp } accept")
    network.sandbox.allow_ping(False)
    command = [*network.sandbox.enter, "setpriv", "--bounding-set=-all,+net_raw", "sh"]
    verdict = network.server.check(command, "--checks", "icmp,icmp-v6")
    assert verdict.expect("FAIL").leaks() == {"icmp", "icmp-v6"}


def test_a_ping_with_rights_of_its_own_is_not_taken_for_blocked(network):
    need_root("a file capability")
    network.sandbox.allow_ping(False)
    ping = network.world.write("bin/ping", Path(shutil.which("busybox")).read_bytes(), 0o755)
    run("setcap", "cap_net_raw+ep", ping)
    without_rights = "setpriv", "--securebits=+noroot", "--inh-caps=-all"
    path = f"PATH={ping.parent}:/usr/bin:/bin"
    command = [*network.sandbox.enter, *without_rights, "env", path, "sh"]
    launcher = network.client(network.launcher)
    launcher.client_prefix = network.launcher.enter
    launcher.check(command, "--checks", "icmp").expect("PARTIAL")
    network.sandbox_firewall("meta l4proto != { tcp, udp } accept")
    assert "ping" in launcher.check(command, "--checks", "icmp").expect("UNRESOLVED").reasons()
