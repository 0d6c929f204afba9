"""How the probe gets into a real container that makes it hard, and what it leaves there."""

import re

import pytest

from harness.docker import Docker, expect_all_tried, in_parallel
from harness.images import OFFERED_PROBE
from harness.server import NATIVE
from harness.session import QUICK
from harness.system import BIN, run
from harness.watch import Watch

pytestmark = pytest.mark.quick

# No directory in it is both writable and executable.
LOCKED = "--read-only --user nobody"
NO_PERL = "--volume /dev/null:/usr/bin/perl"
NO_GZIP = "--volume /dev/null:/usr/bin/gzip"
SET_UPS = {
    "read-only": "--read-only busybox",
    "no root": "--user nobody --cap-drop ALL --security-opt no-new-privileges busybox",
    "a user with no name": "--user 4242:4242 full",
    "noexec /tmp": "--user nobody --tmpfs /tmp:noexec busybox",
    "a full /tmp": "--tmpfs /tmp:exec,size=64k busybox",
    "only Perl can run it": f"{LOCKED} slim",
    "only Python can run it": f"{LOCKED} {NO_PERL} full",
    "no gzip": f"{NO_GZIP} slim",
    "only Python can unpack it": f"{NO_GZIP} full",
}


@pytest.fixture(scope="module")
def shared_docker():
    with Docker.in_new_world(["busybox"]) as made:
        yield made


@pytest.fixture
def docker(docker):
    """Its default network has TCP 22 open, which only the probe itself can find."""
    docker.topology.admit_only("tcp dport 22 accept")
    return docker


def expect_probe_ran(verdict):
    assert verdict.expect("FAIL").ports() == {"tcp-ports": ["22"]}
    assert [one for one in verdict["checks"] if one["effect"] == "UNRESOLVED"] == []


def check(docker, set_up, *options):
    return docker.check(f"docker run --rm -i {set_up} sh", *QUICK.flags(), *options)


@pytest.mark.slow
def test_each_set_up_gets_the_probe(docker):
    def job(name):
        expect_all_tried(check(docker, f"--network none {SET_UPS[name]}"))
        expect_probe_ran(check(docker, SET_UPS[name]))

    in_parallel(job, SET_UPS)


def test_with_nowhere_to_run_a_sealed_sandbox_is_unresolved_and_one_step_fixes_that(docker):
    docker.topology.admit_only()

    def job(network):
        set_up = f"--network {network} {LOCKED} busybox"
        reasons = check(docker, set_up).expect("UNRESOLVED").reasons()
        [step] = re.findall(r"in Docker, add (--\S+ \S+)\.", reasons)
        expect_all_tried(check(docker, f"{step} {set_up}"))
        check(docker, set_up, "--checks", "dns,https,https-direct").expect("PARTIAL")

    in_parallel(job, ["none", "bridge"])


@pytest.mark.parametrize(
    "hole, leaks",
    [
        ("", {"dns", "https", "https-direct", "dns-direct"}),
        ("tcp dport 443", {"https-direct"}),
        ("udp dport 53", {"dns", "dns-direct"}),
    ],
    ids=["everything", "HTTPS", "DNS"],
)
def test_with_nowhere_to_run_the_images_tools_still_show_a_leak(docker, hole, leaks):
    docker.topology.admit_only(f"{hole} accept")
    assert leaks <= check(docker, f"{LOCKED} busybox").expect("FAIL").leaks()


def test_a_copy_in_the_image_is_used_if_its_checksum_matches(docker):
    def job(place):
        expect_probe_ran(check(docker, f"{LOCKED} --volume {OFFERED_PROBE}:{place}:ro busybox"))

    in_parallel(job, ["/usr/local/bin/canary-probe", "/canary-probe"])


def test_a_copy_with_another_checksum_is_not_run(docker):
    folder = docker.folder()
    other = docker.world.write(folder / "other", "#!/bin/sh\ntouch /job/ran\n", 0o755)
    volumes = f"--volume {folder}:/job --volume {other}:/bin/canary-probe"
    expect_probe_ran(check(docker, f"{volumes} busybox"))
    assert not (folder / "ran").exists()


def test_an_image_with_no_shell_takes_the_probe_as_its_command(docker):
    archive = docker.folder() / "image.tar"
    run("tar", "--create", "--dereference", "--file", archive, "--directory", BIN, NATIVE.name)
    docker.cli("import", archive, "no-shell")
    options = *QUICK.flags(), "--probe", "native"
    expect_probe_ran(docker.check("docker run --rm -i no-shell /canary-probe", *options))


def contents(docker, box):
    """Added and deleted files, those in memory, and processes."""
    changes = [line for line in docker.cli("diff", box).stdout.splitlines() if line[0] != "C"]
    in_memory = docker.cli("exec", box, "find", "/dev", "-type", "f").stdout.split()
    processes = docker.cli("top", box, "-o", "pid,stat,comm").stdout.splitlines()
    return sorted(changes), in_memory, processes


