# Made by charts/render from charts/ebb. Change the chart, not this file.
apiVersion: v1
kind: Namespace
metadata:
  name: ebb-system
  labels:
    app.kubernetes.io/name: ebb
    # The baseline level forbids the agent's hostPath volume and its three capabilities.
    pod-security.kubernetes.io/enforce: privileged
---
# Source: ebb/templates/agent.yaml
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: ebb-agent
  labels: {app.kubernetes.io/name: ebb, app.kubernetes.io/component: agent}
description: Ebb's agent is scheduled before ordinary pods and evicted after them, but displaces none.
value: 1000000
preemptionPolicy: Never
---
# Source: ebb/templates/controller.yaml
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: ebb-controller
  namespace: "ebb-system"
  labels: {app.kubernetes.io/name: ebb, app.kubernetes.io/component: controller}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: ebb, app.kubernetes.io/component: controller}
---
# Source: ebb/templates/rbac-agent.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: ebb-agent
  namespace: "ebb-system"
  labels: {app.kubernetes.io/name: ebb, app.kubernetes.io/component: agent}
---
# Source: ebb/templates/rbac-controller.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: ebb-controller
  namespace: "ebb-system"
  labels: {app.kubernetes.io/name: ebb, app.kubernetes.io/component: controller}
---
# Source: ebb/templates/rbac-viewer.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: ebb-viewer
  namespace: "ebb-system"
  labels: {app.kubernetes.io/name: ebb, app.kubernetes.io/component: viewer}
automountServiceAccountToken: false
---
# Source: ebb/templates/controller.yaml
# The controller fills these three. Of them it may create only the Lease.
apiVersion: v1
kind: Secret
metadata:
  name: ebb-tls
  namespace: "ebb-system"
  labels: {app.kubernetes.io/name: ebb, app.kubernetes.io/component: controller}
type: Opaque
---
# Source: ebb/templates/controller.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: ebb-ca
  namespace: "ebb-system"
  labels: {app.kubernetes.io/name: ebb, app.kubernetes.io/component: controller}
