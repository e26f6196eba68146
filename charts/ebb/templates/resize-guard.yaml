{{- /* Whoever writes a pod's template may run anything, with any account of its namespace. */ -}}
{{- if .Values.rbac.actOnWorkloads }}
{{ include "ebb.guard" (list . "ebb-resize") }}
    - name: not-the-waker
      expression: >-
        request.resource.resource != "deployments" || !(request.name in {{ include "ebb.wakers" . }})
    - name: more-than-annotations
      expression: >-
        dyn(object).?spec != dyn(oldObject).?spec || dyn(object).metadata.?labels != dyn(oldObject).metadata.?labels
        || dyn(object).metadata.?ownerReferences != dyn(oldObject).metadata.?ownerReferences
  matchConstraints:
    resourceRules:
      - {apiGroups: [apps], apiVersions: ["*"], resources: [deployments, statefulsets, daemonsets], operations: [UPDATE]}
      - {apiGroups: [batch], apiVersions: ["*"], resources: [cronjobs], operations: [UPDATE]}
      {{- range .Values.rbac.ownerKinds }}
      - {apiGroups: [{{ .apiGroup | quote }}], apiVersions: ["*"], resources: {{ toJson .resources }}, operations: [UPDATE]}
      {{- end }}
  variables:
    - {name: cron, expression: request.resource.group == "batch"}
    - {name: now, expression: "variables.cron ? dyn(object).spec.jobTemplate.spec : dyn(object).spec"}
    - {name: old, expression: "variables.cron ? dyn(oldObject).spec.jobTemplate.spec : dyn(oldObject).spec"}
    - {name: pod, expression: variables.now.template.spec}
    - {name: oldPod, expression: variables.old.template.spec}
  validations:
    - message: Ebb may only suspend and resume a CronJob, and change its containers' resources
      expression: >-
        !variables.cron || (
          size(dyn(object).spec) == size(dyn(oldObject).spec)
          && dyn(object).spec.all(k, k in ["suspend", "jobTemplate"] || dyn(object).spec[k] == dyn(oldObject).spec[k])
          && dyn(object).spec.jobTemplate.?metadata == dyn(oldObject).spec.jobTemplate.?metadata)
    - message: Ebb may only change the resources of a workload's containers
      expression: >-
        dyn(object).metadata.?labels == dyn(oldObject).metadata.?labels
        && dyn(object).metadata.?ownerReferences == dyn(oldObject).metadata.?ownerReferences
        && size(variables.now) == size(variables.old)
        && variables.now.all(k, k in variables.old && (k == "template" || variables.now[k] == variables.old[k]))
        && variables.now.template.?metadata == variables.old.template.?metadata
        && size(variables.pod) == size(variables.oldPod)
        && variables.pod.all(k, k in variables.oldPod && (k in ["containers", "initContainers"]
          ? variables.pod[k].map(c, c.name) == variables.oldPod[k].map(c, c.name)
            && variables.pod[k].all(c, variables.oldPod[k].exists(d, d.name == c.name && d.all(f, f in c)
              && c.all(f, f == "resources" || (f in d && c[f] == d[f]))))
          : variables.pod[k] == variables.oldPod[k]))
---
{{ include "ebb.guard" (list . "ebb-replace") }}
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [DELETE]}
  validations:
    - message: Ebb may only delete a pod that is not ready, and that a controller will make again
      expression: >-
        !oldObject.status.?conditions.orValue([]).exists(c, c.type == "Ready" && c.status == "True")
        && oldObject.metadata.?ownerReferences.orValue([]).exists(o, o.?controller.orValue(false))
{{- end }}
