apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: swap follows memory
    desired: {name: shop, services: {web: {image: app, network_mode: none, mem_limit: 100}}}
    live: {services: {web: {memswap_limit: 200}}}
    expect: {verdict: converged}
  - name: more swap
    desired: {name: shop, services: {web: {image: app, network_mode: none, mem_limit: 100}}}
    live: {services: {web: {memswap_limit: 300}}}
    expect: {differences: [{code: added}]}
  - name: the host's processes
    desired: {name: shop, services: {web: {image: app, network_mode: none}}}
    live: {services: {web: {pid: host}}}
    expect: {differences: [{code: added}]}
  - name: the engine's PATH
    desired: {name: shop, services: {web: {image: app, network_mode: none}}}
    live: {services: {web: {environment: {PATH: usual}, status: {engine_environment: [PATH]}}}}
    expect: {verdict: converged}
  - name: another PATH
    desired: {name: shop, services: {web: {image: app, network_mode: none}}}
    live: {services: {web: {environment: {PATH: other}}}}
    expect: {differences: [{code: added}]}
  - name: the usual retries
    desired: {name: shop, services: {web: {image: app, network_mode: none, healthcheck: {test: [CMD, ok]}}}}
    live: {services: {web: {healthcheck: {retries: 3}, status: {health: healthy}}}}
    expect: {verdict: converged}
  - name: Podman picks a port
    desired: {name: shop, services: {web: {image: app, network_mode: none, ports: [{target: 80}]}}}
    live: {services: {web: {ports: [{target: 80, published: '40000'}], status: {podman: true}}}}
    expect: {verdict: converged}
  - name: Docker records no picked port
    desired: {name: shop, services: {web: {image: app, network_mode: none, ports: [{target: 80}]}}}
    live: {services: {web: {ports: [{target: 80, published: '40000'}]}}}
    expect: {differences: [{code: added}]}
  - name: Podman's scratch folder
    desired: {name: shop, services: {web: {image: app, network_mode: none, read_only: true}}}
    live: {services: {web: {tmpfs: [/tmp], status: {podman: true}}}}
    expect: {verdict: converged}
  - name: a scratch folder on Docker
    desired: {name: shop, services: {web: {image: app, network_mode: none, read_only: true}}}
    live: {services: {web: {tmpfs: [/tmp]}}}
    expect: {differences: [{code: added}]}
  - name: more retries
    desired: {name: shop, services: {web: {image: app, network_mode: none, healthcheck: {test: [CMD, ok]}}}}
    live: {services: {web: {healthcheck: {retries: 9}}}}
    expect: {differences: [{code: added}]}
  - name: a host that cannot limit swap
    desired: {name: shop, services: {web: {image: app, network_mode: none, mem_limit: 100}}}
    live: {services: {web: {memswap_limit: -1, status: {limits_swap: false}}}}
    expect: {verdict: converged}
  - name: unlimited swap on a host that can limit it
    desired: {name: shop, services: {web: {image: app, network_mode: none, mem_limit: 100}}}
    live: {services: {web: {memswap_limit: -1, status: {limits_swap: true}}}}
    expect: {differences: [{code: added}]}
  - name: the domain name of a shared network
    desired: {name: shop, services: {web: {image: app, network_mode: "container:other"}}}
    live: {services: {web: {domainname: shop.example}}}
    expect: {verdict: converged}
  - name: a domain name on the host's network
    desired: {name: shop, services: {web: {image: app, network_mode: host}}}
    live: {services: {web: {domainname: shop.example}}}
    expect: {differences: [{code: added}]}
  - name: the client's proxy
    desired: {name: shop, services: {web: {image: app, network_mode: none}}}
    live: {services: {web: {environment: {http_proxy: usual}, status: {client_environment: [http_proxy]}}}}
    expect: {verdict: converged}
  - name: a proxy that the client does not have
    desired: {name: shop, services: {web: {image: app, network_mode: none}}}
    live: {services: {web: {environment: {HTTPS_PROXY: other}, status: {client_environment: [http_proxy]}}}}
    expect: {differences: [{code: added}]}
