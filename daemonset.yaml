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
# Source: ebb/templates/crds.yaml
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
# Source: ebb/templates/crds.yaml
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
# Source: ebb/templates/crds.yaml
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
# Source: ebb/templates/crds.yaml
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
  - {apiGroups: [""], resources: [pods, services, nodes, namespaces], verbs: [get, list, watch]}
  - {apiGroups: [""], resources: [persistentvolumes], verbs: [list, watch]}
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
  # A replica that starts copies another's store.
  - {apiGroups: [ebb.dev], resources: [stores], verbs: [get]}
  # Questions to the API server about a caller. They store nothing.
  - {apiGroups: [authentication.k8s.io], resources: [tokenreviews], verbs: [create]}
  - {apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create]}
---
# Source: ebb/templates/rbac-editor.yaml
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
  # The daily totals: a ring of 400 days.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, patch, create]
    resourceNames: [ebb-totals-0, ebb-totals-1, ebb-totals-2, ebb-totals-3, ebb-totals-4, ebb-totals-5, ebb-totals-6, ebb-totals-7, ebb-totals-8, ebb-totals-9, ebb-totals-10, ebb-totals-11, ebb-totals-12, ebb-totals-13, ebb-totals-14, ebb-totals-15, ebb-totals-16, ebb-totals-17, ebb-totals-18, ebb-totals-19, ebb-totals-20, ebb-totals-21, ebb-totals-22, ebb-totals-23, ebb-totals-24, ebb-totals-25, ebb-totals-26, ebb-totals-27, ebb-totals-28, ebb-totals-29, ebb-totals-30, ebb-totals-31, ebb-totals-32, ebb-totals-33, ebb-totals-34, ebb-totals-35, ebb-totals-36, ebb-totals-37, ebb-totals-38, ebb-totals-39, ebb-totals-40, ebb-totals-41, ebb-totals-42, ebb-totals-43, ebb-totals-44, ebb-totals-45, ebb-totals-46, ebb-totals-47, ebb-totals-48, ebb-totals-49, ebb-totals-50, ebb-totals-51, ebb-totals-52, ebb-totals-53, ebb-totals-54, ebb-totals-55, ebb-totals-56, ebb-totals-57, ebb-totals-58, ebb-totals-59, ebb-totals-60, ebb-totals-61, ebb-totals-62, ebb-totals-63, ebb-totals-64, ebb-totals-65, ebb-totals-66, ebb-totals-67, ebb-totals-68, ebb-totals-69, ebb-totals-70, ebb-totals-71, ebb-totals-72, ebb-totals-73, ebb-totals-74, ebb-totals-75, ebb-totals-76, ebb-totals-77, ebb-totals-78, ebb-totals-79, ebb-totals-80, ebb-totals-81, ebb-totals-82, ebb-totals-83, ebb-totals-84, ebb-totals-85, ebb-totals-86, ebb-totals-87, ebb-totals-88, ebb-totals-89, ebb-totals-90, ebb-totals-91, ebb-totals-92, ebb-totals-93, ebb-totals-94, ebb-totals-95, ebb-totals-96, ebb-totals-97, ebb-totals-98, ebb-totals-99, ebb-totals-100, ebb-totals-101, ebb-totals-102, ebb-totals-103, ebb-totals-104, ebb-totals-105, ebb-totals-106, ebb-totals-107, ebb-totals-108, ebb-totals-109, ebb-totals-110, ebb-totals-111, ebb-totals-112, ebb-totals-113, ebb-totals-114, ebb-totals-115, ebb-totals-116, ebb-totals-117, ebb-totals-118, ebb-totals-119, ebb-totals-120, ebb-totals-121, ebb-totals-122, ebb-totals-123, ebb-totals-124, ebb-totals-125, ebb-totals-126, ebb-totals-127, ebb-totals-128, ebb-totals-129, ebb-totals-130, ebb-totals-131, ebb-totals-132, ebb-totals-133, ebb-totals-134, ebb-totals-135, ebb-totals-136, ebb-totals-137, ebb-totals-138, ebb-totals-139, ebb-totals-140, ebb-totals-141, ebb-totals-142, ebb-totals-143, ebb-totals-144, ebb-totals-145, ebb-totals-146, ebb-totals-147, ebb-totals-148, ebb-totals-149, ebb-totals-150, ebb-totals-151, ebb-totals-152, ebb-totals-153, ebb-totals-154, ebb-totals-155, ebb-totals-156, ebb-totals-157, ebb-totals-158, ebb-totals-159, ebb-totals-160, ebb-totals-161, ebb-totals-162, ebb-totals-163, ebb-totals-164, ebb-totals-165, ebb-totals-166, ebb-totals-167, ebb-totals-168, ebb-totals-169, ebb-totals-170, ebb-totals-171, ebb-totals-172, ebb-totals-173, ebb-totals-174, ebb-totals-175, ebb-totals-176, ebb-totals-177, ebb-totals-178, ebb-totals-179, ebb-totals-180, ebb-totals-181, ebb-totals-182, ebb-totals-183, ebb-totals-184, ebb-totals-185, ebb-totals-186, ebb-totals-187, ebb-totals-188, ebb-totals-189, ebb-totals-190, ebb-totals-191, ebb-totals-192, ebb-totals-193, ebb-totals-194, ebb-totals-195, ebb-totals-196, ebb-totals-197, ebb-totals-198, ebb-totals-199, ebb-totals-200, ebb-totals-201, ebb-totals-202, ebb-totals-203, ebb-totals-204, ebb-totals-205, ebb-totals-206, ebb-totals-207, ebb-totals-208, ebb-totals-209, ebb-totals-210, ebb-totals-211, ebb-totals-212, ebb-totals-213, ebb-totals-214, ebb-totals-215, ebb-totals-216, ebb-totals-217, ebb-totals-218, ebb-totals-219, ebb-totals-220, ebb-totals-221, ebb-totals-222, ebb-totals-223, ebb-totals-224, ebb-totals-225, ebb-totals-226, ebb-totals-227, ebb-totals-228, ebb-totals-229, ebb-totals-230, ebb-totals-231, ebb-totals-232, ebb-totals-233, ebb-totals-234, ebb-totals-235, ebb-totals-236, ebb-totals-237, ebb-totals-238, ebb-totals-239, ebb-totals-240, ebb-totals-241, ebb-totals-242, ebb-totals-243, ebb-totals-244, ebb-totals-245, ebb-totals-246, ebb-totals-247, ebb-totals-248, ebb-totals-249, ebb-totals-250, ebb-totals-251, ebb-totals-252, ebb-totals-253, ebb-totals-254, ebb-totals-255, ebb-totals-256, ebb-totals-257, ebb-totals-258, ebb-totals-259, ebb-totals-260, ebb-totals-261, ebb-totals-262, ebb-totals-263, ebb-totals-264, ebb-totals-265, ebb-totals-266, ebb-totals-267, ebb-totals-268, ebb-totals-269, ebb-totals-270, ebb-totals-271, ebb-totals-272, ebb-totals-273, ebb-totals-274, ebb-totals-275, ebb-totals-276, ebb-totals-277, ebb-totals-278, ebb-totals-279, ebb-totals-280, ebb-totals-281, ebb-totals-282, ebb-totals-283, ebb-totals-284, ebb-totals-285, ebb-totals-286, ebb-totals-287, ebb-totals-288, ebb-totals-289, ebb-totals-290, ebb-totals-291, ebb-totals-292, ebb-totals-293, ebb-totals-294, ebb-totals-295, ebb-totals-296, ebb-totals-297, ebb-totals-298, ebb-totals-299, ebb-totals-300, ebb-totals-301, ebb-totals-302, ebb-totals-303, ebb-totals-304, ebb-totals-305, ebb-totals-306, ebb-totals-307, ebb-totals-308, ebb-totals-309, ebb-totals-310, ebb-totals-311, ebb-totals-312, ebb-totals-313, ebb-totals-314, ebb-totals-315, ebb-totals-316, ebb-totals-317, ebb-totals-318, ebb-totals-319, ebb-totals-320, ebb-totals-321, ebb-totals-322, ebb-totals-323, ebb-totals-324, ebb-totals-325, ebb-totals-326, ebb-totals-327, ebb-totals-328, ebb-totals-329, ebb-totals-330, ebb-totals-331, ebb-totals-332, ebb-totals-333, ebb-totals-334, ebb-totals-335, ebb-totals-336, ebb-totals-337, ebb-totals-338, ebb-totals-339, ebb-totals-340, ebb-totals-341, ebb-totals-342, ebb-totals-343, ebb-totals-344, ebb-totals-345, ebb-totals-346, ebb-totals-347, ebb-totals-348, ebb-totals-349, ebb-totals-350, ebb-totals-351, ebb-totals-352, ebb-totals-353, ebb-totals-354, ebb-totals-355, ebb-totals-356, ebb-totals-357, ebb-totals-358, ebb-totals-359, ebb-totals-360, ebb-totals-361, ebb-totals-362, ebb-totals-363, ebb-totals-364, ebb-totals-365, ebb-totals-366, ebb-totals-367, ebb-totals-368, ebb-totals-369, ebb-totals-370, ebb-totals-371, ebb-totals-372, ebb-totals-373, ebb-totals-374, ebb-totals-375, ebb-totals-376, ebb-totals-377, ebb-totals-378, ebb-totals-379, ebb-totals-380, ebb-totals-381, ebb-totals-382, ebb-totals-383, ebb-totals-384, ebb-totals-385, ebb-totals-386, ebb-totals-387, ebb-totals-388, ebb-totals-389, ebb-totals-390, ebb-totals-391, ebb-totals-392, ebb-totals-393, ebb-totals-394, ebb-totals-395, ebb-totals-396, ebb-totals-397, ebb-totals-398, ebb-totals-399]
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
  - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list]}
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
  - {apiGroups: [""], resources: [pods], verbs: [get, list]}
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
# Source: ebb/templates/rbac-viewer.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: ebb-connect-all-users
  namespace: "ebb-system"
  labels: {app.kubernetes.io/name: ebb, app.kubernetes.io/component: viewer}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: ebb-connect}
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:authenticated"}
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
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9447"
        # Or the cluster autoscaler would keep a node for the sake of an emptyDir.
        cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes: tmp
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
      affinity:
        nodeAffinity:
          # These nodes run no DaemonSet, so its pod would stay Pending.
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  - {key: eks.amazonaws.com/compute-type, operator: NotIn, values: [fargate]}
                  - {key: type, operator: NotIn, values: [virtual-kubelet]}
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
              memory: 128Mi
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
            seLinuxOptions: {type: "spc_t"}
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
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9447"
        # Or the cluster autoscaler would keep a node for the sake of an emptyDir.
        cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes: tmp,data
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
            - name: EBB_MEMORY_MIB
              valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: 1Mi}}
          args:
            - controller
            # Java binds this to both families, where the pod has both.
            - --listen=0.0.0.0:7447
            - --data=/data
            - --replica-token-file=/var/run/ebb/token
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
            - {name: token, mountPath: /var/run/ebb, readOnly: true}
      volumes:
        - name: tmp
          emptyDir: {sizeLimit: 64Mi}
        - name: token
          projected:
            sources:
              - serviceAccountToken: {audience: ebb, expirationSeconds: 3600, path: token}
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
