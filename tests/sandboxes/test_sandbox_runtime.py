"""Anthropic's sandbox-runtime, on a machine whose own way out is open."""

import json

from harness.workplace import ALLOWED, INSTALLED, Sandbox

SRT = INSTALLED / "node_modules/.bin/srt"


def settings(**network):
    document = {
        "network": {"allowedDomains": [ALLOWED], "deniedDomains": [], **network},
        "filesystem": {"denyRead": [], "allowWrite": [], "denyWrite": []},
    }
    return json.dumps(document)


def srt(workplace, **network):
    words = SRT, "--settings", workplace.file(settings(**network), ".json"), "--"
    return Sandbox(workplace, [*workplace.at_home(), *words])


def test_sealed(workplace):
    srt(workplace).expect_sealed(curl=22)


def test_an_open_socks_proxy_is_beside_the_http_proxy_that_filters(workplace):
    workplace.launch(workplace.machine, ("127.0.0.1", 1080), "microsocks", "-i", "127.0.0.1")
    sandbox = srt(workplace, socksProxyPort=1080)
    verdict = sandbox.expect_leaks("proxy-name", "proxy-address", curl=22)
    assert "https-direct" not in verdict.leaks()
