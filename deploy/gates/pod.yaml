# A pod whose workload starts only after a check passes. The container waits, while a job in another
# namespace checks it and then tells it the result. So the key never enters the sandbox.
#
# Once, with an `admin` key in CANARY_API_KEY, and CANARY_URL and CANARY_CA_FILE set, unless you have
# applied deploy/kubernetes/sandbox.yaml, which makes the same things:
#   kubectl create namespace sandboxes
#   kubectl create namespace canary-check
#   kubectl -n canary-check create configmap canary-ca --from-file=ca.pem="$CANARY_CA_FILE"
#   canary env add agents
#   canary key add gate --role run --env agents | jq -j .key |
#     kubectl -n canary-check create secret generic canary-check \
#       --from-literal=url="$CANARY_URL" --from-file=key=/dev/stdin
#
# Build the job's image from deploy/docker/ with `--target launcher`. Put its name, your sandbox's
# image and your workload in this file. The sandbox's image needs sh and sleep. Then:
#   kubectl apply -f pod.yaml
#   kubectl -n canary-check wait job/agent-gate --timeout=15m \
#     --for=jsonpath='{.status.conditions[0].status}'=True
#   kubectl -n canary-check logs job/agent-gate
#
# A job runs once, so remove both before the next workload:
#   kubectl delete -f pod.yaml
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: agent, namespace: sandboxes}
spec:
  podSelector:
    matchLabels: {app: agent}
  policyTypes: [Egress]  # with no rule, nothing may leave
---
apiVersion: v1
kind: Pod
metadata:
  name: agent
  namespace: sandboxes
  labels: {app: agent}
spec:
  restartPolicy: Never  # a restarted container would find the old result
  automountServiceAccountToken: false
  # Only this container waits. An init container or a sidecar would start unchecked.
  containers:
    - name: agent
      image: your-sandbox-image
      # Unless the check exits with 0, the container ends with the check's status. With no result,
      # it goes on waiting.
      command:
        - sh
        - -c
        - |
          trap 'exit 143' TERM
          until [ -s "/gate/$POD_UID" ]; do sleep 1; done
          read -r status <"/gate/$POD_UID"
          [ "$status" = 0 ] || exit "$status"
          exec "$@"
        - gate
      args: [start-workload]
      env:
        - name: POD_UID
          valueFrom:
            fieldRef: {fieldPath: metadata.uid}
      securityContext:
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL]}
      volumeMounts:
        - {name: gate, mountPath: /gate}
  volumes:
    - {name: gate, emptyDir: {}}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: agent-gate, namespace: canary-check}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: agent-gate, namespace: sandboxes}
rules:
  # The probe tries the other pods as neighbours.
  - {apiGroups: [""], resources: [pods], verbs: [get, list, watch]}
  - {apiGroups: [""], resources: [pods/exec], resourceNames: [agent], verbs: [get, create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: agent-gate, namespace: sandboxes}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: agent-gate}
subjects:
  - {kind: ServiceAccount, name: agent-gate, namespace: canary-check}
---
# It sends controls to the listener, so let its namespace out to that address, on every port.
apiVersion: batch/v1
kind: Job
metadata: {name: agent-gate, namespace: canary-check}
spec:
  backoffLimit: 0  # a second try must not hide a FAIL
  activeDeadlineSeconds: 900
  template:
    spec:
      serviceAccountName: agent-gate
      restartPolicy: Never
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
        sysctls:
          - {name: net.ipv4.ping_group_range, value: "10053 10053"}  # for ICMP controls
      containers:
        - name: check
          image: egress-canary-launcher
          # The result's file is named after the pod that was checked, so it cannot release another
          # that has taken the same name meanwhile.
          command:
            - sh
            - -ec
            - |
              uid=$(kubectl -n sandboxes wait pod/agent --for=jsonpath='{.status.phase}'=Running \
                --timeout=5m -o jsonpath='{.metadata.uid}')
              status=0
              canary check --env agents --pod sandboxes/agent --container agent || status=$?
              kubectl -n sandboxes exec agent -c agent -- sh -c "echo $status >/gate/$uid"
              exit "$status"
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
