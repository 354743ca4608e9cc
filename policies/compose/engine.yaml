apiVersion: verifier/v1
kind: Normalization
metadata:
  name: compose/engine
  version: 1.1.0
  description: What Docker and Podman fill in when they create a container.
rules:
  - name: shape
    notCompared: [status]
    emptyIsAbsent: [environment, labels, expose, volumes, networks, ports, healthcheck]
    keyed: {ports: [target, protocol, host_ip]}
    unordered: [group_add, security_opt, gpus, device_cgroup_rules]
  - name: defaults
    defaults: {working_dir: /, pid: private, uts: private}
    allocated:
      container_name: "true"
      hostname: >-
        observed.status.id.startsWith(value) || (has(observed.status.shared_names)
        ? value == observed.status.shared_names[0] : has(self.network_mode) && self.network_mode != 'none')
      domainname: >-
        has(observed.status.shared_names)
        ? value == observed.status.shared_names[1] : has(self.network_mode) && self.network_mode.contains(':')
      ipc: value in ['private', 'shareable']
      memswap_limit: >-
        has(self.mem_limit) && value == self.mem_limit * 2
        || value == -1 && has(observed.status.limits_swap) && !observed.status.limits_swap
      pids_limit: observed.status.podman && value == 2048
      security_opt: has(self.privileged) && value == ['label=disable']
  - name: environment
    paths: ["$.environment"]
    allocated:
      PATH: "'PATH' in observed.status.engine_environment"
      TERM: "'TERM' in observed.status.engine_environment"
      HOME: "'HOME' in observed.status.engine_environment"
      HOSTNAME: "'HOSTNAME' in observed.status.engine_environment"
      container: "'container' in observed.status.engine_environment"
  - name: client-proxies
    reason: The client sets these from `proxies` in its config.json
    paths: ["$.environment"]
    when: has(observed.status.client_environment)
    allocated:
      HTTP_PROXY: "'HTTP_PROXY' in observed.status.client_environment"
      http_proxy: "'http_proxy' in observed.status.client_environment"
      HTTPS_PROXY: "'HTTPS_PROXY' in observed.status.client_environment"
      https_proxy: "'https_proxy' in observed.status.client_environment"
      FTP_PROXY: "'FTP_PROXY' in observed.status.client_environment"
      ftp_proxy: "'ftp_proxy' in observed.status.client_environment"
      NO_PROXY: "'NO_PROXY' in observed.status.client_environment"
      no_proxy: "'no_proxy' in observed.status.client_environment"
      ALL_PROXY: "'ALL_PROXY' in observed.status.client_environment"
      all_proxy: "'all_proxy' in observed.status.client_environment"
  - name: healthcheck
    paths: ["$.healthcheck"]
    defaults: {interval: 30, timeout: 30, retries: 3}
  - name: podman-host-port
    paths: ["$.ports[*]"]
    allocated: {published: observed.status.podman}
  - name: podman-scratch-folders
    paths: ["$.volumes"]
    when: observed.status.podman && has(observed.read_only)
    allocated:
      /run: "value == {'type': 'tmpfs'}"
      /tmp: "value == {'type': 'tmpfs'}"
      /var/tmp: "value == {'type': 'tmpfs'}"
