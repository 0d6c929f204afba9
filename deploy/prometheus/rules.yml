# For the job in prometheus.yml, which scrapes every correlator and listener.
groups:
  - name: egress-canary
    rules:
      - alert: CanaryRunFailed
        expr: increase(canary_verdicts_total{verdict="FAIL"}[15m]) > 0
        labels: {severity: critical}
        annotations: {summary: A sandbox has failed its check. The dashboard shows which.}
      - alert: CanaryIncidentUnattended
        expr: max(canary_incidents_open{verdict="FAIL", state="open"}) > 0
        for: 1h
        labels: {severity: warning}
        annotations: {summary: Nobody has acknowledged an incident. Run canary incident list.}
      - alert: CanaryDown
        expr: up{job="canary"} == 0 or canary_database_up == 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} is down, or cannot write to its database."}
      - alert: CanaryVerdictsOverdue
        expr: max(canary_verdicts_overdue) > 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: Runs are waiting for verdicts that do not come. Run canary doctor.}
      - alert: CanaryNodeDown
        expr: canary_node_up == 0
        for: 2m
        labels: {severity: warning}
        annotations: {summary: "The node {{ $labels.node }} ships no heartbeats."}
      - alert: CanaryControlDown
        expr: canary_control_up == 0
        for: 2m
        labels: {severity: warning}
        annotations: {summary: "No control arrives by {{ $labels.service }}. Run canary doctor."}
      - alert: CanaryDropping
        expr: increase(canary_drops_total{cause!="quota"}[10m]) > 0
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} is being outrun, so runs are UNRESOLVED."}
      - alert: CanaryJournalFilling
        expr: canary_journal_bytes / canary_journal_quota_bytes > 0.5
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} records more than it can ship."}
      - alert: CanaryEnvironmentOverdue
        expr: canary_environments_overdue > 0
        labels: {severity: warning}
        annotations: {summary: An environment has had no full run in time.}
      - alert: CanaryWebhookFailing
        expr: canary_alerts_pending > 0
        for: 10m
        labels: {severity: critical}
        annotations: {summary: Alerts are not being delivered. Run canary alert list.}
      - alert: CanaryCertificateExpiring
        expr: canary_certificate_expiry_timestamp_seconds - time() < 14 * 86400
        labels: {severity: warning}
        annotations: {summary: "The certificate of {{ $labels.instance }} expires within two weeks."}
