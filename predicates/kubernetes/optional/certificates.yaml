apiVersion: verifier/v1
kind: Predicate
metadata:
  name: kubernetes/certificates
  version: 1.0.0
  description: The certificate in a TLS Secret is valid, and is not about to expire.
  optIn: true
match: {group: "", kind: Secret}
undeclared: true
when: has(observed.type) && observed.type == 'kubernetes.io/tls'
params:
  days: 14
variables:
  leaf: certificate('Secret', resource.namespace, resource.name)
  secondsLeft: int(timestamp(variables.leaf.notAfter)) - int(now)
  lifetime: int(timestamp(variables.leaf.notAfter)) - int(timestamp(variables.leaf.notBefore))
checks:
  - name: readable
    expect: variables.leaf != null
    otherwise: drift
    message: The Secret's tls.crt holds no certificate that can be read
    next: Put the chain into tls.crt in PEM form, with the leaf first
  - name: started
    when: variables.leaf != null
    expect: timestamp(variables.leaf.notBefore) <= now
    otherwise: pending
    message: The certificate is not valid yet
    detail: "'it starts at ' + variables.leaf.notBefore"
    next: Wait, or check the issuer's clock
  # Issuers commonly renew when a third of the lifetime is left, so one of up to 45 days is late only after that.
  - name: not-expiring
    when: variables.leaf != null
    expect: >-
      variables.secondsLeft > 0
      && (double(variables.secondsLeft) >= double(params.days) * 86400.0
        || variables.lifetime <= 45 * 86400 && variables.secondsLeft * 4 >= variables.lifetime)
    otherwise: drift
    message: The certificate has expired, or is about to
    detail: "'it ends at ' + variables.leaf.notAfter"
    next: Renew the certificate, or find out why its issuer has not
