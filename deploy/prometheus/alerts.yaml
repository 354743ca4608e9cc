# Alert rules for `verifier serve`. Test them with `promtool test rules alerts.test.yaml`.
# They leave out `instance`, so that two servers of one environment raise one alert.
groups:
  - name: verifier
    rules:
      - alert: VerifierDrift
        expr: >-
          max by (environment, tenant, owner) (verifier_environment_info
          and ignoring (verdict, tenant, owner) verifier_verdict{verdict="drift"} == 1)
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.environment }} does not run what is declared."
      - alert: VerifierUnknown
        expr: >-
          max by (environment, tenant, owner) (verifier_environment_info
          and ignoring (verdict, tenant, owner) verifier_verdict{verdict="unknown"} == 1)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "There is not enough evidence about {{ $labels.environment }}."
      - alert: VerifierRefused
        expr: >-
          max by (environment, tenant, owner) (verifier_environment_info
          and ignoring (verdict, tenant, owner) verifier_verdict{verdict="refused"} == 1)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.environment }} cannot be verified, since its input is refused."
      # This also catches a rollout that never ends, and a verdict that changes too often for the rules above.
      - alert: VerifierNotConverged
        expr: >-
          max by (environment, tenant, owner) (verifier_environment_info
          and ignoring (verdict, tenant, owner) verifier_verdict{verdict="converged"} == 0)
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.environment }} has not been converged for half an hour."
      - alert: VerifierLedgerFailing
        expr: >-
          max by (environment, tenant, owner) (verifier_environment_info
          and ignoring (tenant, owner) verifier_ledger_failing == 1)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The ledger does not take the records of {{ $labels.environment }}."
      - alert: VerifierNotificationsFailing
        expr: >-
          max by (environment, channel) (verifier_notifications_waiting + verifier_notification_state_failing > 0)
          * on (environment) group_left (tenant, owner)
          topk by (environment) (1, max by (environment, tenant, owner) (verifier_environment_info))
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.channel }} may not hear of {{ $labels.environment }}."
      # One of several servers is down, or the environment was taken out of the project. It ends after an hour.
      - alert: VerifierEnvironmentGone
        expr: >-
          max by (environment, tenant, owner) (max_over_time(verifier_environment_info[1h]))
          unless on (environment) verifier_environment_info
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "No server reports on {{ $labels.environment }} any more."
      - alert: VerifierAbsent
        expr: absent(verifier_environments > 0)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "No server reports on any environment."
