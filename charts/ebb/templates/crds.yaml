{{- /* Made by scripts/generate from the records in api. Not in crds/, which helm upgrade leaves alone. */}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: autostoppingrules.ebb.dev
  labels:
    app.kubernetes.io/name: ebb
    app.kubernetes.io/component: controller
  annotations:
    helm.sh/resource-policy: keep
spec:
  group: ebb.dev
  scope: Namespaced
  names:
    kind: AutoStoppingRule
    listKind: AutoStoppingRuleList
    plural: autostoppingrules
    singular: autostoppingrule
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Idle after
          type: string
          jsonPath: ".spec.idleAfter"
        - name: Mode
          type: string
          jsonPath: ".spec.mode"
        - name: Phase
          type: string
          jsonPath: ".status.phase"
        - name: Reason
          type: string
          jsonPath: ".status.reason"
        - name: Hours slept
          type: string
          jsonPath: ".status.saved.hours"
        - name: Age
          type: date
          jsonPath: ".metadata.creationTimestamp"
        - name: Next change
          type: string
          jsonPath: ".status.schedule.nextChange"
          priority: 1
        - name: Delete at
          type: string
          jsonPath: ".status.deletion.deleteAt"
          priority: 1
        - name: Message
          type: string
          jsonPath: ".status.message"
          priority: 1
      schema:
        openAPIV3Schema:
          description: Which workloads of this namespace to stop together while nobody uses them.
          type: object
          required:
            - spec
          properties:
            spec:
              properties:
                allowDependants:
                  description: Other namespaces whose rules may depend on this one. A name may end in *.
                  items:
                    maxLength: 64
                    minLength: 1
                    pattern: "^[a-z0-9-]*\\*?$"
                    type: string
                  maxItems: 100
                  type: array
                deleteAfter:
                  description: "After how long without use the whole namespace is deleted, if it and the cluster opt in."
                  maxLength: 64
                  type: string
                  x-kubernetes-validations:
                    - message: "must be a duration above zero, such as 30s, 15m, 1h30m or 7d"
                      rule: "self.matches('^([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,7}m)?([0-9]{1,8}s)?([0-9]{1,9}ms)?$') && self.matches('[1-9]')"
                dependsOn:
                  description: "Rules that wake before this one, and stay awake as long as it does."
                  items:
                    properties:
                      name:
                        maxLength: 253
                        pattern: "^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$"
                        type: string
                      namespace:
                        maxLength: 63
                        pattern: "^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$"
                        type: string
                    required:
                      - name
                    type: object
                  maxItems: 20
                  type: array
                detection:
                  description: "What sees use. Kernel, the default, is the agents. Proxy keeps the waker in the Ingress's path."
                  enum:
                    - Kernel
                    - Proxy
                  type: string
                idleAfter:
                  description: "How long they must go without use from outside, such as 15m or 1h30m. It must be shorter than the chart's retention. Only a rule with schedules may leave it out."
                  maxLength: 64
                  type: string
                  x-kubernetes-validations:
                    - message: "must be a duration above zero, such as 30s, 15m, 1h30m or 7d"
                      rule: "self.matches('^([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,7}m)?([0-9]{1,8}s)?([0-9]{1,9}ms)?$') && self.matches('[1-9]')"
                ignore:
                  description: "Traffic to or from them that is not use, and wakes nothing. All fields of an item must match."
                  items:
                    properties:
                      from:
                        description: "The caller: NAMESPACE/WORKLOAD, in which either may be *, or an address range."
                        maxLength: 320
                        pattern: "^((\\*|[a-z0-9-]+)/(\\*|[a-z0-9.-]+)|[0-9a-fA-F:.]*[:.][0-9a-fA-F:.]*(/[0-9]{1,3})?)$"
                        type: string
                      port:
                        description: "The server's own port, and not its Service's."
                        format: int32
                        maximum: 65535.0
                        minimum: 1.0
                        type: integer
                      to:
                        description: "What is called, in the same form or, with DNS names, as a hostname that may start with *."
                        maxLength: 320
                        pattern: "^((\\*|[a-z0-9-]+)/(\\*|[a-z0-9.-]+)|[0-9a-fA-F:.]*[:.][0-9a-fA-F:.]*(/[0-9]{1,3})?|(\\*|[a-z0-9_-]+)\\.[a-z0-9._-]*[a-z])$"
                        type: string
                    type: object
                    x-kubernetes-validations:
                      - message: "must have from, to or port"
                        rule: has(self.from) || has(self.to) || has(self.port)
                  maxItems: 100
                  type: array
                keepAwake:
                  description: What keeps them awake besides calls.
                  properties:
                    clockwork:
                      description: "Whether traffic of a steady period and size, such as an uptime check's or a ping's, keeps them awake. Default true."
                      type: boolean
                    cpu:
                      description: Whether CPU well above a container's quiet level keeps them awake. Default true.
                      type: boolean
                    openConnections:
                      description: Whether an open TCP connection from outside keeps them awake. Default true.
                      type: boolean
                    silentFor:
                      description: How long such a connection may be silent and still count. Default 1h.
                      maxLength: 64
                      type: string
                      x-kubernetes-validations:
                        - message: "must be a duration above zero, such as 30s, 15m, 1h30m or 7d"
                          rule: "self.matches('^([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,7}m)?([0-9]{1,8}s)?([0-9]{1,9}ms)?$') && self.matches('[1-9]')"
                    workers:
                      description: "Whether a worker's calls keep them awake, and a consumer of a queue is left running. Default true."
                      type: boolean
                  type: object
                mode:
                  default: DryRun
                  description: "Enforce stops them. DryRun only writes the Events WouldStop and WouldWake, and status.wouldHaveSaved."
                  enum:
                    - DryRun
                    - Enforce
                  type: string
                schedules:
                  description: "Windows in which they sleep, whatever the timer says."
                  items:
                    properties:
                      force:
                        description: "Whether callers are turned away. If not, a call wakes them."
                        type: boolean
                      sleep:
                        description: "When the window opens, such as \"0 20 * * 1-5\"."
                        maxLength: 128
                        type: string
                        x-kubernetes-validations:
                          - message: "must be a cron time of five fields: minute (0-59), hour (0-23), day (1-31), month (1-12 or JAN-DEC) and weekday (0-7 or SUN-SAT)"
                            rule: "self.matches('^([*]|[0-5]?[0-9])([-,]([0-5]?[0-9])|/[0-9]+)* +([*]|[01]?[0-9]|2[0-3])([-,]([01]?[0-9]|2[0-3])|/[0-9]+)* +([*]|0?[1-9]|[12][0-9]|3[01])([-,](0?[1-9]|[12][0-9]|3[01])|/[0-9]+)* +([*]|0?[1-9]|1[0-2]|[A-Za-z]{3})([-,](0?[1-9]|1[0-2]|[A-Za-z]{3})|/[0-9]+)* +([*]|[0-7]|[A-Za-z]{3})([-,]([0-7]|[A-Za-z]{3})|/[0-9]+)*$')"
                      timeZone:
                        description: "An IANA name, such as Europe/Berlin or UTC."
                        maxLength: 64
                        minLength: 1
                        type: string
                        x-kubernetes-validations:
                          - message: "must be an IANA time zone, such as Europe/Berlin"
                            rule: timestamp('2026-01-01T00:00:00Z').getHours(self) >= 0
                      wake:
                        description: "When it closes, and they wake."
                        maxLength: 128
                        type: string
                        x-kubernetes-validations:
                          - message: "must be a cron time of five fields: minute (0-59), hour (0-23), day (1-31), month (1-12 or JAN-DEC) and weekday (0-7 or SUN-SAT)"
                            rule: "self.matches('^([*]|[0-5]?[0-9])([-,]([0-5]?[0-9])|/[0-9]+)* +([*]|[01]?[0-9]|2[0-3])([-,]([01]?[0-9]|2[0-3])|/[0-9]+)* +([*]|0?[1-9]|[12][0-9]|3[01])([-,](0?[1-9]|[12][0-9]|3[01])|/[0-9]+)* +([*]|0?[1-9]|1[0-2]|[A-Za-z]{3})([-,](0?[1-9]|1[0-2]|[A-Za-z]{3})|/[0-9]+)* +([*]|[0-7]|[A-Za-z]{3})([-,]([0-7]|[A-Za-z]{3})|/[0-9]+)*$')"
                    required:
                      - sleep
                      - timeZone
                      - wake
                    type: object
                  maxItems: 10
                  minItems: 1
                  type: array
                selector:
                  description: "Deployments and StatefulSets by their own labels, except those that an operator controls. An empty selector is the whole namespace."
                  properties:
                    matchExpressions:
                      items:
                        properties:
                          key:
                            type: string
                          operator:
                            enum:
                              - DoesNotExist
                              - Exists
                              - In
                              - NotIn
                            type: string
                          values:
                            items:
                              type: string
                            type: array
                        required:
                          - key
                          - operator
                        type: object
                        x-kubernetes-validations:
                          - message: "In and NotIn need values, and the other operators take none"
                            rule: "(self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)"
                      maxItems: 20
                      type: array
                    matchLabels:
                      additionalProperties:
                        type: string
                      type: object
                  type: object
                startOrder:
                  description: "Names of workloads that start one after another, before the rest. By default, what is called starts before its callers."
                  items:
                    maxLength: 253
                    pattern: "^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$"
                    type: string
                  maxItems: 200
                  type: array
                  x-kubernetes-list-type: set
                stopAnyway:
                  description: "Names of workloads to stop although that loses their data, or leaves their queue or a caller unanswered."
                  items:
                    maxLength: 253
                    pattern: "^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$"
                    type: string
                  maxItems: 200
                  type: array
                  x-kubernetes-list-type: set
                suspendCronJobs:
                  description: Whether the CronJobs that the selector matches are suspended during sleep. A wake starts none of the runs that they missed.
                  type: boolean
                wakeEvery:
                  description: "How long they sleep at most. They then wake, as to drain a queue, and stop again when they are idle."
                  maxLength: 64
                  type: string
                  x-kubernetes-validations:
                    - message: "must be a duration above zero, such as 30s, 15m, 1h30m or 7d"
                      rule: "self.matches('^([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,7}m)?([0-9]{1,8}s)?([0-9]{1,9}ms)?$') && self.matches('[1-9]')"
                waker:
                  description: How callers are met during sleep.
                  properties:
                    healthPaths:
                      description: "Paths of health checks. During sleep, their GET or HEAD is answered and wakes nothing."
                      items:
                        maxLength: 256
                        pattern: "^/[^?\\s]*$"
                        type: string
                      maxItems: 50
                      type: array
                    healthUserAgents:
                      description: "Parts of the user agents of health checks, in any case. They add to those of common load balancers, collectors, uptime monitors and link previewers."
                      items:
                        maxLength: 128
                        minLength: 1
                        type: string
                      maxItems: 50
                      type: array
                    hidePage:
                      description: "Whether a browser is held like any other caller, and gets no progress page."
                      type: boolean
                    holdFor:
                      description: "How long a connection may be held. Default 5m, at most 1h."
                      maxLength: 64
                      type: string
                      x-kubernetes-validations:
                        - message: "must be a duration above zero, such as 30s, 15m, 1h30m or 7d"
                          rule: "self.matches('^([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,7}m)?([0-9]{1,8}s)?([0-9]{1,9}ms)?$') && self.matches('[1-9]')"
                    maxHeld:
                      description: "How many connections may be held at once. Default 1000, at most 2000."
                      format: int32
                      maximum: 2000.0
                      minimum: 1.0
                      type: integer
                    settleFor:
                      description: How long routes get to take in the waker before pods are stopped. Default 2s. Raise it for a load balancer that registers pods itself.
                      maxLength: 64
                      type: string
                      x-kubernetes-validations:
                        - message: "must be a duration above zero, such as 30s, 15m, 1h30m or 7d"
                          rule: "self.matches('^([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,7}m)?([0-9]{1,8}s)?([0-9]{1,9}ms)?$') && self.matches('[1-9]')"
                    webSocketsWake:
                      description: "Whether a request for a WebSocket wakes them. If not, a forgotten tab gets a 503. Default true."
                      type: boolean
                  type: object
                workloads:
                  description: "Deployments, StatefulSets, CronJobs, or anything with a scale subresource, by name. A custom kind must be in the chart's rbac.ownerKinds."
                  items:
                    properties:
                      group:
                        default: apps
                        maxLength: 253
                        pattern: "^$|^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$"
                        type: string
                      kind:
                        maxLength: 63
                        pattern: "^[A-Z][A-Za-z0-9]*$"
                        type: string
                      name:
                        maxLength: 253
                        pattern: "^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$"
                        type: string
                    required:
                      - kind
                      - name
                    type: object
                  maxItems: 200
                  minItems: 1
                  type: array
                  x-kubernetes-list-map-keys:
                    - group
                    - kind
                    - name
                  x-kubernetes-list-type: map
              type: object
              x-kubernetes-validations:
                - message: "must have workloads or a selector; for the whole namespace, write selector: {}"
                  rule: has(self.workloads) || has(self.selector)
                - message: "must have idleAfter, or schedules"
                  rule: has(self.idleAfter) || has(self.schedules)
                - message: "with detection: Proxy, must name one workload and have no selector"
                  rule: "self.?detection.orValue(\"\") != \"Proxy\" || (size(self.?workloads.orValue([])) == 1 && !has(self.selector))"
            status:
              properties:
                blockers:
                  description: "Each reason why it could not be woken whole, and so is not stopped."
                  items:
                    properties:
                      message:
                        type: string
                      reason:
                        type: string
                    type: object
                  type: array
                conditions:
                  items:
                    properties:
                      lastTransitionTime:
                        format: date-time
                        type: string
                      message:
                        type: string
                      reason:
                        type: string
                      status:
                        enum:
                          - "False"
                          - "True"
                          - Unknown
                        type: string
                      type:
                        type: string
                    required:
                      - lastTransitionTime
                      - reason
                      - status
                      - type
                    type: object
                  type: array
                  x-kubernetes-list-map-keys:
                    - type
                  x-kubernetes-list-type: map
                deletion:
                  description: The disuse that has been counted toward deleteAfter.
                  properties:
                    asOf:
                      format: date-time
                      type: string
                    deleteAt:
                      description: The earliest time. Present once there has been a warning.
                      format: date-time
                      type: string
                    dueSeconds:
                      description: How much it takes. Present once there has been a warning.
                      format: int64
                      type: integer
                    revision:
                      description: A digest of the workloads' templates.
                      type: string
                    since:
                      format: date-time
                      type: string
                    unusedSeconds:
                      format: int64
                      type: integer
                  type: object
                leftRunning:
                  description: "What the rule covers, but can't stop safely."
                  items:
                    properties:
                      group:
                        type: string
                      kind:
                        type: string
                      message:
                        type: string
                      name:
                        type: string
                      reason:
                        type: string
                    required:
                      - kind
                      - name
                    type: object
                  type: array
                message:
                  type: string
                observedGeneration:
                  format: int64
                  type: integer
                pause:
                  description: Why no stop is tried for a while.
                  properties:
                    generation:
                      format: int64
                      type: integer
                    manager:
                      description: Who scaled it up during its last sleep.
                      type: string
                    message:
                      type: string
                    reason:
                      type: string
                    until:
                      format: date-time
                      type: string
                  type: object
                phase:
                  enum:
                    - Asleep
                    - Awake
                    - Stopping
                    - Waking
                  type: string
                reason:
                  description: Why it is in this phase.
                  type: string
                request:
                  description: The last value of the annotation ebb.dev/request that was acted on.
                  type: string
                routes:
                  description: The Service ports that lead to the waker.
                  items:
                    properties:
                      held:
                        description: New pods are kept out of the Service until they take connections.
                        type: boolean
                      name:
                        type: string
                      port:
                        description: The waker's.
                        format: int32
                        type: integer
                      portName:
                        description: "The name under which the waker's pod declares its port, if it must."
                        type: string
                      protocol:
                        type: string
                      scrape:
                        type: boolean
                      service:
                        type: string
                      waker:
                        description: The Deployment that stands in for the Service.
                        type: string
                    required:
                      - port
                      - service
                    type: object
                  type: array
                saved:
                  description: "What its sleeps have added up to until asOf. From then on, cpus and memoryGiB are free."
                  properties:
                    asOf:
                      description: Present only during a sleep.
                      format: date-time
                      type: string
                    cpuHours:
                      type: number
                    cpus:
                      type: number
                    hours:
                      type: number
                    memoryGiB:
                      type: number
                    memoryGiBHours:
                      type: number
                    sleeps:
                      format: int64
                      type: integer
                  type: object
                schedule:
                  properties:
                    nextChange:
                      format: date-time
                      type: string
                    nextState:
                      type: string
                    state:
                      description: "Awake outside its windows, and else Asleep or Forced."
                      type: string
                  type: object
                since:
                  description: When the phase began. Absent if no controller has acted on the rule.
                  format: date-time
                  type: string
                timer:
                  description: "What last restarted the timer, other than use."
                  properties:
                    at:
                      format: date-time
                      type: string
                    cause:
                      type: string
                    revision:
                      description: A digest of the workloads' templates.
                      type: string
                  type: object
                touch:
                  description: The last value of the annotation ebb.dev/last-touch that was acted on.
                  type: string
                waivedKeepAwake:
                  description: The keep-awake that ends once a requested sleep has begun.
                  format: date-time
                  type: string
                wakes:
                  description: "What ended its last five stops or sleeps, the latest first."
                  items:
                    properties:
                      at:
                        format: date-time
                        type: string
                      call:
                        description: Absent unless a call did.
                        properties:
                          caller:
                            type: string
                          method:
                            type: string
                          path:
                            description: Without the query.
                            type: string
                          userAgent:
                            type: string
                          webSocket:
                            type: boolean
                        type: object
                      cure:
                        description: The line of the spec with which that call would wake nothing. A list adds to the spec's.
                        type: string
                      generation:
                        format: int64
                        type: integer
                      inARow:
                        description: "How many calls in a row, up to this one, have come within moments of a stop by the timer."
                        format: int32
                        type: integer
                      message:
                        type: string
                      reason:
                        type: string
                    required:
                      - at
                    type: object
                  type: array
                workloads:
                  description: "What the rule covers and, unless it is awake, what a wake restores."
                  items:
                    properties:
                      apiVersion:
                        type: string
                      footprint:
                        description: "What its pods requested together, and where they ran."
                        properties:
                          cpus:
                            type: number
                          gpus:
                            type: number
                          memoryGiB:
                            type: number
                          pool:
                            type: string
                        type: object
                      kind:
                        type: string
                      name:
                        type: string
                      podLabels:
                        additionalProperties:
                          type: string
                        description: Those that its pods had.
                        type: object
                      replicas:
                        description: What a wake restores. A CronJob has 1 unless it was suspended already.
                        format: int32
                        minimum: 0.0
                        type: integer
                      resource:
                        type: string
                      scaler:
                        description: "The KEDA ScaledObject that is paused, as it would keep a replica."
                        type: string
                      stage:
                        description: Lower stages start first.
                        format: int32
                        type: integer
                      state:
                        enum:
                          - Running
                          - Started
                          - Stopped
                        type: string
                    required:
                      - apiVersion
                      - kind
                      - name
                      - resource
                    type: object
                  type: array
                wouldHaveSaved:
                  description: The same for the sleeps that DryRun left out.
                  properties:
                    asOf:
                      description: Present only during a sleep.
                      format: date-time
                      type: string
                    cpuHours:
                      type: number
                    cpus:
                      type: number
                    hours:
                      type: number
                    memoryGiB:
                      type: number
                    memoryGiBHours:
                      type: number
                    sleeps:
                      format: int64
                      type: integer
                  type: object
              type: object
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: autostoppingpolicies.ebb.dev
  labels:
    app.kubernetes.io/name: ebb
    app.kubernetes.io/component: controller
  annotations:
    helm.sh/resource-policy: keep
spec:
  group: ebb.dev
  scope: Cluster
  names:
    kind: AutoStoppingPolicy
    listKind: AutoStoppingPolicyList
    plural: autostoppingpolicies
    singular: autostoppingpolicy
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Idle after
          type: string
          jsonPath: ".spec.template.idleAfter"
        - name: Mode
          type: string
          jsonPath: ".spec.template.mode"
        - name: Asleep
          type: integer
          jsonPath: ".status.asleep.count"
        - name: Awake
          type: integer
          jsonPath: ".status.awake.count"
        - name: Blocked
          type: integer
          jsonPath: ".status.blocked.count"
        - name: Skipped
          type: integer
          jsonPath: ".status.skipped.count"
        - name: Ready
          type: string
          jsonPath: ".status.conditions[0].status"
        - name: Age
          type: date
          jsonPath: ".metadata.creationTimestamp"
        - name: Hours slept
          type: string
          jsonPath: ".status.saved.hours"
          priority: 1
        - name: Would have slept
          type: string
          jsonPath: ".status.wouldHaveSaved.hours"
          priority: 1
      schema:
        openAPIV3Schema:
          description: "Makes an AutoStoppingRule in each namespace that it selects, now and later."
          type: object
          required:
            - spec
          properties:
            spec:
              properties:
                namespaceSelector:
                  description: "Namespaces by their labels. With namespaces too, both must match."
                  properties:
                    matchExpressions:
                      items:
                        properties:
                          key:
                            type: string
                          operator:
                            enum:
                              - DoesNotExist
                              - Exists
                              - In
                              - NotIn
                            type: string
                          values:
                            items:
                              type: string
                            type: array
                        required:
                          - key
                          - operator
                        type: object
                        x-kubernetes-validations:
                          - message: "In and NotIn need values, and the other operators take none"
                            rule: "(self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)"
                      maxItems: 20
                      type: array
                    matchLabels:
                      additionalProperties:
                        type: string
                      type: object
                  type: object
                namespaces:
                  description: The namespaces that get a rule. A name may end in *. A system namespace never gets one.
                  items:
                    maxLength: 64
                    minLength: 1
                    pattern: "^[a-z0-9-]*\\*?$"
                    type: string
                  maxItems: 100
                  minItems: 1
                  type: array
                template:
                  description: "The spec of each rule, with the fields of an AutoStoppingRule's."
                  properties:
                    allowDependants:
                      description: Other namespaces whose rules may depend on this one. A name may end in *.
                      items:
                        maxLength: 64
                        minLength: 1
                        pattern: "^[a-z0-9-]*\\*?$"
                        type: string
                      maxItems: 100
                      type: array
                    deleteAfter:
                      description: "After how long without use the whole namespace is deleted, if it and the cluster opt in."
                      maxLength: 64
                      type: string
                      x-kubernetes-validations:
                        - message: "must be a duration above zero, such as 30s, 15m, 1h30m or 7d"
                          rule: "self.matches('^([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,7}m)?([0-9]{1,8}s)?([0-9]{1,9}ms)?$') && self.matches('[1-9]')"
                    dependsOn:
                      description: "Rules that wake before this one, and stay awake as long as it does."
                      items:
                        properties:
                          name:
                            maxLength: 253
                            pattern: "^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$"
                            type: string
                          namespace:
                            maxLength: 63
                            pattern: "^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$"
                            type: string
                        required:
                          - name
                        type: object
                      maxItems: 20
                      type: array
                    detection:
                      description: "What sees use. Kernel, the default, is the agents. Proxy keeps the waker in the Ingress's path."
                      enum:
                        - Kernel
                        - Proxy
                      type: string
                    idleAfter:
                      description: "How long they must go without use from outside, such as 15m or 1h30m. It must be shorter than the chart's retention. Only a rule with schedules may leave it out."
                      maxLength: 64
                      type: string
                      x-kubernetes-validations:
                        - message: "must be a duration above zero, such as 30s, 15m, 1h30m or 7d"
                          rule: "self.matches('^([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,7}m)?([0-9]{1,8}s)?([0-9]{1,9}ms)?$') && self.matches('[1-9]')"
                    ignore:
                      description: "Traffic to or from them that is not use, and wakes nothing. All fields of an item must match."
                      items:
                        properties:
                          from:
                            description: "The caller: NAMESPACE/WORKLOAD, in which either may be *, or an address range."
                            maxLength: 320
                            pattern: "^((\\*|[a-z0-9-]+)/(\\*|[a-z0-9.-]+)|[0-9a-fA-F:.]*[:.][0-9a-fA-F:.]*(/[0-9]{1,3})?)$"
                            type: string
                          port:
                            description: "The server's own port, and not its Service's."
                            format: int32
                            maximum: 65535.0
                            minimum: 1.0
                            type: integer
                          to:
                            description: "What is called, in the same form or, with DNS names, as a hostname that may start with *."
                            maxLength: 320
                            pattern: "^((\\*|[a-z0-9-]+)/(\\*|[a-z0-9.-]+)|[0-9a-fA-F:.]*[:.][0-9a-fA-F:.]*(/[0-9]{1,3})?|(\\*|[a-z0-9_-]+)\\.[a-z0-9._-]*[a-z])$"
                            type: string
                        type: object
                        x-kubernetes-validations:
                          - message: "must have from, to or port"
                            rule: has(self.from) || has(self.to) || has(self.port)
                      maxItems: 100
                      type: array
                    keepAwake:
                      description: What keeps them awake besides calls.
                      properties:
                        clockwork:
                          description: "Whether traffic of a steady period and size, such as an uptime check's or a ping's, keeps them awake. Default true."
                          type: boolean
                        cpu:
                          description: Whether CPU well above a container's quiet level keeps them awake. Default true.
                          type: boolean
                        openConnections:
                          description: Whether an open TCP connection from outside keeps them awake. Default true.
                          type: boolean
                        silentFor:
                          description: How long such a connection may be silent and still count. Default 1h.
                          maxLength: 64
                          type: string
                          x-kubernetes-validations:
                            - message: "must be a duration above zero, such as 30s, 15m, 1h30m or 7d"
                              rule: "self.matches('^([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,7}m)?([0-9]{1,8}s)?([0-9]{1,9}ms)?$') && self.matches('[1-9]')"
                        workers:
                          description: "Whether a worker's calls keep them awake, and a consumer of a queue is left running. Default true."
                          type: boolean
                      type: object
                    mode:
                      default: DryRun
                      description: "Enforce stops them. DryRun only writes the Events WouldStop and WouldWake, and status.wouldHaveSaved."
                      enum:
                        - DryRun
                        - Enforce
                      type: string
                    schedules:
                      description: "Windows in which they sleep, whatever the timer says."
                      items:
                        properties:
                          force:
                            description: "Whether callers are turned away. If not, a call wakes them."
                            type: boolean
                          sleep:
                            description: "When the window opens, such as \"0 20 * * 1-5\"."
                            maxLength: 128
                            type: string
                            x-kubernetes-validations:
                              - message: "must be a cron time of five fields: minute (0-59), hour (0-23), day (1-31), month (1-12 or JAN-DEC) and weekday (0-7 or SUN-SAT)"
                                rule: "self.matches('^([*]|[0-5]?[0-9])([-,]([0-5]?[0-9])|/[0-9]+)* +([*]|[01]?[0-9]|2[0-3])([-,]([01]?[0-9]|2[0-3])|/[0-9]+)* +([*]|0?[1-9]|[12][0-9]|3[01])([-,](0?[1-9]|[12][0-9]|3[01])|/[0-9]+)* +([*]|0?[1-9]|1[0-2]|[A-Za-z]{3})([-,](0?[1-9]|1[0-2]|[A-Za-z]{3})|/[0-9]+)* +([*]|[0-7]|[A-Za-z]{3})([-,]([0-7]|[A-Za-z]{3})|/[0-9]+)*$')"
                          timeZone:
                            description: "An IANA name, such as Europe/Berlin or UTC."
                            maxLength: 64
                            minLength: 1
                            type: string
                            x-kubernetes-validations:
                              - message: "must be an IANA time zone, such as Europe/Berlin"
                                rule: timestamp('2026-01-01T00:00:00Z').getHours(self) >= 0
                          wake:
                            description: "When it closes, and they wake."
                            maxLength: 128
                            type: string
                            x-kubernetes-validations:
                              - message: "must be a cron time of five fields: minute (0-59), hour (0-23), day (1-31), month (1-12 or JAN-DEC) and weekday (0-7 or SUN-SAT)"
                                rule: "self.matches('^([*]|[0-5]?[0-9])([-,]([0-5]?[0-9])|/[0-9]+)* +([*]|[01]?[0-9]|2[0-3])([-,]([01]?[0-9]|2[0-3])|/[0-9]+)* +([*]|0?[1-9]|[12][0-9]|3[01])([-,](0?[1-9]|[12][0-9]|3[01])|/[0-9]+)* +([*]|0?[1-9]|1[0-2]|[A-Za-z]{3})([-,](0?[1-9]|1[0-2]|[A-Za-z]{3})|/[0-9]+)* +([*]|[0-7]|[A-Za-z]{3})([-,]([0-7]|[A-Za-z]{3})|/[0-9]+)*$')"
                        required:
                          - sleep
                          - timeZone
                          - wake
                        type: object
                      maxItems: 10
                      minItems: 1
                      type: array
                    selector:
                      description: "Deployments and StatefulSets by their own labels, except those that an operator controls. An empty selector is the whole namespace."
                      properties:
                        matchExpressions:
                          items:
                            properties:
                              key:
                                type: string
                              operator:
                                enum:
                                  - DoesNotExist
                                  - Exists
                                  - In
                                  - NotIn
                                type: string
                              values:
                                items:
                                  type: string
                                type: array
                            required:
                              - key
                              - operator
                            type: object
                            x-kubernetes-validations:
                              - message: "In and NotIn need values, and the other operators take none"
                                rule: "(self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)"
                          maxItems: 20
                          type: array
                        matchLabels:
                          additionalProperties:
                            type: string
                          type: object
                      type: object
                    startOrder:
                      description: "Names of workloads that start one after another, before the rest. By default, what is called starts before its callers."
                      items:
                        maxLength: 253
                        pattern: "^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$"
                        type: string
                      maxItems: 200
                      type: array
                      x-kubernetes-list-type: set
                    stopAnyway:
                      description: "Names of workloads to stop although that loses their data, or leaves their queue or a caller unanswered."
                      items:
                        maxLength: 253
                        pattern: "^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$"
                        type: string
                      maxItems: 200
                      type: array
                      x-kubernetes-list-type: set
                    suspendCronJobs:
                      description: Whether the CronJobs that the selector matches are suspended during sleep. A wake starts none of the runs that they missed.
                      type: boolean
                    wakeEvery:
                      description: "How long they sleep at most. They then wake, as to drain a queue, and stop again when they are idle."
                      maxLength: 64
                      type: string
                      x-kubernetes-validations:
                        - message: "must be a duration above zero, such as 30s, 15m, 1h30m or 7d"
                          rule: "self.matches('^([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,7}m)?([0-9]{1,8}s)?([0-9]{1,9}ms)?$') && self.matches('[1-9]')"
                    waker:
                      description: How callers are met during sleep.
                      properties:
                        healthPaths:
                          description: "Paths of health checks. During sleep, their GET or HEAD is answered and wakes nothing."
                          items:
                            maxLength: 256
                            pattern: "^/[^?\\s]*$"
                            type: string
                          maxItems: 50
                          type: array
                        healthUserAgents:
                          description: "Parts of the user agents of health checks, in any case. They add to those of common load balancers, collectors, uptime monitors and link previewers."
                          items:
                            maxLength: 128
                            minLength: 1
                            type: string
                          maxItems: 50
                          type: array
                        hidePage:
                          description: "Whether a browser is held like any other caller, and gets no progress page."
                          type: boolean
                        holdFor:
                          description: "How long a connection may be held. Default 5m, at most 1h."
                          maxLength: 64
                          type: string
                          x-kubernetes-validations:
                            - message: "must be a duration above zero, such as 30s, 15m, 1h30m or 7d"
                              rule: "self.matches('^([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,7}m)?([0-9]{1,8}s)?([0-9]{1,9}ms)?$') && self.matches('[1-9]')"
                        maxHeld:
                          description: "How many connections may be held at once. Default 1000, at most 2000."
                          format: int32
                          maximum: 2000.0
                          minimum: 1.0
                          type: integer
                        settleFor:
                          description: How long routes get to take in the waker before pods are stopped. Default 2s. Raise it for a load balancer that registers pods itself.
                          maxLength: 64
                          type: string
                          x-kubernetes-validations:
                            - message: "must be a duration above zero, such as 30s, 15m, 1h30m or 7d"
                              rule: "self.matches('^([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,7}m)?([0-9]{1,8}s)?([0-9]{1,9}ms)?$') && self.matches('[1-9]')"
                        webSocketsWake:
                          description: "Whether a request for a WebSocket wakes them. If not, a forgotten tab gets a 503. Default true."
                          type: boolean
                      type: object
                    workloads:
                      description: "Deployments, StatefulSets, CronJobs, or anything with a scale subresource, by name. A custom kind must be in the chart's rbac.ownerKinds."
                      items:
                        properties:
                          group:
                            default: apps
                            maxLength: 253
                            pattern: "^$|^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$"
                            type: string
                          kind:
                            maxLength: 63
                            pattern: "^[A-Z][A-Za-z0-9]*$"
                            type: string
                          name:
                            maxLength: 253
                            pattern: "^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$"
                            type: string
                        required:
                          - kind
                          - name
                        type: object
                      maxItems: 200
                      minItems: 1
                      type: array
                      x-kubernetes-list-map-keys:
                        - group
                        - kind
                        - name
                      x-kubernetes-list-type: map
                  type: object
                  x-kubernetes-validations:
                    - message: "must have workloads or a selector; for the whole namespace, write selector: {}"
                      rule: has(self.workloads) || has(self.selector)
                    - message: "must have idleAfter, or schedules"
                      rule: has(self.idleAfter) || has(self.schedules)
                    - message: "with detection: Proxy, must name one workload and have no selector"
                      rule: "self.?detection.orValue(\"\") != \"Proxy\" || (size(self.?workloads.orValue([])) == 1 && !has(self.selector))"
              required:
                - template
              type: object
              x-kubernetes-validations:
                - message: must have namespaces or a namespaceSelector
                  rule: has(self.namespaces) || has(self.namespaceSelector)
            status:
              properties:
                asOf:
                  description: "When the totals were last brought up to date, which is at each change."
                  format: date-time
                  type: string
                asleep:
                  properties:
                    count:
                      format: int64
                      type: integer
                    namespaces:
                      description: The first 2000.
                      items:
                        type: string
                      type: array
                  type: object
                awake:
                  description: Also those that are stopping or waking.
                  properties:
                    count:
                      format: int64
                      type: integer
                    namespaces:
                      description: The first 2000.
                      items:
                        type: string
                      type: array
                  type: object
                blocked:
                  description: "Those that can't be stopped, or could not be given a rule."
                  properties:
                    count:
                      format: int64
                      type: integer
                    namespaces:
                      description: The first 2000.
                      items:
                        type: string
                      type: array
                  type: object
                causes:
                  description: "Why each is blocked or skipped, for the first 200."
                  items:
                    properties:
                      message:
                        type: string
                      namespace:
                        type: string
                      reason:
                        type: string
                    type: object
                  type: array
                conditions:
                  items:
                    properties:
                      lastTransitionTime:
                        format: date-time
                        type: string
                      message:
                        type: string
                      reason:
                        type: string
                      status:
                        enum:
                          - "False"
                          - "True"
                          - Unknown
                        type: string
                      type:
                        type: string
                    required:
                      - lastTransitionTime
                      - reason
                      - status
                      - type
                    type: object
                  type: array
                  x-kubernetes-list-map-keys:
                    - type
                  x-kubernetes-list-type: map
                observedGeneration:
                  format: int64
                  type: integer
                ofRemovedRules:
                  description: The part of both that is from rules that have gone.
                  properties:
                    saved:
                      properties:
                        cpuHours:
                          type: number
                        cpus:
                          description: What is free from asOf on.
                          type: number
                        hours:
                          type: number
                        memoryGiB:
                          type: number
                        memoryGiBHours:
                          type: number
                        sleeps:
                          format: int64
                          type: integer
                      type: object
                    wouldHaveSaved:
                      properties:
                        cpuHours:
                          type: number
                        cpus:
                          description: What is free from asOf on.
                          type: number
                        hours:
                          type: number
                        memoryGiB:
                          type: number
                        memoryGiBHours:
                          type: number
                        sleeps:
                          format: int64
                          type: integer
                      type: object
                  type: object
                saved:
                  description: "What its rules' sleeps have added up to, also those of rules that have gone."
                  properties:
                    cpuHours:
                      type: number
                    cpus:
                      description: What is free from asOf on.
                      type: number
                    hours:
                      type: number
                    memoryGiB:
                      type: number
                    memoryGiBHours:
                      type: number
                    sleeps:
                      format: int64
                      type: integer
                  type: object
                skipped:
                  description: "Those that it selects, and gives no rule."
                  properties:
                    count:
                      format: int64
                      type: integer
                    namespaces:
                      description: The first 2000.
                      items:
                        type: string
                      type: array
                  type: object
                wouldBeAsleep:
                  description: "Of those that are awake, the ones that only DryRun keeps so."
                  properties:
                    count:
                      format: int64
                      type: integer
                    namespaces:
                      description: The first 2000.
                      items:
                        type: string
                      type: array
                  type: object
                wouldHaveSaved:
                  description: The same for the sleeps that DryRun left out.
                  properties:
                    cpuHours:
                      type: number
                    cpus:
                      description: What is free from asOf on.
                      type: number
                    hours:
                      type: number
                    memoryGiB:
                      type: number
                    memoryGiBHours:
                      type: number
                    sleeps:
                      format: int64
                      type: integer
                  type: object
              type: object
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: workloadscalers.ebb.dev
  labels:
    app.kubernetes.io/name: ebb
    app.kubernetes.io/component: controller
  annotations:
    helm.sh/resource-policy: keep
spec:
  group: ebb.dev
  scope: Namespaced
  names:
    kind: WorkloadScaler
    listKind: WorkloadScalerList
    plural: workloadscalers
    singular: workloadscaler
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Target
          type: string
          jsonPath: ".spec.targetRef.name"
        - name: Mode
          type: string
          jsonPath: ".spec.resources.updatePolicy.updateMode"
        - name: CPU
          type: string
          jsonPath: ".status.recommendation.containers[0].cpu.request"
        - name: Memory
          type: string
          jsonPath: ".status.recommendation.containers[0].memory.request"
        - name: Reason
          type: string
          jsonPath: ".status.reason"
        - name: Age
          type: date
          jsonPath: ".metadata.creationTimestamp"
        - name: Message
          type: string
          jsonPath: ".status.message"
          priority: 1
      schema:
        openAPIV3Schema:
          description: "Sizes one workload's containers from what they use while it is in use, and at start-up."
          type: object
          required:
            - spec
          properties:
            spec:
              properties:
                interval:
                  description: "How often it recommends, and at most how often it makes a change unless the scaler is edited. Default 1d, at least 30s."
                  maxLength: 64
                  type: string
                  x-kubernetes-validations:
                    - message: "must be a duration above zero, such as 30s, 15m, 1h30m or 7d"
                      rule: "self.matches('^([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,7}m)?([0-9]{1,8}s)?([0-9]{1,9}ms)?$') && self.matches('[1-9]')"
                optimize:
                  items:
                    enum:
                      - resource
                    type: string
                  maxItems: 1
                  minItems: 1
                  type: array
                replicas:
                  description: Nothing is changed while the number of pods is outside these. Ebb does not set that number.
                  properties:
                    max:
                      format: int32
                      minimum: 1.0
                      type: integer
                    min:
                      format: int32
                      minimum: 0.0
                      type: integer
                  type: object
                resources:
                  properties:
                    resourcePolicy:
                      properties:
                        containerPolicies:
                          description: "The guardrails of each container, by name. What one lacks is taken from the one named *."
                          items:
                            properties:
                              cpu:
                                properties:
                                  limits:
                                    description: "The same for the limit, with RequestsAndLimits."
                                    properties:
                                      limitRequestRatio:
                                        description: "By default the present ratio, or more if the peak needs it. Only with this does a container that has no limit get one."
                                        maximum: 1000.0
                                        minimum: 1.0
                                        pattern: "^([0-9]+(\\.[0-9]*)?|\\.[0-9]+)$"
                                        x-kubernetes-preserve-unknown-fields: true
                                      max:
                                        minimum: 0.0
                                        pattern: "^([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$"
                                        x-kubernetes-preserve-unknown-fields: true
                                      metricThresholds:
                                        description: "A change is made only if it reaches each that is set. With neither, a request takes 10% and a limit follows its request."
                                        properties:
                                          delta:
                                            minimum: 0.0
                                            pattern: "^([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$"
                                            x-kubernetes-preserve-unknown-fields: true
                                          deltaPercent:
                                            maximum: 10000.0
                                            minimum: 0.0
                                            pattern: "^([0-9]+(\\.[0-9]*)?|\\.[0-9]+)$"
                                            x-kubernetes-preserve-unknown-fields: true
                                        type: object
                                      min:
                                        minimum: 0.0
                                        pattern: "^([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$"
                                        x-kubernetes-preserve-unknown-fields: true
                                    type: object
                                  requests:
                                    description: The bounds of the request. A size outside them is corrected whatever the thresholds.
                                    properties:
                                      max:
                                        minimum: 0.0
                                        pattern: "^([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$"
                                        x-kubernetes-preserve-unknown-fields: true
                                      metricThresholds:
                                        description: "A change is made only if it reaches each that is set. With neither, a request takes 10% and a limit follows its request."
                                        properties:
                                          delta:
                                            minimum: 0.0
                                            pattern: "^([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$"
                                            x-kubernetes-preserve-unknown-fields: true
                                          deltaPercent:
                                            maximum: 10000.0
                                            minimum: 0.0
                                            pattern: "^([0-9]+(\\.[0-9]*)?|\\.[0-9]+)$"
                                            x-kubernetes-preserve-unknown-fields: true
                                        type: object
                                      min:
                                        minimum: 0.0
                                        pattern: "^([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$"
                                        x-kubernetes-preserve-unknown-fields: true
                                    type: object
                                  scalingGoal:
                                    description: How much room is left above what it has used. Default Balanced.
                                    enum:
                                      - Balanced
                                      - Economy
                                      - Safe
                                    type: string
                                  scalingPolicy:
                                    description: "Default RequestsOnly for CPU, and RequestsAndLimits for memory. With the first, a request stays at or below the present limit."
                                    enum:
                                      - RequestsAndLimits
                                      - RequestsOnly
                                    type: string
                                type: object
                              memory:
                                properties:
                                  limits:
                                    description: "The same for the limit, with RequestsAndLimits."
                                    properties:
                                      limitRequestRatio:
                                        description: "By default the present ratio, or more if the peak needs it. Only with this does a container that has no limit get one."
                                        maximum: 1000.0
                                        minimum: 1.0
                                        pattern: "^([0-9]+(\\.[0-9]*)?|\\.[0-9]+)$"
                                        x-kubernetes-preserve-unknown-fields: true
                                      max:
                                        minimum: 0.0
                                        pattern: "^([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$"
                                        x-kubernetes-preserve-unknown-fields: true
                                      metricThresholds:
                                        description: "A change is made only if it reaches each that is set. With neither, a request takes 10% and a limit follows its request."
                                        properties:
                                          delta:
                                            minimum: 0.0
                                            pattern: "^([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$"
                                            x-kubernetes-preserve-unknown-fields: true
                                          deltaPercent:
                                            maximum: 10000.0
                                            minimum: 0.0
                                            pattern: "^([0-9]+(\\.[0-9]*)?|\\.[0-9]+)$"
                                            x-kubernetes-preserve-unknown-fields: true
                                        type: object
                                      min:
                                        minimum: 0.0
                                        pattern: "^([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$"
                                        x-kubernetes-preserve-unknown-fields: true
                                    type: object
                                  requests:
                                    description: The bounds of the request. A size outside them is corrected whatever the thresholds.
                                    properties:
                                      max:
                                        minimum: 0.0
                                        pattern: "^([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$"
                                        x-kubernetes-preserve-unknown-fields: true
                                      metricThresholds:
                                        description: "A change is made only if it reaches each that is set. With neither, a request takes 10% and a limit follows its request."
                                        properties:
                                          delta:
                                            minimum: 0.0
                                            pattern: "^([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$"
                                            x-kubernetes-preserve-unknown-fields: true
                                          deltaPercent:
                                            maximum: 10000.0
                                            minimum: 0.0
                                            pattern: "^([0-9]+(\\.[0-9]*)?|\\.[0-9]+)$"
                                            x-kubernetes-preserve-unknown-fields: true
                                        type: object
                                      min:
                                        minimum: 0.0
                                        pattern: "^([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$"
                                        x-kubernetes-preserve-unknown-fields: true
                                    type: object
                                  scalingGoal:
                                    description: How much room is left above what it has used. Default Balanced.
                                    enum:
                                      - Balanced
                                      - Economy
                                      - Safe
                                    type: string
                                  scalingPolicy:
                                    description: "Default RequestsOnly for CPU, and RequestsAndLimits for memory. With the first, a request stays at or below the present limit."
                                    enum:
                                      - RequestsAndLimits
                                      - RequestsOnly
                                    type: string
                                type: object
                              name:
                                maxLength: 63
                                pattern: "^\\*$|^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$"
                                type: string
                            required:
                              - name
                            type: object
                          maxItems: 50
                          type: array
                          x-kubernetes-list-map-keys:
                            - name
                          x-kubernetes-list-type: map
                      type: object
                    updatePolicy:
                      properties:
                        evictionRequirements:
                          description: "A change is made only if, for each entry, some request of the entry's resources goes that way."
                          items:
                            properties:
                              changeRequirement:
                                enum:
                                  - TargetHigherThanRequests
                                  - TargetLowerThanRequests
                                type: string
                              resources:
                                items:
                                  enum:
                                    - cpu
                                    - memory
                                  type: string
                                maxItems: 2
                                minItems: 1
                                type: array
                            required:
                              - changeRequirement
                              - resources
                            type: object
                          maxItems: 2
                          type: array
                        minReplicas:
                          description: "Nothing is changed while it has pods, but fewer than this. Default 1."
                          format: int32
                          minimum: 1.0
                          type: integer
                        updateMode:
                          description: Preview only recommends. Auto changes the template. InPlaceOrRecreate resizes the pods.
                          enum:
                            - Auto
                            - Disabled
                            - InPlaceOrRecreate
                            - Preview
                          type: string
                      required:
                        - updateMode
                      type: object
                  required:
                    - updatePolicy
                  type: object
                targetRef:
                  description: "A Deployment, StatefulSet, DaemonSet, Job, CronJob or custom kind, in the scaler's namespace and with no controller of its own."
                  properties:
                    apiVersion:
                      maxLength: 253
                      pattern: "^([a-z0-9]([a-z0-9.-]*[a-z0-9])?/)?[a-z0-9]+$"
                      type: string
                    kind:
                      maxLength: 63
                      pattern: "^[A-Z][A-Za-z0-9]*$"
                      type: string
                    name:
                      maxLength: 253
                      pattern: "^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$"
                      type: string
                    namespace:
                      description: It must be the scaler's own.
                      maxLength: 63
                      type: string
                    podSelector:
                      description: "For a custom kind, its pods or some of them. Default all that it owns."
                      properties:
                        matchExpressions:
                          items:
                            properties:
                              key:
                                type: string
                              operator:
                                enum:
                                  - DoesNotExist
                                  - Exists
                                  - In
                                  - NotIn
                                type: string
                              values:
                                items:
                                  type: string
                                type: array
                            required:
                              - key
                              - operator
                            type: object
                            x-kubernetes-validations:
                              - message: "In and NotIn need values, and the other operators take none"
                                rule: "(self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)"
                          maxItems: 20
                          type: array
                        matchLabels:
                          additionalProperties:
                            type: string
                          type: object
                      type: object
                  required:
                    - apiVersion
                    - kind
                    - name
                  type: object
              required:
                - resources
                - targetRef
              type: object
            status:
              properties:
                applied:
                  description: The last change.
                  properties:
                    at:
                      format: date-time
                      type: string
                    changes:
                      type: string
                    containers:
                      description: What each pod is resized to. Absent after a rollout.
                      items:
                        properties:
                          name:
                            type: string
                          resources:
                            properties:
                              limits:
                                additionalProperties:
                                  type: string
                                type: object
                              requests:
                                additionalProperties:
                                  type: string
                                type: object
                            type: object
                        type: object
                      type: array
                    generation:
                      description: "The scaler's, at that time."
                      format: int64
                      type: integer
                    method:
                      enum:
                        - InPlace
                        - Rollout
                      type: string
                    template:
                      description: A digest of the template's sizes at that time.
                      type: string
                  type: object
                conditions:
                  items:
                    properties:
                      lastTransitionTime:
                        format: date-time
                        type: string
                      message:
                        type: string
                      reason:
                        type: string
                      status:
                        enum:
                          - "False"
                          - "True"
                          - Unknown
                        type: string
                      type:
                        type: string
                    required:
                      - lastTransitionTime
                      - reason
                      - status
                      - type
                    type: object
                  type: array
                  x-kubernetes-list-map-keys:
                    - type
                  x-kubernetes-list-type: map
                defaultsFrom:
                  description: The WorkloadScalerRule that fills in absent fields.
                  type: string
                floors:
                  description: "No size is cut below these, as that was tried and undone."
                  items:
                    properties:
                      name:
                        type: string
                      resources:
                        properties:
                          limits:
                            additionalProperties:
                              type: string
                            type: object
                          requests:
                            additionalProperties:
                              type: string
                            type: object
                        type: object
                    type: object
                  type: array
                message:
                  type: string
                observedGeneration:
                  format: int64
                  type: integer
                original:
                  description: "The sizes before its first change, from which savings are counted."
                  items:
                    properties:
                      name:
                        type: string
                      resources:
                        properties:
                          limits:
                            additionalProperties:
                              type: string
                            type: object
                          requests:
                            additionalProperties:
                              type: string
                            type: object
                        type: object
                    type: object
                  type: array
                reason:
                  type: string
                recommendation:
                  properties:
                    at:
                      format: date-time
                      type: string
                    containers:
                      items:
                        properties:
                          cpu:
                            properties:
                              currentLimit:
                                type: string
                              currentRequest:
                                type: string
                              evidence:
                                type: string
                              limit:
                                type: string
                              request:
                                description: Absent if nothing is recommended.
                                type: string
                            type: object
                          inUse:
                            description: How much of that it was in use.
                            type: string
                          memory:
                            properties:
                              currentLimit:
                                type: string
                              currentRequest:
                                type: string
                              evidence:
                                type: string
                              limit:
                                type: string
                              request:
                                description: Absent if nothing is recommended.
                                type: string
                            type: object
                          name:
                            type: string
                          observed:
                            description: How long its history is.
                            type: string
                        type: object
                      type: array
                  type: object
                trial:
                  description: How the last change has fared.
                  properties:
                    after:
                      items:
                        properties:
                          name:
                            type: string
                          resources:
                            properties:
                              limits:
                                additionalProperties:
                                  type: string
                                type: object
                              requests:
                                additionalProperties:
                                  type: string
                                type: object
                            type: object
                        type: object
                      type: array
                    before:
                      description: The last good sizes.
                      items:
                        properties:
                          name:
                            type: string
                          resources:
                            properties:
                              limits:
                                additionalProperties:
                                  type: string
                                type: object
                              requests:
                                additionalProperties:
                                  type: string
                                type: object
                            type: object
                        type: object
                      type: array
                    message:
                      type: string
                    replaced:
                      description: The template that a rollout has replaced. Absent for a change in place.
                      properties:
                        digest:
                          type: string
                        generation:
                          format: int64
                          type: integer
                      type: object
                    since:
                      description: "When it was made or, once it is undone, when that was."
                      format: date-time
                      type: string
                    state:
                      enum:
                        - AwaitingRestart
                        - NoCure
                        - OnTrial
                        - Passed
                        - Undone
                      type: string
                  type: object
              type: object
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: workloadscalerrules.ebb.dev
  labels:
    app.kubernetes.io/name: ebb
    app.kubernetes.io/component: controller
  annotations:
    helm.sh/resource-policy: keep
spec:
  group: ebb.dev
  scope: Cluster
  names:
    kind: WorkloadScalerRule
    listKind: WorkloadScalerRuleList
    plural: workloadscalerrules
    singular: workloadscalerrule
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Mode
          type: string
          jsonPath: ".spec.updateMode"
        - name: Scalers
          type: integer
          jsonPath: ".status.scalers"
        - name: Ready
          type: string
          jsonPath: ".status.conditions[0].status"
        - name: Age
          type: date
          jsonPath: ".metadata.creationTimestamp"
      schema:
        openAPIV3Schema:
          description: "Makes a WorkloadScaler for each workload that it selects, and fills in what their scalers lack."
          type: object
          required:
            - spec
          properties:
            spec:
              properties:
                defaults:
                  description: "For the absent fields of the scalers of the workloads that it selects, whoever made them."
                  properties:
                    containerPolicy:
                      description: As the policy for the container *.
                      properties:
                        cpu:
                          properties:
                            limits:
                              description: "The same for the limit, with RequestsAndLimits."
                              properties:
                                limitRequestRatio:
                                  description: "By default the present ratio, or more if the peak needs it. Only with this does a container that has no limit get one."
                                  maximum: 1000.0
                                  minimum: 1.0
                                  pattern: "^([0-9]+(\\.[0-9]*)?|\\.[0-9]+)$"
                                  x-kubernetes-preserve-unknown-fields: true
                                max:
                                  minimum: 0.0
                                  pattern: "^([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$"
                                  x-kubernetes-preserve-unknown-fields: true
                                metricThresholds:
                                  description: "A change is made only if it reaches each that is set. With neither, a request takes 10% and a limit follows its request."
                                  properties:
                                    delta:
                                      minimum: 0.0
                                      pattern: "^([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$"
                                      x-kubernetes-preserve-unknown-fields: true
                                    deltaPercent:
                                      maximum: 10000.0
                                      minimum: 0.0
                                      pattern: "^([0-9]+(\\.[0-9]*)?|\\.[0-9]+)$"
                                      x-kubernetes-preserve-unknown-fields: true
                                  type: object
                                min:
                                  minimum: 0.0
                                  pattern: "^([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$"
                                  x-kubernetes-preserve-unknown-fields: true
                              type: object
                            requests:
                              description: The bounds of the request. A size outside them is corrected whatever the thresholds.
                              properties:
                                max:
                                  minimum: 0.0
                                  pattern: "^([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$"
                                  x-kubernetes-preserve-unknown-fields: true
                                metricThresholds:
                                  description: "A change is made only if it reaches each that is set. With neither, a request takes 10% and a limit follows its request."
                                  properties:
                                    delta:
                                      minimum: 0.0
                                      pattern: "^([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$"
                                      x-kubernetes-preserve-unknown-fields: true
                                    deltaPercent:
                                      maximum: 10000.0
                                      minimum: 0.0
                                      pattern: "^([0-9]+(\\.[0-9]*)?|\\.[0-9]+)$"
                                      x-kubernetes-preserve-unknown-fields: true
                                  type: object
                                min:
                                  minimum: 0.0
                                  pattern: "^([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$"
                                  x-kubernetes-preserve-unknown-fields: true
                              type: object
                            scalingGoal:
                              description: How much room is left above what it has used. Default Balanced.
                              enum:
                                - Balanced
                                - Economy
                                - Safe
                              type: string
                            scalingPolicy:
                              description: "Default RequestsOnly for CPU, and RequestsAndLimits for memory. With the first, a request stays at or below the present limit."
                              enum:
                                - RequestsAndLimits
                                - RequestsOnly
                              type: string
                          type: object
                        memory:
                          properties:
                            limits:
                              description: "The same for the limit, with RequestsAndLimits."
                              properties:
                                limitRequestRatio:
                                  description: "By default the present ratio, or more if the peak needs it. Only with this does a container that has no limit get one."
                                  maximum: 1000.0
                                  minimum: 1.0
                                  pattern: "^([0-9]+(\\.[0-9]*)?|\\.[0-9]+)$"
                                  x-kubernetes-preserve-unknown-fields: true
                                max:
                                  minimum: 0.0
                                  pattern: "^([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$"
                                  x-kubernetes-preserve-unknown-fields: true
                                metricThresholds:
                                  description: "A change is made only if it reaches each that is set. With neither, a request takes 10% and a limit follows its request."
                                  properties:
                                    delta:
                                      minimum: 0.0
                                      pattern: "^([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$"
                                      x-kubernetes-preserve-unknown-fields: true
                                    deltaPercent:
                                      maximum: 10000.0
                                      minimum: 0.0
                                      pattern: "^([0-9]+(\\.[0-9]*)?|\\.[0-9]+)$"
                                      x-kubernetes-preserve-unknown-fields: true
                                  type: object
                                min:
                                  minimum: 0.0
                                  pattern: "^([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$"
                                  x-kubernetes-preserve-unknown-fields: true
                              type: object
                            requests:
                              description: The bounds of the request. A size outside them is corrected whatever the thresholds.
                              properties:
                                max:
                                  minimum: 0.0
                                  pattern: "^([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$"
                                  x-kubernetes-preserve-unknown-fields: true
                                metricThresholds:
                                  description: "A change is made only if it reaches each that is set. With neither, a request takes 10% and a limit follows its request."
                                  properties:
                                    delta:
                                      minimum: 0.0
                                      pattern: "^([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$"
                                      x-kubernetes-preserve-unknown-fields: true
                                    deltaPercent:
                                      maximum: 10000.0
                                      minimum: 0.0
                                      pattern: "^([0-9]+(\\.[0-9]*)?|\\.[0-9]+)$"
                                      x-kubernetes-preserve-unknown-fields: true
                                  type: object
                                min:
                                  minimum: 0.0
                                  pattern: "^([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$"
                                  x-kubernetes-preserve-unknown-fields: true
                              type: object
                            scalingGoal:
                              description: How much room is left above what it has used. Default Balanced.
                              enum:
                                - Balanced
                                - Economy
                                - Safe
                              type: string
                            scalingPolicy:
                              description: "Default RequestsOnly for CPU, and RequestsAndLimits for memory. With the first, a request stays at or below the present limit."
                              enum:
                                - RequestsAndLimits
                                - RequestsOnly
                              type: string
                          type: object
                      type: object
                    interval:
                      maxLength: 64
                      type: string
                      x-kubernetes-validations:
                        - message: "must be a duration above zero, such as 30s, 15m, 1h30m or 7d"
                          rule: "self.matches('^([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,7}m)?([0-9]{1,8}s)?([0-9]{1,9}ms)?$') && self.matches('[1-9]')"
                    minReplicas:
                      format: int32
                      minimum: 1.0
                      type: integer
                    replicas:
                      description: Nothing is changed while the number of pods is outside these. Ebb does not set that number.
                      properties:
                        max:
                          format: int32
                          minimum: 1.0
                          type: integer
                        min:
                          format: int32
                          minimum: 0.0
                          type: integer
                      type: object
                  type: object
                kinds:
                  description: The kinds that it selects. Default all four.
                  items:
                    enum:
                      - CronJob
                      - DaemonSet
                      - Deployment
                      - StatefulSet
                    type: string
                  type: array
                  x-kubernetes-list-type: set
                namespaceSelector:
                  description: "Of those namespaces, only the ones with these labels."
                  properties:
                    matchExpressions:
                      items:
                        properties:
                          key:
                            type: string
                          operator:
                            enum:
                              - DoesNotExist
                              - Exists
                              - In
                              - NotIn
                            type: string
                          values:
                            items:
                              type: string
                            type: array
                        required:
                          - key
                          - operator
                        type: object
                        x-kubernetes-validations:
                          - message: "In and NotIn need values, and the other operators take none"
                            rule: "(self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)"
                      maxItems: 20
                      type: array
                    matchLabels:
                      additionalProperties:
                        type: string
                      type: object
                  type: object
                namespaces:
                  description: "The namespaces whose workloads it selects. A name may end in *, which takes in no system namespace."
                  items:
                    maxLength: 64
                    minLength: 1
                    pattern: "^[a-z0-9-]*\\*?$"
                    type: string
                  maxItems: 100
                  minItems: 1
                  type: array
                selector:
                  description: Workloads by their own labels. Default all.
                  properties:
                    matchExpressions:
                      items:
                        properties:
                          key:
                            type: string
                          operator:
                            enum:
                              - DoesNotExist
                              - Exists
                              - In
                              - NotIn
                            type: string
                          values:
                            items:
                              type: string
                            type: array
                        required:
                          - key
                          - operator
                        type: object
                        x-kubernetes-validations:
                          - message: "In and NotIn need values, and the other operators take none"
                            rule: "(self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)"
                      maxItems: 20
                      type: array
                    matchLabels:
                      additionalProperties:
                        type: string
                      type: object
                  type: object
                updateMode:
                  description: The mode of the scalers that it makes.
                  enum:
                    - Auto
                    - Disabled
                    - InPlaceOrRecreate
                    - Preview
                  type: string
              required:
                - namespaces
                - updateMode
              type: object
            status:
              properties:
                conditions:
                  items:
                    properties:
                      lastTransitionTime:
                        format: date-time
                        type: string
                      message:
                        type: string
                      reason:
                        type: string
                      status:
                        enum:
                          - "False"
                          - "True"
                          - Unknown
                        type: string
                      type:
                        type: string
                    required:
                      - lastTransitionTime
                      - reason
                      - status
                      - type
                    type: object
                  type: array
                  x-kubernetes-list-map-keys:
                    - type
                  x-kubernetes-list-type: map
                observedGeneration:
                  format: int64
                  type: integer
                scalers:
                  description: How many it has made.
                  format: int64
                  type: integer
              type: object
