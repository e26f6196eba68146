{{- $controller := .Values.controller }}
{{- if and .Values.webhook.auditSecretName (not (include "ebb.hasWebhook" .)) }}
{{- fail "webhook.auditSecretName needs rbac.actOnWorkloads and webhook.enabled" }}
{{- end }}
apiVersion: v1
kind: Service
{{ include "ebb.metadata" (list "ebb-controller" "controller" .Release.Namespace) }}
spec:
  # Headless, as each agent streams to every replica.
  clusterIP: None
  selector: {{ include "ebb.labels" "controller" }}
  ports:
    - {name: grpc, port: 7447}
    - {name: page, port: 7480, appProtocol: https}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
{{ include "ebb.metadata" (list "ebb-controller" "controller" .Release.Namespace) }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{ include "ebb.labels" "controller" }}
---
apiVersion: apps/v1
kind: StatefulSet
{{ include "ebb.metadata" (list "ebb-controller" "controller" .Release.Namespace) }}
spec:
  serviceName: ebb-controller
  replicas: {{ $controller.replicas }}
  podManagementPolicy: Parallel
  # In an upgrade, agents find the new replica before the next one goes.
  minReadySeconds: 30
  selector:
    matchLabels: {{ include "ebb.labels" "controller" }}
  template:
    metadata:
      {{- include "ebb.podMetadata" "controller" | nindent 6 }}
    spec:
      serviceAccountName: ebb-controller
      {{- include "ebb.pod" (list . "controller") | nindent 6 }}
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels: {{ include "ebb.labels" "controller" }}
      securityContext:
        runAsNonRoot: true
        {{- if not (include "ebb.onOpenShift" .) }}
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        {{- end }}
      containers:
        - {{ include "ebb.container" (list . "controller") | indent 10 | trim }}
          args:
            - controller
            # Java binds this to both families, where the pod has both.
            - --listen=0.0.0.0:7447
            - --data=/data
            - --replica-token-file=/var/run/ebb/token
            {{- range $name, $value := .Values.prices }}
            {{- if toString $value }}
            - {{ printf "--%s%s=%v" $name (eq $name "currency" | ternary "" "-price") $value | quote }}
            {{- end }}
            {{- end }}
            - --retention={{ .Values.retention }}
            {{- range $name, $limit := pick .Values.metrics "workloads" "edges" }}
            - --metrics-{{ $name }}={{ int $limit }}
            {{- end }}
            {{- if .Values.tls.secretName }}
            - --tls-dir=/etc/ebb/tls
            {{- end }}
            {{- range $name, $cidrs := .Values.ranges }}
            {{- range $cidrs }}
            - {{ printf "--range=%s=%s" $name . | quote }}
            {{- end }}
            {{- end }}
            {{- range .Values.ignore }}
            - {{ printf "--ignore=%s" . | quote }}
            {{- end }}
            {{- with .Values.sizing.leastHistory }}
            - --least-history={{ . }}
            {{- end }}
            {{- if .Values.rbac.proxyIngresses }}
            - --proxy-ingresses
            {{- end }}
            {{- if .Values.rbac.deleteNamespaces }}
            - --delete-namespaces
            {{- end }}
            {{- if include "ebb.hasWebhook" . }}
            - --webhook-port=7443
            {{- if .Values.webhook.auditSecretName }}
            - --audit-token-file=/etc/ebb/audit/token
            {{- end }}
            {{- range .Values.webhook.ignoreUsers }}
            - {{ printf "--webhook-ignore-user=%s" . | quote }}
            {{- end }}
            {{- end }}
            {{- if .Values.rbac.actOnWorkloads }}
            {{- with .Values.waker }}
            - --waker-replicas={{ int .replicas }}
            {{- if .autoscaling.enabled }}
            - --waker-max-replicas={{ int .autoscaling.maxReplicas }}
            - --waker-target-memory={{ int .autoscaling.targetMemoryMiB }}
            {{- end }}
            {{- end }}
            - {{ printf "--waker-image=%s" (include "ebb.image" .) | quote }}
            - --waker-pull-policy={{ .Values.image.pullPolicy }}
            {{- range .Values.image.pullSecrets }}
            - {{ printf "--waker-pull-secret=%s" . | quote }}
            {{- end }}
            {{- end }}
          ports:
            - {name: grpc, containerPort: 7447}
            - {name: page, containerPort: 7480}
            - {name: metrics, containerPort: 9447}
            {{- if include "ebb.hasWebhook" . }}
            - {name: webhook, containerPort: 7443}
            {{- end }}
          {{- include "ebb.readiness" 2 | nindent 10 }}
          securityContext:
            capabilities: {drop: [ALL]}
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
            - {name: token, mountPath: /var/run/ebb, readOnly: true}
            {{- if .Values.tls.secretName }}
            - {name: tls, mountPath: /etc/ebb/tls, readOnly: true}
            {{- end }}
            {{- if .Values.webhook.auditSecretName }}
            - {name: audit, mountPath: /etc/ebb/audit, readOnly: true}
            {{- end }}
      volumes:
        - name: tmp
          emptyDir: {sizeLimit: 64Mi}
        - name: token
          projected:
            sources:
              - serviceAccountToken: {audience: ebb, expirationSeconds: 3600, path: token}
        {{- with .Values.webhook.auditSecretName }}
        - name: audit
          secret: {secretName: {{ quote . }}}
        {{- end }}
        {{- with .Values.tls.secretName }}
        - name: tls
          secret: {secretName: {{ quote . }}}
        {{- end }}
        {{- if not $controller.persistence.enabled }}
        - name: data
          emptyDir: {}
        {{- else }}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with $controller.persistence.storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: {storage: {{ quote $controller.persistence.size }}}
        {{- end }}
---
# The controller fills these three. Of them it may create only the Lease.
apiVersion: v1
kind: Secret
{{ include "ebb.metadata" (list "ebb-tls" "controller" .Release.Namespace) }}
type: Opaque
---
apiVersion: v1
kind: ConfigMap
{{ include "ebb.metadata" (list "ebb-ca" "controller" .Release.Namespace) }}
---
apiVersion: coordination.k8s.io/v1
kind: Lease
{{ include "ebb.metadata" (list "ebb-controller" "controller" .Release.Namespace) }}
---
# An API server that sheds load still renews the Lease, as it does those of Kubernetes' own controllers.
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
{{ include "ebb.metadata" (list "ebb-leader-election" "controller") }}
spec:
  priorityLevelConfiguration: {name: leader-election}
  matchingPrecedence: 200
  distinguisherMethod: {type: ByUser}
  rules:
    - subjects:
        - kind: ServiceAccount
          serviceAccount: {name: ebb-controller, namespace: {{ quote .Release.Namespace }}}
      resourceRules:
        - apiGroups: [coordination.k8s.io]
          resources: [leases]
          namespaces: [{{ quote .Release.Namespace }}]
          verbs: [get, patch]
