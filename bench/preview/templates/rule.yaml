{{- if .Values.rule }}
apiVersion: ebb.dev/v1alpha1
kind: AutoStoppingRule
metadata: {name: shop}
spec:
  selector: {}
  stopAnyway: [redis, worker]
  idleAfter: 1h
  keepAwake: {workers: false, cpu: false}
  mode: Enforce
  waker: {healthPaths: [/healthz]}
{{- end }}
