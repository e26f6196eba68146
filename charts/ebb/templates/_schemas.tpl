{{/* Parts that the CustomResourceDefinitions share. */}}

{{- define "ebb.schema.duration" -}}
type: string
maxLength: 64
x-kubernetes-validations:
  - rule: self.matches('^([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,7}m)?([0-9]{1,8}s)?([0-9]{1,9}ms)?$') && self.matches('[1-9]')
    message: must be a duration above zero, such as 30s, 15m, 1h30m or 7d
{{- end }}

{{/* A pattern for five fields whose numbers are in range. The controller finds what else is wrong. */}}
{{- define "ebb.schema.cron" -}}
{{- range $i, $value := list "[0-5]?[0-9]" "[01]?[0-9]|2[0-3]" "0?[1-9]|[12][0-9]|3[01]" "0?[1-9]|1[0-2]|[A-Za-z]{3}" "[0-7]|[A-Za-z]{3}" -}}
{{ if $i }} +{{ end }}([*]|{{ $value }})([-,]({{ $value }})|/[0-9]+)*
{{- end -}}
{{- end }}

{{- define "ebb.schema.selector" -}}
type: object
properties:
  matchLabels: {type: object, additionalProperties: {type: string}}
  matchExpressions:
    type: array
    maxItems: 20
    items:
      type: object
      required: [key, operator]
      x-kubernetes-validations:
        - rule: (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)
          message: In and NotIn need values, and the other operators take none
      properties:
        key: {type: string}
        operator: {type: string, enum: [In, NotIn, Exists, DoesNotExist]}
        values: {type: array, items: {type: string}}
{{- end }}

{{- define "ebb.schema.conditions" -}}
type: array
x-kubernetes-list-type: map
x-kubernetes-list-map-keys: [type]
items:
  type: object
  required: [type, status, reason, lastTransitionTime]
  properties:
    type: {type: string}
    status: {type: string, enum: ["True", "False", Unknown]}
    reason: {type: string}
    message: {type: string}
    lastTransitionTime: {type: string, format: date-time}
{{- end }}

{{/* A field with no type takes a string and any number, such as 0.5, which int-or-string refuses. */}}
{{- define "ebb.schema.quantity" -}}
{x-kubernetes-preserve-unknown-fields: true, minimum: 0, pattern: '^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$'}
{{- end }}

{{- define "ebb.schema.number" -}}
x-kubernetes-preserve-unknown-fields: true, pattern: '^([0-9]+(\.[0-9]*)?|\.[0-9]+)$'
{{- end }}

{{- define "ebb.schema.sizes" -}}
type: array
items:
  type: object
  properties:
    name: {type: string}
    resources:
      type: object
      properties:
        requests: {type: object, additionalProperties: {type: string}}
        limits: {type: object, additionalProperties: {type: string}}
{{- end }}

{{/* The properties of a request or a limit. */}}
{{- define "ebb.schema.bounds" -}}
min: {{ include "ebb.schema.quantity" . }}
max: {{ include "ebb.schema.quantity" . }}
metricThresholds:
  description: A change is made only if it reaches each that is set. With neither, 10%.
  type: object
  properties:
    delta: {{ include "ebb.schema.quantity" . }}
    deltaPercent: { {{- include "ebb.schema.number" . }}, minimum: 0, maximum: 10000}
{{- end }}

{{/* The properties of a container's policy. */}}
{{- define "ebb.schema.containerPolicy" -}}
cpu: &policy
  type: object
  properties:
    scalingGoal: {type: string, enum: [Economy, Balanced, Safe], description: Default Balanced.}
    scalingPolicy:
      description: Default RequestsOnly for CPU, and RequestsAndLimits for memory.
      type: string
      enum: [RequestsOnly, RequestsAndLimits]
    requests:
      type: object
      properties:
        {{- include "ebb.schema.bounds" . | nindent 8 }}
    limits:
      description: Only for RequestsAndLimits.
      type: object
      properties:
        {{- include "ebb.schema.bounds" . | nindent 8 }}
        limitRequestRatio: { {{- include "ebb.schema.number" . }}, minimum: 1, maximum: 1000, description: Default as it is now.}
memory: *policy
{{- end }}

{{- define "ebb.schema.replicas" -}}
description: Nothing is changed while the number of pods is outside these. Ebb does not set that number.
type: object
properties:
  min: {type: integer, format: int32, minimum: 0}
  max: {type: integer, format: int32, minimum: 1}
{{- end }}
