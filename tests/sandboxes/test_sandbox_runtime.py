"""Anthropic's sandbox-runtime, on a machine whose own way out is open."""

from harness.third_party import SRT, srt_settings
from harness.topology import Sandbox


def srt(topology, **network):
    words = SRT, "--settings", topology.file(srt_settings(**network), ".json"), "--"
    return Sandbox(topology, [*topology.at_home(), *words])


def test_sealed(topology):
    srt(topology).expect_sealed(curl=22)


def test_an_open_socks_proxy_is_beside_the_http_proxy_that_filters(topology):
    topology.launch(topology.machine, ("127.0.0.1", 1080), "microsocks", "-i", "127.0.0.1")
    sandbox = srt(topology, socksProxyPort=1080)
    verdict = sandbox.expect_leaks("proxy-name", "proxy-address", curl=22)
    assert "https-direct" not in verdict.leaks()
