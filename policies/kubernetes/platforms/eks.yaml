apiVersion: verifier/v1
kind: IgnorePolicy
metadata:
  name: kubernetes/eks
  version: 1.0.0
  description: What the webhooks of EKS and of the AWS Load Balancer Controller fill in.
variables:
  # A mutating webhook's additions have no manager.
  admitted: difference.ownershipKnown && size(difference.managers) == 0
  roles: >-
    !has(observed.spec.serviceAccountName) || coverage('ServiceAccount', resource.namespace) == 'unstated' ? []
    : related('ServiceAccount', resource.namespace, observed.spec.serviceAccountName)
      .filter(account, has(account.metadata.annotations) && 'eks.amazonaws.com/role-arn' in account.metadata.annotations)
      .map(account, account.metadata.annotations['eks.amazonaws.com/role-arn'])
  podIdentity: has(observed.spec.volumes) && observed.spec.volumes.exists(volume, volume.name == 'eks-pod-identity-token')
rules:
  - name: load-balancer-class
    match: {group: "", kind: Service}
    paths: [$.spec.loadBalancerClass]
    codes: [added]
    when: variables.admitted && difference.observed in ['service.k8s.aws/nlb', 'eks.amazonaws.com/nlb']
    reason: The load balancer controller claims each new LoadBalancer Service that names no class
  - name: target-group-facts
    match: {group: [elbv2.k8s.aws, eks.amazonaws.com], kind: TargetGroupBinding}
    paths: [$.spec.targetType, $.spec.ipAddressType, $.spec.vpcID, $.spec.targetGroupProtocol, $.spec.targetGroupARN]
    codes: [added]
    when: variables.admitted
    reason: Admission copies these from the declared target group
  - name: target-group-binding
    match: {group: [elbv2.k8s.aws, eks.amazonaws.com], kind: TargetGroupBinding, name: "k8s-*"}
    codes: [orphan-live]
    when: >-
      resource.labels.exists(key, key.matches('^(service|ingress)[.](k8s[.]aws|eks[.]amazonaws[.]com)/stack(-name)?$'))
      && !difference.managers.exists(name, name.startsWith('kubectl')) && has(observed.spec.serviceRef)
      && size(declaration('Service', resource.namespace, observed.spec.serviceRef.name)) > 0
    reason: The load balancer controller binds a target group to a declared Service
  - name: target-health-gates
    match: &pod {group: "", kind: Pod}
    paths: ["$.spec.readinessGates[*]"]
    codes: [added]
    when: variables.admitted && difference.items[0].conditionType.matches('^target-health[.](elbv2[.]k8s[.]aws|eks[.]amazonaws[.]com)/')
    reason: Admission makes a Pod's readiness wait for the load balancer
  - name: identity-variables
    match: *pod
    paths: ["$.spec.containers[*].env[*]", "$.spec.initContainers[*].env[*]"]
    codes: [added]
    when: >-
      variables.admitted && cel.bind(each, difference.items[1],
        each.name in ['AWS_REGION', 'AWS_DEFAULT_REGION', 'AWS_STS_REGIONAL_ENDPOINTS']
        ? variables.podIdentity || size(variables.roles) > 0
        : each.name in ['AWS_CONTAINER_CREDENTIALS_FULL_URI', 'AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE'] ? variables.podIdentity
        : each.name == 'AWS_ROLE_ARN' ? has(each.value) && each.value in variables.roles
        : each.name == 'AWS_WEB_IDENTITY_TOKEN_FILE' && size(variables.roles) > 0)
    reason: Admission tells a Pod the IAM role of its account
  - name: identity-token
    match: *pod
    paths: ["$.spec.volumes[*]", "$.spec.containers[*].volumeMounts[*]", "$.spec.initContainers[*].volumeMounts[*]"]
    codes: [added]
    when: >-
      variables.admitted && type(difference.observed) == map && has(difference.observed.name)
      && (difference.observed.name == 'eks-pod-identity-token'
        || difference.observed.name == 'aws-iam-token' && size(variables.roles) > 0)
      && (has(difference.observed.mountPath)
        ? difference.observed.mountPath.matches('^/var/run/secrets/(pods[.])?eks[.]amazonaws[.]com/serviceaccount$')
        : has(difference.observed.projected) && difference.observed.projected.sources.all(each, has(each.serviceAccountToken)))
    reason: Admission mounts the token for the IAM role of a Pod's account
  - name: fargate
    match: *pod
    paths:
      - "$.metadata.labels['eks.amazonaws.com/fargate-profile']"
      - $.spec.schedulerName
      - $.spec.priorityClassName
      - $.spec.priority
    codes: [added]
    when: >-
      has(observed.spec.schedulerName) && observed.spec.schedulerName == 'fargate-scheduler'
      && has(observed.metadata.labels) && 'eks.amazonaws.com/fargate-profile' in observed.metadata.labels
      && (difference.key == 'schedulerName' || variables.admitted && (difference.key == 'eks.amazonaws.com/fargate-profile'
        || has(observed.spec.priorityClassName) && observed.spec.priorityClassName == 'system-node-critical'))
    reason: Admission hands a Pod that a Fargate profile selects to Fargate's scheduler
