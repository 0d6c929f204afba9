# promtool test rules rules_test.yml
rule_files: [rules.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'canary_verdicts_total{verdict="FAIL"}', values: 0 0 0 1 1}
      - {series: 'canary_node_up{node="a"}', values: 1 0 0 0 0}
      - {series: 'canary_node_up{node="restarted"}', values: 1 1 1 0 1}
    alert_rule_test:
      - {eval_time: 2m, alertname: CanaryRunFailed, exp_alerts: []}
      - eval_time: 4m
        alertname: CanaryRunFailed
        exp_alerts:
          - exp_labels: {severity: critical, verdict: FAIL}
            exp_annotations: {summary: A sandbox has failed its check. The dashboard shows which.}
      - eval_time: 4m
        alertname: CanaryNodeDown
        exp_alerts:
          - exp_labels: {severity: warning, node: a}
            exp_annotations: {summary: The node a ships no heartbeats.}
  - interval: 1m
    input_series:
      - {series: 'canary_verdicts_overdue{instance="a"}', values: 0 9 0 1 2 3}
      - {series: 'canary_verdicts_overdue{instance="b"}', values: 0 9 0 1 2 3}
      - {series: 'canary_database_up{instance="a"}', values: 1 1 1 0 0 0}
      - {series: 'canary_database_up{instance="b"}', values: 1 1 1 1 1 1}
    alert_rule_test:
      - {eval_time: 4m, alertname: CanaryVerdictsOverdue, exp_alerts: []}
      - eval_time: 5m
        alertname: CanaryVerdictsOverdue
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: Runs are waiting for verdicts that do not come. Run canary doctor.}
      - eval_time: 5m
        alertname: CanaryDown
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations: {summary: "a is down, or cannot write to its database."}
