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
# The controller fills these two. It may not create them, as RBAC can't limit `create` to a name.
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
                      group: {type: string, default: apps, maxLength: 253, pattern: '^$|^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$'}
                      kind: {type: string, maxLength: 63, pattern: '^[A-Z][A-Za-z0-9]*$'}
                      name: {type: string, maxLength: 253, pattern: '^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$'}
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
# Source: ebb/templates/crd.yaml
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
            - {name: token, mountPath: /var/run/secrets/ebb, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: cgroup
          hostPath: {path: "/sys/fs/cgroup", type: Directory}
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
