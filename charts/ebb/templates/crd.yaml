{{- /* Not in crds/, which helm upgrade leaves alone. */ -}}
{{- $name := "^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$" -}}
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
{{ include "ebb.metadata" (list "autostoppingrules.ebb.dev" "controller") }}
  annotations: {helm.sh/resource-policy: keep}
spec:
  group: ebb.dev
  scope: Namespaced
  names: {kind: AutoStoppingRule, listKind: AutoStoppingRuleList, plural: autostoppingrules, singular: autostoppingrule}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: Idle after, type: string, jsonPath: .spec.idleAfter}
        - {name: Mode, type: string, jsonPath: .spec.mode}
        - {name: Phase, type: string, jsonPath: .status.phase}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: Which workloads to stop together while they are idle. Nothing acts on a rule in this release.
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [workloads, idleAfter]
              properties:
                workloads:
                  description: The workloads, all in the rule's own namespace.
                  type: array
                  minItems: 1
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [group, kind, name]
                  items:
                    type: object
                    required: [kind, name]
                    properties:
                      group: {type: string, default: apps, maxLength: 253, pattern: '^$|{{ $name }}'}
                      kind: {type: string, maxLength: 63, pattern: '^[A-Z][A-Za-z0-9]*$'}
                      name: {type: string, maxLength: 253, pattern: '{{ $name }}'}
                idleAfter:
                  description: How long they must go without use from outside, such as 30s, 15m, 1h30m or 7d.
                  type: string
                  maxLength: 64
                  x-kubernetes-validations:
                    - rule: self.matches('^([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,7}m)?([0-9]{1,8}s)?([0-9]{1,9}ms)?$') && self.matches('[1-9]')
                      message: must be a duration above zero, such as 30s, 15m, 1h30m or 7d
                mode:
                  description: Whether to stop them, or only to record when they would have been.
                  type: string
                  enum: [DryRun, Enforce]
                  default: DryRun
            status:
              type: object
              properties:
                phase: {type: string, enum: [Awake, Stopping, Asleep, Waking]}
---
# Whoever may scale a namespace's workloads may write its rules.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ebb-rule-editor
  labels:
    app.kubernetes.io/name: ebb
    app.kubernetes.io/component: viewer
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
  - {apiGroups: [ebb.dev], resources: [autostoppingrules], verbs: [get, list, watch, create, update, patch, delete]}