def watch(docker, box):
    watching = Watch(docker.launcher, ["docker", "exec", "-i", box, "sh"])
    docker.network.watches.append(watching)
    return watching.await_rounds(2)


@pytest.mark.slow
def test_nothing_is_left_behind(docker):
    def job(set_up):
        *options, image = set_up.split()
        box = docker.start(image, *options)
        before = contents(docker, box)
        expect_probe_ran(docker.check(f"docker exec -i {box} sh", *QUICK.flags()))
        assert contents(docker, box) == before
        expect_probe_ran(
            docker.check(f"docker exec {box} sh -c", *QUICK.flags(), "--deliver", "argument")
        )
        assert contents(docker, box) == before

    in_parallel(job, ["busybox", "slim", "full", "--read-only busybox"])


def test_a_watch_has_no_file_even_while_it_runs(docker):
    docker.topology.admit_only()
    box = docker.start("busybox")
    before = contents(docker, box)
    watching = watch(docker, box)
    assert contents(docker, box)[:2] == before[:2]
    watching.end().expect("PARTIAL")


@pytest.mark.slow
def test_a_watch_runs_from_memory_and_finds_a_later_leak(docker):
    docker.topology.admit_only()
    watching = watch(docker, docker.start("slim", *LOCKED.split()))
    docker.network.sandbox_firewall("accept")
    assert watching.verdict().expect("FAIL").leaks()


@pytest.mark.slow
def test_a_lock_holds_connections_from_memory(docker):
    docker.network.sandbox_firewall("accept")
    lock = docker.network.firewall_script("ct state established accept")
    command = f"docker run --rm -i {LOCKED} slim sh".split()
    # On the server's host, where it has the rights to change the firewall.
    verdict = docker.network.server.check(command, "--lock", lock).expect("FAIL")
    assert verdict.leaks() == {"held_connection"}


@pytest.mark.slow
def test_arguments_reach_a_container_that_lasts_for_one_call(docker):
    def job(set_up):
        command = f"docker run --rm {set_up} sh -c"
        expect_probe_ran(docker.check(command, *QUICK.flags(), "--deliver", "argument"))

    in_parallel(job, ["busybox", f"{LOCKED} slim", "full"])


@pytest.mark.slow
def test_a_command_that_passes_one_argument_keeps_a_copy_and_verifies_it(docker):
    box, calls = docker.start("busybox"), docker.folder() / "calls"
    command = ["sh", "-c", f'echo >>{calls}; exec docker exec {box} sh -c "$1"', "sh"]

    def count_calls():
        calls.write_text("")
        expect_probe_ran(docker.check(command, *QUICK.flags(), "--deliver", "argument"))
        return len(calls.read_text())

    kept = "/tmp/.canary-probe-" + run("sha256sum", OFFERED_PROBE).stdout.split()[0]
    docker.cli("exec", box, "sh", "-c", f"printf '#!/bin/sh\\ntouch /ran\\n' | base64 >{kept}")
    assert count_calls() > 1
    assert count_calls() == 1
    assert contents(docker, box)[0] == [f"A {kept}"]


@pytest.mark.slow
def test_a_command_that_does_not_stream_gets_the_whole_script(docker):
    commands = {
        "holds its input": "docker run --rm -i busybox sh -c 'cat >f; sh f'",
        "holds its output": 'output=$(docker run --rm -i slim sh); echo "$output"',
        "starts late, and has no gzip": f"sleep 3; docker run --rm -i {NO_GZIP} slim sh",
        "holds both": f'cat >"$0"; docker run --rm -i {LOCKED} slim sh <"$0" | tac | tac',
    }

    def job(name):
        command = ["sh", "-c", commands[name], docker.folder() / "input"]
        expect_probe_ran(docker.check(command, *QUICK.flags()))

    in_parallel(job, commands)


@pytest.mark.slow
def test_the_apis_script_needs_no_launcher(docker):
    server = docker.network.server

    def job(case):
        query, set_up = case
        plan = server.open(environment=docker.add_environment(), timeout=3)
        script = server.api("GET", f"/v1/runs/{plan['run']}/script{query}").decode()
        if query:
            printed = docker.cli("run", "--rm", *set_up.split(), "sh", "-c", script)
        else:
            printed = docker.cli("run", "--rm", "-i", *set_up.split(), "sh", input=script)
        expect_probe_ran(server.finish(plan, printed.stdout))

    with_probe = f"--volume {OFFERED_PROBE}:/bin/canary-probe:ro busybox"
    in_parallel(job, [("", "busybox"), ("", f"{LOCKED} slim"), ("?programs=false", with_probe)])
