{{- if .Values.rbac.proxyIngresses }}
{{- if not .Values.rbac.actOnWorkloads }}{{ fail "rbac.proxyIngresses needs rbac.actOnWorkloads" }}{{ end }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "ebb.metadata" (list "ebb-proxy" "controller") }}
rules:
  - {apiGroups: [networking.k8s.io], resources: [ingresses], verbs: [patch]}
  - {apiGroups: [""], resources: [services], verbs: [create, patch, delete]}
  - {apiGroups: [""], resources: [endpoints], verbs: [create]}
---
{{ include "ebb.binding" (list . "ClusterRole" "ebb-proxy" "controller") }}
---
{{ include "ebb.guard" (list . "ebb-proxy") }}
  matchConstraints:
    resourceRules:
      - {apiGroups: [networking.k8s.io], apiVersions: ["*"], resources: [ingresses], operations: [UPDATE]}
      - {apiGroups: [""], apiVersions: [v1], resources: [services], operations: [CREATE, UPDATE, DELETE]}
  variables:
    - name: outlines
      expression: >-
        [dyn(object), dyn(oldObject)].map(it, [
          dyn(it.metadata.?annotations.orValue({})), dyn(it.metadata.?labels.orValue({})),
          dyn(it.spec.?tls.orValue([])), dyn(it.spec.?ingressClassName.orValue("")),
          dyn(it.spec.?defaultBackend.?service.?name.orValue("").replace("-ebb-proxy", "")),
          dyn(it.spec.?rules.orValue([]).map(rule, [dyn(rule.?host.orValue("")), dyn(rule.?http.?paths.orValue([]).map(path,
            [dyn(path.?path.orValue("")), dyn(path.backend.?service.?name.orValue("").replace("-ebb-proxy", ""))]))]))])
  validations:
    - message: Ebb may only lead an Ingress from NAME to NAME-ebb-proxy, and back
      expression: request.resource.resource != "ingresses" || variables.outlines[0] == variables.outlines[1]
    - message: Ebb may only change its own Services
      expression: >-
        request.resource.resource != "services" || [dyn(object), dyn(oldObject)].all(it, it == null || (
          it.metadata.name.endsWith("-ebb-proxy") && it.metadata.labels["app.kubernetes.io/managed-by"] == "ebb"
          && it.spec.type in ["ClusterIP", "NodePort"] && !has(it.spec.externalIPs)))
{{- end }}
