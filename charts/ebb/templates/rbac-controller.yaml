apiVersion: v1
kind: ServiceAccount
{{ include "ebb.metadata" (list "ebb-controller" "controller" .Release.Namespace) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "ebb.metadata" (list "ebb-controller" "controller") }}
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
  {{- include "ebb.ownerRules" . }}
---
{{ include "ebb.binding" (list . "ClusterRole" "ebb-controller" "controller") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "ebb.metadata" (list "ebb-controller" "controller" .Release.Namespace) }}
rules:
  - {apiGroups: [""], resources: [secrets], resourceNames: [ebb-tls], verbs: [get, patch]}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [ebb-ca], verbs: [get, patch]}
  # With a name, `create` allows only a server-side apply, by which a Lease that is gone is made again.
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [ebb-controller], verbs: [get, patch, create]}
  # The daily totals: a ring of 400 days.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, patch, create]
    resourceNames: [ebb-totals-0{{ range untilStep 1 400 1 }}, ebb-totals-{{ . }}{{ end }}]
---
{{ include "ebb.binding" (list . "Role" "ebb-controller" "controller") }}
