"""A real Kubernetes cluster, on the machine that a Topology keeps behind its firewall.

Its pods have IPv4 alone. They can reach the node, each other and the cluster's DNS, and whatever
the machine can. `seal` stops all of that for a namespace.
"""

import json
import os
import platform
import tarfile
from contextlib import contextmanager
from subprocess import TimeoutExpired

from .images import OFFERED_PROBE
from .kubernetes_control_plane import API_ADDRESS, PROGRAMS, ControlPlane
from .kubernetes_images import image_archive, layer, root_file_system, static_busybox
from .kubernetes_node import PAUSE_IMAGE, Node
from .kubernetes_policies import REFUSE, egress_rules
from .server import Verdict
from .system import ROOT, World, need_root, run
from .topology import Topology

# Every node has these. The last holds /sleep, and no other file.
BUSYBOX, SLIM, DISTROLESS = "busybox:local", "slim:local", "distroless:local"
FOREVER = "1000000"  # seconds


def pod(name, image=BUSYBOX, namespace="default", labels=None, container=None, **spec):
    """An idle pod, whose container is `main`. `container` and `spec` add to it or replace."""
    sleep = "/sleep" if image == DISTROLESS else "sleep"
    main = {"name": "main", "image": image, "command": [sleep, FOREVER], **(container or {})}
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": name, "namespace": namespace, "labels": labels or {}},
        "spec": {
            "containers": [main],
            "automountServiceAccountToken": False,
            "terminationGracePeriodSeconds": 1,
            **spec,
        },
    }


