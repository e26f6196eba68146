# What the API server must send for a person's reads to count as use. It has no request's or response's body.
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
  # Take this out if people come through a proxy that impersonates them with a service account, as Rancher's does.
  - {level: None, userGroups: ["system:serviceaccounts"]}
  - {level: None, userGroups: ["system:nodes", "system:unauthenticated"]}
  - {level: None, users: ["system:apiserver", "system:kube-controller-manager", "system:kube-scheduler", "system:kube-proxy"]}
  - {level: None, nonResourceURLs: ["*"]}
  - {level: None, namespaces: [""]}
  - {level: Metadata, verbs: [get, list]}
  - level: Metadata
    verbs: [create]
    resources: [{group: "", resources: [pods/exec, pods/attach, pods/portforward]}]
