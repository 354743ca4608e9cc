apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: a limit replaces
    desired: {name: shop, services: {web: {image: app, network_mode: none, mem_limit: 100}}}
    live: {services: {web: {mem_limit: 200}}}
    expect: {differences: [{code: changed, cost: replace}]}
  - name: a missing copy is added in place
    desired: {name: shop, services: {web: {image: app, network_mode: none, scale: 2}}}
    live: {services: {web: {scale: 1}}}
    expect: {differences: [{code: changed, cost: in-place}]}
  - name: what is not compared has no cost
    desired: {name: shop, services: {web: {image: app, network_mode: none, cgroup_parent: batch}}}
    live: {services: {web: {user: null}}}
    expect: {differences: [{code: not-comparable}]}