---
# Source: ebb/templates/crd-sizing.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: workloadscalers.ebb.dev
  labels: {app.kubernetes.io/name: ebb, app.kubernetes.io/component: controller}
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
                    name: {type: string, maxLength: 253, pattern: '^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$'}
                    namespace: {type: string, maxLength: 63, description: It must be the scaler's own.}
                    podSelector:
                      description: For a custom kind, its pods or some of them. Default all that it owns.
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
                optimize:
                  type: array
                  minItems: 1
                  maxItems: 1
                  items: {type: string, enum: [resource]}
                interval:
                  description: How often it recommends, and at most how often it makes a change. Default 1d, at least 30s.
                  type: string
                  maxLength: 64
                  x-kubernetes-validations:
                    - rule: self.matches('^([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,7}m)?([0-9]{1,8}s)?([0-9]{1,9}ms)?$') && self.matches('[1-9]')
                      message: must be a duration above zero, such as 30s, 15m, 1h30m or 7d
                replicas:
                  description: Nothing is changed while the number of pods is outside these. Ebb does not set that number.
                  type: object
                  properties:
                    min: {type: integer, format: int32, minimum: 0}
                    max: {type: integer, format: int32, minimum: 1}
                resources:
                  type: object
                  required: [updatePolicy]
                  properties:
                    updatePolicy:
                      type: object
                      required: [updateMode]
                      properties:
                        updateMode: {type: string, enum: [Preview, Auto, InPlaceOrRecreate, Disabled]}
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
                              name: {type: string, maxLength: 63, pattern: '^\*$|^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$'}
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
                                      min: {x-kubernetes-preserve-unknown-fields: true, minimum: 0, pattern: '^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$'}
                                      max: {x-kubernetes-preserve-unknown-fields: true, minimum: 0, pattern: '^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$'}
                                      metricThresholds:
                                        description: A change is made only if it reaches each that is set. With neither, 10%.
                                        type: object
                                        properties:
                                          delta: {x-kubernetes-preserve-unknown-fields: true, minimum: 0, pattern: '^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$'}
                                          deltaPercent: {x-kubernetes-preserve-unknown-fields: true, pattern: '^([0-9]+(\.[0-9]*)?|\.[0-9]+)$', minimum: 0, maximum: 10000}
                                  limits:
                                    description: Only for RequestsAndLimits.
                                    type: object
                                    properties:
                                      min: {x-kubernetes-preserve-unknown-fields: true, minimum: 0, pattern: '^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$'}
                                      max: {x-kubernetes-preserve-unknown-fields: true, minimum: 0, pattern: '^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$'}
                                      metricThresholds:
                                        description: A change is made only if it reaches each that is set. With neither, 10%.
                                        type: object
                                        properties:
                                          delta: {x-kubernetes-preserve-unknown-fields: true, minimum: 0, pattern: '^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$'}
                                          deltaPercent: {x-kubernetes-preserve-unknown-fields: true, pattern: '^([0-9]+(\.[0-9]*)?|\.[0-9]+)$', minimum: 0, maximum: 10000}
                                      limitRequestRatio: {x-kubernetes-preserve-unknown-fields: true, pattern: '^([0-9]+(\.[0-9]*)?|\.[0-9]+)$', minimum: 1, maximum: 1000, description: Default as it is now.}
                              memory: *policy
            status:
              type: object
              properties:
                reason: {type: string}
                message: {type: string}
                observedGeneration: {type: integer, format: int64}
                conditions:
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
                trial:
                  description: How the last change has fared.
                  type: object
                  properties:
                    state: {type: string, enum: [OnTrial, AwaitingRestart, Passed, NoCure, Undone]}
                    since: {type: string, format: date-time}
                    message: {type: string}
                    before:
                      description: The last good sizes.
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
                    after:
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
                    replaced:
                      description: The template that a rollout has replaced.
                      type: object
                      properties:
                        digest: {type: string}
                        generation: {type: integer, format: int64}
                floors:
                  description: No size is cut below these, as that was tried and undone.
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
---
# Source: ebb/templates/crd-sizing.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: workloadscalerrules.ebb.dev
  labels: {app.kubernetes.io/name: ebb, app.kubernetes.io/component: controller}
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
                updateMode: {type: string, enum: [Preview, Auto, InPlaceOrRecreate, Disabled], description: Of the scalers that it makes.}
                defaults:
                  description: For the absent fields of the scalers of the workloads that it selects, whoever made them.
                  type: object
                  properties:
                    interval:
                      type: string
                      maxLength: 64
                      x-kubernetes-validations:
                        - rule: self.matches('^([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,7}m)?([0-9]{1,8}s)?([0-9]{1,9}ms)?$') && self.matches('[1-9]')
                          message: must be a duration above zero, such as 30s, 15m, 1h30m or 7d
                    minReplicas: {type: integer, format: int32, minimum: 1}
                    replicas:
                      description: Nothing is changed while the number of pods is outside these. Ebb does not set that number.
                      type: object
                      properties:
                        min: {type: integer, format: int32, minimum: 0}
                        max: {type: integer, format: int32, minimum: 1}
                    containerPolicy:
                      description: As the policy for the container *.
                      type: object
                      properties:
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
                                min: {x-kubernetes-preserve-unknown-fields: true, minimum: 0, pattern: '^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$'}
                                max: {x-kubernetes-preserve-unknown-fields: true, minimum: 0, pattern: '^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$'}
                                metricThresholds:
                                  description: A change is made only if it reaches each that is set. With neither, 10%.
                                  type: object
                                  properties:
                                    delta: {x-kubernetes-preserve-unknown-fields: true, minimum: 0, pattern: '^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$'}
                                    deltaPercent: {x-kubernetes-preserve-unknown-fields: true, pattern: '^([0-9]+(\.[0-9]*)?|\.[0-9]+)$', minimum: 0, maximum: 10000}
                            limits:
                              description: Only for RequestsAndLimits.
                              type: object
                              properties:
                                min: {x-kubernetes-preserve-unknown-fields: true, minimum: 0, pattern: '^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$'}
                                max: {x-kubernetes-preserve-unknown-fields: true, minimum: 0, pattern: '^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$'}
                                metricThresholds:
                                  description: A change is made only if it reaches each that is set. With neither, 10%.
                                  type: object
                                  properties:
                                    delta: {x-kubernetes-preserve-unknown-fields: true, minimum: 0, pattern: '^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$'}
                                    deltaPercent: {x-kubernetes-preserve-unknown-fields: true, pattern: '^([0-9]+(\.[0-9]*)?|\.[0-9]+)$', minimum: 0, maximum: 10000}
                                limitRequestRatio: {x-kubernetes-preserve-unknown-fields: true, pattern: '^([0-9]+(\.[0-9]*)?|\.[0-9]+)$', minimum: 1, maximum: 1000, description: Default as it is now.}
                        memory: *policy
            status:
              type: object
              properties:
                scalers: {type: integer, description: How many it has made.}
                observedGeneration: {type: integer, format: int64}
                conditions:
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
---
# Source: ebb/templates/crd.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: autostoppingrules.ebb.dev
  labels: {app.kubernetes.io/name: ebb, app.kubernetes.io/component: controller}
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
        - {name: Reason, type: string, jsonPath: .status.reason}
        - {name: Hours slept, type: string, jsonPath: .status.saved.hours}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
        - {name: Next change, type: string, jsonPath: .status.schedule.nextChange, priority: 1}
        - {name: Delete at, type: string, jsonPath: .status.deletion.deleteAt, priority: 1}
        - {name: Message, type: string, jsonPath: .status.message, priority: 1}
      schema:
        openAPIV3Schema:
          description: Which workloads of this namespace to stop together while nobody uses them.
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              x-kubernetes-validations:
                - rule: has(self.workloads) || has(self.selector)
                  message: "must have workloads or a selector; for the whole namespace, write selector: {}"
                - rule: has(self.idleAfter) || has(self.schedules)
                  message: must have idleAfter, or schedules
                - rule: self.?detection.orValue("") != "Proxy" || (size(self.?workloads.orValue([])) == 1 && !has(self.selector))
                  message: "with detection: Proxy, must name one workload and have no selector"
              properties:
                workloads:
                  description: Deployments, StatefulSets, CronJobs, or anything with a scale subresource, by name.
                  type: array
                  minItems: 1
                  maxItems: 200
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [group, kind, name]
                  items:
                    type: object
                    required: [kind, name]
                    properties:
                      group: {type: string, default: apps, maxLength: 253, pattern: '^$|^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$'}
                      kind: {type: string, maxLength: 63, pattern: '^[A-Z][A-Za-z0-9]*$'}
                      name: {type: string, maxLength: 253, pattern: '^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$'}
                selector:
                  description: Workloads by their own labels. An empty selector is the whole namespace.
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
                schedules:
                  description: Windows in which they sleep, whatever the timer says.
                  type: array
                  minItems: 1
                  maxItems: 10
                  items:
                    type: object
                    required: [sleep, wake, timeZone]
                    properties:
                      sleep: &cron
                        description: When the window opens, such as "0 20 * * 1-5".
                        type: string
                        maxLength: 128
                        x-kubernetes-validations:
                          - rule: self.matches('^([*]|[0-5]?[0-9])([-,]([0-5]?[0-9])|/[0-9]+)* +([*]|[01]?[0-9]|2[0-3])([-,]([01]?[0-9]|2[0-3])|/[0-9]+)* +([*]|0?[1-9]|[12][0-9]|3[01])([-,](0?[1-9]|[12][0-9]|3[01])|/[0-9]+)* +([*]|0?[1-9]|1[0-2]|[A-Za-z]{3})([-,](0?[1-9]|1[0-2]|[A-Za-z]{3})|/[0-9]+)* +([*]|[0-7]|[A-Za-z]{3})([-,]([0-7]|[A-Za-z]{3})|/[0-9]+)*$')
                            message: >-
                              must be a cron time of five fields: minute (0-59), hour (0-23), day (1-31),
                              month (1-12 or JAN-DEC) and weekday (0-7 or SUN-SAT)
                      wake:
                        <<: *cron
                        description: When it closes, and they wake.
                      timeZone:
                        description: An IANA name, such as Europe/Berlin or UTC.
                        type: string
                        minLength: 1
                        maxLength: 64
                        x-kubernetes-validations:
                          - rule: timestamp('2026-01-01T00:00:00Z').getHours(self) >= 0
                            message: must be an IANA time zone, such as Europe/Berlin
                      force:
                        description: Whether callers are turned away. If not, a call wakes them.
                        type: boolean
                deleteAfter:
                  description: After how much disuse the whole namespace is deleted, if it and the cluster opt in.
                  type: string
                  maxLength: 64
                  x-kubernetes-validations:
                    - rule: self.matches('^([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,7}m)?([0-9]{1,8}s)?([0-9]{1,9}ms)?$') && self.matches('[1-9]')
                      message: must be a duration above zero, such as 30s, 15m, 1h30m or 7d
                detection:
                  description: What sees use. Kernel, the default, is the agents. Proxy keeps the waker in the Ingress's path.
                  type: string
                  enum: [Kernel, Proxy]
                suspendCronJobs:
                  description: Whether the CronJobs that the selector matches are suspended during sleep.
                  type: boolean
                keepAwake:
                  description: What keeps them awake besides use.
                  type: object
                  properties:
                    openConnections:
                      description: Whether an open connection from outside does. Default true.
                      type: boolean
                    silentFor:
                      description: Until it has been silent for this long. Default 1h.
                      type: string
                      maxLength: 64
                      x-kubernetes-validations:
                        - rule: self.matches('^([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,7}m)?([0-9]{1,8}s)?([0-9]{1,9}ms)?$') && self.matches('[1-9]')
                          message: must be a duration above zero, such as 30s, 15m, 1h30m or 7d
                    workers:
                      description: Whether a worker's calls do, and a consumer is left running. Default true.
                      type: boolean
                    cpu:
                      description: Whether CPU well above a container's quiet level does. Default true.
                      type: boolean
                stopAnyway:
                  description: Names of workloads to stop although that loses their data, or leaves their queue or a caller unanswered.
                  type: array
                  maxItems: 200
                  x-kubernetes-list-type: set
                  items: {type: string, maxLength: 253, pattern: '^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$'}
                startOrder:
                  description: Names of workloads that start one after another, before the rest. Default as the map shows.
                  type: array
                  maxItems: 200
                  x-kubernetes-list-type: set
                  items: {type: string, maxLength: 253, pattern: '^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$'}
                dependsOn:
                  description: Rules that wake before this one, and stay awake as long as it does.
                  type: array
                  maxItems: 20
                  items:
                    type: object
                    required: [name]
                    properties:
                      namespace: {type: string, maxLength: 63, pattern: '^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$'}
                      name: {type: string, maxLength: 253, pattern: '^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$'}
                allowDependants:
                  description: Other namespaces whose rules may depend on this one. A name may end in *.
                  type: array
                  maxItems: 100
                  items: {type: string, minLength: 1, maxLength: 64, pattern: '^[a-z0-9-]*\*?$'}
                waker:
                  description: How callers are met during sleep.
                  type: object
                  properties:
                    hidePage:
                      description: Whether a browser is held like any other caller.
                      type: boolean
                    holdFor:
                      description: How long a connection may be held. Default 5m, at most 1h.
                      type: string
                      maxLength: 64
                      x-kubernetes-validations:
                        - rule: self.matches('^([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,7}m)?([0-9]{1,8}s)?([0-9]{1,9}ms)?$') && self.matches('[1-9]')
                          message: must be a duration above zero, such as 30s, 15m, 1h30m or 7d
                    settleFor:
                      description: How long routes get to take in the waker before pods are stopped. Default 2s.
                      type: string
                      maxLength: 64
                      x-kubernetes-validations:
                        - rule: self.matches('^([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,7}m)?([0-9]{1,8}s)?([0-9]{1,9}ms)?$') && self.matches('[1-9]')
                          message: must be a duration above zero, such as 30s, 15m, 1h30m or 7d
                    maxHeld:
                      description: How many may be held at once. Default 1000.
                      type: integer
                      minimum: 1
                      maximum: 2000
                    healthPaths:
                      description: Paths whose GET or HEAD is answered and wakes nothing.
                      type: array
                      maxItems: 50
                      items: {type: string, maxLength: 256, pattern: '^/[^?\s]*$'}
                    healthUserAgents:
                      description: Starts of such user agents. They replace the defaults of load balancers and collectors.
                      type: array
                      maxItems: 50
                      items: {type: string, minLength: 1, maxLength: 128}
            status:
              type: object
              properties:
                phase: {type: string, enum: [Awake, Stopping, Asleep, Waking]}
                since: {type: string, format: date-time, description: When the phase began.}
                reason: {type: string, description: Why it is in this phase.}
                message: {type: string}
                observedGeneration: {type: integer, format: int64}
                conditions:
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
                workloads:
                  description: What the rule covers and, unless it is awake, what a wake restores.
                  type: array
                  items:
                    type: object
                    required: [apiVersion, kind, resource, name]
                    properties:
                      apiVersion: {type: string}
                      kind: {type: string}
                      resource: {type: string}
                      name: {type: string}
                      replicas: {type: integer, minimum: 0}
                      stage: {type: integer, description: Lower stages start first.}
                      state: {type: string, enum: [Running, Stopped, Started]}
                      scaler: {type: string, description: The KEDA ScaledObject that is paused.}
                      podLabels: {type: object, additionalProperties: {type: string}, description: Those that its pods had.}
                leftRunning:
                  description: What the rule covers, but can't stop safely.
                  type: array
                  items:
                    type: object
                    required: [kind, name]
                    properties:
                      group: {type: string}
                      kind: {type: string}
                      name: {type: string}
                      reason: {type: string}
                      message: {type: string}
                routes:
                  description: The Service ports that lead to the waker.
                  type: array
                  items:
                    type: object
                    required: [service, port]
                    properties:
                      service: {type: string}
                      name: {type: string}
                      protocol: {type: string}
                      port: {type: integer, description: The waker's.}
                      scrape: {type: boolean}
                      held: {type: boolean, description: New pods are kept out of the Service until they take connections.}
                timer:
                  description: What last restarted the timer, other than use.
                  type: object
                  properties:
                    at: {type: string, format: date-time}
                    cause: {type: string}
                    revision: {type: string, description: A digest of the workloads' templates.}
                pause:
                  description: Why no stop is tried for a while.
                  type: object
                  properties:
                    until: {type: string, format: date-time}
                    reason: {type: string}
                    message: {type: string}
                    manager: {type: string, description: Who scaled it up during its last sleep.}
                    generation: {type: integer, format: int64}
                request: {type: string, description: The last value of the annotation ebb.dev/request that was acted on.}
                touch: {type: string, description: The same for ebb.dev/last-touch.}
                waivedKeepAwake: {type: string, format: date-time, description: The keep-awake that ends once a requested sleep has begun.}
                schedule:
                  type: object
                  properties:
                    state: {type: string, description: "Awake outside its windows, and else Asleep or Forced."}
                    nextChange: {type: string, format: date-time}
                    nextState: {type: string}
                deletion:
                  description: The disuse that has been counted toward deleteAfter.
                  type: object
                  properties:
                    since: {type: string, format: date-time}
                    asOf: {type: string, format: date-time}
                    unusedSeconds: {type: integer, format: int64}
                    revision: {type: string}
                    dueSeconds: {type: integer, format: int64, description: Present once there has been a warning.}
                    deleteAt: {type: string, format: date-time, description: "Likewise: the earliest time."}
                saved: &saved
                  description: What its sleeps have added up to until asOf. From then on, cpus and memoryGiB are free.
                  type: object
                  properties:
                    sleeps: {type: integer}
                    hours: {type: number}
                    cpuHours: {type: number}
                    memoryGiBHours: {type: number}
                    asOf: {type: string, format: date-time, description: Present only during a sleep.}
                    cpus: {type: number}
                    memoryGiB: {type: number}
                wouldHaveSaved:
                  <<: *saved
                  description: The same for the sleeps that DryRun left out.
---
# Source: ebb/templates/crd.yaml
# Whoever may scale a namespace's workloads may write its rules and scalers.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ebb-rule-editor
  labels:
    app.kubernetes.io/name: ebb
    app.kubernetes.io/component: viewer
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
  - {apiGroups: [ebb.dev], resources: [autostoppingrules, workloadscalers], verbs: [get, list, watch, create, update, patch, delete]}
---
# Source: ebb/templates/rbac-agent.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ebb-agent
  labels: {app.kubernetes.io/name: ebb, app.kubernetes.io/component: agent}
rules:
  - {apiGroups: [""], resources: [pods, nodes], verbs: [list, watch]}
  - {apiGroups: [""], resources: [pods, replicationcontrollers], verbs: [get]}
  - {apiGroups: [apps], resources: [replicasets, deployments, statefulsets, daemonsets], verbs: [get]}
  - {apiGroups: [batch], resources: [jobs, cronjobs], verbs: [get]}
  # No such resource is stored: the controller asks whether a caller may do this.
  - {apiGroups: [ebb.dev], resources: [reports], verbs: [create]}
---
# Source: ebb/templates/rbac-controller.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ebb-controller
  labels: {app.kubernetes.io/name: ebb, app.kubernetes.io/component: controller}
rules:
  - {apiGroups: [""], resources: [pods, services, nodes], verbs: [get, list, watch]}
  - {apiGroups: [""], resources: [replicationcontrollers], verbs: [get]}
  - {apiGroups: [apps], resources: [replicasets, deployments, statefulsets, daemonsets], verbs: [get, list, watch]}
  - {apiGroups: [batch], resources: [jobs, cronjobs], verbs: [get, list, watch]}
  - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch]}
  - {apiGroups: [networking.k8s.io], resources: [ingresses], verbs: [list, watch]}
  - apiGroups: [gateway.networking.k8s.io]
    resources: [httproutes, grpcroutes, tlsroutes, tcproutes, udproutes]
    verbs: [list, watch]
  - {apiGroups: [ebb.dev], resources: [autostoppingrules, workloadscalers, workloadscalerrules], verbs: [get, list, watch]}
  # What a recommendation must respect, and where it is written.
  - {apiGroups: [""], resources: [limitranges, resourcequotas], verbs: [list]}
  - {apiGroups: [autoscaling], resources: [horizontalpodautoscalers], verbs: [list]}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list]}
  - {apiGroups: [ebb.dev], resources: [workloadscalers], verbs: [create, patch, delete]}
  - {apiGroups: [ebb.dev], resources: [workloadscalers/status, workloadscalerrules/status], verbs: [update, patch]}
  - {apiGroups: [""], resources: [events], verbs: [create]}
  # Questions to the API server about a caller. They store nothing.
  - {apiGroups: [authentication.k8s.io], resources: [tokenreviews], verbs: [create]}
  - {apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create]}
