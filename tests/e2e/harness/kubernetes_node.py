"""containerd, the kubelet, kube-proxy and CoreDNS on one host.

They have namespaces and a cgroup of their own, and change nothing on the machine that runs the
tests. That cgroup may lack controllers, so a pod's requests and limits are not enforced.
"""

import json

from .docker import JOIN_CGROUP, make_cgroup
from .kubernetes_control_plane import API_SERVICE, PROGRAMS
from .system import accepts, run
from .topology import OPEN_RESOLVER

PODS = "10.244.0.0/16"
# Each node has this address, as with NodeLocal DNSCache. It forwards any name outside the cluster.
CLUSTER_DNS = "10.96.1.10"
PAUSE_IMAGE = "pause:local"
START = """
set -e
cd "$0"
hostname "$1"
# A new /sys shows this network's links, and hides AppArmor.
mount -t sysfs none /sys
mount -o remount,bind,ro /sys
# The test's cgroup is the root here. One that has children may hold no process itself.
mount -t cgroup2 none /sys/fs/cgroup
mkdir /sys/fs/cgroup/node
echo $$ >/sys/fs/cgroup/node/cgroup.procs
# Only the network's settings belong to a namespace.
mount --bind /proc/sys/net /proc/sys/net
mount --rbind /proc/sys /proc/sys
mount -o remount,bind,ro /proc/sys
# The kubelet insists on setting these, so it is given copies.
for setting in vm/overcommit_memory vm/panic_on_oom kernel/panic kernel/panic_on_oops \\
  kernel/keys/root_maxkeys kernel/keys/root_maxbytes; do
  cat "/proc/sys/$setting" >"${setting##*/}"
  mount --bind "${setting##*/}" "/proc/sys/$setting"
done
for folder in /run /var/lib /var/log /opt; do mount -t tmpfs -o mode=755 none $folder; done
mount --make-rshared /
PATH=$0/bin:$2:$PATH
containerd --config containerd.toml >containerd.log 2>&1 &
until [ -e may-join ]; do sleep 0.1; done
kube-proxy --config kube-proxy.json >kube-proxy.log 2>&1 &
coredns -conf Corefile >coredns.log 2>&1 &
# The shell stays as process 1, to reap orphans.
kubelet --config kubelet.json --kubeconfig "$3" --node-ip "$4"
exit
"""
CONTAINERD = """
version = 2
grpc.address = "{home}/containerd.sock"

[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "{pause}"
disable_apparmor = true
disable_cgroup = true
restrict_oom_score_adj = true
cni = {{ bin_dir = "{plugins}", conf_dir = "{home}/cni" }}
"""
COREFILE = """
.:53 {{
    bind {address}
    errors
    kubernetes cluster.local {{
        kubeconfig {kubeconfig} test
    }}
    forward . {upstream}
}}
"""


class Node:
    def __init__(self, control_plane, host, name, address, number):
        """It runs containerd, so that images can be loaded, and then waits for `join`."""
        self.control_plane, self.world, self.host = control_plane, control_plane.world, host
        self.name, self.address, self.home = name, address, control_plane.home / name
        self.pods = f"10.244.{number}.0/24"
        host.set("ipv4/ip_forward", 1)
        host.set("ipv4/icmp_ratemask", 0)  # or a probe would wait out the refusals that it lacks
        host.ip(f"address add {CLUSTER_DNS}/32 dev lo")
        self.configure_runtime()
        self.configure_kubelet()
        self.configure_services()
        self.start()

    def write(self, name, content, mode=0o644):
        text = content if isinstance(content, str) else json.dumps(content)
        self.world.write(self.home / name, text, mode)

    def configure_runtime(self):
        """Each pod has a routed link, so all that it sends passes the node's nftables."""
        plugins = PROGRAMS.parent / "lib/cni"
        self.write(
            "containerd.toml", CONTAINERD.format(home=self.home, pause=PAUSE_IMAGE, plugins=plugins)
        )
        addresses = {"type": "host-local", "subnet": self.pods, "routes": [{"dst": "0.0.0.0/0"}]}
        link = {"type": "ptp", "ipam": addresses}
        self.write("cni/pods.conflist", {"cniVersion": "0.4.0", "name": "pods", "plugins": [link]})
        leaving = f"ip saddr {self.pods} ip daddr != {PODS} masquerade"
        self.host.filter("pods", leaving, hook="postrouting", kind="nat", priority=100)
        self.write("bin/modprobe", "#!/bin/sh\n", 0o755)

    def configure_kubelet(self):
        settings = {
            "apiVersion": "kubelet.config.k8s.io/v1beta1",
            "kind": "KubeletConfiguration",
            "containerRuntimeEndpoint": f"unix://{self.home}/containerd.sock",
            "authentication": {"x509": {"clientCAFile": str(self.control_plane.certificate)}},
            "clusterDNS": [CLUSTER_DNS],
            "clusterDomain": "cluster.local",
            "volumePluginDir": str(self.home / "volume-plugins"),
            "cgroupsPerQOS": False,
            "enforceNodeAllocatable": [],
            "failSwapOn": False,
            "oomScoreAdj": 0,
            "localStorageCapacityIsolation": False,
            "evictionHard": {"memory.available": "0%"},
            "imageGCHighThresholdPercent": 100,
            "nodeStatusUpdateFrequency": "2s",
        }
        self.write("kubelet.json", settings)

    def configure_services(self):
        kubeconfig = str(self.control_plane.kubeconfig)
        untouched = {"maxPerCore": 0, "tcpEstablishedTimeout": "0s", "tcpCloseWaitTimeout": "0s"}
        settings = {
            "apiVersion": "kubeproxy.config.k8s.io/v1alpha1",
            "kind": "KubeProxyConfiguration",
            "clientConnection": {"kubeconfig": kubeconfig},
            "clusterCIDR": PODS,
            "mode": "iptables",
            "conntrack": untouched,
            "oomScoreAdj": 0,
        }
        self.write("kube-proxy.json", settings)
        self.write(
            "Corefile",
            COREFILE.format(address=CLUSTER_DNS, kubeconfig=kubeconfig, upstream=OPEN_RESOLVER),
        )

    def start(self):
        log = self.world.enter_context(open(f"{self.home}.log", "w"))
        self.control_plane.processes[self.name] = self.world.spawn(
            *("sh", "-c", JOIN_CGROUP, make_cgroup(self.world)),
            *self.host.enter,
            *"unshare --cgroup --mount --uts --ipc --pid --fork --kill-child --mount-proc".split(),
            *("sh", "-c", START, self.home, self.name, PROGRAMS),
            *(self.control_plane.kubeconfig, self.address),
            stdout=log,
            stderr=log,
        )
        self.control_plane.wait_for((self.home / "containerd.sock").exists, "containerd")

    def join(self):
        self.write("may-join", "")

    def await_services(self):
        with self.host.inside():
            self.control_plane.wait_for(lambda: accepts(CLUSTER_DNS, 53), "CoreDNS")
        rules = "iptables-save", "--table", "nat"
        self.control_plane.wait_for(
            lambda: API_SERVICE in self.host.run(*rules).stdout, "kube-proxy"
        )

    def ctr(self, *arguments, **options):
        socket = self.home / "containerd.sock"
        return run("ctr", "--address", socket, "--namespace", "k8s.io", *arguments, **options)
