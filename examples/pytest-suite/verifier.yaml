apiVersion: verifier/v1
kind: Project
policies: [policy.yaml]
environments:
  suite:
    desired:
      helm: {chart: chart, release: web, namespace: verifier-suite}
    # The suite passes the target, so that it runs on whichever test cluster you name.
    scope: {namespace: verifier-suite}
