apiVersion: verifier/v1
kind: Predicate
metadata: {name: web/images, version: 1.0.0}
match: {kind: Deployment}
checks:
  - name: no-latest
    expect: observed.spec.template.spec.containers.all(c, !c.image.endsWith(':latest'))
    otherwise: drift
    message: An image has the tag latest
