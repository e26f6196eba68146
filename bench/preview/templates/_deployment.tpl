{{- define "dep" }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ .n }}, labels: {app.kubernetes.io/name: {{ .n }}, app.kubernetes.io/instance: shop}}
spec:
  replicas: 1
  selector: {matchLabels: {app: {{ .n }}}}
  template:
    metadata: {labels: {app: {{ .n }}, app.kubernetes.io/name: {{ .n }}, app.kubernetes.io/instance: shop}}
    spec:
      terminationGracePeriodSeconds: 5
      enableServiceLinks: false
      volumes: [{name: f, configMap: {name: files}}]
      containers:
        - name: {{ .n }}
          image: localhost/preview:lab
          imagePullPolicy: Never
          command: {{ .cmd | toJson }}
          volumeMounts: [{name: f, mountPath: /app}]
          resources: {requests: {cpu: 20m, memory: {{ .mem | default "128Mi" }}}, limits: {memory: {{ .mem | default "128Mi" }}}}
          {{- if .ports }}
          ports: [{{ range $k, $v := .ports }}{name: {{ $k }}, containerPort: {{ $v }}},{{ end }}]
          readinessProbe: { {{ .probe }}, periodSeconds: 3, timeoutSeconds: 3}
---
apiVersion: v1
kind: Service
metadata: {name: {{ .n }}, labels: {app: {{ .n }}}}
spec:
  selector: {app: {{ .n }}}
  type: {{ if .nodePort }}NodePort{{ else }}ClusterIP{{ end }}
  ports: [{{ range $k, $v := .ports }}{name: {{ $k }}, port: {{ $v }}, nodePort: {{ $.nodePort | default 0 }}},{{ end }}]
          {{- end }}
{{- end }}
