"""etcd, the API server, the scheduler and the controller manager, as processes on one host."""

import json
import socket
import socketserver

from .mocks import splice
from .relay import serve
from .system import run, wait_for
from .topology import INSTALLED

PROGRAMS = INSTALLED / "conda/bin"
API_ADDRESS, API_PORT = "10.8.2.10", 6443
SERVICES, API_SERVICE = "10.96.0.0/24", "10.96.0.1"
ETCD = "http://127.0.0.1:2379"


class ControlPlane:
    """One self-signed certificate is its authority, its server's and its administrator's."""

    def __init__(self, world, host):
        assert (PROGRAMS / "kubelet").exists(), f"{PROGRAMS} has no kubelet; use ./dev sandboxes"
        self.world, self.host, self.home = world, host, world.path / "kubernetes"
        self.certificate, self.key = self.home / "admin.pem", self.home / "admin.key"
        self.processes = {}
        self.kubeconfig = self.write_kubeconfig()
        self.write_certificate()
        self.start_api_server()

    def write_kubeconfig(self):
        server = {
            "server": f"https://127.0.0.1:{API_PORT}",
            "certificate-authority": str(self.certificate),
        }
        user = {"client-certificate": str(self.certificate), "client-key": str(self.key)}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "test", "cluster": server}],
            "users": [{"name": "admin", "user": user}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "admin"}}],
            "current-context": "test",
        }
        return self.world.write(self.home / "kubeconfig", json.dumps(config))

    def write_certificate(self):
        names = f"DNS:kubernetes.default.svc,IP:127.0.0.1,IP:{API_ADDRESS},IP:{API_SERVICE}"
        run(
            *"openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2".split(),
            *("-subj", "/O=system:masters/CN=admin", "-addext", f"subjectAltName={names}"),
            *("-out", self.certificate, "-keyout", self.key),
        )

    def start(self, program, *options, variables=()):
        log = self.world.enter_context(open(self.home / f"{program}.log", "w"))
        command = *self.host.enter, "env", *variables, PROGRAMS / program, *options
        self.processes[program] = self.world.spawn(*command, stdout=log, stderr=log)

    def start_api_server(self):
        self.start(
            "etcd",
            f"--data-dir={self.home}/etcd",
            f"--listen-client-urls={ETCD}",
            f"--advertise-client-urls={ETCD}",
            "--listen-peer-urls=http://127.0.0.1:2380",
            variables=["ETCD_UNSUPPORTED_ARCH=arm64"],
        )
        self.start(
            "kube-apiserver",
            f"--etcd-servers={ETCD}",
            f"--advertise-address={API_ADDRESS}",
            f"--secure-port={API_PORT}",
            f"--service-cluster-ip-range={SERVICES}",
            f"--tls-cert-file={self.certificate}",
            f"--tls-private-key-file={self.key}",
            f"--client-ca-file={self.certificate}",
            f"--kubelet-client-certificate={self.certificate}",
            f"--kubelet-client-key={self.key}",
            "--kubelet-preferred-address-types=InternalIP",
            "--service-account-issuer=https://kubernetes.default.svc",
            f"--service-account-key-file={self.certificate}",
            f"--service-account-signing-key-file={self.key}",
            "--authorization-mode=RBAC",
            "--allow-privileged",
        )

    def start_controllers(self):
        """Once the API server is ready, since they would soon give up waiting for it."""
        self.wait_for(self.is_ready, "the API server")
        common = f"--kubeconfig={self.kubeconfig}", "--leader-elect=false", "--secure-port=0"
        self.start("kube-scheduler", *common)
        self.start(
            "kube-controller-manager",
            *common,
            f"--root-ca-file={self.certificate}",
            f"--service-account-private-key-file={self.key}",
            f"--flex-volume-plugin-dir={self.home}/volume-plugins",
        )

    def is_ready(self):
        words = PROGRAMS / "kubectl", f"--kubeconfig={self.kubeconfig}", "get", "--raw=/readyz"
        return (
            self.host.run(*words, env={"HOME": self.home, "PATH": "/usr/bin"}, check=False).stdout
            == "ok"
        )

    def wait_for(self, condition, what, seconds=180):
        """Stops early if a part of the cluster has ended, and shows the end of its log."""

        def holds():
            for name, process in self.processes.items():
                assert process.poll() is None, (self.home / f"{name}.log").read_text()[-4000:]
            return condition()

        return wait_for(holds, what, seconds)

    def tunnel_from(self, host):
        """Makes the kubeconfig work on that host, whatever the firewalls between them say."""
        there = self.host

        class Handler(socketserver.BaseRequestHandler):
            def handle(self):
                with there.inside():
                    upstream = socket.create_connection(("127.0.0.1", API_PORT))
                with upstream:
                    for side in (self.request, upstream):
                        side.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    splice(self.request, upstream)

        with host.inside():
            serve(self.world, ("127.0.0.1", API_PORT), Handler)
