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
