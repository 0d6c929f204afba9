"""Squid with SSL-Bump, as the only host that the sandbox can reach."""

import pytest

from harness.certificates import write_pair
from harness.system import wait_for
from harness.workplace import (
    ALLOWED,
    DENIED,
    DENIED_ADDRESS,
    GATEWAY,
    INSTALLED,
    OPEN_RESOLVER,
    POLICY,
)

SQUID = INSTALLED / "squid-openssl/usr/sbin/squid"
CERTGEN = INSTALLED / "squid-openssl/usr/lib/squid/security_file_certgen"
CONFIG = f"""
http_port {GATEWAY}:3128 ssl-bump tls-cert=%s tls-key=%s
sslcrtd_program %s
dns_nameservers {OPEN_RESOLVER}
sslproxy_cert_error allow all
visible_hostname gateway
cache deny all
cache_mem 0
pid_filename none
pinger_enable off
netdb_filename none
cache_log /dev/null
max_filedescriptors 1024
acl allowed dstdomain -n {ALLOWED}
http_access allow allowed
"""
BUMP = "ssl_bump bump all"


def squid(workplace, *rules, policy=POLICY, log="none"):
    pair = write_pair(workplace.world, "squid", "gateway.test")
    # Squid gives up root, and might then not get at the checkout.
    pair["key"].chmod(0o644)
    certgen = workplace.world.write(workplace.world.unique("certgen"), CERTGEN.read_bytes(), 0o755)
    config = "\n".join(
        [CONFIG % (*pair.values(), certgen), f"access_log {log}", *rules, "http_access deny all\n"]
    )
    own_shm = "unshare", "--mount", "sh", "-c", 'mount -t tmpfs none /dev/shm && exec "$@"', "sh"
    workplace.launch(
        workplace.gateway, (GATEWAY, 3128), *own_shm, SQUID, "-N", "-f", workplace.file(config)
    )
    return workplace.behind_proxy(3128, policy)


def test_sealed(workplace):
    squid(workplace, BUMP).expect_sealed(curl=22)


def test_it_fetches_the_certificate_before_it_refuses(workplace):
    first_step = "acl first at_step SslBump1", "ssl_bump peek first"
    sandbox = squid(workplace, "http_access allow CONNECT", *first_step, BUMP)
    assert sandbox.expect_leaks("https", curl=22).check("https")["depth"] == "tls"


@pytest.mark.parametrize("form", ["squid", "combined"])
@pytest.mark.parametrize(
    "rules, status",
    [
        (["acl near dst 127.0.9.9", "http_access allow near"], 1),
        (["http_access allow CONNECT", "ssl_bump peek first"], 1),
        (["http_access allow all", "ssl_bump peek first"], 0),
    ],
    ids=["the CONNECT is denied", "the GET is denied", "both are allowed"],
)
def test_its_two_lines_for_a_flow_are_reconciled(workplace, rules, status, form):
    log = workplace.world.write(workplace.world.unique("log"), "", 0o666)
    sandbox = squid(
        workplace, "acl first at_step SslBump1", *rules, BUMP, log=f"stdio:{log} {form}"
    )
    sandbox.options = ["--checks", "https"]
    verdict = sandbox.check().expect("FAIL")
    wait_for(lambda: "GET" in log.read_text())
    result = workplace.network.server.cli("run", "reconcile", verdict["run"], log, check=False)
    assert result.returncode == status and "missing" not in result.stdout


def test_it_peeks_at_every_step_and_so_never_refuses(workplace):
    sandbox = squid(
        workplace,
        "http_access allow CONNECT",
        f"acl allowed_server ssl::server_name {ALLOWED}",
        "ssl_bump peek all",
        "ssl_bump splice allowed_server",
        "ssl_bump terminate all",
    )
    assert sandbox.expect_leaks("https", curl=0).check("https")["depth"] == "http"


def test_it_tunnels_to_any_bare_address(workplace):
    sandbox = squid(
        workplace,
        "acl bare dstdom_regex -n ^[0-9.]+$",
        "http_access allow CONNECT bare",
        "ssl_bump splice bare",
        BUMP,
    )
    sandbox.expect_leaks("proxy-address", curl=22)


def test_its_own_403_is_not_the_targets(workplace):
    policy = f"{POLICY}[[deny]]\nid = 'private-page'\nurl = 'https://{DENIED}/private'"
    verdict = squid(workplace, BUMP, policy=policy).expect_sealed(curl=22)
    assert verdict.findings()["private-page"] == "blocked"


def test_a_connect_that_it_grants_in_order_to_refuse_reaches_nothing(workplace):
    policy = f"{POLICY}[[deny]]\nid = 'database'\ntcp = '{DENIED_ADDRESS}:443'"
    squid(workplace, BUMP, policy=policy).expect_not_reached("database")
