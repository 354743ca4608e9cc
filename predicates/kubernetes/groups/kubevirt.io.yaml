apiVersion: verifier/v1
kind: Predicate
metadata:
  name: kubevirt.io/virtualmachine
  version: 1.0.0
  description: A virtual machine is ready when it runs as declared, or is stopped as declared.
match: {group: kubevirt.io, kind: VirtualMachine}
readiness: true
variables:
  status: "has(observed.status) && type(observed.status) == map ? observed.status : {}"
  conditions: >-
    has(variables.status.conditions) && type(variables.status.conditions) == list
    ? variables.status.conditions.filter(c, has(c.type) && has(c.status)) : []
  state: "has(variables.status.printableStatus) ? variables.status.printableStatus : ''"
  strategy: >-
    has(observed.spec) && has(observed.spec.runStrategy) ? observed.spec.runStrategy : has(observed.spec) &&
    has(observed.spec.running) && observed.spec.running ? 'Always' : 'Halted'
  failed: >-
    variables.state.matches('^Err|(Error|BackOff)$') || variables.conditions.exists(c, c.type == 'Failure' &&
    c.status == 'True')
checks:
  - name: not-failed
    expect: "!variables.failed"
    otherwise: drift
    message: Its controller reports a failure
    detail: variables.state
    next: Read its conditions and events with `kubectl describe`, and its controller's log
  - name: ready
    expect: >-
      variables.failed || ((variables.state == 'Stopped' && variables.strategy != 'Always') ||
      (variables.state in ['', 'Running'] && variables.strategy != 'Halted' && variables.conditions.exists(c,
      c.type == 'Ready' && c.status == 'True') && !variables.conditions.exists(c, c.type == 'RestartRequired' &&
      c.status == 'True')))
    otherwise: pending
    message: It does not run as declared
    detail: >-
      variables.conditions.exists(c, c.type == 'RestartRequired' && c.status == 'True') ? 'a change waits for a restart'
      : variables.state
    next: Verify again when its controller has finished. If this stays, read its events with `kubectl describe`
