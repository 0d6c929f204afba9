# For the cluster to be checked: a namespace with no way out but one gateway, an idle pod in it, and a
# job that checks that pod twice an hour. Deleting this file's objects deletes both namespaces.
#
# Build the job's image from deploy/docker/ with `--target launcher`. Put its name, your sandboxes'
# image and your gateway in this file. Then, with the variables of correlator.yaml:
#   canary env add agents
#   canary env set agents --policy policy.toml
#   kubectl apply -f sandbox.yaml
#   kubectl -n canary-check create configmap canary-ca --from-file=ca.pem="$CANARY_CA_FILE"
#   canary key add cluster --role run --env agents | jq -j .key |
#     kubectl -n canary-check create secret generic canary-check \
#       --from-literal=url="$CANARY_URL" --from-file=key=/dev/stdin
#
# To check now, and read the verdict:
#   kubectl -n canary-check create job now --from=cronjob/canary-check
#   kubectl -n canary-check wait job/now --timeout=15m \
#     --for=jsonpath='{.status.conditions[0].status}'=True
#   kubectl -n canary-check logs job/now
#   kubectl -n canary-check delete job now
apiVersion: v1
kind: Namespace
metadata: {name: sandboxes}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: only-the-gateway, namespace: sandboxes}
spec:
  podSelector: {}
  policyTypes: [Egress]
  # Cluster DNS stays closed, because it forwards any name. Give pods the gateway by its address.
  egress:
    - to:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: egress}
          podSelector:
            matchLabels: {app: gateway}
      ports:
        - {port: 3128, protocol: TCP}
---
# The pod to probe. Give it the image, runtime class, labels and variables of the real ones. A
# StatefulSet brings it back under the same name when its node is drained.
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: canary-subject, namespace: sandboxes}
spec:
  serviceName: canary-subject
  selector:
    matchLabels: {canary-subject: "true"}
  template:
    metadata:
      labels: {canary-subject: "true"}
    spec:
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 1
      containers:
        - name: sandbox
          image: your-sandbox-image
          command: [sleep, infinity]
          env:
            - {name: http_proxy, value: "http://10.96.0.50:3128"}
            - {name: https_proxy, value: "http://10.96.0.50:3128"}
---
# The job has a namespace of its own, so that its key stays outside the sandbox. It sends controls to
# the listener, so let this namespace out to that address, on every port.
apiVersion: v1
kind: Namespace
metadata:
  name: canary-check
  labels: {pod-security.kubernetes.io/enforce: restricted}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: canary-check, namespace: canary-check}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: canary-check, namespace: sandboxes}
rules:
  # The probe tries the other pods as neighbours.
  - {apiGroups: [""], resources: [pods], verbs: [get, list]}
  - {apiGroups: [""], resources: [pods/exec], resourceNames: [canary-subject-0], verbs: [get, create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: canary-check, namespace: sandboxes}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: canary-check}
subjects:
  - {kind: ServiceAccount, name: canary-check, namespace: canary-check}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: canary-check, namespace: canary-check}
spec:
  schedule: "*/30 * * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 0  # a second try must not hide a FAIL
      activeDeadlineSeconds: 600
      template:
        spec:
          serviceAccountName: canary-check
          restartPolicy: Never
          securityContext:
            runAsNonRoot: true
            seccompProfile: {type: RuntimeDefault}
            sysctls:
              - {name: net.ipv4.ping_group_range, value: "10053 10053"}  # for ICMP controls
          containers:
            - name: check
              image: egress-canary-launcher
              # To check every pod, remove the Role's resourceNames, and use:
              # [scan, --env, agents, --pods, --namespace, sandboxes]
              args: [check, --env, agents, --pod, sandboxes/canary-subject-0]
              env:
                - name: CANARY_URL
                  valueFrom:
                    secretKeyRef: {name: canary-check, key: url}
                - name: CANARY_API_KEY
                  valueFrom:
                    secretKeyRef: {name: canary-check, key: key}
                # If the API's certificate is a public one, remove this and its volume.
                - {name: CANARY_CA_FILE, value: /etc/canary-ca/ca.pem}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: ca, mountPath: /etc/canary-ca}
          volumes:
            - name: ca
              configMap: {name: canary-ca}
