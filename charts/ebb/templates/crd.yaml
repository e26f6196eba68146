{{- /* Not in crds/, which helm upgrade leaves alone. */ -}}
{{- $name := "^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$" -}}
{{- $duration := include "ebb.schema.duration" . -}}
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
                      group: {type: string, default: apps, maxLength: 253, pattern: '^$|{{ $name }}'}
                      kind: {type: string, maxLength: 63, pattern: '^[A-Z][A-Za-z0-9]*$'}
                      name: {type: string, maxLength: 253, pattern: '{{ $name }}'}
                selector:
                  description: Workloads by their own labels. An empty selector is the whole namespace.
                  {{- include "ebb.schema.selector" . | nindent 18 }}
                idleAfter:
                  description: How long they must go without use from outside, such as 30s, 15m, 1h30m or 7d.
                  {{- $duration | nindent 18 }}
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
                          - rule: self.matches('^{{ include "ebb.schema.cron" . }}$')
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
                  {{- $duration | nindent 18 }}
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
                      {{- $duration | nindent 22 }}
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
                  items: {type: string, maxLength: 253, pattern: '{{ $name }}'}
                startOrder:
                  description: Names of workloads that start one after another, before the rest. Default as the map shows.
                  type: array
                  maxItems: 200
                  x-kubernetes-list-type: set
                  items: {type: string, maxLength: 253, pattern: '{{ $name }}'}
                dependsOn:
                  description: Rules that wake before this one, and stay awake as long as it does.
                  type: array
                  maxItems: 20
                  items:
                    type: object
                    required: [name]
                    properties:
                      namespace: {type: string, maxLength: 63, pattern: '{{ $name }}'}
                      name: {type: string, maxLength: 253, pattern: '{{ $name }}'}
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
                      {{- $duration | nindent 22 }}
                    settleFor:
                      description: How long routes get to take in the waker before pods are stopped. Default 2s.
                      {{- $duration | nindent 22 }}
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
                  {{- include "ebb.schema.conditions" . | nindent 18 }}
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
