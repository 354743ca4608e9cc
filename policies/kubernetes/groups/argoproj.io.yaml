apiVersion: verifier/v1
kind: Normalization
metadata:
  name: argoproj.io/applications
  version: 1.0.0
  description: Argo CD writes its objects back without the fields that are empty, and with a few that it always prints.
rules:
  - name: requested-sync
    match: {group: argoproj.io, kind: Application}
    notCompared: [operation]
  - name: spec
    match: &both {group: argoproj.io, kind: [Application, ApplicationSet]}
    paths: [$.spec, $.spec.template.spec]
    defaults: {project: default}
    emptyIsAbsent: [syncPolicy, ignoreDifferences, info, sources, goTemplate, goTemplateOptions]
  # Values for Helm stand deeper than these paths reach, since `false` and an empty text mean something there.
  - name: empty-fields
    match: *both
    paths:
      - $.spec.destination
      - $.spec.template.spec.destination
      - $.spec.source.directory
      - $.spec.sources[*].directory
      - $.spec.source.helm
      - $.spec.sources[*].helm
      - $.spec.source.helm.parameters[*]
      - $.spec.sources[*].helm.parameters[*]
      - $.spec.source.kustomize
      - $.spec.sources[*].kustomize
      - $.spec.ignoreDifferences[*]
      - $.spec.template.spec.source.directory
      - $.spec.template.spec.source.helm
      - $.spec.template.spec.source.kustomize
      - $.spec.generators..directories[*]
    emptyIsAbsent: ["*"]
  # `plugin: {}` chooses a plugin, so it is not among these.
  - name: source
    match: *both
    paths: [$.spec.source, "$.spec.sources[*]", $.spec.template.spec.source, "$.spec.template.spec.sources[*]"]
    emptyIsAbsent: [path, chart, targetRevision, ref, name, directory, helm, kustomize]
  - name: generator
    match: {group: argoproj.io, kind: ApplicationSet}
    paths: ["$.spec.generators[*].*", "$.spec.generators[*].*.generators[*].*"]
    defaults: {template: {metadata: {}, spec: {destination: {}, project: ""}}, selector: {}}
  # `automated: {}` switches the automatic sync on, so it is not the same as none.
  - name: automated-sync
    match: *both
    paths: [$.spec.syncPolicy.automated, $.spec.template.spec.syncPolicy.automated]
    defaults: {enabled: true, prune: false, selfHeal: false, allowEmpty: false}
---
apiVersion: verifier/v1
kind: IgnorePolicy
metadata:
  name: argoproj.io/bookkeeping
  version: 1.0.0
  description: What Argo CD's controllers note on Applications, and the namespaces that they create.
rules:
  - name: notes
    match: {group: argoproj.io, kind: [Application, ApplicationSet, AppProject]}
    paths:
      - "$.metadata.annotations['argocd.argoproj.io/tracking-id']"
      - "$.metadata.annotations['argocd.argoproj.io/installation-id']"
      - "$.metadata.annotations['argocd.argoproj.io/refresh']"
      - "$.metadata.annotations['argocd.argoproj.io/hydrate']"
      - "$.metadata.annotations['argocd.argoproj.io/application-set-refresh']"
      - "$.metadata.annotations['notified.notifications.argoproj.io']"
    codes: [added]
    reason: Argo CD notes here who deployed it, that a refresh was asked for, and which notifications were sent
  - name: generating-set
    match: {group: argoproj.io, kind: Application}
    paths: ["$.metadata.ownerReferences[?(@.kind=='ApplicationSet')]"]
    codes: [added]
    when: size(declaration('ApplicationSet.argoproj.io', resource.namespace, difference.items[0].name)) > 0
    reason: A declared ApplicationSet owns the Applications that it generates
  - name: created-namespace
    match: {group: "", kind: Namespace}
    codes: [orphan-live]
    when: >-
      declaration('Application.argoproj.io', '*').exists(each, has(each.spec) && has(each.spec.destination)
        && has(each.spec.destination.namespace) && each.spec.destination.namespace == resource.name
        && has(each.spec.syncPolicy) && has(each.spec.syncPolicy.syncOptions)
        && 'CreateNamespace=true' in each.spec.syncPolicy.syncOptions)
    reason: A declared Application creates this namespace
