# The CustomResourceDefinitions of the release b228c5a, without their descriptions.
---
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
    subresources:
      status: {}
    additionalPrinterColumns:
    - {name: Target, type: string, jsonPath: .spec.targetRef.name}
    - {name: Mode, type: string, jsonPath: .spec.resources.updatePolicy.updateMode}
    - {name: CPU, type: string, jsonPath: '.status.recommendation.containers[0].cpu.request'}
    - {name: Memory, type: string, jsonPath: '.status.recommendation.containers[0].memory.request'}
    - {name: Reason, type: string, jsonPath: .status.reason}
    - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
    - {name: Message, type: string, jsonPath: .status.message, priority: 1}
    schema:
      openAPIV3Schema:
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
                  namespace: {type: string, maxLength: 63}
                  podSelector:
                    type: object
                    properties:
                      matchLabels:
                        type: object
                        additionalProperties: {type: string}
                      matchExpressions:
                        type: array
                        maxItems: 20
                        items:
                          type: object
                          required: [key, operator]
                          x-kubernetes-validations:
                          - {rule: '(self.operator in [''In'', ''NotIn'']) == (has(self.values) && size(self.values) > 0)', message: 'In and NotIn need values, and the other operators take none'}
                          properties:
                            key: {type: string}
                            operator:
                              type: string
                              enum: [In, NotIn, Exists, DoesNotExist]
                            values:
                              type: array
                              items: {type: string}
              optimize:
                type: array
                minItems: 1
                maxItems: 1
                items:
                  type: string
                  enum: [resource]
              interval:
                type: string
                maxLength: 64
                x-kubernetes-validations:
                - {rule: 'self.matches(''^([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,7}m)?([0-9]{1,8}s)?([0-9]{1,9}ms)?$'') && self.matches(''[1-9]'')', message: 'must be a duration above zero, such as 30s, 15m,
                    1h30m or 7d'}
              replicas:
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
                      updateMode:
                        type: string
                        enum: [Preview, Auto, InPlaceOrRecreate, Disabled]
                      minReplicas: {type: integer, format: int32, minimum: 1}
                      evictionRequirements:
                        type: array
                        maxItems: 2
                        items:
                          type: object
                          required: [resources, changeRequirement]
                          properties:
                            resources:
                              type: array
                              minItems: 1
                              maxItems: 2
                              items:
                                type: string
                                enum: [cpu, memory]
                            changeRequirement:
                              type: string
                              enum: [TargetLowerThanRequests, TargetHigherThanRequests]
                  resourcePolicy:
                    type: object
                    properties:
                      containerPolicies:
                        type: array
                        maxItems: 50
                        x-kubernetes-list-type: map
                        x-kubernetes-list-map-keys: [name]
                        items:
                          type: object
                          required: [name]
                          properties:
                            name: {type: string, maxLength: 63, pattern: '^\*$|^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$'}
                            cpu:
                              type: object
                              properties:
                                scalingGoal:
                                  type: string
                                  enum: [Economy, Balanced, Safe]
                                scalingPolicy:
                                  type: string
                                  enum: [RequestsOnly, RequestsAndLimits]
                                requests:
                                  type: object
                                  properties:
                                    min: {x-kubernetes-int-or-string: true, pattern: '^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$'}
                                    max: {x-kubernetes-int-or-string: true, pattern: '^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$'}
                                    metricThresholds:
                                      type: object
                                      properties:
                                        delta: {x-kubernetes-int-or-string: true, pattern: '^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$'}
                                        deltaPercent: {type: number, minimum: 0, maximum: 10000}
                                limits:
                                  type: object
                                  properties:
                                    min: {x-kubernetes-int-or-string: true, pattern: '^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$'}
                                    max: {x-kubernetes-int-or-string: true, pattern: '^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$'}
                                    metricThresholds:
                                      type: object
                                      properties:
                                        delta: {x-kubernetes-int-or-string: true, pattern: '^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$'}
                                        deltaPercent: {type: number, minimum: 0, maximum: 10000}
                                    limitRequestRatio: {type: number, minimum: 1, maximum: 1000}
                            memory:
                              type: object
                              properties:
                                scalingGoal:
                                  type: string
                                  enum: [Economy, Balanced, Safe]
                                scalingPolicy:
                                  type: string
                                  enum: [RequestsOnly, RequestsAndLimits]
                                requests:
                                  type: object
                                  properties:
                                    min: {x-kubernetes-int-or-string: true, pattern: '^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$'}
                                    max: {x-kubernetes-int-or-string: true, pattern: '^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$'}
                                    metricThresholds:
                                      type: object
                                      properties:
                                        delta: {x-kubernetes-int-or-string: true, pattern: '^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$'}
                                        deltaPercent: {type: number, minimum: 0, maximum: 10000}
                                limits:
                                  type: object
                                  properties:
                                    min: {x-kubernetes-int-or-string: true, pattern: '^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$'}
                                    max: {x-kubernetes-int-or-string: true, pattern: '^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$'}
                                    metricThresholds:
                                      type: object
                                      properties:
                                        delta: {x-kubernetes-int-or-string: true, pattern: '^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$'}
                                        deltaPercent: {type: number, minimum: 0, maximum: 10000}
                                    limitRequestRatio: {type: number, minimum: 1, maximum: 1000}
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
                    status:
                      type: string
                      enum: ['True', 'False', Unknown]
                    reason: {type: string}
                    message: {type: string}
                    lastTransitionTime: {type: string, format: date-time}
              defaultsFrom: {type: string}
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
                        observed: {type: string}
                        inUse: {type: string}
                        cpu:
                          type: object
                          properties:
                            request: {type: string}
                            limit: {type: string}
                            currentRequest: {type: string}
                            currentLimit: {type: string}
                            evidence: {type: string}
                        memory:
                          type: object
                          properties:
                            request: {type: string}
                            limit: {type: string}
                            currentRequest: {type: string}
                            currentLimit: {type: string}
                            evidence: {type: string}
              applied:
                type: object
                properties:
                  at: {type: string, format: date-time}
                  generation: {type: integer, format: int64}
                  method:
                    type: string
                    enum: [InPlace, Rollout]
                  changes: {type: string}
                  template: {type: string}
                  containers:
                    type: array
                    items:
                      type: object
                      properties:
                        name: {type: string}
                        resources:
                          type: object
                          properties:
                            requests:
                              type: object
                              additionalProperties: {type: string}
                            limits:
                              type: object
                              additionalProperties: {type: string}
---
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
    subresources:
      status: {}
    additionalPrinterColumns:
    - {name: Mode, type: string, jsonPath: .spec.updateMode}
    - {name: Scalers, type: integer, jsonPath: .status.scalers}
    - {name: Ready, type: string, jsonPath: '.status.conditions[0].status'}
    - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
    schema:
      openAPIV3Schema:
        type: object
        required: [spec]
        properties:
          spec:
            type: object
            required: [namespaces, updateMode]
            properties:
              namespaces:
                type: array
                minItems: 1
                maxItems: 100
                items: {type: string, minLength: 1, maxLength: 64, pattern: '^[a-z0-9-]*\*?$'}
              kinds:
                type: array
                x-kubernetes-list-type: set
                items:
                  type: string
                  enum: [Deployment, StatefulSet, DaemonSet, CronJob]
              selector:
                type: object
                properties:
                  matchLabels:
                    type: object
                    additionalProperties: {type: string}
                  matchExpressions:
                    type: array
                    maxItems: 20
                    items:
                      type: object
                      required: [key, operator]
                      x-kubernetes-validations:
                      - {rule: '(self.operator in [''In'', ''NotIn'']) == (has(self.values) && size(self.values) > 0)', message: 'In and NotIn need values, and the other operators take none'}
                      properties:
                        key: {type: string}
                        operator:
                          type: string
                          enum: [In, NotIn, Exists, DoesNotExist]
                        values:
                          type: array
                          items: {type: string}
              updateMode:
                type: string
                enum: [Preview, Auto, InPlaceOrRecreate, Disabled]
              defaults:
                type: object
                properties:
                  interval:
                    type: string
                    maxLength: 64
                    x-kubernetes-validations:
                    - {rule: 'self.matches(''^([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,7}m)?([0-9]{1,8}s)?([0-9]{1,9}ms)?$'') && self.matches(''[1-9]'')', message: 'must be a duration above zero, such as 30s,
                        15m, 1h30m or 7d'}
                  minReplicas: {type: integer, format: int32, minimum: 1}
                  replicas:
                    type: object
                    properties:
                      min: {type: integer, format: int32, minimum: 0}
                      max: {type: integer, format: int32, minimum: 1}
                  containerPolicy:
                    type: object
                    properties:
                      cpu:
                        type: object
                        properties:
                          scalingGoal:
                            type: string
                            enum: [Economy, Balanced, Safe]
                          scalingPolicy:
                            type: string
                            enum: [RequestsOnly, RequestsAndLimits]
                          requests:
                            type: object
                            properties:
                              min: {x-kubernetes-int-or-string: true, pattern: '^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$'}
                              max: {x-kubernetes-int-or-string: true, pattern: '^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$'}
                              metricThresholds:
                                type: object
                                properties:
                                  delta: {x-kubernetes-int-or-string: true, pattern: '^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$'}
                                  deltaPercent: {type: number, minimum: 0, maximum: 10000}
                          limits:
                            type: object
                            properties:
                              min: {x-kubernetes-int-or-string: true, pattern: '^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$'}
                              max: {x-kubernetes-int-or-string: true, pattern: '^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$'}
                              metricThresholds:
                                type: object
                                properties:
                                  delta: {x-kubernetes-int-or-string: true, pattern: '^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$'}
                                  deltaPercent: {type: number, minimum: 0, maximum: 10000}
                              limitRequestRatio: {type: number, minimum: 1, maximum: 1000}
                      memory:
                        type: object
                        properties:
                          scalingGoal:
                            type: string
                            enum: [Economy, Balanced, Safe]
                          scalingPolicy:
                            type: string
                            enum: [RequestsOnly, RequestsAndLimits]
                          requests:
                            type: object
                            properties:
                              min: {x-kubernetes-int-or-string: true, pattern: '^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$'}
                              max: {x-kubernetes-int-or-string: true, pattern: '^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$'}
                              metricThresholds:
                                type: object
                                properties:
                                  delta: {x-kubernetes-int-or-string: true, pattern: '^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$'}
                                  deltaPercent: {type: number, minimum: 0, maximum: 10000}
                          limits:
                            type: object
                            properties:
                              min: {x-kubernetes-int-or-string: true, pattern: '^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$'}
                              max: {x-kubernetes-int-or-string: true, pattern: '^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$'}
                              metricThresholds:
                                type: object
                                properties:
                                  delta: {x-kubernetes-int-or-string: true, pattern: '^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$'}
                                  deltaPercent: {type: number, minimum: 0, maximum: 10000}
                              limitRequestRatio: {type: number, minimum: 1, maximum: 1000}
          status:
            type: object
            properties:
              scalers: {type: integer}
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
                    status:
                      type: string
                      enum: ['True', 'False', Unknown]
                    reason: {type: string}
                    message: {type: string}
                    lastTransitionTime: {type: string, format: date-time}
---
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
    subresources:
      status: {}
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
        type: object
        required: [spec]
        properties:
          spec:
            type: object
            x-kubernetes-validations:
            - {rule: has(self.workloads) || has(self.selector), message: 'must have workloads or a selector; for the whole namespace, write selector: {}'}
            - {rule: has(self.idleAfter) || has(self.schedules), message: 'must have idleAfter, or schedules'}
            - {rule: 'self.?detection.orValue("") != "Proxy" || (size(self.?workloads.orValue([])) == 1 && !has(self.selector))', message: 'with detection: Proxy, must name one workload and have no selector'}
            properties:
              workloads:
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
                type: object
                properties:
                  matchLabels:
                    type: object
                    additionalProperties: {type: string}
                  matchExpressions:
                    type: array
                    maxItems: 20
                    items:
                      type: object
                      required: [key, operator]
                      x-kubernetes-validations:
                      - {rule: '(self.operator in [''In'', ''NotIn'']) == (has(self.values) && size(self.values) > 0)', message: 'In and NotIn need values, and the other operators take none'}
                      properties:
                        key: {type: string}
                        operator:
                          type: string
                          enum: [In, NotIn, Exists, DoesNotExist]
                        values:
                          type: array
                          items: {type: string}
              idleAfter:
                type: string
                maxLength: 64
                x-kubernetes-validations:
                - {rule: 'self.matches(''^([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,7}m)?([0-9]{1,8}s)?([0-9]{1,9}ms)?$'') && self.matches(''[1-9]'')', message: 'must be a duration above zero, such as 30s, 15m,
                    1h30m or 7d'}
              mode:
                type: string
                enum: [DryRun, Enforce]
                default: DryRun
              schedules:
                type: array
                minItems: 1
                maxItems: 10
                items:
                  type: object
                  required: [sleep, wake, timeZone]
                  properties:
                    sleep:
                      type: string
                      maxLength: 128
                      x-kubernetes-validations:
                      - {rule: 'self.matches(''^([*]|[0-5]?[0-9])([-,]([0-5]?[0-9])|/[0-9]+)* +([*]|[01]?[0-9]|2[0-3])([-,]([01]?[0-9]|2[0-3])|/[0-9]+)* +([*]|0?[1-9]|[12][0-9]|3[01])([-,](0?[1-9]|[12][0-9]|3[01])|/[0-9]+)*
                          +([*]|0?[1-9]|1[0-2]|[A-Za-z]{3})([-,](0?[1-9]|1[0-2]|[A-Za-z]{3})|/[0-9]+)* +([*]|[0-7]|[A-Za-z]{3})([-,]([0-7]|[A-Za-z]{3})|/[0-9]+)*$'')', message: 'must be a cron time of five
                          fields: minute (0-59), hour (0-23), day (1-31), month (1-12 or JAN-DEC) and weekday (0-7 or SUN-SAT)'}
                    wake:
                      type: string
                      maxLength: 128
                      x-kubernetes-validations:
                      - {rule: 'self.matches(''^([*]|[0-5]?[0-9])([-,]([0-5]?[0-9])|/[0-9]+)* +([*]|[01]?[0-9]|2[0-3])([-,]([01]?[0-9]|2[0-3])|/[0-9]+)* +([*]|0?[1-9]|[12][0-9]|3[01])([-,](0?[1-9]|[12][0-9]|3[01])|/[0-9]+)*
                          +([*]|0?[1-9]|1[0-2]|[A-Za-z]{3})([-,](0?[1-9]|1[0-2]|[A-Za-z]{3})|/[0-9]+)* +([*]|[0-7]|[A-Za-z]{3})([-,]([0-7]|[A-Za-z]{3})|/[0-9]+)*$'')', message: 'must be a cron time of five
                          fields: minute (0-59), hour (0-23), day (1-31), month (1-12 or JAN-DEC) and weekday (0-7 or SUN-SAT)'}
                    timeZone:
                      type: string
                      minLength: 1
                      maxLength: 64
                      x-kubernetes-validations:
                      - {rule: 'timestamp(''2026-01-01T00:00:00Z'').getHours(self) >= 0', message: 'must be an IANA time zone, such as Europe/Berlin'}
                    force: {type: boolean}
              deleteAfter:
                type: string
                maxLength: 64
                x-kubernetes-validations:
                - {rule: 'self.matches(''^([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,7}m)?([0-9]{1,8}s)?([0-9]{1,9}ms)?$'') && self.matches(''[1-9]'')', message: 'must be a duration above zero, such as 30s, 15m,
                    1h30m or 7d'}
              detection:
                type: string
                enum: [Kernel, Proxy]
              suspendCronJobs: {type: boolean}
              keepAwake:
                type: object
                properties:
                  openConnections: {type: boolean}
                  silentFor:
                    type: string
                    maxLength: 64
                    x-kubernetes-validations:
                    - {rule: 'self.matches(''^([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,7}m)?([0-9]{1,8}s)?([0-9]{1,9}ms)?$'') && self.matches(''[1-9]'')', message: 'must be a duration above zero, such as 30s,
                        15m, 1h30m or 7d'}
                  workers: {type: boolean}
              startOrder:
                type: array
                maxItems: 200
                x-kubernetes-list-type: set
                items: {type: string, maxLength: 253, pattern: '^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$'}
              dependsOn:
                type: array
                maxItems: 20
                items:
                  type: object
                  required: [name]
                  properties:
                    namespace: {type: string, maxLength: 63, pattern: '^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$'}
                    name: {type: string, maxLength: 253, pattern: '^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$'}
              allowDependants:
                type: array
                maxItems: 100
                items: {type: string, minLength: 1, maxLength: 64, pattern: '^[a-z0-9-]*\*?$'}
              waker:
                type: object
                properties:
                  hidePage: {type: boolean}
                  holdFor:
                    type: string
                    maxLength: 64
                    x-kubernetes-validations:
                    - {rule: 'self.matches(''^([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,7}m)?([0-9]{1,8}s)?([0-9]{1,9}ms)?$'') && self.matches(''[1-9]'')', message: 'must be a duration above zero, such as 30s,
                        15m, 1h30m or 7d'}
                  settleFor:
                    type: string
                    maxLength: 64
                    x-kubernetes-validations:
                    - {rule: 'self.matches(''^([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,7}m)?([0-9]{1,8}s)?([0-9]{1,9}ms)?$'') && self.matches(''[1-9]'')', message: 'must be a duration above zero, such as 30s,
                        15m, 1h30m or 7d'}
                  maxHeld: {type: integer, minimum: 1, maximum: 2000}
                  healthPaths:
                    type: array
                    maxItems: 50
                    items: {type: string, maxLength: 256, pattern: '^/[^?\s]*$'}
                  healthUserAgents:
                    type: array
                    maxItems: 50
                    items: {type: string, minLength: 1, maxLength: 128}
          status:
            type: object
            properties:
              phase:
                type: string
                enum: [Awake, Stopping, Asleep, Waking]
              since: {type: string, format: date-time}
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
                    status:
                      type: string
                      enum: ['True', 'False', Unknown]
                    reason: {type: string}
                    message: {type: string}
                    lastTransitionTime: {type: string, format: date-time}
              workloads:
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
                    stage: {type: integer}
                    state:
                      type: string
                      enum: [Running, Stopped, Started]
                    scaler: {type: string}
              routes:
                type: array
                items:
                  type: object
                  required: [service, port]
                  properties:
                    service: {type: string}
                    name: {type: string}
                    protocol: {type: string}
                    port: {type: integer}
                    scrape: {type: boolean}
              timer:
                type: object
                properties:
                  at: {type: string, format: date-time}
                  cause: {type: string}
                  revision: {type: string}
              pause:
                type: object
                properties:
                  until: {type: string, format: date-time}
                  reason: {type: string}
                  message: {type: string}
                  manager: {type: string}
                  generation: {type: integer, format: int64}
              request: {type: string}
              touch: {type: string}
              schedule:
                type: object
                properties:
                  state: {type: string}
                  nextChange: {type: string, format: date-time}
                  nextState: {type: string}
              deletion:
                type: object
                properties:
                  since: {type: string, format: date-time}
                  asOf: {type: string, format: date-time}
                  unusedSeconds: {type: integer, format: int64}
                  revision: {type: string}
                  dueSeconds: {type: integer, format: int64}
                  deleteAt: {type: string, format: date-time}
              saved:
                type: object
                properties:
                  sleeps: {type: integer}
                  hours: {type: number}
                  cpuHours: {type: number}
                  memoryGiBHours: {type: number}
                  asOf: {type: string, format: date-time}
                  cpus: {type: number}
                  memoryGiB: {type: number}
              wouldHaveSaved:
                type: object
                properties:
                  sleeps: {type: integer}
                  hours: {type: number}
                  cpuHours: {type: number}
                  memoryGiBHours: {type: number}
                  asOf: {type: string, format: date-time}
                  cpus: {type: number}
                  memoryGiB: {type: number}
