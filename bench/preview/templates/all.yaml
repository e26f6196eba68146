apiVersion: v1
kind: ConfigMap
metadata: {name: files}
data:
{{ (.Files.Glob "files/*").AsConfig | indent 2 }}
{{ include "dep" (dict "n" "front" "nodePort" .Values.nodePort "cmd" (list "nginx" "-c" "/app/nginx.conf") "ports" (dict "http" 8080) "probe" "httpGet: {path: /nginx-health, port: 8080}") }}
{{ include "dep" (dict "n" "api" "mem" "512Mi" "cmd" (list "gunicorn" "--chdir" "/app" "-b" ":8000" "--threads" "3" "api:app") "ports" (dict "http" 8000) "probe" "httpGet: {path: /healthz, port: 8000}") }}
{{ include "dep" (dict "n" "rt" "cmd" (list "python3" "/app/rt.py") "ports" (dict "grpc" 50051 "ws" 8765) "probe" "tcpSocket: {port: 50051}") }}
{{ include "dep" (dict "n" "redis" "cmd" (list "redis-server" "--protected-mode" "no" "--save" "") "ports" (dict "redis" 6379) "probe" "tcpSocket: {port: 6379}") }}
{{ include "dep" (dict "n" "worker" "cmd" (list "python3" "/app/worker.py")) }}
---
apiVersion: v1
kind: Service
metadata: {name: postgres}
spec: {clusterIP: None, selector: {app: postgres}, ports: [{name: pg, port: 5432}]}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: postgres, labels: {app.kubernetes.io/name: postgres, app.kubernetes.io/instance: shop}}
spec:
  replicas: 1
  serviceName: postgres
  selector: {matchLabels: {app: postgres}}
  template:
    metadata: {labels: {app: postgres, app.kubernetes.io/name: postgres, app.kubernetes.io/instance: shop}}
    spec:
      volumes: [{name: d, hostPath: {path: /var/lib/preview-pg/{{ .Release.Namespace }}, type: DirectoryOrCreate}}]
      containers:
        - name: postgres
          image: localhost/preview:lab
          imagePullPolicy: Never
          command: [bash, -c, 'B=/usr/lib/postgresql/15/bin; chown postgres /d; R="setpriv --reuid 104 --regid 106 --init-groups"; [ -d /d/pg ] || { $R $B/initdb -N -A trust /d/pg; echo "host all all all trust" >> /d/pg/pg_hba.conf; }; $R $B/postgres -D /d/pg -h "*" -k /tmp -c shared_buffers=16MB & P=$!; trap "kill -INT $P; wait $P" TERM; wait $P']
          ports: [{name: pg, containerPort: 5432}]
          readinessProbe: {tcpSocket: {port: 5432}, periodSeconds: 3}
          resources: {requests: {cpu: 20m, memory: 256Mi}, limits: {memory: 256Mi}}
          volumeMounts: [{name: d, mountPath: /d}]
