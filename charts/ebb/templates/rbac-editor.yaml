# Whoever may scale a namespace's workloads may write its rules and scalers.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ebb-rule-editor
  labels:
    app.kubernetes.io/name: ebb
    app.kubernetes.io/component: viewer
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
  - {apiGroups: [ebb.dev], resources: [autostoppingrules, workloadscalers], verbs: [get, list, watch, create, update, patch, delete]}
