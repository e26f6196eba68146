{{- if include "ebb.hasWebhook" . }}
# The controller fills it, for the namespaces that have a rule.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
{{ include "ebb.metadata" (list "ebb" "controller") }}
---
apiVersion: v1
kind: Service
{{ include "ebb.metadata" (list "ebb-webhook" "controller" .Release.Namespace) }}
spec:
  selector: {{ include "ebb.labels" "controller" }}
  ports:
    - {name: webhook, port: 443, targetPort: webhook}
---
apiVersion: v1
kind: Secret
{{ include "ebb.metadata" (list "ebb-webhook-tls" "controller" .Release.Namespace) }}
type: Opaque
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "ebb.metadata" (list "ebb-webhook" "controller" .Release.Namespace) }}
rules:
  - {apiGroups: [""], resources: [secrets], resourceNames: [ebb-webhook-tls], verbs: [get, patch]}
---
{{ include "ebb.binding" (list . "Role" "ebb-webhook" "controller") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "ebb.metadata" (list "ebb-webhook" "controller") }}
rules:
  - {apiGroups: [admissionregistration.k8s.io], resources: [validatingwebhookconfigurations], resourceNames: [ebb], verbs: [get, patch]}
---
{{ include "ebb.binding" (list . "ClusterRole" "ebb-webhook" "controller") }}
---
{{ include "ebb.guard" (list . "ebb-webhook") }}
  matchConstraints:
    resourceRules:
      - {apiGroups: [admissionregistration.k8s.io], apiVersions: ["*"], resources: [validatingwebhookconfigurations], operations: [UPDATE]}
  validations:
    - message: Ebb's webhook may only watch workloads, and may not make a request fail by its absence
      expression: >-
        object.?webhooks.orValue([]).all(w, w.failurePolicy == "Ignore" && w.timeoutSeconds == 1
          && w.clientConfig.service.name == "ebb-webhook" && w.clientConfig.service.namespace == "{{ .Release.Namespace }}"
          && w.rules.all(r, r.resources.all(each, each in ["pods", "pods/exec", "pods/attach", "pods/portforward",
            "pods/ephemeralcontainers", "services", "deployments", "statefulsets", "deployments/scale",
            "statefulsets/scale", "cronjobs", "ingresses"])))
{{- end }}