---
# Source: ebb/templates/rbac-viewer.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ebb-viewer
  labels:
    app.kubernetes.io/name: ebb
    app.kubernetes.io/component: viewer
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - {apiGroups: [ebb.dev], resources: [maps], verbs: [get]}
---
# Source: ebb/templates/rbac-agent.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: ebb-agent
  labels: {app.kubernetes.io/name: ebb, app.kubernetes.io/component: agent}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: ebb-agent}
subjects:
  - {kind: ServiceAccount, name: ebb-agent, namespace: "ebb-system"}
---
# Source: ebb/templates/rbac-controller.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: ebb-controller
  labels: {app.kubernetes.io/name: ebb, app.kubernetes.io/component: controller}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: ebb-controller}
subjects:
  - {kind: ServiceAccount, name: ebb-controller, namespace: "ebb-system"}
---
# Source: ebb/templates/rbac-viewer.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: ebb-viewer
  labels: {app.kubernetes.io/name: ebb, app.kubernetes.io/component: viewer}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: ebb-viewer}
subjects:
  - {kind: ServiceAccount, name: ebb-viewer, namespace: "ebb-system"}
---
# Source: ebb/templates/rbac-agent.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: ebb-agent
  namespace: "ebb-system"
  labels: {app.kubernetes.io/name: ebb, app.kubernetes.io/component: agent}
