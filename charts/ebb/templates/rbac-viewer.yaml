apiVersion: v1
kind: ServiceAccount
{{ include "ebb.metadata" (list "ebb-viewer" "viewer" .Release.Namespace) }}
automountServiceAccountToken: false
---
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
{{ include "ebb.binding" (list . "ClusterRole" "ebb-viewer" "viewer") }}
---
# Bind this to whoever may reach the controller. It shows nothing by itself.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "ebb.metadata" (list "ebb-connect" "viewer" .Release.Namespace) }}
rules:
  - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list]}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [ebb-ca], verbs: [get]}
  - apiGroups: [""]
    resources: [pods/portforward]
    verbs: [get, create]
    resourceNames:
      {{- range until (int .Values.controller.replicas) }}
      - ebb-controller-{{ . }}
      {{- end }}
{{- if .Values.rbac.connectAllUsers }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
{{ include "ebb.metadata" (list "ebb-connect-all-users" "viewer" .Release.Namespace) }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: ebb-connect}
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:authenticated"}
{{- end }}
---
# Bind this too, to whoever may see every namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "ebb.metadata" (list "ebb-view-all" "viewer" .Release.Namespace) }}
rules:
  - {apiGroups: [""], resources: [serviceaccounts/token], resourceNames: [ebb-viewer], verbs: [create]}
  - {apiGroups: [""], resources: [pods], verbs: [get, list]}
