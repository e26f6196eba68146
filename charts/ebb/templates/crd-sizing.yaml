{{- $name := "^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$" -}}
{{- $modes := "[Preview, Auto, InPlaceOrRecreate, Disabled]" -}}
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
{{ include "ebb.metadata" (list "workloadscalers.ebb.dev" "controller") }}
  annotations: {helm.sh/resource-policy: keep}
spec:
  group: ebb.dev
  scope: Namespaced
  names: {kind: WorkloadScaler, listKind: WorkloadScalerList, plural: workloadscalers, singular: workloadscaler}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: Target, type: string, jsonPath: .spec.targetRef.name}
        - {name: Mode, type: string, jsonPath: .spec.resources.updatePolicy.updateMode}
        - {name: CPU, type: string, jsonPath: ".status.recommendation.containers[0].cpu.request"}
        - {name: Memory, type: string, jsonPath: ".status.recommendation.containers[0].memory.request"}
        - {name: Reason, type: string, jsonPath: .status.reason}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
        - {name: Message, type: string, jsonPath: .status.message, priority: 1}
      schema:
        openAPIV3Schema:
          description: Sizes one workload's containers from what they use while it is in use, and at start-up.
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [targetRef, resources]
              properties:
                targetRef:
                  type: object
                  required: [apiVersion, kind, name]
                  properties:
                    apiVersion: {type: string, maxLength: 253, pattern: '^([a-z0-9]([a-z0-9.-]*[a-z0-9])?/)?[a-z0-9]+$'}
                    kind: {type: string, maxLength: 63, pattern: '^[A-Z][A-Za-z0-9]*$'}
                    name: {type: string, maxLength: 253, pattern: '{{ $name }}'}
                    namespace: {type: string, maxLength: 63, description: It must be the scaler's own.}
                    podSelector:
                      description: For a custom kind, its pods or some of them. Default all that it owns.
                      {{- include "ebb.schema.selector" . | nindent 22 }}
                optimize:
                  type: array
                  minItems: 1
                  maxItems: 1
                  items: {type: string, enum: [resource]}
                interval:
                  description: How often it recommends, and at most how often it makes a change. Default 1d, at least 30s.
                  {{- include "ebb.schema.duration" . | nindent 18 }}
                replicas:
                  {{- include "ebb.schema.replicas" . | nindent 18 }}
                resources:
                  type: object
                  required: [updatePolicy]
                  properties:
                    updatePolicy:
                      type: object
                      required: [updateMode]
                      properties:
                        updateMode: {type: string, enum: {{ $modes }}}
                        minReplicas:
                          description: Nothing is changed while it has pods, but fewer than this. Default 1.
                          type: integer
                          format: int32
                          minimum: 1
                        evictionRequirements:
                          description: A change is made only if, for each of these, some request goes that way.
                          type: array
                          maxItems: 2
                          items:
                            type: object
                            required: [resources, changeRequirement]
                            properties:
                              resources: {type: array, minItems: 1, maxItems: 2, items: {type: string, enum: [cpu, memory]}}
                              changeRequirement: {type: string, enum: [TargetLowerThanRequests, TargetHigherThanRequests]}
                    resourcePolicy:
                      type: object
                      properties:
                        containerPolicies:
                          description: What one for a name lacks is taken from the one for *.
                          type: array
                          maxItems: 50
                          x-kubernetes-list-type: map
                          x-kubernetes-list-map-keys: [name]
                          items:
                            type: object
                            required: [name]
                            properties:
                              name: {type: string, maxLength: 63, pattern: '^\*$|{{ $name }}'}
                              {{- include "ebb.schema.containerPolicy" . | nindent 30 }}
            status:
              type: object
              properties:
                reason: {type: string}
                message: {type: string}
                observedGeneration: {type: integer, format: int64}
                conditions:
                  {{- include "ebb.schema.conditions" . | nindent 18 }}
                defaultsFrom: {type: string, description: The WorkloadScalerRule that fills in absent fields.}
                recommendation:
                  type: object
                  properties:
                    at: {type: string, format: date-time}
                    containers:
                      type: array
                      items:
                        type: object
                        properties:
                          name: {type: string}
                          observed: {type: string, description: How long its history is.}
                          inUse: {type: string, description: How much of that it was in use.}
                          cpu: &advice
                            type: object
                            properties:
                              request: {type: string, description: Absent if nothing is recommended.}
                              limit: {type: string}
                              currentRequest: {type: string}
                              currentLimit: {type: string}
                              evidence: {type: string}
                          memory: *advice
                applied:
                  description: The last change.
                  type: object
                  properties:
                    at: {type: string, format: date-time}
                    generation: {type: integer, format: int64}
                    method: {type: string, enum: [InPlace, Rollout]}
                    changes: {type: string}
                    template: {type: string, description: A digest of the template's sizes at that time.}
                    containers:
                      description: What each pod is resized to.
                      {{- include "ebb.schema.sizes" . | nindent 22 }}
                trial:
                  description: How the last change has fared.
                  type: object
                  properties:
                    state: {type: string, enum: [OnTrial, AwaitingRestart, Passed, NoCure, Undone]}
                    since: {type: string, format: date-time}
                    message: {type: string}
                    before:
                      description: The last good sizes.
                      {{- include "ebb.schema.sizes" . | nindent 22 }}
                    after:
                      {{- include "ebb.schema.sizes" . | nindent 22 }}
                    replaced:
                      description: The template that a rollout has replaced.
                      type: object
                      properties:
                        digest: {type: string}
                        generation: {type: integer, format: int64}
                floors:
                  description: No size is cut below these, as that was tried and undone.
                  {{- include "ebb.schema.sizes" . | nindent 18 }}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
{{ include "ebb.metadata" (list "workloadscalerrules.ebb.dev" "controller") }}
  annotations: {helm.sh/resource-policy: keep}
spec:
  group: ebb.dev
  scope: Cluster
  names: {kind: WorkloadScalerRule, listKind: WorkloadScalerRuleList, plural: workloadscalerrules, singular: workloadscalerrule}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: Mode, type: string, jsonPath: .spec.updateMode}
        - {name: Scalers, type: integer, jsonPath: .status.scalers}
        - {name: Ready, type: string, jsonPath: ".status.conditions[0].status"}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: Makes a WorkloadScaler for each workload that it selects, and fills in what their scalers lack.
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [namespaces, updateMode]
              properties:
                namespaces:
                  description: A name may end in *, which takes in no system namespace.
                  type: array
                  minItems: 1
                  maxItems: 100
                  items: {type: string, minLength: 1, maxLength: 64, pattern: '^[a-z0-9-]*\*?$'}
                kinds:
                  description: Default all four.
                  type: array
                  x-kubernetes-list-type: set
                  items: {type: string, enum: [Deployment, StatefulSet, DaemonSet, CronJob]}
                selector:
                  description: Workloads by their own labels. Default all.
                  {{- include "ebb.schema.selector" . | nindent 18 }}
                updateMode: {type: string, enum: {{ $modes }}, description: Of the scalers that it makes.}
                defaults:
                  description: For the absent fields of the scalers of the workloads that it selects, whoever made them.
                  type: object
                  properties:
                    interval:
                      {{- include "ebb.schema.duration" . | nindent 22 }}
                    minReplicas: {type: integer, format: int32, minimum: 1}
                    replicas:
                      {{- include "ebb.schema.replicas" . | nindent 22 }}
                    containerPolicy:
                      description: As the policy for the container *.
                      type: object
                      properties:
                        {{- include "ebb.schema.containerPolicy" . | nindent 24 }}
            status:
              type: object
              properties:
                scalers: {type: integer, description: How many it has made.}
                observedGeneration: {type: integer, format: int64}
                conditions:
                  {{- include "ebb.schema.conditions" . | nindent 18 }}
