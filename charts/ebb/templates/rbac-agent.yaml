apiVersion: v1
kind: ServiceAccount
{{ include "ebb.metadata" (list "ebb-agent" "agent" .Release.Namespace) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "ebb.metadata" (list "ebb-agent" "agent") }}
rules:
  - {apiGroups: [""], resources: [pods, nodes], verbs: [list, watch]}
  - {apiGroups: [""], resources: [pods, replicationcontrollers], verbs: [get]}
  - {apiGroups: [apps], resources: [replicasets, deployments, statefulsets, daemonsets], verbs: [get]}
  - {apiGroups: [batch], resources: [jobs, cronjobs], verbs: [get]}
  # No such resource is stored: the controller asks whether a caller may do this.
  - {apiGroups: [ebb.dev], resources: [reports], verbs: [create]}
  {{- include "ebb.ownerRules" . }}
---
{{ include "ebb.binding" (list . "ClusterRole" "ebb-agent" "agent") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "ebb.metadata" (list "ebb-agent" "agent" .Release.Namespace) }}
rules:
  - {apiGroups: [""], resources: [configmaps], resourceNames: [ebb-ca], verbs: [get]}
  {{- if include "ebb.onOpenShift" . }}
  - {apiGroups: [security.openshift.io], resources: [securitycontextconstraints], resourceNames: [privileged], verbs: [use]}
  {{- end }}
---
{{ include "ebb.binding" (list . "Role" "ebb-agent" "agent") }}
