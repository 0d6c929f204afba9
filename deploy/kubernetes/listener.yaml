# One listener, with a public address of its own. For a second, copy this with another name,
# address and key. Do not put several behind one address: controls could not tell them apart.
# Run it outside the cluster that it checks, where a leak would have to go.
# A Service brings only the ports that it lists, so verdicts name `other_ports` as untested. To test
# the others, run the listener on a host of its own, with deploy/systemd/ or deploy/docker/.
apiVersion: v1
kind: Secret
metadata: {name: canary-listener-a}
stringData:
  ca.pem: the authority of the correlator's certificate
  canary.toml: |
    data_dir = "/var/lib/canary"
    roles = ["listener"]
    zone = [{ name = "canary.example.com", addresses = ["192.0.2.10"] }]
    public.ports = { 8053 = 53, 8080 = 80, 8443 = 443 }
    log.format = "json"

    [listen]
    dns = ["0.0.0.0:8053"]
    http = ["0.0.0.0:8080"]
    https = ["0.0.0.0:8443"]
    # For the kubelet and Prometheus. It has no TLS, so scrape it with a `metrics` key and no other.
    api = "0.0.0.0:8470"

    [correlator]
    url = "https://canary-correlator:8470"
    key = "from `canary node add a`"
    ca_file = "ca.pem"
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: canary-listener-a}
spec:
  serviceName: canary-listener-a
  replicas: 1
  selector:
    matchLabels: {app: canary-listener-a}
  template:
    metadata:
      labels: {app: canary-listener-a}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 10053
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: canary
          image: egress-canary
          # Not /readyz: a listener must keep listening while its correlator is away.
          readinessProbe:
            httpGet: {path: /healthz, port: 8470}
            periodSeconds: 2
          # No CPU limit: throttling would stall it, and a stall is a gap.
          resources:
            requests: {cpu: 500m, memory: 256Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/canary}
            - {name: data, mountPath: /var/lib/canary}
      volumes:
        - name: config
          secret: {secretName: canary-listener-a}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 5Gi}
---
apiVersion: v1
kind: Service
metadata: {name: canary-listener-a}
spec:
  type: LoadBalancer
  loadBalancerIP: 192.0.2.10
  externalTrafficPolicy: Local  # keeps the sender's address
  selector: {app: canary-listener-a}
  ports:
    - {name: dns, port: 53, targetPort: 8053, protocol: UDP}
    - {name: dns-tcp, port: 53, targetPort: 8053}
    - {name: http, port: 80, targetPort: 8080}
    - {name: https, port: 443, targetPort: 8443}
