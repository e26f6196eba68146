{{/* Takes the component. */}}
{{- define "ebb.labels" -}}
{app.kubernetes.io/name: ebb, app.kubernetes.io/component: {{ . }}}
{{- end }}

{{/* Takes (list NAME COMPONENT [NAMESPACE]). */}}
{{- define "ebb.metadata" -}}
metadata:
  name: {{ index . 0 }}
  {{- if eq (len .) 3 }}
  namespace: {{ index . 2 | quote }}
  {{- end }}
  labels: {{ include "ebb.labels" (index . 1) }}
{{- end }}

{{/* Binds a role to a component's service account. Takes (list ROOT KIND NAME COMPONENT). */}}
{{- define "ebb.binding" -}}
{{- $namespace := (index . 0).Release.Namespace }}
{{- $kind := index . 1 }}
{{- $names := slice . 2 -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
{{ include "ebb.metadata" (eq $kind "Role" | ternary (append $names $namespace) $names) }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ first $names }}}
subjects:
  - {kind: ServiceAccount, name: ebb-{{ last $names }}, namespace: {{ $namespace | quote }}}
{{- end }}

{{- define "ebb.ownerRules" -}}
{{- range .Values.rbac.ownerKinds }}
  - {apiGroups: [{{ .apiGroup | quote }}], resources: {{ toJson .resources }}, verbs: [get]}
{{- end }}
{{- end }}

{{- define "ebb.image" -}}
{{ .Values.image.repository }}:{{ default .Chart.AppVersion .Values.image.tag }}
{{- end }}

{{/* What both pods have. Takes (list ROOT COMPONENT). */}}
{{- define "ebb.pod" -}}
{{- $values := (first .).Values }}
{{- $own := get $values (last .) -}}
# Links would set variables named EBB_*, which Ebb reads as options.
enableServiceLinks: false
# Ebb ends within 27 s of SIGTERM.
terminationGracePeriodSeconds: 30
{{- with $values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- with $own.nodeSelector }}
nodeSelector: {{- toYaml . | nindent 2 }}
{{- end }}
{{- with $own.tolerations }}
tolerations: {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}

{{/* What both containers have. It ends inside env. Takes (list ROOT COMPONENT). */}}
{{- define "ebb.container" -}}
{{- $root := first . }}
{{- $image := $root.Values.image -}}
name: {{ last . }}
image: {{ include "ebb.image" $root | quote }}
imagePullPolicy: {{ $image.pullPolicy }}
terminationMessagePolicy: FallbackToLogsOnError
resources: {{- toYaml (get $root.Values (last .)).resources | nindent 2 }}
# It fails only if the process or its main loop hangs. Two minutes of failures also cover a slow start.
livenessProbe:
  httpGet: {path: /livez, port: metrics}
  initialDelaySeconds: 20
  periodSeconds: 20
  timeoutSeconds: 10
  failureThreshold: 6
env:
  - name: EBB_SYSTEM_NAMESPACE
    valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
  # Java binds this to both families, where the pod has both.
  - {name: EBB_METRICS_LISTEN, value: "0.0.0.0:9447"}
  {{- if eq (last .) "controller" }}
  - name: EBB_MEMORY_MIB
    valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: 1Mi}}
  {{- end }}
  {{- with (get $root.Values (last .)).cpuThreshold }}
  - {name: EBB_CPU_THRESHOLD, value: {{ quote . }}}
  {{- end }}
{{- end }}

{{/* A pod's metadata. Takes the component. */}}
{{- define "ebb.podMetadata" -}}
labels: {{ include "ebb.labels" . }}
annotations:
  prometheus.io/scrape: "true"
  prometheus.io/port: "9447"
  # Or the cluster autoscaler would keep a node for the sake of an emptyDir.
  cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes: {{ eq . "controller" | ternary "tmp,data" "tmp" }}
{{- end }}

{{/* Takes the period in seconds. It rides out half a minute of failures, as a busy node answers late. */}}
{{- define "ebb.readiness" -}}
readinessProbe:
  httpGet: {path: /readyz, port: metrics}
  periodSeconds: {{ . }}
  timeoutSeconds: 5
  failureThreshold: {{ div 30 . }}
{{- end }}

{{/* "true" on OpenShift, which picks each pod's user itself, and admits the agent only by a SecurityContextConstraint. */}}
{{- define "ebb.onOpenShift" -}}
{{- if .Capabilities.APIVersions.Has "security.openshift.io/v1" }}true{{ end }}
{{- end }}

{{/* "true" if the controller serves the webhook. Values of an earlier release lack the key. */}}
{{- define "ebb.hasWebhook" -}}
{{- if and .Values.rbac.actOnWorkloads .Values.webhook.enabled }}true{{ end }}
{{- end }}

{{/*
The head of a ValidatingAdmissionPolicy for the controller's own requests, with its binding. RBAC can't say which fields
may be written. It ends inside the policy's spec. Takes (list ROOT NAME).
*/}}
{{- define "ebb.guard" -}}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
{{ include "ebb.metadata" (list (last .) "controller") }}
spec:
  policyName: {{ last . }}
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "ebb.metadata" (list (last .) "controller") }}
spec:
  failurePolicy: Fail
  matchConditions:
    - name: by-ebb
      expression: request.userInfo.username == "system:serviceaccount:{{ (first .).Release.Namespace }}:ebb-controller"
{{- end }}

{{/* The names that a namespace's wakers may have, as a list in YAML and in CEL. */}}
{{- define "ebb.wakers" -}}
["ebb-waker"{{ range untilStep 2 17 1 }}, "ebb-waker-{{ . }}"{{ end }}]
{{- end }}

{{/* The spec of a Job that runs one command where a controller may run. Takes (list ROOT COMPONENT ACCOUNT ARGUMENTS). */}}
{{- define "ebb.job" -}}
{{- $root := first . -}}
spec:
  backoffLimit: 2
  template:
    metadata:
      labels: {{ include "ebb.labels" (index . 1) }}
      # A mesh's sidecar would keep it from ending.
      annotations: {sidecar.istio.io/inject: "false", linkerd.io/inject: disabled}
    spec:
      serviceAccountName: {{ index . 2 }}
      {{- include "ebb.pod" (list $root "controller") | nindent 6 }}
      restartPolicy: Never
      securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: {{ index . 1 }}
          image: {{ include "ebb.image" $root | quote }}
          imagePullPolicy: {{ $root.Values.image.pullPolicy }}
          args: {{ toJson (last .) }}
          terminationMessagePolicy: FallbackToLogsOnError
          resources:
            requests: {cpu: 10m, memory: 128Mi}
            limits: {memory: 512Mi}
          securityContext:
            capabilities: {drop: [ALL]}
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
{{- end }}
