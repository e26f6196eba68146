# Recorded with shop.pcap by scripts/record-shop. The shop made 131 connections and 437,410 bytes.
apiVersion: v1
kind: Node
metadata: {name: node1}
status:
  addresses: [{type: InternalIP, address: 10.77.0.1}]
---
apiVersion: v1
kind: Pod
metadata:
  namespace: shop
  name: gateway-0
  uid: 3e21ab62-fb17-3003-81d9-f0156b6c3031
  ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: gateway, controller: true}]
spec:
  nodeName: node1
  containers:
  - name: app
    ports: [{containerPort: 443}]
    readinessProbe: {tcpSocket: {port: 443}}
status: {phase: Running, podIP: 10.77.0.2}
---
apiVersion: v1
kind: Pod
metadata:
  namespace: shop
  name: web-0
  uid: 2567a5ec-9705-3b7a-82c9-84033e06189d
  ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, controller: true}]
spec:
  nodeName: node1
  containers:
  - name: app
    ports: [{containerPort: 3000}]
    readinessProbe: {tcpSocket: {port: 3000}}
status: {phase: Running, podIP: 10.77.0.3}
---
apiVersion: v1
kind: Pod
metadata:
  namespace: shop
  name: api-0
  uid: 8a5da52e-d126-347d-b59e-70c05721a8aa
  ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: api, controller: true}]
spec:
  nodeName: node1
  containers:
  - name: app
    ports: [{containerPort: 8080}]
    readinessProbe: {tcpSocket: {port: 8080}}
status: {phase: Running, podIP: 10.77.0.4}
---
apiVersion: v1
kind: Pod
metadata:
  namespace: shop
  name: db-0
  uid: d77d5e50-3ad1-339f-985a-c494268b351b
  ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: db, controller: true}]
spec:
  nodeName: node1
  containers:
  - name: app
    ports: [{containerPort: 5432}]
    readinessProbe: {tcpSocket: {port: 5432}}
status: {phase: Running, podIP: 10.77.0.5}
---
apiVersion: v1
kind: Pod
metadata:
  namespace: shop
  name: reports-0
  uid: a8445719-836f-3d5e-8b51-986410e14728
  ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: reports, controller: true}]
spec:
  nodeName: node1
  containers:
  - name: app
    ports: [{containerPort: 8080}]
    readinessProbe: {tcpSocket: {port: 8080}}
status: {phase: Running, podIP: 10.77.0.6}
