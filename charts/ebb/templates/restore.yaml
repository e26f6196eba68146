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
spec:
  backoffLimit: 2
  template:
    metadata:
      labels: {{ include "ebb.labels" "restore" }}
    spec:
      {{- include "ebb.pod" (list . "controller") | nindent 6 }}
      restartPolicy: Never
      securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: restore
          image: {{ include "ebb.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args: [restore, --all]
          terminationMessagePolicy: FallbackToLogsOnError
          resources:
            requests: {cpu: 10m, memory: 128Mi}
            limits: {memory: 512Mi}
          securityContext:
            capabilities: {drop: [ALL]}
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
{{- end }}
