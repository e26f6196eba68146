{{- $acting := .Values.rbac.actOnWorkloads }}
{{- $unproxied := and (not .Values.rbac.proxyIngresses) (lookup "rbac.authorization.k8s.io/v1" "ClusterRole" "" "ebb-proxy") }}
{{- if or $acting (lookup "rbac.authorization.k8s.io/v1" "ClusterRole" "" "ebb-act") }}
# It runs before Ebb is removed, or loses the right to act or to change Ingresses. If it fails, so does that, and the controller stays.
apiVersion: batch/v1
kind: Job
{{ include "ebb.metadata" (list "ebb-restore" "restore" .Release.Namespace) }}
  annotations:
    helm.sh/hook: {{ if not $acting }}pre-upgrade{{ else if $unproxied }}pre-upgrade,pre-delete{{ else }}pre-delete{{ end }}
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
{{ include "ebb.job" (list . "restore" "ebb-controller" (list "restore" "--all")) }}
{{- end }}
