{{- /*
Refuses crossed bounds when they are applied. A CustomResourceDefinition's own rules can't: before Kubernetes 1.34 its
estimate of their cost takes a quantity for a string of megabytes. The controller checks again, with the defaults filled in.
*/ -}}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
{{ include "ebb.metadata" (list "ebb-guardrails" "controller") }}
spec:
  policyName: ebb-guardrails
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "ebb.metadata" (list "ebb-guardrails" "controller") }}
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
