# For bench/agent. The server has two processes, as each port takes two descriptors.
apiVersion: v1
kind: Pod
metadata: {name: server}
spec:
  automountServiceAccountToken: false
  containers:
    - name: server
      image: localhost/busybox:lab
      command: [sh, -c, "/bench/load serve 0 6000 & exec /bench/load serve 6000 6000"]
      volumeMounts: [{name: bench, mountPath: /bench, readOnly: true}]
  volumes: [{name: bench, hostPath: {path: "@WORK@"}}]
---
apiVersion: v1
kind: Pod
metadata: {name: caller}
spec:
  automountServiceAccountToken: false
  containers:
    - name: caller
      image: localhost/busybox:lab
      command: [sleep, inf]
      volumeMounts: [{name: bench, mountPath: /bench, readOnly: true}]
  volumes: [{name: bench, hostPath: {path: "@WORK@"}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: sleepers}
spec:
  replicas: 105
  selector: {matchLabels: {app: sleepers}}
  template:
    metadata: {labels: {app: sleepers}}
    spec:
      automountServiceAccountToken: false
      containers: [{name: sleeper, image: "localhost/busybox:lab", command: [sleep, inf]}]
