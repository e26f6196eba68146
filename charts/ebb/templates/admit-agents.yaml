{{- /*
Where Pod Security's default is not `privileged`, a namespace admits the agent only by a label, which
--create-namespace can't give. A namespace that was there before is its owner's, and OpenShift sets the label itself.
*/ -}}
{{- $namespace := .Release.Namespace }}
{{- if and .Values.agent.enabled .Values.agent.labelNamespace .Release.IsInstall (not (include "ebb.onOpenShift" .)) (not (lookup "v1" "Namespace" "" $namespace)) }}
{{- $metadata := include "ebb.metadata" (list "ebb-admit-agents" "admit-agents" $namespace) }}
{{- $hook := "helm.sh/hook: pre-install, helm.sh/hook-delete-policy: 'before-hook-creation,hook-succeeded'" }}
apiVersion: v1
kind: ServiceAccount
{{ $metadata }}
  annotations: { {{- $hook -}} }
---
# A Role reaches the namespace that it is in, and no other.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ $metadata }}
  annotations: { {{- $hook -}} }
rules:
  - {apiGroups: [""], resources: [namespaces], verbs: [get, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
{{ $metadata }}
  annotations: { {{- $hook -}} }
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: ebb-admit-agents}
subjects:
  - {kind: ServiceAccount, name: ebb-admit-agents, namespace: {{ quote $namespace }}}
---
apiVersion: batch/v1
kind: Job
{{ $metadata }}
  annotations: { {{- $hook }}, helm.sh/hook-weight: "1"}
{{ include "ebb.job" (list . "admit-agents" "ebb-admit-agents" (list "admit-agents" "--system-namespace" $namespace)) }}
{{- end }}
