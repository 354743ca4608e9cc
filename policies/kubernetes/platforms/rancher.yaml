apiVersion: verifier/v1
kind: IgnorePolicy
metadata:
  name: kubernetes/rancher
  version: 1.0.0
  description: What Rancher gives a namespace that is declared to be in a project, and Fleet's label.
params:
  # Rancher's server acts on its own cluster, and its agent on the others.
  managers: [rancher, agent]
variables:
  byRancher: size(difference.managers) > 0 && difference.managers.all(name, name in params.managers)
  # Each is CLUSTER:PROJECT.
  projects: >-
    declaration('Namespace', '', resource.kind == 'Namespace' ? resource.name : resource.namespace)
      .filter(each, has(each.metadata.annotations) && 'field.cattle.io/projectId' in each.metadata.annotations)
      .map(each, each.metadata.annotations['field.cattle.io/projectId'])
rules:
  - name: project-label
    match: &namespace {group: "", kind: Namespace}
    paths: ["$.metadata.labels['field.cattle.io/projectId']"]
    codes: [added]
    when: >-
      (variables.byRancher || !difference.ownershipKnown)
      && variables.projects.exists(project, project.endsWith(':' + difference.observed))
    reason: Rancher copies the declared project into a label
  - name: project-limits
    match: *namespace
    paths:
      - "$.metadata.annotations['field.cattle.io/resourceQuota']"
      - "$.metadata.annotations['field.cattle.io/containerDefaultResourceLimit']"
    codes: [added]
    when: variables.byRancher && size(variables.projects) > 0
    reason: Rancher copies the default limits of the declared project
  - name: project-objects
    match:
      - {group: "", kind: [ResourceQuota, LimitRange], labels: {resourcequota.management.cattle.io/default-resource-quota: "true"}}
      - {group: rbac.authorization.k8s.io, kind: RoleBinding, labels: {authz.cluster.cattle.io/rtb-owner-updated: "*"}}
      - {group: rbac.authorization.k8s.io, kind: RoleBinding, labels: {authz.cluster.cattle.io/rtb-owner: "*"}}
      - {group: networking.k8s.io, kind: NetworkPolicy, name: [np-default, hn-nodes], labels: {cattle.io/creator: norman}}
    codes: [orphan-live]
    when: variables.byRancher && size(variables.projects) > 0
    reason: Rancher carries the quota, members and isolation of the declared project into its namespaces
  - name: fleet-label
    paths: ["$.metadata.labels['objectset.rio.cattle.io/hash']"]
    codes: [added]
    when: >-
      has(observed.metadata.annotations) && 'objectset.rio.cattle.io/id' in observed.metadata.annotations
      && !difference.managers.exists(name, name.startsWith('kubectl'))
    reason: Fleet labels what it deploys with the set that it belongs to
