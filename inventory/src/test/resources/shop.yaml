apiVersion: v1
items:
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      note: "café ☕ 🚀"
    creationTimestamp: "2026-01-05T10:00:00Z"
    labels:
      app: web
      version: "1.10"
    name: web-5d9c-abcde
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      controller: true
      kind: ReplicaSet
      name: web-5d9c
      uid: rs-1
    uid: pod-1
  spec:
    containers:
    - image: shop/web:3
      name: web
      ports:
      - containerPort: 8080
        name: http
        protocol: TCP
    nodeName: node1
  status:
    hostIP: 10.77.0.11
    phase: Running
    podIP: 10.244.1.4
    podIPs:
    - ip: 10.244.1.4
    - ip: fd44:1::4
    startTime: "2026-01-05T10:00:02Z"
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    creationTimestamp: null
    name: web-5d9c
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      controller: true
      kind: Deployment
      name: web
      uid: deployment-1
    uid: rs-1
- apiVersion: v1
  kind: Service
  metadata:
    name: web
    namespace: shop
    uid: service-1
  spec:
    clusterIP: 10.96.0.20
    ports:
    - nodePort: 30080
      port: 80
      targetPort: http
    selector:
      app: web
      version: "1.10"
    type: NodePort
- apiVersion: serving.knative.dev/v1
  kind: Service
  metadata:
    name: namesake
    namespace: shop
  spec:
    ports: not a list
kind: List
metadata:
  resourceVersion: ""
