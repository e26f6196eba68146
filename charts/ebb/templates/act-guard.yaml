{{- if .Values.rbac.actOnWorkloads }}
{{ include "ebb.guard" (list . "ebb-act") }}
  matchConstraints:
    resourceRules:
      - {apiGroups: [apps], apiVersions: ["*"], resources: [deployments], resourceNames: {{ include "ebb.wakers" . }}, operations: [CREATE, UPDATE]}
      - {apiGroups: [""], apiVersions: [v1], resources: [pods/status], operations: [UPDATE]}
      - {apiGroups: [keda.sh], apiVersions: ["*"], resources: [scaledobjects], operations: [UPDATE]}
      - {apiGroups: [discovery.k8s.io], apiVersions: ["*"], resources: [endpointslices], operations: [CREATE, UPDATE, DELETE]}
      - {apiGroups: [""], apiVersions: [v1], resources: [endpoints], operations: [CREATE, UPDATE]}
      - {apiGroups: [networking.k8s.io], apiVersions: ["*"], resources: [networkpolicies], operations: [CREATE, UPDATE]}
  variables:
    - {name: resource, expression: request.resource.resource}
    - {name: pod, expression: dyn(object).spec.template.spec}
  validations:
    - message: Ebb may only run a pod that has no token, volume, secret or privilege
      expression: >-
        variables.resource != "deployments" || (
          !variables.pod.?automountServiceAccountToken.orValue(true)
          && variables.pod.?securityContext.?runAsNonRoot.orValue(false)
          && !has(variables.pod.serviceAccountName) && !has(variables.pod.volumes) && !has(variables.pod.initContainers)
          && !has(variables.pod.hostNetwork) && !has(variables.pod.hostPID) && !has(variables.pod.hostIPC)
          && variables.pod.containers.all(c,
            !has(c.envFrom) && c.?ports.orValue([]).all(p, !has(p.hostPort))
            && c.?env.orValue([]).all(e, !has(e.valueFrom))
            && !c.?securityContext.?allowPrivilegeEscalation.orValue(true)
            && !c.?securityContext.?capabilities.?add.hasValue() && c.?securityContext.?runAsNonRoot.orValue(true)))
    - message: Ebb may only mark a pod unready
      expression: >-
        variables.resource != "pods" || (
          dyn(object).metadata.?labels == dyn(oldObject).metadata.?labels
          && dyn(object).status.?podIPs == dyn(oldObject).status.?podIPs
          && dyn(object).status.phase == dyn(oldObject).status.phase)
    - message: Ebb may only pause and resume a ScaledObject
      expression: variables.resource != "scaledobjects" || dyn(object).spec == dyn(oldObject).spec
    - message: Ebb may only change its own EndpointSlices
      expression: >-
        variables.resource != "endpointslices" || [dyn(object), dyn(oldObject)].all(slice,
          slice == null || slice.metadata.labels["endpointslice.kubernetes.io/managed-by"] == "ebb.dev")
        || (request.operation == "UPDATE"
          && (dyn(object).?endpoints == dyn(oldObject).?endpoints
            || !has(dyn(object).endpoints) || dyn(object).endpoints == null || size(dyn(object).endpoints) == 0)
          && dyn(object).?ports == dyn(oldObject).?ports
          && dyn(object).metadata.?ownerReferences == dyn(oldObject).metadata.?ownerReferences
          && dyn(oldObject).metadata.labels.all(k, k in dyn(object).metadata.labels)
          && dyn(object).metadata.labels.all(k, k == "ebb.dev/resync"
            || dyn(object).metadata.labels[k] == dyn(oldObject).metadata.labels[k]))
    - message: Ebb may only keep the Endpoints that it marks, and make those of its own Services
      expression: >-
        variables.resource != "endpoints" || (
          [dyn(object), dyn(oldObject)].exists(it, it != null && it.metadata.?labels[?"ebb.dev/digest"].hasValue())
          && (request.operation == "UPDATE" || request.name.endsWith("-ebb-proxy")))
    - message: Ebb may only say who may call a waker
      expression: >-
        variables.resource != "networkpolicies" || (
          dyn(object).spec.podSelector.?matchLabels[?"app.kubernetes.io/name"].orValue("") == "ebb-waker"
          && dyn(object).spec.policyTypes == ["Ingress"])
{{- end }}
