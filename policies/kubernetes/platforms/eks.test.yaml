apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: a known class that nobody owns is excused
    desired: &edge {apiVersion: v1, kind: Service, metadata: {name: edge}, spec: {type: LoadBalancer, ports: [{port: 80}]}}
    live:
      metadata: &admitted {managedFields: [{manager: helm, fieldsV1: {"f:spec": {"f:type": {}}}}]}
      spec: {loadBalancerClass: eks.amazonaws.com/nlb}
    expect: {differences: [], excused: [load-balancer-class]}
  - name: the same class is drift if somebody wrote it
    desired: *edge
    live:
      metadata: &written {managedFields: [{manager: kubectl-create, fieldsV1: {"f:spec": {"f:loadBalancerClass": {}, "f:vpcID": {}}}}]}
      spec: {loadBalancerClass: service.k8s.aws/nlb}
    expect: &added {differences: [{code: added}]}
  - name: what admission copies from a target group is excused
    desired: &binding {apiVersion: elbv2.k8s.aws/v1beta1, kind: TargetGroupBinding, metadata: {name: edge}, spec: {serviceRef: {name: edge}}}
    live: {metadata: *admitted, spec: {vpcID: vpc-1}}
    expect: {differences: [], excused: [target-group-facts]}
  - name: a network that somebody wrote is drift
    desired: *binding
    live: {metadata: *written, spec: {vpcID: vpc-1}}
    expect: *added
  - name: the binding of a declared Service is no orphan
    observed: &made {<<: *binding, metadata: {name: k8s-edge-1, labels: {service.k8s.aws/stack-name: edge}}}
    alsoDeclared: [*edge]
    scope: &scope {selector: service.k8s.aws/stack-name}
    expect: {verdict: converged, excused: [target-group-binding]}
  - name: the binding of another Service is an orphan
    observed: {<<: *made, spec: {serviceRef: {name: other}}}
    alsoDeclared: [*edge]
    scope: *scope
    expect: {findings: [{code: orphan-live}]}
  - name: the account's role and the load balancer's gate are excused on a Pod
    desired: &pod {apiVersion: v1, kind: Pod, metadata: {name: job}, spec: {serviceAccountName: job, containers: [&job {name: job, image: "job:1"}]}}
    live:
      metadata: *admitted
      spec:
        readinessGates: [{conditionType: target-health.elbv2.k8s.aws/k8s-edge-1}]
        volumes: [{name: aws-iam-token, projected: {sources: [{serviceAccountToken: {path: token}}]}}]
        containers:
          - <<: *job
            env: [{name: AWS_ROLE_ARN, value: reader}, {name: AWS_REGION, value: eu-north-1}]
            volumeMounts: [{name: aws-iam-token, mountPath: /var/run/secrets/eks.amazonaws.com/serviceaccount}]
    related: &account [{apiVersion: v1, kind: ServiceAccount, metadata: {name: job, annotations: {eks.amazonaws.com/role-arn: reader}}}]
    expect: {differences: [], excused: [identity-variables, identity-token, target-health-gates]}
  - name: another role, volume or gate is drift
    desired: *pod
    live:
      metadata: *admitted
      spec:
        readinessGates: [{conditionType: shop.example/warm}]
        volumes: [{name: aws-iam-token, hostPath: {path: /}}]
        containers: [{<<: *job, env: [{name: AWS_ROLE_ARN, value: admin}]}]
    related: *account
    expect: {differences: [{code: added}, {code: added}, {code: added}]}
  - name: a Pod on Fargate is excused
    desired: *pod
    live:
      metadata: &profiled {<<: *admitted, labels: {eks.amazonaws.com/fargate-profile: shop}}
      spec: {schedulerName: fargate-scheduler, priorityClassName: system-node-critical, priority: 2000001000}
    expect: {differences: [], excused: [fargate]}
  - name: the profile's label without Fargate's scheduler is drift
    desired: *pod
    live: {metadata: *profiled}
    expect: *added
