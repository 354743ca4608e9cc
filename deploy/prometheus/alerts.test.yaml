rule_files: [alerts.yaml]
evaluation_interval: 1m
tests:
  - name: drift alerts once for two servers, and ends when it is undone
    interval: 1m
    input_series:
      - {series: 'verifier_environment_info{environment="prod", tenant="shop", owner="desk", instance="a"}', values: 1x10}
      - {series: 'verifier_environment_info{environment="prod", tenant="shop", owner="desk", instance="b"}', values: 1x10}
      - {series: 'verifier_verdict{environment="prod", verdict="drift", instance="a"}', values: 0 0 1 1 1 0x5}
      - {series: 'verifier_verdict{environment="prod", verdict="drift", instance="b"}', values: 0 0 1 1 1 0x5}
      - {series: 'verifier_environment_info{environment="test", tenant="shop", instance="a"}', values: 1x10}
      - {series: 'verifier_verdict{environment="test", verdict="drift", instance="a"}', values: 0x10}
    alert_rule_test:
      - {alertname: VerifierDrift, eval_time: 1m}
      - alertname: VerifierDrift
        eval_time: 3m
        exp_alerts:
          - exp_labels: &prod {environment: prod, tenant: shop, owner: desk, severity: warning}
            exp_annotations: {summary: prod does not run what is declared.}
      - {alertname: VerifierDrift, eval_time: 5m}

  - name: a start is no alarm, but faults that last are
    interval: 1m
    input_series:
      - {series: 'verifier_environment_info{environment="prod", tenant="shop", owner="desk"}', values: 1x40}
      - {series: 'verifier_verdict{environment="prod", verdict="unknown"}', values: 1 1 0x7 1x9 0x20}
      - {series: 'verifier_verdict{environment="prod", verdict="refused"}', values: 0x19 1x20}
      - {series: 'verifier_verdict{environment="prod", verdict="converged"}', values: 0 0 1x7 0x30}
      - {series: 'verifier_ledger_failing{environment="prod"}', values: 0 1 1 0x6 1x30}
    alert_rule_test:
      - {alertname: VerifierUnknown, eval_time: 1m}
      - alertname: VerifierUnknown
        eval_time: 15m
        exp_alerts: [{exp_labels: *prod, exp_annotations: {summary: There is not enough evidence about prod.}}]
      - {alertname: VerifierRefused, eval_time: 21m}
      - alertname: VerifierRefused
        eval_time: 25m
        exp_alerts: [{exp_labels: *prod, exp_annotations: {summary: "prod cannot be verified, since its input is refused."}}]
      - {alertname: VerifierNotConverged, eval_time: 35m}
      - alertname: VerifierNotConverged
        eval_time: 40m
        exp_alerts: [{exp_labels: *prod, exp_annotations: {summary: prod has not been converged for half an hour.}}]
      - {alertname: VerifierLedgerFailing, eval_time: 11m}
      - alertname: VerifierLedgerFailing
        eval_time: 20m
        exp_alerts: [{exp_labels: *prod, exp_annotations: {summary: The ledger does not take the records of prod.}}]

  - name: a server that is replaced is no alarm, but one that stays away is
    interval: 1m
    input_series:
      - {series: 'verifier_environment_info{environment="prod", tenant="shop", owner="desk", instance="a"}', values: 1x4 stale}
      - {series: 'verifier_environment_info{environment="prod", tenant="shop", owner="desk", instance="b"}', values: _x7 1x7 stale}
      - {series: 'verifier_environments{instance="a"}', values: 1x4 stale}
      - {series: 'verifier_environments{instance="b"}', values: _x7 1x7 0x20}
    alert_rule_test:
      - {alertname: VerifierEnvironmentGone, eval_time: 12m}
      - {alertname: VerifierAbsent, eval_time: 12m}
      - alertname: VerifierEnvironmentGone
        eval_time: 25m
        exp_alerts: [{exp_labels: *prod, exp_annotations: {summary: No server reports on prod any more.}}]
      - alertname: VerifierAbsent
        eval_time: 25m
        exp_alerts: [{exp_labels: {severity: critical}, exp_annotations: {summary: No server reports on any environment.}}]

  - name: a message that is soon delivered is no alarm, but one that keeps waiting is
    interval: 1m
    input_series:
      - {series: 'verifier_environment_info{environment="prod", tenant="shop", owner="desk"}', values: 1x30}
      - {series: 'verifier_notifications_waiting{environment="prod", channel="CHAT"}', values: 0 1 1 0x6 1x20}
      - {series: 'verifier_notification_state_failing{environment="prod", channel="CHAT"}', values: 0x30}
    alert_rule_test:
      - {alertname: VerifierNotificationsFailing, eval_time: 11m}
      - alertname: VerifierNotificationsFailing
        eval_time: 21m
        exp_alerts:
          - exp_labels: {environment: prod, tenant: shop, owner: desk, channel: CHAT, severity: warning}
            exp_annotations: {summary: CHAT may not hear of prod.}
