apiVersion: verifier/v1
kind: Signs
signs:
  aks: [admissionsenforcer, kubernetes.azure.com, azure.workload.identity]
  argo-cd: [argocd.argoproj.io, argocd-controller, argocd-application-controller, Application, ApplicationSet]
  argo-rollouts: [Rollout, rollouts-controller, argo-rollouts.argoproj.io, rollouts.argoproj.io, rollout.argoproj.io]
  crossplane: [crossplane, crossplane.io, "*.crossplane.io", "*.upbound.io"]
  eks: ["*.k8s.aws", eks.amazonaws.com, "*.eks.amazonaws.com"]
  flagger: [flagger, flagger.app]
  flux: ["*.fluxcd.io", fluxcd.controlplane.io, "*.fluxcd.controlplane.io"]
  gke-autopilot: [autopilot.gke.io]
  keda: [keda.sh, "*.keda.sh"]
  kyverno: [kyverno.io/verify-images]
  openshift:
    - openshift.io
    - "*.openshift.io"
    - "openshift-*"
    - pod-security-admission-label-synchronization-controller
    - olm.operatorgroup.uid
  rancher: [cattle.io, "*.cattle.io"]
  reloader: [Reloader, "*reloader.stakater.com"]
