{{- if .Values.rbac.deleteNamespaces }}
{{- if not .Values.rbac.actOnWorkloads }}{{ fail "rbac.deleteNamespaces needs rbac.actOnWorkloads" }}{{ end }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "ebb.metadata" (list "ebb-delete" "controller") }}
rules:
  - {apiGroups: [""], resources: [namespaces], verbs: [delete]}
---
{{ include "ebb.binding" (list . "ClusterRole" "ebb-delete" "controller") }}
---
{{ include "ebb.guard" (list . "ebb-delete") }}
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [namespaces], operations: [DELETE]}
  validations:
    - message: Ebb may only delete a namespace with the label ebb.dev/auto-delete=true
      expression: oldObject.metadata.?labels[?"ebb.dev/auto-delete"].orValue("") == "true"
    - message: Ebb may not delete a system namespace
      expression: >-
        !oldObject.metadata.name.matches(
          "^(default|{{ .Release.Namespace }}|openshift|tigera-operator|cert-manager|(kube|openshift|gke|gmp|cattle)-.*|.*-system)$")
{{- end }}
