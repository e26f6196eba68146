# web is on the client's node and api on the other. Each reads a request to its end and answers with three times as many
# bytes; `record` adds a UDP server that does the same. The kubelet probes web on the port that users call.
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      nodeName: node1
      terminationGracePeriodSeconds: 0
      containers:
        - name: tcp
          image: localhost/busybox:lab
          imagePullPolicy: Never
          command: [nc, -ll, -p, "8080", -e, sh, -c, 'n=`wc -c`; head -c `expr 3 \* $n` /dev/zero']
          readinessProbe: {tcpSocket: {port: 8080}, periodSeconds: 1}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: api}
spec:
  selector: {matchLabels: {app: api}}
  template:
    metadata: {labels: {app: api}}
    spec:
      nodeName: node2
      terminationGracePeriodSeconds: 0
      containers:
        - name: tcp
          image: localhost/busybox:lab
          imagePullPolicy: Never
          command: [nc, -ll, -p, "8080", -e, sh, -c, 'n=`wc -c`; head -c `expr 3 \* $n` /dev/zero']
---
# Started in the rollout, on the address that api's first pod had.
apiVersion: apps/v1
kind: Deployment
metadata: {name: heir}
spec:
  replicas: 0
  selector: {matchLabels: {app: heir}}
  template:
    metadata: {labels: {app: heir}}
    spec:
      nodeName: node2
      terminationGracePeriodSeconds: 0
      containers:
        - name: tcp
          image: localhost/busybox:lab
          imagePullPolicy: Never
          command: [nc, -ll, -p, "8080", -e, sh, -c, 'n=`wc -c`; head -c `expr 3 \* $n` /dev/zero']
---
apiVersion: v1
kind: Pod
metadata: {name: client}
spec:
  nodeName: node1
  terminationGracePeriodSeconds: 0
  containers:
    - {name: client, image: "localhost/busybox:lab", imagePullPolicy: Never, command: [sleep, "3600"]}
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  type: NodePort
  ipFamilyPolicy: RequireDualStack
  clusterIP: 10.96.0.80
  clusterIPs: [10.96.0.80, "fd96::80"]
  selector: {app: web}
  ports:
    - {name: tcp, port: 80, targetPort: 8080, nodePort: 30080}
    - {name: udp, port: 54, targetPort: 5300, nodePort: 30082, protocol: UDP}
---
apiVersion: v1
kind: Service
metadata: {name: api}
spec:
  type: NodePort
  ipFamilyPolicy: RequireDualStack
  clusterIP: 10.96.0.81
  clusterIPs: [10.96.0.81, "fd96::81"]
  selector: {app: api}
  ports:
    - {name: tcp, port: 80, targetPort: 8080, nodePort: 30081}
    - {name: udp, port: 54, targetPort: 5300, nodePort: 30083, protocol: UDP}
---
apiVersion: v1
kind: Service
metadata: {name: empty}
spec:
  clusterIP: 10.96.0.82
  selector: {app: none}
  ports: [{port: 80}]
