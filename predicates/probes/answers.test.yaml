apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: a name that exists
    desired: {apiVersion: verifier/v1, kind: Probe, name: a, dns: shop.example}
    observed: {addresses: [192.0.2.1], aliases: []}
    expect: {verdict: converged}
  - name: a name that does not exist
    desired: {apiVersion: verifier/v1, kind: Probe, name: a, dns: shop.example, resolvesTo: [192.0.2.1]}
    observed: {addresses: []}
    expect: {verdict: drift, findings: [{check: resolves}]}
  - name: an untrusted chain
    desired: {apiVersion: verifier/v1, kind: Probe, name: a, http: "https://shop.example/"}
    observed: {untrusted: self-signed certificate}
    expect: {verdict: drift, findings: [{check: chain}]}
  - name: a certificate for another name
    desired: {apiVersion: verifier/v1, kind: Probe, name: a, tls: shop.example}
    observed: {wrongName: true}
    expect: {verdict: drift, findings: [{check: name}]}
  - name: a port without TLS
    desired: {apiVersion: verifier/v1, kind: Probe, name: a, tls: shop.example}
    observed: {doesNotSpeak: TLS}
    expect: {verdict: drift, findings: [{check: protocol}]}
  - name: the listed address
    desired: {apiVersion: verifier/v1, kind: Probe, name: a, dns: shop.example, resolvesTo: [192.0.2.1]}
    observed: {addresses: [192.0.2.1], aliases: []}
    expect: {verdict: converged}
  - name: another address
    desired: {apiVersion: verifier/v1, kind: Probe, name: a, dns: shop.example, resolvesTo: [192.0.2.1]}
    observed: {addresses: [192.0.2.9], aliases: []}
    expect: {verdict: drift, findings: [{check: addresses}]}
  - name: one address too many
    desired: {apiVersion: verifier/v1, kind: Probe, name: a, dns: shop.example, resolvesTo: [192.0.2.1]}
    observed: {addresses: [192.0.2.1, 192.0.2.9], aliases: []}
    expect: {verdict: drift, findings: [{check: addresses}]}
  - name: one address too few
    desired: {apiVersion: verifier/v1, kind: Probe, name: a, dns: shop.example, resolvesTo: [192.0.2.1, 192.0.2.2]}
    observed: {addresses: [192.0.2.1], aliases: []}
    expect: {verdict: drift, findings: [{check: addresses}]}
  - name: only another IP version
    desired: {apiVersion: verifier/v1, kind: Probe, name: a, dns: shop.example, resolvesTo: [192.0.2.1]}
    observed: {addresses: ["2001:db8::1"], aliases: []}
    expect: {verdict: drift, findings: [{check: addresses}]}
  - name: also another IP version
    desired: {apiVersion: verifier/v1, kind: Probe, name: a, dns: shop.example, resolvesTo: [192.0.2.1]}
    observed: {addresses: [192.0.2.1, "2001:db8::1"], aliases: []}
    expect: {verdict: converged, unchecked: [other-family]}
  - name: no answer for the version that is wanted
    desired: {apiVersion: verifier/v1, kind: Probe, name: a, dns: shop.example, resolvesTo: [192.0.2.1]}
    observed: {addresses: ["2001:db8::1"], aliases: [], unanswered: A}
    expect: {verdict: unknown, findings: [{check: answered}]}
  - name: no answer for the other version
    desired: {apiVersion: verifier/v1, kind: Probe, name: a, dns: shop.example, resolvesTo: [192.0.2.1]}
    observed: {addresses: [192.0.2.1], aliases: [], unanswered: AAAA}
    expect: {verdict: converged, unchecked: []}
  - name: one of the object's addresses
    desired: {apiVersion: verifier/v1, kind: Probe, name: a, dns: shop.example, addressOf: Service/shop/web}
    observed: {addresses: [192.0.2.2], aliases: []}
    alsoDeclared: [{apiVersion: v1, kind: Service, metadata: {name: web, namespace: shop}, spec: {type: LoadBalancer}, status: {loadBalancer: {ingress: [{ip: 192.0.2.1}, {ip: 192.0.2.2}]}}}]
    expect: {verdict: converged}
  - name: an address that is not the object's
    desired: {apiVersion: verifier/v1, kind: Probe, name: a, dns: shop.example, addressOf: Service/shop/web}
    observed: {addresses: [192.0.2.2, 192.0.2.9], aliases: []}
    alsoDeclared: [{apiVersion: v1, kind: Service, metadata: {name: web, namespace: shop}, spec: {type: LoadBalancer}, status: {loadBalancer: {ingress: [{ip: 192.0.2.1}, {ip: 192.0.2.2}]}}}]
    expect: {verdict: drift, findings: [{check: object}]}
  - name: an object with no address yet
    desired: {apiVersion: verifier/v1, kind: Probe, name: a, dns: shop.example, addressOf: Service/shop/web}
    observed: {addresses: [192.0.2.2], aliases: []}
    alsoDeclared: [{apiVersion: v1, kind: Service, metadata: {name: web, namespace: shop}, spec: {type: LoadBalancer}, status: {}}]
    expect: {verdict: pending, findings: [{check: assigned}]}
  - name: an alias of the object's host name
    desired: {apiVersion: verifier/v1, kind: Probe, name: a, dns: shop.example, addressOf: Service/shop/web}
    observed: {addresses: [192.0.2.2], aliases: [lb.example]}
    alsoDeclared: [{apiVersion: v1, kind: Service, metadata: {name: web, namespace: shop}, spec: {type: LoadBalancer}, status: {loadBalancer: {ingress: [{hostname: lb.example}]}}}]
    expect: {verdict: converged}
  - name: no alias of the object's host name
    desired: {apiVersion: verifier/v1, kind: Probe, name: a, dns: shop.example, addressOf: Service/shop/web}
    observed: {addresses: [192.0.2.2], aliases: []}
    alsoDeclared: [{apiVersion: v1, kind: Service, metadata: {name: web, namespace: shop}, spec: {type: LoadBalancer}, status: {loadBalancer: {ingress: [{hostname: lb.example}]}}}]
    expect: {verdict: unknown, findings: [{check: alias}]}
  - name: exactly enough days
    desired: {apiVersion: verifier/v1, kind: Probe, name: a, tls: shop.example, validFor: 14d}
    observed: {certificate: {notBefore: "2029-12-01T00:00:00Z", notAfter: "2030-01-15T00:00:00Z"}}
    at: "2030-01-01T00:00:00Z"
    expect: {verdict: converged}
  - name: too few days
    desired: {apiVersion: verifier/v1, kind: Probe, name: a, tls: shop.example, validFor: 14d}
    observed: {certificate: {notBefore: "2029-12-01T00:00:00Z", notAfter: "2030-01-14T00:00:00Z"}}
    at: "2030-01-01T00:00:00Z"
    expect: {verdict: drift, findings: [{check: days-left}]}
  - name: expired since it was read
    desired: {apiVersion: verifier/v1, kind: Probe, name: a, tls: shop.example}
    observed: {certificate: {notBefore: "2029-12-01T00:00:00Z", notAfter: "2029-12-31T00:00:00Z"}}
    at: "2030-01-01T00:00:00Z"
    expect: {verdict: drift, findings: [{check: days-left}]}
  - name: not valid yet
    desired: {apiVersion: verifier/v1, kind: Probe, name: a, tls: shop.example}
    observed: {certificate: {notBefore: "2030-01-02T00:00:00Z", notAfter: "2031-01-01T00:00:00Z"}}
    at: "2030-01-01T00:00:00Z"
    expect: {verdict: drift, findings: [{check: begun}]}
  - name: any success by default
    desired: {apiVersion: verifier/v1, kind: Probe, name: a, http: "https://shop.example/"}
    observed: {status: 204}
    expect: {verdict: converged}
  - name: a redirect by default
    desired: {apiVersion: verifier/v1, kind: Probe, name: a, http: "https://shop.example/"}
    observed: {status: 302}
    expect: {verdict: drift, findings: [{check: status}]}
  - name: a listed status
    desired: {apiVersion: verifier/v1, kind: Probe, name: a, http: "https://shop.example/", status: [401, 403]}
    observed: {status: 403}
    expect: {verdict: converged}
  - name: another status
    desired: {apiVersion: verifier/v1, kind: Probe, name: a, http: "https://shop.example/", status: 200}
    observed: {status: 204}
    expect: {verdict: drift, findings: [{check: status}]}
  - name: the header
    desired: {apiVersion: verifier/v1, kind: Probe, name: a, http: "https://shop.example/", headers: {X-Release: two}}
    observed: {status: 200, headers: {x-release: two}, matched: [x-release]}
    expect: {verdict: converged}
  - name: another header
    desired: {apiVersion: verifier/v1, kind: Probe, name: a, http: "https://shop.example/", headers: {X-Release: two}}
    observed: {status: 200, headers: {x-release: one}, matched: []}
    expect: {verdict: drift, findings: [{check: headers}]}
  - name: the text
    desired: {apiVersion: verifier/v1, kind: Probe, name: a, http: "https://shop.example/", bodyContains: ok}
    observed: {status: 200, found: [ok]}
    expect: {verdict: converged}
  - name: no such text
    desired: {apiVersion: verifier/v1, kind: Probe, name: a, http: "https://shop.example/", bodyContains: ok}
    observed: {status: 200, found: []}
    expect: {verdict: drift, findings: [{check: body}]}
  - name: the text in the part that was read
    desired: {apiVersion: verifier/v1, kind: Probe, name: a, http: "https://shop.example/", bodyContains: ok}
    observed: {status: 200, found: [ok], cutShort: timed out}
    expect: {verdict: converged}
  - name: no such text in the part that was read
    desired: {apiVersion: verifier/v1, kind: Probe, name: a, http: "https://shop.example/", bodyContains: ok}
    observed: {status: 200, found: [], cutShort: timed out}
    expect: {verdict: unknown, findings: [{check: whole}]}
  - name: JSON
    desired: {apiVersion: verifier/v1, kind: Probe, name: a, http: "https://shop.example/", expect: observed.json.ok}
    observed: {status: 200, json: {ok: true}}
    expect: {verdict: converged}
  - name: no JSON
    desired: {apiVersion: verifier/v1, kind: Probe, name: a, http: "https://shop.example/", expect: observed.json.ok}
    observed: {status: 200, notJson: true}
    expect: {verdict: drift, findings: [{check: json}]}
