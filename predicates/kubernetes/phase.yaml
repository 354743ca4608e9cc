# Case does not count. Running means ready for a service, but not for a kind that runs to an end. An unrecognised word
# is unknown, unless a Ready condition speaks for the object. The state of a part can only speak against readiness.
apiVersion: verifier/v1
kind: Predicate
metadata:
  name: kubernetes/phase
  version: 1.1.0
  description: A custom resource is judged by the word in its phase, state, status or health.
when: >-
  !resource.builtin && has(observed.status) && type(observed.status) == map &&
  size(variables.words) + size(variables.failed) + size(variables.busy) + size(variables.doubts) > 0
readiness: true
fallback: true
params:
  fields: [phase, state, status, health, currentState]
  ready: [ready, available, enabled, active, running, healthy, green, bound, deployed, succeeded, successful, success,
    complete, completed]
  failed: "(?i)^(fail([^o]|$)|error)|(failed|failure|error|degraded|unhealthy|backoff)$|\
    ^(invalid|rejected|lost|red|errored|aborted|broken|crashed|critical|stalled)$"
  busy: [new, pending, waiting, notready, not_ready, unavailable, yellow, progressing, provisioning, creating,
    initializing, starting, installing, deploying, updating, upgrading, restarting, reconciling, scaling, scalingup,
    scalingdown, deleting, terminating]
  busyPart: "(?i)in.?progress$|^(pending|waiting|queued|not.?ready|unready|partial|out.?of.?sync|warning|offline)|\
    (progress|process|reconcil|creat|provision|initiali[sz]|install|deploy|start|stopp|paus|resum|updat|upgrad|resiz|\
    migrat|restor|recover|delet|terminat|configur|prepar|apply|build|sync|(^|[^t])roll|drain|modify|reboot|\
    bootstrapp|(^|[^o])scal)ing"
  donePart: (?i)(completed?|succeeded|success|successful|finished|done)$|^not?[^a-z]
  parts: (?i)(status|state|phase|health|sync|operation|result|backup|restore|upgrade|update|rollout|deployment)$
  notParts: (?i)^(previous|desired|target)|secret|token|password|credential|key
  runsToAnEnd: (Backup|Restore|Snapshot|Job|Run|Task|Workflow|Build|Migration|Test)$
  badIfFalse: [pass, passed, success, successful, succeeded, valid]
  badIfTrue: [failed, error, degraded]
variables:
  # Fields are picked by name before their type is asked, since any other may hold a sealed value.
  words: >-
    params.fields.filter(f, f in observed.status && type(observed.status[f]) == string && observed.status[f] != '')
    .map(f, observed.status[f])
  errors: >-
    ['failureMessage', 'failureReason', 'error', 'errorMessage'].filter(f, f in observed.status &&
    type(observed.status[f]) == string && observed.status[f] != '')
  named: observed.status.filter(f, f.matches(params.parts) && !f.matches(params.notParts))
  # A part is a field such as syncState, or a map with a state of its own, such as health.status.
  parts: >-
    variables.named.filter(f, f.matches('(Status|State|Phase|Health)$') && !(f in params.fields) &&
    type(observed.status[f]) == string).map(f, [f, observed.status[f]]) +
    variables.named.filter(f, type(observed.status[f]) == map)
    .map(f, params.fields.filter(g, g in observed.status[f] && type(observed.status[f][g]) == string)
    .map(g, [f + '.' + g, observed.status[f][g]])).filter(found, size(found) > 0).map(found, found[0])
  # Cluster API's providers report a terminal failure in these two fields.
  failed: >-
    variables.words.filter(w, w.matches(params.failed)) +
    variables.errors.filter(f, f.startsWith('failure')).map(f, observed.status[f])
  busy: >-
    variables.words.filter(w, w.lowerAscii() in params.busy ||
    (w.matches(params.busyPart) && !w.matches(params.donePart)) ||
    (w.lowerAscii() in ['running', 'active'] && resource.kind.matches(params.runsToAnEnd))) +
    variables.parts.filter(p, p[1].lowerAscii() in params.busy ||
    (p[1].matches(params.busyPart) && !p[1].matches(params.donePart))).map(p, p[0] + ' is ' + p[1])
  strange: variables.words.filter(w, !(w.lowerAscii() in params.ready))
  doubts: >-
    (params.badIfFalse + params.badIfTrue).filter(f, f in observed.status && type(observed.status[f]) == bool &&
    observed.status[f] == (f in params.badIfTrue)) + variables.errors +
    variables.parts.filter(p, p[1].matches(params.failed)).map(p, p[0])
  summaries: >-
    has(observed.status.conditions) && type(observed.status.conditions) == list
    ? observed.status.conditions.filter(c, type(c) == map && has(c.type) && has(c.status) && type(c.status) == string &&
    (c.type == 'Ready' || (c.type in ['Available', 'Healthy', 'Synced', 'Succeeded'] && c.status != 'True'))) : []
checks:
  - name: not-failed
    expect: size(variables.failed) == 0
    otherwise: drift
    message: Its controller reports a failure
    detail: >-
      variables.failed[0] + (has(observed.status.message) && type(observed.status.message) == string
      ? ': ' + observed.status.message : '')
    next: Read its conditions and events with `kubectl describe`, and its controller's log
  - name: settled
    expect: size(variables.failed) > 0 || size(variables.busy) == 0
    otherwise: pending
    message: It is not ready
    detail: variables.busy[0]
    next: Verify again when its controller has finished. If this stays, read its events with `kubectl describe`
  - name: recognised
    expect: >-
      size(variables.failed) > 0 || size(variables.busy) > 0 || size(variables.strange) == 0 ||
      size(variables.summaries) > 0
    otherwise: unknown
    code: readiness-unknown
    message: No predicate says what this state means
    detail: variables.strange[0]
    next: "Write a Predicate with `readiness: true` for this kind"
  - name: uncontested
    expect: >-
      size(variables.failed) > 0 || size(variables.busy) > 0 || size(variables.doubts) == 0 ||
      variables.summaries.exists(c, c.status != 'True')
    otherwise: unknown
    code: readiness-unknown
    message: Another field of its status speaks against its being ready
    detail: "'status.' + variables.doubts[0]"
    next: "Write a Predicate with `readiness: true` for this kind"
