# What the pods of the real Traefik and the real CoreDNS may read.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: shared}
rules:
  - apiGroups: ["", discovery.k8s.io, networking.k8s.io]
    resources: [services, endpoints, endpointslices, namespaces, nodes, pods, secrets, configmaps, ingresses, ingressclasses]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: shared}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: shared}
subjects: [{kind: ServiceAccount, name: default, namespace: shared}]
