apiVersion: verifier/v1
kind: IgnorePolicy
metadata:
  name: kubernetes/durations
  version: 1.0.0
  description: A duration that a custom resource's controller wrote back in Go's spelling.
rules:
  # A field that its CRD calls a duration needs no rule, since every spelling of it is equal.
  - name: respelled-by-controller
    paths: [$.spec]
    codes: [changed]
    when: >-
      !resource.builtin && !difference.sealed && type(difference.desired) == string && type(difference.observed) == string
      && difference.observed.matches('^(([0-9]{1,6}h)?[1-5]?[0-9]m)?[1-5]?[0-9]([.][0-9]+)?s$|^[0-9]{1,3}([.][0-9]+)?ms$')
      && difference.desired.matches('^([0-9]{1,6}([.][0-9]+)?(ms|s|m|h)|[0-9]{7,9}(ms|s)){1,4}$')
      && duration(difference.desired) == duration(difference.observed)
      && difference.managers.exists(name, !name.startsWith('kubectl')
        && name in managers(resource.kind + '.' + resource.group, resource.namespace, resource.name, 'status'))
    reason: The object's controller wrote the same duration back in Go's spelling
