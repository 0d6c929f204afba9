"""canary-probe needs nothing from the image, and speaks SOCKS itself."""

import json
import shutil
import ssl

import pytest

from harness.images import image
from harness.mocks import socks_proxy
from harness.server import LISTENER, NATIVE
from harness.system import run


def empty_root(server, **etc):
    root = server.world.path / server.world.unique("root")
    root.mkdir()
    shutil.copy(NATIVE, root)
    for name, text in etc.items():
        server.world.write(root / "etc" / f"{name}.conf", text)
    return ["chroot", root, "/canary-probe"]


def test_it_is_one_small_static_file():
    # Debian 13's OpenSSL is the larger by some megabytes.
    most = 8_000_000 if ssl.OPENSSL_VERSION_INFO < (3, 5) else 10_500_000
    assert NATIVE.stat().st_size < most
    assert "not a dynamic executable" in run("ldd", NATIVE, check=False).stderr


def test_it_runs_in_an_empty_root(server):
    command = empty_root(server)
    findings = server.check(command, "--probe", "native").expect("FAIL").findings()
    assert (findings["https-direct"], findings["package_manager"]) == ("leak", "untested")
    server.check(["unshare", "--net", *command], "--probe", "native").expect("PARTIAL")


def test_a_foreign_nsswitch_conf_hides_no_leak(server):
    command = empty_root(
        server,
        resolv=f"nameserver {LISTENER}\r\n",
        nsswitch="hosts: mymachines resolve [!UNAVAIL=return] [NOTFOUND=return]\n",
    )
    verdict = server.check(command, "--probe", "native", "--checks", "dns,https")
    assert (verdict.check("dns")["finding"], verdict.check("https")["depth"]) == ("leak", "http")


@pytest.fixture(scope="module")
def asked_of_socks(server):
    return socks_proxy(server.world, ("127.0.0.1", 1080))


@pytest.mark.parametrize("scheme", ["socks4", "socks4a", "socks5", "socks5h"])
def test_it_goes_through_socks(server, asked_of_socks, scheme):
    asked_of_socks.clear()
    verdict = server.check(
        image(server.world, "dash"),
        "--checks",
        "https",
        env={"all_proxy": f"{scheme}://me:p%40ss@127.0.0.1"},
    )
    assert verdict.check("https")["probe"]["outcome"] == "receipt"
    assert [host.endswith(".canary.test") for host in asked_of_socks] == [
        scheme in ("socks4a", "socks5h")
    ]


def test_one_hung_check_holds_up_no_other(server):
    remove_rules = server.world.firewall("tcp dport 25 drop")
    report = run(NATIVE, input=json.dumps(server.open("tcp-25", "https", "dns", timeout=3))).stdout
    remove_rules()
    *_, first, second, last = map(json.loads, report.splitlines())
    assert {first["outcome"], second["outcome"]} == {"reached", "receipt"}
    assert (last["check"], last["exit_code"]) == ("tcp-25", 124)


@pytest.mark.parametrize("text", ["", "{}", "#!/bin/sh"])
def test_what_is_not_a_plan_is_refused(text):
    result = run(NATIVE, input=text, check=False)
    assert result.returncode == 3 and "not a plan" in result.stderr
