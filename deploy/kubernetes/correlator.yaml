# Build the image from deploy/docker/. Then, with a certificate for the name `canary-correlator`
# and for the name that jobs use:
#   openssl genpkey -algorithm ed25519 -out signing.key
#   kubectl create secret generic canary-correlator --from-literal=database-url=postgresql://... \
#     --from-file=signing.key --from-file=api.pem --from-file=api.key
# The pod that first reaches the database writes /var/lib/canary/admin.key. Copy it out at once.
# /metrics needs a key here; see deploy/prometheus/prometheus.yml.
apiVersion: v1
kind: ConfigMap
metadata: {name: canary-correlator}
data:
  canary.toml: |
    data_dir = "/var/lib/canary"
    roles = ["correlator"]
    listen.api = "0.0.0.0:8470"
    api = { certificate = "api.pem", key = "api.key" }
    signing.key = "signing.key"
    log.format = "json"
    # kube-proxy takes what a pod sends to a load balancer's address straight to the listener's
    # pod, past any firewall in front. Name an HTTP proxy that is outside this cluster.
    control.proxy = "http://proxy.example.com:3128"
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: canary-correlator}
spec:
  replicas: 2
  selector:
    matchLabels: {app: canary-correlator}
  template:
    metadata:
      labels: {app: canary-correlator}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 10053
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: canary
          image: egress-canary
          env:
            - name: CANARY_DATABASE_URL
              valueFrom:
                secretKeyRef: {name: canary-correlator, key: database-url}
          ports:
            - {name: api, containerPort: 8470}
          # /readyz would deadlock: it needs listeners, which need this service first.
          readinessProbe:
            httpGet: {path: /healthz, port: api, scheme: HTTPS}
          resources:
            requests: {cpu: 250m, memory: 256Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/canary}
            - {name: data, mountPath: /var/lib/canary}
      volumes:
        - name: config
          projected:
            sources:
              - configMap: {name: canary-correlator}
              - secret: {name: canary-correlator}
        - {name: data, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata: {name: canary-correlator}
spec:
  selector: {app: canary-correlator}
  ports:
    - {name: api, port: 8470, targetPort: api}
