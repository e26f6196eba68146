{{- /*
Three refusals that keep calls from a pod that can't take them. Each holds only while a rule of the same namespace says so
in its status, and any fault of a policy lets the request pass.
*/ -}}
{{- if .Values.rbac.actOnWorkloads }}
{{- range $name := list "ebb-drain" "ebb-hold" "ebb-endpoints" }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
{{ include "ebb.metadata" (list $name "controller") }}
spec:
  policyName: {{ $name }}
  paramRef: {selector: {}, parameterNotFoundAction: Allow}
  validationActions: [Deny]
---
{{- end }}
# A kubelet marks its pods ready again every 10 s. A StatefulSet needs that once it is scaled down, to remove them.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "ebb.metadata" (list "ebb-drain" "controller") }}
spec:
  failurePolicy: Ignore
  paramKind: {apiVersion: ebb.dev/v1alpha1, kind: AutoStoppingRule}
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods/status], operations: [UPDATE]}
  matchConditions:
    - name: stopping
      expression: params.?status.?phase.orValue("") == "Stopping"
  validations:
    - message: Ebb is about to stop this pod, and keeps it unready until then
      expression: >-
        has(object.metadata.deletionTimestamp)
        || !object.status.?conditions.orValue([]).exists(c, c.type == "Ready" && c.status == "True")
        || !oldObject.status.?conditions.orValue([]).exists(c, c.type == "Ready" && c.?reason.orValue("") == "StoppedByEbb"
          && c.message.startsWith("the rule " + params.metadata.name + " "))
        || params.status.workloads.exists(w, w.kind == "StatefulSet" && w.?state.orValue("") == "Stopped"
          && object.metadata.?ownerReferences.orValue([]).exists(o, o.name == w.name))
---
# A pod with no probe is ready before it listens.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "ebb.metadata" (list "ebb-hold" "controller") }}
spec:
  failurePolicy: Ignore
  paramKind: {apiVersion: ebb.dev/v1alpha1, kind: AutoStoppingRule}
  matchConstraints:
    objectSelector:
      matchLabels: {endpointslice.kubernetes.io/managed-by: endpointslice-controller.k8s.io}
    resourceRules:
      - {apiGroups: [discovery.k8s.io], apiVersions: [v1], resources: [endpointslices], operations: [CREATE, UPDATE]}
  matchConditions:
    - name: held
      expression: >-
        params.?status.?routes.orValue([]).exists(r,
          r.?held.orValue(false) && r.service == object.metadata.labels["kubernetes.io/service-name"])
  variables:
    - {name: now, expression: "dyn(object).?endpoints.orValue(null)"}
    - {name: old, expression: "oldObject == null ? null : dyn(oldObject).?endpoints.orValue(null)"}
  validations:
    - message: Ebb's waker carries this Service's calls until its new pods take connections
      expression: >-
        variables.now == null || variables.now.all(e, !e.conditions.ready
          || (variables.old != null && variables.old.exists(o, o.addresses == e.addresses && o.conditions.ready)))
---
# Kubernetes would take the waker out of the Endpoints that Ebb keeps. With no controller, a scale-up still gets through.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "ebb.metadata" (list "ebb-endpoints" "controller") }}
spec:
  failurePolicy: Ignore
  paramKind: {apiVersion: ebb.dev/v1alpha1, kind: AutoStoppingRule}
  matchConstraints:
    objectSelector:
      matchExpressions: [{key: ebb.dev/digest, operator: Exists}]
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [endpoints], operations: [UPDATE]}
  matchConditions:
    - name: not-by-ebb
      expression: request.userInfo.username != "system:serviceaccount:{{ .Release.Namespace }}:ebb-controller"
    - name: rerouted
      expression: >-
        params.?status.?phase.orValue("Awake") != "Awake"
        && params.status.?routes.orValue([]).exists(r, r.service == request.name)
  validations:
    - message: Ebb keeps these Endpoints until the application is awake
      expression: params.status.phase == "Asleep" && object.?subsets.orValue([]).exists(s, has(s.addresses))
{{- end }}
