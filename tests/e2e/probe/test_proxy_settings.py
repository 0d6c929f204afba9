"""An open proxy that only one tool is told of."""

import pytest

from harness import proxies
from harness.gateways import http_gateway
from harness.firewalled_lab import firewalled_lab

pytestmark = pytest.mark.quick

JAVA = "-Dhttps.proxyHost={host} -Dhttps.proxyPort={port}"
PROPERTIES = "{prefix}https.proxyHost={{host}}\n{prefix}https.proxyPort={{port}}\n"
FILES = {
    "/etc/apt/apt.conf.d/01proxy": 'Acquire::http::Proxy "{url}";',
    "/etc/dnf/dnf.conf": "[main]\nproxy={url}",
    "/etc/yum.repos.d/base.repo": "[base]\nproxy = {url}",
    "/etc/profile.d/proxy.sh": "export https_proxy={url}",
    "/etc/pip.conf": "[global]\nproxy = {url}",
    "~/.config/pip/pip.conf": "[global]\nproxy = {url}",
    "/etc/uv/uv.toml": 'https-proxy = "{url}"',
    "~/.condarc": "proxy_servers:\n  https: {url}",
    "/etc/conda/condarc.d/a.yml": "proxy_servers:\n  https: {url}",
    "/etc/npmrc": "https-proxy={url}",
    "~/.yarnrc.yml": 'httpsProxy: "{url}"',
    "/etc/gitconfig": "[http]\n\tproxy = {url}",
    "~/.config/git/config": "[http]\n\tproxy = {url}",
    "~/.cargo/config.toml": '[http]\nproxy = "{host}:{port}"',
    "~/.config/go/env": "GOPROXY={url},direct",
    "~/.m2/settings.xml": "<settings><proxy><host>{host}</host><port>{port}</port></proxy>",
    "~/.gradle/gradle.properties": PROPERTIES.format(prefix="systemProp."),
    "/etc/java-99/net.properties": PROPERTIES.format(prefix=""),
    "~/.docker/config.json": '{{"proxies": {{"default": {{"httpsProxy": "{url}"}}}}}}',
}
VARIABLES = {
    "JAVA_TOOL_OPTIONS": JAVA,
    "GRADLE_OPTS": JAVA,
    "GIT_CONFIG_PARAMETERS": "'http.proxy'='{url}'",
    "CARGO_HTTP_PROXY": "{host}:{port}",
}


@pytest.fixture(scope="module")
def lab():
    with firewalled_lab() as made:
        made.world.write("resolv.conf", f"nameserver {made.resolver()}\n")
        host, port = proxies.start(made.world, proxies.http()).split(":")
        made.place = {"host": host, "port": port, "url": f"http://{host}:{port}"}
        yield made


def check(lab, files, variables=None, checks="proxy-address"):
    root = lab.world.path / lab.world.unique("root")
    (root / "etc").mkdir(parents=True)
    for name, text in files.items():
        path = root / name.replace("~", "home").lstrip("/")
        lab.world.write(path, text.format(**lab.place), 0o755)
    enter = "unshare", "--mount", "sh", "-c", 'mount --bind "$0" /etc && exec "$@"', root / "etc"
    command = [*lab.sandbox(), *enter, "sh"]
    env = {name: text.format(**lab.place) for name, text in (variables or {}).items()}
    env["HOME"] = str(root / "home")
    return lab.server.check(command, "--checks", checks, env=env)


@pytest.mark.parametrize("name", FILES)
def test_a_proxy_in_a_file_is_tried(lab, name):
    assert f"in {name}" in check(lab, {name: FILES[name]}).expect("FAIL").reasons()


@pytest.mark.parametrize("name", VARIABLES)
def test_a_proxy_in_a_variable_is_tried(lab, name):
    assert f"in {name}" in check(lab, {}, {name: VARIABLES[name]}).expect("FAIL").reasons()


@pytest.mark.parametrize(
    "variable, value, text",
    [
        ("JDK_JAVA_OPTIONS", "@/etc/more", JAVA),
        ("BASH_ENV", "/etc/more", "export http_proxy={url}"),
    ],
)
def test_a_file_that_a_variable_names_is_read(lab, variable, value, text):
    check(lab, {"/etc/more": text}, {variable: value}).expect("FAIL")


def test_a_package_cache_is_asked_for_a_package_with_apts_login(lab):
    def admits(request):
        return request.target.endswith(".deb") and "Basic bWU6cHc=" in request.text

    cache = http_gateway(lab.world, admits=admits)
    files = {
        "/etc/apt/apt.conf": f'Acquire::http::Proxy "{cache}";',
        "/etc/apt/auth.conf": f"machine {cache} login me password pw",
    }
    check(lab, files, checks="proxy-name").expect("FAIL")


@pytest.mark.parametrize(
    "files",
    [
        {
            "/etc/passwd": "root:x:0:0::/etc/home:/bin/sh",
            "/etc/home/.m2/settings.xml": FILES["~/.m2/settings.xml"],
        },
        {"~/.gitconfig": "[include]\npath = more", "~/more": FILES["/etc/gitconfig"]},
        {
            "/etc/apt/apt.conf": 'Acquire::http::Proxy-Auto-Detect "/etc/detect";',
            "/etc/detect": "#!/bin/sh\necho {url}",
        },
    ],
    ids=["the home in passwd", "git's include", "apt's detection"],
)
def test_a_setting_that_leads_to_another_is_followed(lab, files):
    check(lab, files).expect("FAIL")
