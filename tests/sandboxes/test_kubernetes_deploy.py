"""The cluster of the tests."""

from harness.kubernetes import BUSYBOX, DISTROLESS, pod


def test_pods_run_and_can_be_sealed(cluster):
    cluster.start_pod("shell")
    # containerd closes a command's input once its standard error is closed, as the loader does
    # with `exec 2>/dev/null`. The outer shell holds it open.
    shell = "--", "kubectl", "exec", "-i", "shell", "--", "sh", "-c", "sh; exit"
    assert {"dns", "https-direct"} <= cluster.check(*shell).expect("FAIL").leaks()
    cluster.seal("default")
    cluster.check(*shell).expect("PARTIAL")


def test_an_ephemeral_container_joins_its_target(cluster):
    cluster.start_pod(pod("bare", DISTROLESS))
    for name, image, command, output in (
        ("probe", cluster.load_probe_image(), ["/canary-probe", "--version"], "canary-probe"),
        ("ps", BUSYBOX, ["ps"], "/sleep"),
    ):
        cluster.kubectl(
            "debug", "bare", "--target=main", "-c", name, "--image", image, "--", *command
        )
        logs = "logs", "bare", "-c", name
        cluster.wait_for(lambda: output in cluster.kubectl(*logs, check=False).stdout, name, 60)
