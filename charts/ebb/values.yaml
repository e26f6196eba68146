# docs/install.md describes each value.
image:
  repository: localhost/ebb
  tag: "" # the chart's appVersion
  pullPolicy: IfNotPresent
  pullSecrets: []

# Names for address ranges, such as {office: [203.0.113.0/24]}.
ranges: {}
# Rules for traffic that is not use.
ignore: []
retention: 7d

tls:
  # A kubernetes.io/tls Secret of yours. Without one, Ebb makes and renews its own certificates.
  secretName: ""

rbac:
  # Custom kinds that owner references are followed through, such as [{apiGroup: argoproj.io, resources: [rollouts]}].
  ownerKinds: []
  # Lets the controller act on rules and scalers: scale and resize workloads, reroute their Services, and run wakers.
  actOnWorkloads: false
  # These two need it. The first is for "detection: Proxy", and the second for "deleteAfter".
  proxyIngresses: false
  deleteNamespaces: false

# With actOnWorkloads, a person's kubectl counts as use.
webhook:
  enabled: true
  ignoreUsers: [] # programs, such as "ci-*"

waker:
  replicas: 1
  autoscaling: {enabled: false, maxReplicas: 5, targetMemoryMiB: 128}

sizing:
  leastHistory: 1d

metrics:
  # How many of each the metrics name. Only a token that may read all namespaces gets names: see docs/operations.md.
  workloads: 10000
  edges: 0
  # For the Prometheus Operator. The labels are those that your Prometheus selects PodMonitors by.
  # It sends no token, so it collects no name.
  podMonitor: {enabled: false, labels: {}}

agent:
  enabled: true # false where no node allows it, which leaves only "detection: Proxy" and schedules
  cpuThreshold: "" # such as 200m; above it, the agent reports less often
  cgroupPath: /sys/fs/cgroup
  priorityClassName: "" # the chart's own, ebb-agent
  nodeSelector:
    kubernetes.io/os: linux
  tolerations:
    - operator: Exists
  resources:
    requests: {cpu: 20m, memory: 160Mi}
    limits: {cpu: "1", memory: 320Mi}

controller:
  replicas: 2
  cpuThreshold: "" # such as 1500m; above it, new consumers are turned away
  persistence:
    enabled: false
    storageClass: "" # the cluster's default
    size: 2Gi
  nodeSelector:
    kubernetes.io/os: linux
  tolerations: []
  resources:
    requests: {cpu: 50m, memory: 256Mi}
    limits: {memory: 1Gi}
