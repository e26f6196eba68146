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

{{/* What both pods have. Takes (list ROOT COMPONENT). */}}
{{- define "ebb.pod" -}}
{{- $values := (first .).Values }}
{{- $own := get $values (last .) -}}
serviceAccountName: ebb-{{ last . }}
# Links would set variables named EBB_*, which Ebb reads as options.
enableServiceLinks: false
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
image: {{ printf "%s:%s" $image.repository (default $root.Chart.AppVersion $image.tag) | quote }}
imagePullPolicy: {{ $image.pullPolicy }}
terminationMessagePolicy: FallbackToLogsOnError
resources: {{- toYaml (get $root.Values (last .)).resources | nindent 2 }}
env:
  - name: EBB_SYSTEM_NAMESPACE
    valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
{{- end }}