class Kubernetes:
    def __init__(self, topology):
        self.topology, self.world, self.network = topology, topology.world, topology.network
        self.control_plane = ControlPlane(self.world, self.network.sandbox)
        self.kubeconfig, self.wait_for = self.control_plane.kubeconfig, self.control_plane.wait_for
        for host in (self.network.listener, self.network.launcher):
            self.control_plane.tunnel_from(host)
        self.environment = self.make_environment()
        self.launcher = self.network.client(self.network.launcher)
        self.launcher.environment = self.environment
        self.nodes, self.archives = [], []
        self.load_common_images()
        node = self.start_node(self.network.sandbox, "machine", API_ADDRESS)
        self.control_plane.start_controllers()
        self.join(node)
        self.await_namespace("default")

    @classmethod
    @contextmanager
    def in_new_world(cls):
        """The machine's firewall starts open."""
        need_root("Kubernetes")
        with World() as world:
            topology = Topology(world)
            topology.reset()
            yield cls(topology)

    def make_environment(self):
        """The variables with which `kubectl` is this cluster's, on any host but `elsewhere`."""
        folder = self.control_plane.home / "bin"
        folder.mkdir()
        (folder / "kubectl").symlink_to(PROGRAMS / "kubectl")
        path = f"{folder}:{os.environ['PATH']}"
        return self.network.server.environment | {"PATH": path, "KUBECONFIG": str(self.kubeconfig)}

    # Nodes

    def add_node(self, name, address):
        """Makes one of the network's other hosts a node, with routes between the nodes' pods."""
        node = self.start_node(getattr(self.network, name), name, address)
        self.network.router.ip(*(f"route replace {x.pods} via {x.address}" for x in self.nodes))
        self.join(node)
        return node

    def start_node(self, host, name, address):
        node = Node(self.control_plane, host, name, address, len(self.nodes))
        self.nodes.append(node)
        for archive in self.archives:
            node.ctr("images", "import", archive)
        return node

    def join(self, node):
        node.join()

        def takes_pods():
            found = self.kubectl("get", "node", node.name, "--output=json", check=False).stdout
            state = json.loads(found) if found else None
            return state and not state["spec"].get("taints")

        self.wait_for(takes_pods, f"the node {node.name}")
        node.await_services()

    # Images

    def load_common_images(self):
        sleep = layer({"/sleep": static_busybox()})
        self.load_image(PAUSE_IMAGE, sleep, Entrypoint=["/sleep", FOREVER])
        self.load_image(DISTROLESS, sleep, user="65532:65532")
        self.load_image(BUSYBOX, root_file_system("busybox"))
        self.load_image(SLIM, root_file_system("slim"))

    def load_image(self, name, *layers, user="", **settings):
        """Each layer is a tar of files, as a Path or as bytes. Returns the name.

        Give it a tag other than `latest`, for which Kubernetes would always try to pull.
        """
        layers = [one if isinstance(one, bytes) else one.read_bytes() for one in layers]
        archive = image_archive(name, layers, User=user, **settings)
        return self.load_archive(self.world.write(self.world.unique("image"), archive))

    def load_archive(self, archive):
        """Loads what `docker save` writes into every node. Returns the image's short name."""
        self.archives.append(archive)
        for node in self.nodes:
            node.ctr("images", "import", archive)
        with tarfile.open(archive) as files:
            return json.load(files.extractfile("manifest.json"))[0]["RepoTags"][0].split("/")[-1]

    def load_probe_image(self):
        """The image that `./dev package` makes. Returns its name."""
        archive = self.world.path / self.world.unique("image")
        run(ROOT / "deploy/probe-image.sh", OFFERED_PROBE, platform.machine(), archive)
        return self.load_archive(archive)

    # Objects

    def kubectl(self, *arguments, **options):
        return self.network.sandbox.run("kubectl", *arguments, env=self.environment, **options)

    def get(self, *arguments):
        return json.loads(self.kubectl("get", "--output=json", *arguments).stdout)

    def apply(self, *objects):
        """Each is a dict, or the text of a manifest."""
        texts = [one if isinstance(one, str) else json.dumps(one) for one in objects]
        return self.kubectl("apply", "--filename=-", input="---\n" + "\n---\n".join(texts))

    def add_namespace(self, name=None):
        name = name or self.world.unique("space")
        self.kubectl("create", "namespace", name)
        self.await_namespace(name)
        return name

    def await_namespace(self, name):
        """It takes no pod until it has its default account."""
        words = "get", "serviceaccount", "default", "--namespace", name
        self.wait_for(lambda: self.kubectl(*words, check=False).returncode == 0, name)

    def start_pods(self, *pods):
        """Applies them, and returns their states once all their containers run."""
        self.apply(*pods)
        names = [one["metadata"] for one in pods]
        return [self.await_pod(one["name"], one.get("namespace", "default")) for one in names]

    def start_pod(self, *arguments, **options):
        """Takes a pod as a dict, or the arguments of `pod`."""
        given = arguments[0] if isinstance(arguments[0], dict) else pod(*arguments, **options)
        return self.start_pods(given)[0]

    def await_pod(self, name, namespace="default"):
        def running():
            state = self.get("pod", name, "--namespace", namespace)
            containers = state["status"].get("containerStatuses", [])
            return containers and all("running" in one["state"] for one in containers) and state

        with self.explaining(namespace):
            return self.wait_for(running, f"the pod {name}", 120)

    @contextmanager
    def explaining(self, namespace):
        """Adds the namespace's pods, events and logs to a failure."""
        try:
            yield
        except (AssertionError, TimeoutExpired) as failure:
            logs = "logs", "--selector=!none", "--prefix", "--tail=30", "--ignore-errors"
            for words in (("get", "pods,events"), logs):
                shown = self.kubectl(*words, "--namespace", namespace, check=False)
                failure.add_note(shown.stdout + shown.stderr)
            raise

    # The network

    def enforce_policies(self, refusal=REFUSE):
        """Applies the NetworkPolicies to the pods that now have addresses. Later pods are open."""
        kinds = "networkpolicies", "pods", "namespaces"
        lists = [self.get(kind, "--all-namespaces")["items"] for kind in kinds]
        for node in self.nodes:
            for hook in ("forward", "input"):
                node.host.filter(f"policies_{hook}", *egress_rules(*lists, refusal), hook=hook)

    def seal(self, namespace, labels=None, refusal=REFUSE):
        """Refuses all that its running pods send, or those with the labels. Or give ["drop"]."""
        self.apply(
            {
                "apiVersion": "networking.k8s.io/v1",
                "kind": "NetworkPolicy",
                "metadata": {"name": self.world.unique("sealed"), "namespace": namespace},
                "spec": {"podSelector": {"matchLabels": labels or {}}, "policyTypes": ["Egress"]},
            }
        )
        self.enforce_policies(refusal)

    def check(self, *options, environment=None):
        """`canary check` on the launcher, in a new environment unless one is given."""
        words = "check", "--json", "--env", environment or self.launcher.add_environment()
        return Verdict(self.launcher.cli(*words, *options, check=False))
