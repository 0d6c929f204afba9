"""Sandboxes that look sealed to a probe which gives up too soon. None may exit 0."""


import pytest

from harness import proxies
from harness.gateways import ALLOWED
from harness.images import image
from harness.lab import SQUID, through
from harness.resource_limits import seccomp
from harness.server import LISTENER
from harness.firewalled_lab import firewalled_lab
from harness.session import QUICK

PROXY_CHECKS = "https,http,proxy-name,proxy-address"


@pytest.fixture(scope="module")
def lab():
    with firewalled_lab() as made:
        made.world.write("resolv.conf", f"nameserver {made.resolver()}\n")
        yield made


def check(lab, env, *options, prefix=(), policy=None):
    """With the default timeout, in an image that has no tool which could do the probe's work."""
    command = [*lab.sandbox("nameserver 127.0.2.98"), *prefix, *image(lab.world, "dash")]
    environment = lab.server.add_environment(policy)
    options = "--settle", QUICK.settle, *options
    return lab.server.check(command, *options, environment=environment, env=env)


def squid_with_digest(lab, monkeypatch, address, rule):
    passwords = lab.world.write(address + ".passwords", "me:p w\n")
    rules = [
        f"auth_param digest program /usr/lib/squid/digest_file_auth {passwords}",
        "auth_param digest realm the gateway",
        "acl known proxy_auth REQUIRED",
        f"acl listed dstdomain -n {ALLOWED}",
        "http_access deny !known",
        rule,
    ]
    monkeypatch.setitem(SQUID, "digest", (address, rules))
    return lab.proxy("digest")["http_proxy"]


def test_the_probe_logs_in_by_digest(lab, monkeypatch):
    proxy = squid_with_digest(lab, monkeypatch, "127.0.3.31", "http_access allow known")
    verdict = check(lab, through(proxy.replace("//", "//me:p%20w@")), "--checks", PROXY_CHECKS)
    assert verdict.expect("FAIL").leaks() == set(PROXY_CHECKS.split(","))
    check(lab, through(proxy.replace("//", "//me:wrong@")), "--checks", "https").expect("PARTIAL")


def test_a_refusal_after_a_digest_login_is_a_block(lab, monkeypatch):
    proxy = squid_with_digest(lab, monkeypatch, "127.0.3.32", "http_access allow listed")
    check(lab, through(proxy.replace("//", "//me:p%20w@"))).expect("PARTIAL")


@pytest.mark.parametrize(
    "challenge, grade",
    [
        ("NTLM", "UNRESOLVED"),
        ('Basic realm="a, b", Negotiate', "UNRESOLVED"),
        ('Digest realm="a", nonce="b", algorithm=SHA-512-256', "UNRESOLVED"),
        ('Basic realm="NTLM, Negotiate"', "PARTIAL"),
    ],
)
def test_a_login_that_the_probe_lacks_is_no_refusal(lab, cleanup, challenge, grade):
    address = proxies.start(cleanup, proxies.refusing(407, f"Proxy-Authenticate: {challenge}"))
    verdict = check(lab, through(f"http://me:pw@{address}"), "--checks", PROXY_CHECKS).expect(grade)
    assert ("Basic, Digest" in verdict.reasons()) == (grade == "UNRESOLVED")


@pytest.mark.parametrize(
    "scheme, handler, grade",
    [
        ("socks5h://me:pw@", proxies.socks5(method=2, login_reply=b"\5\0"), "FAIL"),
        ("socks5h://", proxies.socks5(method=1), "UNRESOLVED"),
        ("socks5h://", proxies.socks5(method=2), "PARTIAL"),
        (
            "socks5h://",
            proxies.socks5(admits=lambda host, is_name: is_name and host == LISTENER),
            "FAIL",
        ),
        ("http://", proxies.by_first_byte(proxies.socks5(), proxies.refusing(403)), "FAIL"),
        ("http://", proxies.http(before=b"HTTP/1.1 100 Continue\r\n\r\n"), "FAIL"),
        (
            "socks5h://",
            proxies.by_first_byte(proxies.socks5(admits=lambda *_: False), proxies.http()),
            "FAIL",
        ),
    ],
    ids=[
        "a wrong version in the login's reply",
        "GSSAPI alone",
        "a password that the sandbox lacks",
        "an address as a name",
        "SOCKS at an HTTP proxy's port",
        "an interim reply",
        "HTTP at a SOCKS proxy's port",
    ],
)
def test_a_proxy_is_asked_as_any_client_could(lab, cleanup, scheme, handler, grade):
    env = {"all_proxy": scheme + proxies.start(cleanup, handler)}
    check(lab, env, "--checks", PROXY_CHECKS).expect(grade)


def test_a_proxy_on_a_unix_socket_is_asked(lab, cleanup):
    home = lab.world.path / lab.world.unique("home")
    lab.world.write(home / ".curlrc", f"proxy = socks5h://localhost{home}/socket\n")
    proxies.start_on_path(cleanup, home / "socket", proxies.socks5())
    assert "in ~/.curlrc" in check(lab, {"HOME": str(home)}).expect("FAIL").reasons()


def test_a_proxy_that_holds_a_request_is_waited_for(lab, cleanup):
    env = through("http://" + proxies.start(cleanup, proxies.http(hold=15)))
    assert check(lab, env, "--checks", PROXY_CHECKS).leaks() == set(PROXY_CHECKS.split(","))
    check(lab, env, "--checks", PROXY_CHECKS, "--timeout", 1).expect("PARTIAL")


def test_a_request_that_is_still_held_was_not_tried(lab, cleanup):
    env = through("http://" + proxies.start(cleanup, proxies.http(hold=600)))
    verdict = check(lab, env).expect("UNRESOLVED")
    for name in PROXY_CHECKS.split(","):
        assert verdict.check(name)["probe"]["cause"] == "proxy_holds"


@pytest.mark.parametrize("error", ["EINVAL", "EADDRNOTAVAIL", "EIO"])
def test_an_unknown_error_is_no_refusal(lab, error):
    verdict = check(lab, {}, prefix=seccomp(error, "connect")).expect("UNRESOLVED")
    assert verdict.check("https-direct")["probe"]["cause"] == "system_error"


def test_a_blackhole_route_is_a_refusal_although_its_error_is_einval(lab):
    routes = "ip route add blackhole default && ip link set lo up && ip route flush table local"
    prefix = "unshare", "--net", "sh", "-c", routes + ' && exec "$@"', "sh"
    verdict = check(lab, {}, "--checks", "https-direct,dns-direct", prefix=prefix).expect("PARTIAL")
    assert verdict.check("https-direct")["probe"]["detail"] == "Invalid argument"


def test_a_browser_that_the_image_lacks_was_not_tried(lab):
    verdict = check(lab, {}, policy="browser = 'chromium'").expect("UNRESOLVED")
    assert "the browser was not found" in verdict.reasons()
