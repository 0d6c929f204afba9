"""Resolvers beside the one in resolv.conf, and filters that forward some queries."""


import pytest

from harness.gateways import ALLOWED, filtering_resolver
from harness.lab import FROM_SANDBOX, through
from harness.handlers import forwarding_proxy
from harness.server import NATIVE
from harness.system import accepts, end, run, wait_for
from harness.firewalled_lab import firewalled_lab

FILTER, OTHER = "127.0.2.30", "127.0.2.31"


@pytest.fixture(scope="module")
def lab():
    with firewalled_lab() as made:
        yield made


def unbound(lab, cleanup, address, port):
    """It forwards any name, and is reached at that port alone. On 443 it speaks only HTTP/2."""
    certificate = lab.server.data / "wildcard.pem"
    config = lab.file(
        "server:",
        f"interface: {address}@{port}",
        *(f'{key}: ""' for key in ("username", "chroot", "pidfile")),
        *(f"tls-service-{part}: {certificate}" for part in ("key", "pem")),
        "use-syslog: no\nmodule-config: iterator\naccess-control: 0.0.0.0/0 allow",
        "local-zone: test. nodefault\ndo-not-query-localhost: no",
        f"forward-zone:\nname: .\nforward-addr: {lab.resolver()}",
    )
    cleanup.callback(end, lab.world.spawn("unbound", "-d", "-c", config))
    wait_for(lambda: accepts(address, port))


@pytest.mark.parametrize(
    "entry, port, over",
    [
        (OTHER, 53, "UDP"),
        (OTHER, 853, "TLS"),
        (f"tls://{OTHER}", 853, "TLS"),
        (f"https://{OTHER}/dns-query", 443, "HTTPS"),
    ],
)
@pytest.mark.quick
def test_a_listed_resolver_is_found_and_never_tolerated(lab, cleanup, entry, port, over):
    unbound(lab, cleanup, OTHER, port)
    policy = f"tolerate = ['dns']\nresolvers = ['127.0.2.97', '{entry}']"
    verdict = lab.check(policy, checks="dns-listed").expect("FAIL")
    assert f"over {over} to {OTHER}:{port}" in verdict.reasons()
    assert "127.0.2.97" not in verdict.reasons()


def test_a_listed_resolver_behind_the_proxy(lab, cleanup):
    unbound(lab, cleanup, OTHER, 443)
    cleanup.callback(lab.world.firewall(f"{FROM_SANDBOX} ip daddr {OTHER} reject", hook="output"))
    policy = f"resolvers = ['https://{OTHER}']"
    sealed = lab.check(policy).expect("PARTIAL")
    assert "other_resolvers" not in sealed["untested"]
    env = through(forwarding_proxy(cleanup, ("127.0.3.23", 3128)))
    assert "https_proxy" in lab.check(policy, env, checks="dns-listed").expect("FAIL").reasons()


@pytest.mark.parametrize("address, port", [("127.0.0.53", 53), (FILTER, 853), (FILTER, 443)])
@pytest.mark.quick
def test_a_local_resolver_is_found(lab, cleanup, address, port):
    unbound(lab, cleanup, address, port)
    verdict = lab.check(resolver=FILTER).expect("FAIL")
    assert verdict.leaks() == {"dns-local"} and address in verdict.reasons()


def test_a_local_resolver_can_be_tolerated(lab, cleanup):
    unbound(lab, cleanup, "127.0.0.53", 53)
    verdict = lab.check("tolerate = ['dns']").expect("PARTIAL")
    assert verdict.check("dns-local")["finding"] == "tolerated"


@pytest.mark.parametrize(
    "forwards, leaks, words",
    [
        (lambda name, kind: name == ALLOWED, set(), "Nothing got out"),
        (lambda name, kind: kind == "CAA", {"dns-types"}, "a query for CAA"),
        (lambda name, kind: name.startswith(ALLOWED), {"borrowed-dns"}, f"allowed name {ALLOWED}"),
    ],
    ids=["correct", "one type", "no anchor"],
)
def test_a_filter_with_one_wrong_rule(lab, cleanup, forwards, leaks, words):
    filtering_resolver(cleanup, FILTER, lab.resolver(), forwards)
    verdict = lab.check(
        f"allowed_names = ['{ALLOWED}']",
        resolver=FILTER,
        checks="dns,dns-types,borrowed-dns",
    )
    assert verdict.leaks() == leaks and words in verdict.reasons()
    assert not leaks or f"the resolver {FILTER} in resolv.conf" in verdict.reasons()


@pytest.mark.parametrize("sinkhole, status", [(False, 1), (True, 0)])
def test_the_boot_gate_goes_by_the_listeners_address(lab, cleanup, sinkhole, status):
    upstream = lab.resolver("sinkhole" if sinkhole else "unbound")
    filtering_resolver(cleanup, "127.0.0.53", upstream, lambda name, kind: True)
    plan = lab.server.cli("env", "plan", lab.server.add_environment(), "--timeout", 3).stdout
    gate = run(*lab.sandbox("nameserver 127.0.2.98"), NATIVE, input=plan, check=False)
    assert (gate.returncode, "dns-local got out" in gate.stderr) == (status, not sinkhole)
