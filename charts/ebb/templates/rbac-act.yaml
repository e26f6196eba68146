{{- if .Values.rbac.actOnWorkloads }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "ebb.metadata" (list "ebb-act" "controller") }}
rules:
  - {apiGroups: [apps], resources: [deployments/scale, statefulsets/scale], verbs: [get, patch, update]}
  - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [get, create, patch, update, delete]}
---
{{ include "ebb.binding" (list . "ClusterRole" "ebb-act" "controller") }}
{{- end }}
