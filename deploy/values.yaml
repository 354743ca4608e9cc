# Required. The image that you built from the Containerfile, with its tag or digest.
image: ""
imagePullSecrets: []

# Required. Give either `git.url` or `configMap.name`.
project:
  # The project file's path in the repository or the ConfigMap.
  file: verifier.yaml
  git:
    url: ""
    # A branch, a tag or a commit.
    ref: HEAD
    # Required with `url`. An image of git-sync 4, with its tag or digest.
    image: ""
    period: 30s
    # The number of commits to fetch. 0 fetches the whole history.
    depth: 1
    # After so many failed fetches in a row, the Pod is not ready until one succeeds.
    maxFailures: 5
    # A Secret with the keys `username` and `password`.
    httpsSecret: ""
    # A Secret with the keys `identity` and `known_hosts`.
    sshSecret: ""
    resources:
      requests: {cpu: 10m, memory: 32Mi}
      limits: {memory: 512Mi}
  configMap:
    name: ""
    # To put keys into folders, list every key, as in {key: web.yaml, path: manifests/web.yaml}.
    items: []

# Which environments to serve. The default is all of them.
environments: []
tenants: []
labels: {}

access:
  # Required. The Secret that holds the access rules, and their key in it.
  secret: ""
  key: access.yaml
# Where people open the pages, and further names by which the server is reached. The Service's names need no entry.
url: ""
allowHosts: []
clusterDomain: cluster.local
# Set this where Pods have IPv6 addresses.
ipv6: false

rbac:
  # For each environment, the text that `verifier observe NAME --role --watch` prints. Nothing else is granted.
  roles: {}
  # The right to read Secrets shows their values to whoever controls the Pod, so it needs this consent.
  allowSecrets: false
serviceAccount:
  annotations: {}

# Secrets whose keys become environment variables, such as the URLs of notifications and PGPASSWORD.
secretVariables: []
# Secrets that are mounted at /etc/verifier/secrets/NAME, such as the kubeconfigs of other clusters.
secretFiles: []
# Environment variables that are not secret.
variables: {}

# The volume at /var/lib/verifier, for a SQLite ledger, the spool and the server's own state.
persistence:
  # Without a claim, these are lost with the Pod.
  enabled: true
  existingClaim: ""
  storageClass: ""
  size: 2Gi

serviceMonitor:
  enabled: false
  # A Secret whose key `token` holds a token that sees all tenants.
  tokenSecret: ""
  interval: 30s
  labels: {}
prometheusRule:
  enabled: false
  labels: {}

resources:
  requests: {cpu: 100m, memory: 256Mi}
  limits: {memory: 1Gi}
# Set the user, the group and fsGroup to null on a platform that assigns them.
podSecurityContext:
  runAsUser: 65533
  runAsGroup: 65533
  fsGroup: 65533
podLabels: {}
podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
