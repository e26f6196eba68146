{{- $agent := .Values.agent }}
{{- if $agent.enabled }}
{{- if not $agent.priorityClassName }}
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
{{ include "ebb.metadata" (list "ebb-agent" "agent") }}
description: Ebb's agent is scheduled before ordinary pods and evicted after them, but displaces none.
value: 1000000
preemptionPolicy: Never
---
{{- end }}
apiVersion: apps/v1
kind: DaemonSet
{{ include "ebb.metadata" (list "ebb-agent" "agent" .Release.Namespace) }}
spec:
  selector:
    matchLabels: {{ include "ebb.labels" "agent" }}
  updateStrategy:
    # Two agents on one node would both count its traffic.
    rollingUpdate: {maxSurge: 0, maxUnavailable: 10%}
  template:
    metadata:
      {{- include "ebb.podMetadata" "agent" | nindent 6 }}
    spec:
      serviceAccountName: ebb-agent
      {{- include "ebb.pod" (list . "agent") | nindent 6 }}
      priorityClassName: {{ default "ebb-agent" $agent.priorityClassName | quote }}
      affinity:
        nodeAffinity:
          # These nodes run no DaemonSet, so its pod would stay Pending.
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  - {key: eks.amazonaws.com/compute-type, operator: NotIn, values: [fargate]}
                  - {key: type, operator: NotIn, values: [virtual-kubelet]}
      containers:
        - {{ include "ebb.container" (list . "agent") | indent 10 | trim }}
            - name: EBB_NODE
              valueFrom: {fieldRef: {fieldPath: spec.nodeName}}
            - {name: EBB_PROC, value: /host/proc}
          args:
            - agent
            - --controller=ebb-controller.{{ .Release.Namespace }}.svc:7447
            - --token-file=/var/run/secrets/ebb/token
            {{- if $agent.dnsNames }}
            - --dns-names
            {{- end }}
          ports:
            - {name: metrics, containerPort: 9447}
          {{- include "ebb.readiness" 5 | nindent 10 }}
          securityContext:
            # Kubernetes passes added capabilities on to root alone.
            runAsUser: 0
            capabilities: {drop: [ALL], add: [BPF, PERFMON, NET_ADMIN{{ range $agent.extraCapabilities }}, {{ quote . }}{{ end }}]}
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            seccompProfile: {type: {{ $agent.seccompProfile }}}
            {{- with $agent.seLinuxType }}
            seLinuxOptions: {type: {{ quote . }}}
            {{- end }}
          volumeMounts:
            # On the hybrid layout the hierarchies are mounts below this one, which readOnly alone leaves writable.
            - {name: cgroup, mountPath: /host/cgroup, readOnly: true, recursiveReadOnly: IfPossible}
            - {name: proc, mountPath: /host/proc, readOnly: true, recursiveReadOnly: IfPossible}
            - {name: token, mountPath: /var/run/secrets/ebb, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: cgroup
          hostPath: {path: {{ quote $agent.cgroupPath }}, type: Directory}
        - name: proc
          hostPath: {path: /proc, type: Directory}
        - name: token
          projected:
            sources:
              - serviceAccountToken: {audience: ebb, expirationSeconds: 3600, path: token}
        - name: tmp
          emptyDir: {sizeLimit: 64Mi}
{{- end }}
