image:
  # Where the nodes find Ebb's image.
  repository: localhost/ebb
  # If it is empty, the chart's appVersion is used.
  tag: ""
  # The pull policy of all of Ebb's pods.
  pullPolicy: IfNotPresent
  # Secrets for pulling the image. For the wakers, they must also exist in each rule's namespace.
  pullSecrets: []

# Names for address ranges, such as `{office: [203.0.113.0/24]}`.
ranges: {}
# Rules for traffic that is not use, such as `["from=monitoring/uptime,port=8080"]`.
ignore: []
# How long a quiet edge is kept, which is also the longest idle window.
retention: 7d

tls:
  # A kubernetes.io/tls Secret of yours. Without one, Ebb makes and renews its own certificates.
  secretName: ""

rbac:
  # Custom kinds to follow owners through, and to scale, such as `[{apiGroup: argoproj.io, resources: [rollouts]}]`.
  ownerKinds: []
  # Lets the controller act on rules and scalers: scale and resize workloads, reroute their Services, and run wakers.
  actOnWorkloads: false
  # Lets rules with `detection: Proxy` change Ingresses. It needs `actOnWorkloads`.
  proxyIngresses: false
  # Lets rules with `deleteAfter` delete namespaces that opt in. It needs `actOnWorkloads`.
  deleteNamespaces: false
  # Lets every user reach the controller, so that whoever may edit a namespace can look at it with no further grant.
  connectAllUsers: true

webhook:
  # With `actOnWorkloads`, a person's kubectl counts as use.
  enabled: true
  # Users who are programs and so don't count, such as `["ci-*"]`.
  ignoreUsers: []
  # A Secret of yours with the key `token`, by which the API server may send audit events, so that reads count too.
  auditSecretName: ""

waker:
  # The pods of each namespace's waker, up to 20.
  replicas: 1
  # Gives each waker a HorizontalPodAutoscaler on memory, which needs a metrics server.
  autoscaling: {enabled: false, maxReplicas: 5, targetMemoryMiB: 128}

sizing:
  # How long a container must have been observed before it is sized.
  leastHistory: 1d

prices:
  # What one CPU costs for an hour. With no prices, Ebb shows resource hours and no money.
  cpu: ""
  # What one GiB of memory costs for an hour.
  memory: ""
  # What one GPU costs for an hour.
  gpu: ""
  # What one GiB of a volume costs for an hour: its price for a month, divided by 730.
  storage: ""
  # What they are in, such as `USD`.
  currency: ""

metrics:
  # How many workloads, and how many rules, the metrics name. Only a token that may read all namespaces gets names.
  workloads: 10000
  # How many edges the metrics name.
  edges: 0
  # A PodMonitor, with the labels that your Prometheus selects by. It sends no token, so it collects no names.
  podMonitor: {enabled: false, labels: {}}

agent:
  # Without agents there is no map, and only schedules and proxy detection stop anything.
  enabled: true
  # The CPU use, such as `200m`, above which the agent reports less often.
  cpuThreshold: ""
  # Name outside servers by what their clients looked up. The agent then reads the DNS answers that pods get.
  dnsNames: false
  # Gives a namespace that Helm creates the Pod Security level `privileged`, which the agent needs.
  labelNamespace: true
  # What the agent mounts. It finds the cgroup v2 root there, or in `unified` below it.
  cgroupPath: /sys/fs/cgroup
  # Beside BPF, PERFMON and NET_ADMIN. Linux 5.10 needs `[SYS_RESOURCE]`.
  extraCapabilities: []
  # CRI-O before 1.31 forbids BPF in its default profile, and needs `Unconfined`.
  seccompProfile: RuntimeDefault
  # Where SELinux is enforced, ordinary containers may not use BPF. Elsewhere this has no effect.
  seLinuxType: spc_t
  # If it is empty, the chart's `ebb-agent` is used. That displaces no pod, so a full node gets no agent.
  priorityClassName: ""
  # The nodes that get an agent. The workloads on any other are `UNKNOWN`.
  nodeSelector:
    kubernetes.io/os: linux
  # By default the agent tolerates all taints.
  tolerations:
    - operator: Exists
  # Its heap may take half of the memory limit.
  resources:
    requests: {cpu: 20m, memory: 128Mi}
    limits: {cpu: "1", memory: 320Mi}

controller:
  # Each replica holds the whole map.
  replicas: 2
  # The CPU use, such as `1500m`, above which new consumers are turned away.
  cpuThreshold: ""
  persistence:
    # Gives each replica a volume for its store. Set it at install, as Kubernetes can't add one later.
    enabled: false
    # If it is empty, the cluster's default is used.
    storageClass: ""
    # The size of each volume.
    size: 2Gi
  # The nodes that may run a controller.
  nodeSelector:
    kubernetes.io/os: linux
  # The taints that it tolerates.
  tolerations: []
  # Its heap may take 72% of the memory limit. docs/performance.md has the sizes for large clusters.
  resources:
    requests: {cpu: 50m, memory: 256Mi}
    limits: {memory: 1Gi}
