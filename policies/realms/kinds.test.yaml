apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: an omitted key of a realm is not managed
    desired: {path: /a}
    live: {active: false, aliases: [x]}
    expect: {verdict: converged}
  - name: an undeclared key of another object is drift
    desired: &client {apiVersion: tosiam/v1, kind: OAuth2Client, metadata: {name: web}, spec: {clientSecret: one}}
    live: {active: false}
    expect: {findings: [{code: added}]}
  - name: aliases have no order
    desired: {path: /a, aliases: [x, z]}
    live: {aliases: [z, x]}
    expect: {verdict: converged}
  - name: an empty list of aliases is managed
    desired: {path: /a, aliases: []}
    live: {aliases: [x]}
    expect: {verdict: drift}
  - name: a sealed secret is still compared
    desired: *client
    live: {spec: {clientSecret: two}}
    expect: {findings: [{code: changed}]}
  - name: a secret that looks like a path is sealed too
    desired: {apiVersion: tosiam/v1, kind: OAuth2Client, metadata: {name: web}, spec: {clientSecret: /a/b}}
    live: {spec: {clientSecret: /c/d}}
    expect: {findings: [{code: changed}]}