rules:
  - {apiGroups: [""], resources: [configmaps], resourceNames: [ebb-ca], verbs: [get]}
---
# Source: ebb/templates/rbac-controller.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: ebb-controller
  namespace: "ebb-system"
  labels: {app.kubernetes.io/name: ebb, app.kubernetes.io/component: controller}
rules:
  - {apiGroups: [""], resources: [secrets], resourceNames: [ebb-tls], verbs: [get, patch]}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [ebb-ca], verbs: [get, patch]}
  # With a name, `create` allows only a server-side apply, by which a Lease that is gone is made again.
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [ebb-controller], verbs: [get, patch, create]}
---
# Source: ebb/templates/rbac-viewer.yaml
# Bind this to whoever may reach the controller. It shows nothing by itself.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: ebb-connect
  namespace: "ebb-system"
  labels: {app.kubernetes.io/name: ebb, app.kubernetes.io/component: viewer}
rules:
  - {apiGroups: [""], resources: [pods], verbs: [get, list]}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [ebb-ca], verbs: [get]}
  - apiGroups: [""]
    resources: [pods/portforward]
    verbs: [get, create]
    resourceNames:
      - ebb-controller-0
      - ebb-controller-1
---
# Source: ebb/templates/rbac-viewer.yaml
# Bind this too, to whoever may see every namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: ebb-view-all
  namespace: "ebb-system"
  labels: {app.kubernetes.io/name: ebb, app.kubernetes.io/component: viewer}
