# One listener, on a node of its own that has a public address. It uses the node's network, because a
# Service would bring only the ports that it lists, and no ICMP. For a second listener, copy this
# with another name, node, address and key.
#
# Run it outside the cluster that it checks. A network policy or a firewall may treat a cluster's own
# nodes differently from the internet, where a leak would have to go.
#
# Open every port and protocol to the node in the provider's firewall, except those of the node's
# own services, such as the kubelet's 10250, and any NodePort that should stay private.
#
# With the node's name in NODE, and the variables of correlator.yaml:
#   kubectl label node "$NODE" canary-listener=a
#   kubectl taint node "$NODE" canary-listener=a:NoSchedule
#   canary node add a
#
# Put the key that it prints, and your zone, addresses and image, in this file. Then:
#   kubectl apply -f listener.yaml
#   kubectl -n canary-listener create configmap canary-ca --from-file=ca.pem="$CANARY_CA_FILE"
#   kubectl -n canary-listener rollout status statefulset/canary-listener-a
#
# Once you have delegated the zone, as in docs/hosting.md, test it from another machine:
#   canary doctor
apiVersion: v1
kind: Namespace
metadata:
  name: canary-listener
  labels: {pod-security.kubernetes.io/enforce: privileged}  # no other level admits hostNetwork
---
apiVersion: v1
kind: Secret
metadata: {name: canary-listener-a, namespace: canary-listener}
stringData:
  canary.toml: |
    data_dir = "/var/lib/canary"
    roles = ["listener"]
    log.format = "json"

    # The public address goes here, and in [listen] the one that the node has. They differ only
    # behind NAT.
    [[zone]]
    name = "canary.example.com"
    addresses = ["192.0.2.10"]

    [listen]
    dns = ["192.0.2.10:53"]
    http = ["192.0.2.10:80"]
    https = ["192.0.2.10:443"]
    everything = ["192.0.2.10"]
    # For the kubelet. It has no TLS, so for Prometheus add only an address that is not public, and
    # scrape it with a `metrics` key.
    api = ["127.0.0.1:8470"]

    [correlator]
    # Outside the correlator's cluster, use CANARY_URL.
    url = "https://canary-correlator.canary.svc:8470"
    key = "from `canary node add a`"
    ca_file = "ca.pem"
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: canary-listener-a, namespace: canary-listener}
spec:
  serviceName: canary-listener-a
  replicas: 1
  selector:
    matchLabels: {app: canary-listener-a}
  template:
    metadata:
      labels: {app: canary-listener-a}
    spec:
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      nodeSelector: {canary-listener: a}
      # The taint keeps other pods away. The listener would take their traffic for leaks.
      tolerations:
        - {key: canary-listener, value: a, effect: NoSchedule}
      automountServiceAccountToken: false
      securityContext:
        fsGroup: 10053
        fsGroupChangePolicy: OnRootMismatch  # or each start would open its keys to the group
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: canary
          image: egress-canary
          # Kubernetes gives added capabilities to root alone, so setpriv starts as root and hands
          # three of them on. SETUID and SETGID end with that step, and the server gives up NET_ADMIN
          # and NET_RAW once it is listening.
          command:
            - setpriv
            - --reuid=10053
            - --regid=10053
            - --clear-groups
            - --inh-caps=-all,+net_admin,+net_bind_service,+net_raw
            - --ambient-caps=+net_admin,+net_bind_service,+net_raw
            - canary
          args: [serve, --config, /etc/canary/canary.toml]
          securityContext:
            runAsUser: 0
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
              add: [NET_ADMIN, NET_BIND_SERVICE, NET_RAW, SETGID, SETUID]
          # Not /readyz: a listener must keep listening while its correlator is away.
          readinessProbe:
            httpGet: {host: 127.0.0.1, path: /healthz, port: 8470}
            periodSeconds: 2
          # No CPU limit: throttling would stall it, and a stall is a gap.
          resources:
            requests: {cpu: 500m, memory: 256Mi}
          volumeMounts:
            - {name: config, mountPath: /etc/canary}
            - {name: data, mountPath: /var/lib/canary}
      volumes:
        - name: config
          projected:
            defaultMode: 0440
            sources:
              - secret: {name: canary-listener-a}
              - configMap: {name: canary-ca}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 5Gi}
