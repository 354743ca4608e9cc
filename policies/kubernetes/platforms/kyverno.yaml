apiVersion: verifier/v1
kind: IgnorePolicy
metadata:
  name: kubernetes/kyverno
  version: 1.0.0
  description: The digest that Kyverno's image verification appends to a declared tag.
params:
  # The managers that write whole manifests. Any other that owns an image may have chosen the digest itself.
  deployers:
    - kubectl-client-side-apply
    - kubectl-create
    - kubectl
    - helm
    - kustomize-controller
    - helm-controller
    - argocd-controller
    - argocd-application-controller
    - fleetagent
    - kapp
    - Terraform
    - HashiCorp
  # Kyverno names this registry in an image that has none.
  defaultRegistry: docker.io
variables:
  tagged: "difference.desired.matches(':[^/]+$') ? difference.desired : difference.desired + ':latest'"
  pinned: difference.observed.split('@')
  verified: >-
    ([observed.metadata] + (has(observed.spec.template) && has(observed.spec.template.metadata) ? [observed.spec.template.metadata] : []))
      .filter(each, has(each.annotations) && 'kyverno.io/verify-images' in each.annotations)
      .map(each, json(each.annotations['kyverno.io/verify-images']))
rules:
  - name: pinned-digest
    paths: ["$.spec..containers[*].image", "$.spec..initContainers[*].image"]
    codes: [changed]
    # The record names the image with its tag or without, and says `true` in older versions.
    when: >-
      type(difference.desired) == string && type(difference.observed) == string
      && difference.observed.matches('^[^@]+@sha256:[0-9a-f]{64}$')
      && variables.pinned[0] in [variables.tagged, params.defaultRegistry + '/' + variables.tagged]
      && difference.ownershipKnown
      && difference.managers.all(name, name in params.deployers || name.startsWith('pulumi-'))
      && !(variables.pinned[1] in appliedDigests(resource.kind + '.' + resource.group, resource.namespace, resource.name))
      && variables.verified.exists(record, type(record) == map && record.exists(image,
        (image == difference.observed
          || image.endsWith('@' + variables.pinned[1]) && variables.pinned[0].startsWith(image.split('@')[0] + ':'))
        && (type(record[image]) == bool ? record[image] : record[image] == 'pass')))
    reason: Kyverno verified the declared tag and pinned it to its digest, within the deployer's own write