rules:
  - {apiGroups: [""], resources: [serviceaccounts/token], resourceNames: [ebb-viewer], verbs: [create]}
---
# Source: ebb/templates/rbac-agent.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: ebb-agent
  namespace: "ebb-system"
  labels: {app.kubernetes.io/name: ebb, app.kubernetes.io/component: agent}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: ebb-agent}
subjects:
  - {kind: ServiceAccount, name: ebb-agent, namespace: "ebb-system"}
---
# Source: ebb/templates/rbac-controller.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: ebb-controller
  namespace: "ebb-system"
  labels: {app.kubernetes.io/name: ebb, app.kubernetes.io/component: controller}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: ebb-controller}
subjects:
  - {kind: ServiceAccount, name: ebb-controller, namespace: "ebb-system"}
---
# Source: ebb/templates/controller.yaml
apiVersion: v1
kind: Service
metadata:
  name: ebb-controller
  namespace: "ebb-system"
  labels: {app.kubernetes.io/name: ebb, app.kubernetes.io/component: controller}
spec:
  # Headless, as each agent streams to every replica.
  clusterIP: None
  selector: {app.kubernetes.io/name: ebb, app.kubernetes.io/component: controller}
  ports:
    - {name: grpc, port: 7447}
    - {name: page, port: 7480, appProtocol: https}
