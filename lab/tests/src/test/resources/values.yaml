ranges:
  office: [192.0.2.0/28, "2001:db8::/64"]
  uptime: [192.0.2.64/28]
ignore:
  - from=settings/checker
  - from=192.0.2.64/28
  - to=settings/*,port=9090
retention: 1d
tls: {secretName: own-certificate}
rbac:
  ownerKinds: [{apiGroup: argoproj.io, resources: [rollouts]}]
metrics: {workloads: 500, edges: 100}
agent: {cpuThreshold: 64000m, dnsNames: true}
controller:
  cpuThreshold: 64
  persistence: {enabled: true, storageClass: lab, size: 1Gi}
