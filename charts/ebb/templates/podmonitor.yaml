{{- if .Values.metrics.podMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: ebb
  namespace: {{ quote .Release.Namespace }}
  labels: {{ merge (dict) .Values.metrics.podMonitor.labels (dict "app.kubernetes.io/name" "ebb") | toJson }}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: ebb}
  podMetricsEndpoints:
    - port: metrics
      relabelings:
        - {action: replace, sourceLabels: [__meta_kubernetes_pod_node_name], targetLabel: node}
{{- end }}