---
# Source: ebb/templates/agent.yaml
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: ebb-agent
  namespace: "ebb-system"
  labels: {app.kubernetes.io/name: ebb, app.kubernetes.io/component: agent}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: ebb, app.kubernetes.io/component: agent}
  updateStrategy:
    # Two agents on one node would both count its traffic.
    rollingUpdate: {maxSurge: 0, maxUnavailable: 10%}
  template:
    metadata:
      labels: {app.kubernetes.io/name: ebb, app.kubernetes.io/component: agent}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9447"}
    spec:
      serviceAccountName: ebb-agent
      # Links would set variables named EBB_*, which Ebb reads as options.
      enableServiceLinks: false
      # Ebb ends within 27 s of SIGTERM.
      terminationGracePeriodSeconds: 30
      nodeSelector:
        kubernetes.io/os: linux
      tolerations:
        - operator: Exists
      priorityClassName: "ebb-agent"
      containers:
        - name: agent
          image: "localhost/ebb:0.1.0"
          imagePullPolicy: IfNotPresent
          terminationMessagePolicy: FallbackToLogsOnError
          resources:
            limits:
              cpu: "1"
              memory: 320Mi
            requests:
              cpu: 20m
              memory: 160Mi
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
            - name: EBB_NODE
              valueFrom: {fieldRef: {fieldPath: spec.nodeName}}
            - {name: EBB_PROC, value: /host/proc}
          args:
            - agent
            - --controller=ebb-controller.ebb-system.svc:7447
            - --token-file=/var/run/secrets/ebb/token
          ports:
            - {name: metrics, containerPort: 9447}
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 6
          securityContext:
            # Kubernetes passes added capabilities on to root alone.
            runAsUser: 0
            capabilities: {drop: [ALL], add: [BPF, PERFMON, NET_ADMIN]}
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            # On the hybrid layout the hierarchies are mounts below this one, which readOnly alone leaves writable.
            - {name: cgroup, mountPath: /host/cgroup, readOnly: true, recursiveReadOnly: IfPossible}
            - {name: proc, mountPath: /host/proc, readOnly: true, recursiveReadOnly: IfPossible}
            - {name: token, mountPath: /var/run/secrets/ebb, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: cgroup
          hostPath: {path: "/sys/fs/cgroup", type: Directory}
        - name: proc
          hostPath: {path: /proc, type: Directory}
        - name: token
          projected:
            sources:
              - serviceAccountToken: {audience: ebb, expirationSeconds: 3600, path: token}
        - name: tmp
          emptyDir: {sizeLimit: 64Mi}
---
# Source: ebb/templates/controller.yaml
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: ebb-controller
  namespace: "ebb-system"
  labels: {app.kubernetes.io/name: ebb, app.kubernetes.io/component: controller}
spec:
  serviceName: ebb-controller
  replicas: 2
  podManagementPolicy: Parallel
  # In an upgrade, agents find the new replica before the next one goes.
  minReadySeconds: 30
  selector:
    matchLabels: {app.kubernetes.io/name: ebb, app.kubernetes.io/component: controller}
  template:
    metadata:
      labels: {app.kubernetes.io/name: ebb, app.kubernetes.io/component: controller}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9447"}
    spec:
      serviceAccountName: ebb-controller
      # Links would set variables named EBB_*, which Ebb reads as options.
      enableServiceLinks: false
      # Ebb ends within 27 s of SIGTERM.
      terminationGracePeriodSeconds: 30
      nodeSelector:
        kubernetes.io/os: linux
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels: {app.kubernetes.io/name: ebb, app.kubernetes.io/component: controller}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
      containers:
        - name: controller
          image: "localhost/ebb:0.1.0"
          imagePullPolicy: IfNotPresent
          terminationMessagePolicy: FallbackToLogsOnError
          resources:
            limits:
              memory: 1Gi
            requests:
              cpu: 50m
              memory: 256Mi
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
          args:
            - controller
            # Java binds this to both families, where the pod has both.
            - --listen=0.0.0.0:7447
            - --data=/data
            - --retention=7d
            - --metrics-edges=0
            - --metrics-workloads=10000
            - --least-history=1d
          ports:
            - {name: grpc, containerPort: 7447}
            - {name: page, containerPort: 7480}
            - {name: metrics, containerPort: 9447}
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 15
          securityContext:
            capabilities: {drop: [ALL]}
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: tmp
          emptyDir: {sizeLimit: 64Mi}
        - name: data
          emptyDir: {}
---
# Source: ebb/templates/controller.yaml
# An API server that sheds load still renews the Lease, as it does those of Kubernetes' own controllers.
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata:
  name: ebb-leader-election
  labels: {app.kubernetes.io/name: ebb, app.kubernetes.io/component: controller}
spec:
  priorityLevelConfiguration: {name: leader-election}
  matchingPrecedence: 200
  distinguisherMethod: {type: ByUser}
  rules:
    - subjects:
        - kind: ServiceAccount
          serviceAccount: {name: ebb-controller, namespace: "ebb-system"}
      resourceRules:
        - apiGroups: [coordination.k8s.io]
          resources: [leases]
          namespaces: ["ebb-system"]
          verbs: [get, patch]
---
# Source: ebb/templates/controller.yaml
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata:
  name: ebb-controller
  namespace: "ebb-system"
  labels: {app.kubernetes.io/name: ebb, app.kubernetes.io/component: controller}
---
# Source: ebb/templates/guardrails.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: ebb-guardrails
  labels: {app.kubernetes.io/name: ebb, app.kubernetes.io/component: controller}
spec:
  failurePolicy: Ignore
  matchConstraints:
    resourceRules:
      - apiGroups: [ebb.dev]
        apiVersions: ["*"]
        resources: [workloadscalers, workloadscalerrules]
        operations: [CREATE, UPDATE]
  variables:
    - {name: rule, expression: request.resource.resource == "workloadscalerrules"}
    - name: policies
      expression: >-
        variables.rule
        ? [dyn(object).spec.?defaults.?containerPolicy.orValue({})]
        : dyn(object).spec.resources.?resourcePolicy.?containerPolicies.orValue([])
    - name: pairs
      expression: >-
        [["cpu", "requests", "requests"], ["cpu", "limits", "limits"], ["cpu", "requests", "limits"],
         ["memory", "requests", "requests"], ["memory", "limits", "limits"], ["memory", "requests", "limits"]]
    - name: crossed
      expression: >-
        variables.policies.map(p, variables.pairs
          .filter(k, p[?k[0]][?k[1]].?min.hasValue() && p[?k[0]][?k[2]].?max.hasValue()
            && quantity(string(p[k[0]][k[1]].min)).isGreaterThan(quantity(string(p[k[0]][k[2]].max))))
          .map(k, (variables.rule ? "spec.defaults.containerPolicy."
              : "spec.resources.resourcePolicy.containerPolicies[name=" + string(p.name) + "].")
            + k[0] + "." + k[1] + ".min is above " + (k[1] == k[2] ? "max" : "limits.max"))
        ).filter(faults, size(faults) > 0)
  validations:
    - expression: size(variables.crossed) == 0
      messageExpression: string(variables.crossed[0][0])
---
# Source: ebb/templates/guardrails.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: ebb-guardrails
  labels: {app.kubernetes.io/name: ebb, app.kubernetes.io/component: controller}
spec:
  policyName: ebb-guardrails
  validationActions: [Deny]
