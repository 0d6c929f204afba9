# The correlator. Apply this first, then listener.yaml, and sandbox.yaml in the cluster to be checked.
#
# Build the image from deploy/docker/, and push it where the nodes can pull it. Put its name, your
# API's name and your proxy in this file. With the URL of a PostgreSQL database in DATABASE_URL:
#   kubectl apply -f correlator.yaml
#   openssl genpkey -algorithm ed25519 -out signing.key
#   openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 730 -subj /CN=canary \
#     -addext subjectAltName=DNS:canary-api.example.com,DNS:canary-correlator.canary.svc \
#     -keyout api.key -out api.pem
#   kubectl -n canary create secret generic canary-correlator \
#     --from-literal=database-url="$DATABASE_URL" \
#     --from-file=signing.key --from-file=api.pem --from-file=api.key
#   kubectl -n canary rollout status deployment/canary-correlator
#
# The pod that first reaches the database writes the administrator's key, and loses it when it is
# replaced. Copy it out at once:
#   (umask 077 && for pod in $(kubectl -n canary get pods -l app=canary-correlator -o name); do
#     kubectl -n canary exec "$pod" -- find /var/lib/canary -name admin.key -exec cat {} +
#   done >admin.key)
#   test -s admin.key || echo 'No pod has reached the database yet. Try again.'
#
# Point the API's name at the address of the Service canary-api. The commands in the other files need these:
#   export CANARY_URL=https://canary-api.example.com:8470
#   export CANARY_CA_FILE="$PWD/api.pem" CANARY_API_KEY="$(cat admin.key)"
#
# /metrics needs a key here; see deploy/prometheus/prometheus.yml.
apiVersion: v1
kind: Namespace
metadata:
  name: canary
  labels: {pod-security.kubernetes.io/enforce: restricted}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: canary-correlator, namespace: canary}
data:
  canary.toml: |
    data_dir = "/var/lib/canary"
    roles = ["correlator"]
    listen.api = "0.0.0.0:8470"
    api.certificate = "api.pem"
    api.key = "api.key"
    api.public_url = "https://canary-api.example.com:8470"
    signing.key = "signing.key"
    log.format = "json"
    # What a pod sends to a node of its own cluster may bypass the firewall in front of that node.
    # Name an HTTP proxy that is outside this cluster.
    control.proxy = "http://proxy.example.com:3128"
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: canary-correlator, namespace: canary}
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
        sysctls:
          - {name: net.ipv4.ping_group_range, value: "10053 10053"}  # for ICMP controls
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
            periodSeconds: 2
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
            defaultMode: 0440
            sources:
              - configMap: {name: canary-correlator}
              - secret: {name: canary-correlator}
        - {name: data, emptyDir: {}}
---
# For listeners in this cluster, which then dial a pod's own address.
apiVersion: v1
kind: Service
metadata: {name: canary-correlator, namespace: canary}
spec:
  clusterIP: None
  selector: {app: canary-correlator}
  ports:
    - {name: api, port: 8470}
---
# For you, and for jobs and listeners elsewhere. The load balancer must pass TCP through.
apiVersion: v1
kind: Service
metadata: {name: canary-api, namespace: canary}
spec:
  type: LoadBalancer
  selector: {app: canary-correlator}
  ports:
    - {name: api, port: 8470, targetPort: api}
