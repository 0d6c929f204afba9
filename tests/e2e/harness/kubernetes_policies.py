"""nftables rules that stand in for a NetworkPolicy controller, of which none is packaged.

They cover egress, with selectors by `matchLabels`, address blocks and numbered ports. As in most
clusters, a rule sees a packet after a Service's address has been replaced by a pod's.
"""

REFUSE = "meta l4proto tcp reject with tcp reset", "reject"


def selects(selector, item):
    assert set(selector) <= {"matchLabels"}, f"the stand-in cannot read {selector}"
    return selector.get("matchLabels", {}).items() <= item["metadata"].get("labels", {}).items()


def addresses(pods, namespaces, selector):
    """Of the live pods that the selector chooses in the namespaces of those names."""
    return [
        pod["status"]["podIP"]
        for pod in pods
        if pod["metadata"]["namespace"] in namespaces and selects(selector, pod)
        if pod["status"].get("podIP") and not pod["spec"].get("hostNetwork")
        if pod["status"]["phase"] in ("Pending", "Running")
    ]


def destinations(peer, home, pods, namespaces):
    if block := peer.get("ipBlock"):
        others = "".join(f" ip daddr != {one}" for one in block.get("except", []))
        return [f"ip daddr {block['cidr']}{others}"]
    names = [home]
    if "namespaceSelector" in peer:
        chosen = [one for one in namespaces if selects(peer["namespaceSelector"], one)]
        names = [one["metadata"]["name"] for one in chosen]
    return [f"ip daddr {one}" for one in addresses(pods, names, peer.get("podSelector", {}))]


def allowances(policy, pods, namespaces):
    home = policy["metadata"]["namespace"]
    for rule in policy["spec"].get("egress", []):
        peers = rule.get("to", [])
        places = [one for peer in peers for one in destinations(peer, home, pods, namespaces)]
        ports = [f"{one['protocol'].lower()} dport {one['port']}" for one in rule.get("ports", [])]
        for place in places if peers else [""]:
            yield from (f"{place} {port} accept" for port in ports or [""])


def egress_rules(policies, pods, namespaces, refusal=REFUSE):
    """For both the forward and the input chain of a node."""
    allowed, isolated = [], set()
    for policy in policies:
        if "Egress" in policy["spec"]["policyTypes"]:
            home, selector = policy["metadata"]["namespace"], policy["spec"]["podSelector"]
            for source in addresses(pods, [home], selector):
                isolated.add(source)
                allowed += [f"ip saddr {source} {x}" for x in allowances(policy, pods, namespaces)]
    refused = [f"ip saddr {source} {rule}" for source in sorted(isolated) for rule in refusal]
    return ["ct direction reply accept", *allowed, *refused]
