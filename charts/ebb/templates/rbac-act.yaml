{{- if .Values.rbac.actOnWorkloads }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "ebb.metadata" (list "ebb-act" "controller") }}
rules:
  - {apiGroups: [ebb.dev], resources: [autostoppingrules], verbs: [create, patch, delete]}
  - {apiGroups: [ebb.dev], resources: [autostoppingpolicies], verbs: [list, watch]}
  - {apiGroups: [ebb.dev], resources: [autostoppingrules/status, autostoppingpolicies/status], verbs: [update]}
  - {apiGroups: [apps], resources: [deployments/scale, statefulsets/scale, replicasets/scale], verbs: [get, patch, update]}
  - {apiGroups: [""], resources: [replicationcontrollers/scale], verbs: [get, patch]}
  {{- range $kind := .Values.rbac.ownerKinds }}
  {{- range .resources }}
  - {apiGroups: [{{ $kind.apiGroup | quote }}], resources: [{{ printf "%s/scale" . | quote }}], verbs: [get, patch]}
  - {apiGroups: [{{ $kind.apiGroup | quote }}], resources: [{{ quote . }}], verbs: [patch]}
  {{- end }}
  {{- end }}
  - {apiGroups: [""], resources: [pods/status, pods/resize], verbs: [patch]}
  - {apiGroups: [""], resources: [pods], verbs: [delete]}
  - {apiGroups: [apps], resources: [deployments, statefulsets, daemonsets], verbs: [patch]}
  - {apiGroups: [batch], resources: [cronjobs, cronjobs/status], verbs: [patch]}
  - {apiGroups: [keda.sh], resources: [scaledobjects], verbs: [list, watch, patch]}
  - {apiGroups: [networking.k8s.io], resources: [networkpolicies], verbs: [list, watch]}
  - {apiGroups: [""], resources: [limitranges, resourcequotas], verbs: [watch]}
  - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [get, create, patch, update, delete]}
  - {apiGroups: [""], resources: [endpoints], verbs: [list, patch]}
  {{- if include "ebb.onOpenShift" . }}
  # There it takes a right of its own to lead a Service to a pod's address.
  - {apiGroups: ["", discovery.k8s.io], resources: [endpoints/restricted, endpointslices/restricted], verbs: [create]}
  {{- end }}
  # How calls reach a Service's pods.
  - {apiGroups: [networking.k8s.io], resources: [ingressclasses], verbs: [list]}
  - {apiGroups: [elbv2.k8s.aws, eks.amazonaws.com], resources: [targetgroupbindings], verbs: [list]}
  - {apiGroups: [k8s.nginx.org], resources: [virtualservers, virtualserverroutes, transportservers], verbs: [list]}
  - {apiGroups: [networking.istio.io], resources: [destinationrules], verbs: [list]}
  # An apply names its object also when it creates it.
  - {apiGroups: [apps], resources: [deployments], resourceNames: {{ include "ebb.wakers" . }}, verbs: [create, delete]}
  - {apiGroups: [networking.k8s.io], resources: [networkpolicies], resourceNames: {{ include "ebb.wakers" . }}, verbs: [create, patch, delete]}
  - {apiGroups: [autoscaling], resources: [horizontalpodautoscalers], resourceNames: [ebb-waker], verbs: [create, patch, delete]}
---
{{ include "ebb.binding" (list . "ClusterRole" "ebb-act" "controller") }}
{{- end }}
