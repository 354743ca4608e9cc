apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: a certificate for 2030 is good in June
    desired: &year
      apiVersion: v1
      kind: Secret
      metadata: {name: web}
      type: kubernetes.io/tls
      stringData:
        tls.crt: |
          -----BEGIN CERTIFICATE-----
          MIHaMIGNoAMCAQICAQEwBQYDK2VwMBcxFTATBgNVBAMMDHNob3AuZXhhbXBsZTAe
          Fw0zMDAxMDEwMDAwMDBaFw0zMTAxMDEwMDAwMDBaMBcxFTATBgNVBAMMDHNob3Au
          ZXhhbXBsZTAqMAUGAytlcAMhAIsynJ7azeN0YZZ02Pn8+nrSYS2UvqJv1jdikrgF
          yk4HMAUGAytlcANBAKQgmJD/cY3iNszg9PyYwiQFv4YuH3wP2PwnrpZtqs3xIV7O
          iVXpvzNOJS8rY6nCWS/YI2bgks9Nw3pedT6AKAc=
          -----END CERTIFICATE-----
    at: "2030-06-01T00:00:00Z"
    expect: &converged {verdict: converged}
  - name: it is about to expire in late December
    desired: *year
    at: "2030-12-20T00:00:00Z"
    expect: &expiring {verdict: drift, findings: [{check: not-expiring}]}
  - name: the notice is a parameter
    desired: *year
    at: "2030-06-01T00:00:00Z"
    params: {kubernetes/certificates: {days: 300}}
    expect: *expiring
  - name: it has expired in the next year
    desired: *year
    at: "2031-01-02T00:00:00Z"
    expect: *expiring
  - name: it is not valid in the year before
    desired: *year
    at: "2029-12-31T00:00:00Z"
    expect: {verdict: pending, findings: [{check: started}]}
  - name: a certificate for one day is good at noon
    desired: &day
      <<: *year
      stringData:
        tls.crt: |
          -----BEGIN CERTIFICATE-----
          MIHaMIGNoAMCAQICAQEwBQYDK2VwMBcxFTATBgNVBAMMDHNob3AuZXhhbXBsZTAe
          Fw0zMDAxMDEwMDAwMDBaFw0zMDAxMDIwMDAwMDBaMBcxFTATBgNVBAMMDHNob3Au
          ZXhhbXBsZTAqMAUGAytlcAMhAMvbz6+gfMFXnurtP8WlqFOfHHHMs2+E4jSzlxp5
          5+1vMAUGAytlcANBAFOtIFxN/jtT0etWA5ZTBOwnars/dmM+JKIIys6aApdprgQ7
          M1Lq/MDf/fXXm4WE+DZUnJW3EC27Ywn7Dqq0KgA=
          -----END CERTIFICATE-----
    at: "2030-01-01T12:00:00Z"
    expect: *converged
  - name: it should have been renewed by the evening
    desired: *day
    at: "2030-01-01T20:00:00Z"
    expect: *expiring
  - name: an empty tls.crt is no certificate
    desired: {<<: *year, stringData: {tls.crt: ""}}
    expect: {verdict: drift, findings: [{check: readable}]}
  - name: other Secrets are not asked
    desired: {<<: *year, type: Opaque, stringData: {tls.crt: ""}}
    expect: *converged
