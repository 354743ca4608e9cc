apiVersion: verifier/v1
kind: Predicate
metadata:
  name: probes/connection
  version: 1.0.0
  description: The name exists, the certificate is trusted and is for that name, and the server speaks the protocol.
match: {group: verifier, kind: Probe}
readiness: true
checks:
  - name: resolves
    expect: "!has(observed.addresses) || size(observed.addresses) > 0"
    otherwise: drift
    code: probe-failed
    message: The name does not exist, or has no address
    next: Create the DNS record, or correct the name.
  - name: chain
    expect: "!has(observed.untrusted)"
    otherwise: drift
    code: probe-failed
    message: The certificate is not trusted
    detail: observed.untrusted
    next: Serve a valid certificate with its whole chain, or name its authority with `caFile`.
  - name: name
    expect: "!has(observed.wrongName)"
    otherwise: drift
    code: probe-failed
    message: The certificate is for another name
    next: Serve a certificate for the name that is probed.
  - name: protocol
    expect: "!has(observed.doesNotSpeak)"
    otherwise: drift
    code: probe-failed
    message: The server does not speak the protocol
    detail: observed.doesNotSpeak
    next: Check the port and the scheme.
---
# Addresses are compared within each family, IPv4 or IPv6, of which at least one address is wanted.
apiVersion: verifier/v1
kind: Predicate
metadata:
  name: probes/dns
  version: 1.0.0
  description: The name resolves to the listed addresses, or to those of a declared object.
match: {group: verifier, kind: Probe}
when: (has(desired.resolvesTo) || has(desired.addressOf)) && size(observed.addresses) > 0
variables:
  wanted: "has(desired.resolvesTo) ? desired.resolvesTo : resource.addresses"
  compared: observed.addresses.filter(a, variables.wanted.exists(w, w.contains(':') == a.contains(':')))
  hostnames: "has(resource.hostnames) ? resource.hostnames : []"
  aliased: variables.hostnames.exists(h, h in observed.aliases)
  whole: "!has(observed.unanswered) || !variables.wanted.exists(w, w.contains(':') == (observed.unanswered == 'AAAA'))"
  reached: size(variables.compared) > 0 && variables.compared.all(a, a in variables.wanted)
  found: (observed.aliases + observed.addresses).join(', ')
checks:
  - name: answered
    expect: variables.whole
    otherwise: unknown
    code: probe-unanswered
    message: The DNS server did not answer for one type of record
    detail: observed.unanswered
    next: Check the DNS server.
  - name: addresses
    when: has(desired.resolvesTo) && variables.whole
    expect: variables.reached && variables.wanted.all(w, w in observed.addresses)
    otherwise: drift
    code: probe-failed
    message: The name resolves to other addresses
    detail: variables.found + ', not ' + variables.wanted.join(', ')
    next: Correct the DNS records, or `resolvesTo`.
  - name: assigned
    expect: size(variables.wanted) + size(variables.hostnames) > 0
    otherwise: pending
    code: not-ready
    message: The object has no address yet
    detail: desired.addressOf
  - name: object
    when: has(desired.addressOf) && size(variables.wanted) > 0 && variables.whole
    expect: variables.reached || variables.aliased
    otherwise: drift
    code: probe-failed
    message: The name does not lead to the object
    detail: variables.found + ', not ' + variables.wanted.join(', ')
    next: Correct the DNS records.
  - name: alias
    when: size(variables.wanted) == 0 && size(variables.hostnames) > 0
    expect: variables.aliased
    otherwise: unknown
    code: probe-unanswered
    message: The object has only a host name, which the answer does not show as an alias
    detail: variables.found + ', not ' + variables.hostnames.join(', ')
    next: Correct the CNAME record, name a `dnsServer` to see every alias, or list the addresses under `resolvesTo`.
  - name: other-family
    when: size(variables.compared) > 0 && !variables.aliased
    expect: size(variables.compared) == size(observed.addresses)
    otherwise: unchecked
    message: The name also has addresses of an IP version that the probe does not mention
    next: List them under `resolvesTo`.
---
apiVersion: verifier/v1
kind: Predicate
metadata:
  name: probes/tls
  version: 1.0.0
  description: The whole chain is valid at the evaluation time, and for as long as `validFor` asks.
match: {group: verifier, kind: Probe}
when: has(observed.certificate)
variables:
  secondsLeft: int(timestamp(observed.certificate.notAfter)) - int(now)
checks:
  - name: begun
    expect: timestamp(observed.certificate.notBefore) <= now
    otherwise: drift
    code: probe-failed
    message: The certificate is not valid yet
    detail: observed.certificate.notBefore
    next: Check the clocks.
  - name: days-left
    expect: "variables.secondsLeft >= (has(resource.validForSeconds) ? resource.validForSeconds : 0)"
    otherwise: drift
    code: probe-failed
    message: The certificate expires too soon
    detail: >-
      (variables.secondsLeft < 0 ? 'it expired' : string(variables.secondsLeft / 86400) + ' whole days are left, and it ends')
      + ' at ' + observed.certificate.notAfter
    next: Renew the certificate.
---
apiVersion: verifier/v1
kind: Predicate
metadata:
  name: probes/http
  version: 1.0.0
  description: The reply has the declared status, headers and text.
match: {group: verifier, kind: Probe}
when: has(observed.status)
variables:
  lacking: "has(desired.bodyContains) ? desired.bodyContains.filter(text, !(text in observed.found)) : []"
checks:
  - name: status
    expect: "has(desired.status) ? observed.status in desired.status : observed.status >= 200 && observed.status < 300"
    otherwise: drift
    code: probe-failed
    message: The reply has another status
    detail: >-
      string(observed.status) + ', not ' + (has(desired.status) ? desired.status.map(s, string(s)).join(' or ') : '2xx')
      + (observed.status / 100 == 3 ? ' (a redirect to another origin or to a sign-in page is not followed)' : '')
    next: Read the service's logs, or correct `status`.
  - name: headers
    when: has(desired.headers)
    expect: size(observed.matched) == size(desired.headers)
    otherwise: drift
    code: probe-failed
    message: A header is missing or has another value
    differences: >-
      desired.headers.filter(name, !(name in observed.matched)).map(name, {'path': dyn('$.headers.' + name),
      'desired': dyn(desired.headers[name]), 'observed': name in observed.headers ? observed.headers[name] : dyn(null)})
    next: Correct the service, or `headers`.
  - name: whole
    when: has(desired.expect) || size(variables.lacking) > 0
    expect: "!has(observed.cutShort)"
    otherwise: unknown
    code: probe-unanswered
    message: The body was not read to its end
    detail: observed.cutShort
    next: Probe a smaller page, or give the probe a longer `timeout`.
  - name: body
    when: "!has(observed.cutShort)"
    expect: size(variables.lacking) == 0
    otherwise: drift
    code: probe-failed
    message: The body lacks the text
    detail: variables.lacking.join(', ')
    next: Correct the service, or `bodyContains`.
  - name: json
    expect: "!has(observed.notJson)"
    otherwise: drift
    code: probe-failed
    message: The body is not the JSON that `expect` reads
    next: Correct the service, or read `observed.body`.
