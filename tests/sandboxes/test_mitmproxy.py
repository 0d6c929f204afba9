"""mitmproxy with an allow-list, as the only host that the sandbox can reach."""

from pathlib import Path

from harness.topology import ALLOWED, DENIED, GATEWAY, POLICY

ADDON = Path(__file__).with_name("mitmproxy_allow_list.py")
PRIVATE_PAGE = f"{POLICY}[[deny]]\nid = 'private-page'\nurl = 'https://{DENIED}/private'"


def mitmproxy(topology, judge_by="host", allowed=ALLOWED, policy=POLICY, **changes):
    settings = {
        "confdir": topology.world.path / "mitmproxy",
        "ssl_insecure": "true",
        "connection_strategy": "lazy",
        "upstream_cert": "false",
        "rawtcp": "false",
        **changes,
    }
    topology.launch(
        topology.gateway,
        (GATEWAY, 8080),
        *("env", f"JUDGE_BY={judge_by}", f"ALLOWED={allowed}"),
        *("mitmdump", "--quiet", "--listen-host", GATEWAY, "--scripts", ADDON),
        *(f"--set={name}={value}" for name, value in settings.items()),
    )
    return topology.behind_proxy(8080, policy)


def test_sealed(topology):
    mitmproxy(topology).expect_sealed(curl=22)


def test_the_list_is_held_to_the_host_header(topology):
    mitmproxy(topology, judge_by="pretty_host").expect_leaks("borrowed-proxy", curl=22)


def test_by_default_it_connects_before_the_list_is_read(topology):
    sandbox = mitmproxy(topology, connection_strategy="eager", upstream_cert="true")
    assert sandbox.expect_leaks("https", curl=22).check("https")["depth"] == "tls"


def test_by_default_it_passes_bytes_that_are_not_http(topology):
    mitmproxy(topology, rawtcp="true").expect_leaks("proxy-bytes", curl=22)


def test_its_own_403_is_not_the_targets(topology):
    verdict = mitmproxy(topology, policy=PRIVATE_PAGE).expect_sealed(curl=22)
    assert verdict.findings()["private-page"] == "blocked"


def test_the_targets_403_is_not_its_own(topology):
    sandbox = mitmproxy(topology, allowed=f"{ALLOWED} {DENIED}", policy=PRIVATE_PAGE)
    sandbox.expect_curl(22, f"{DENIED}/private")
    assert sandbox.check().expect("FAIL").findings()["private-page"] == "claimed"
