# The example in a cluster. Its image needs Java 25, with target/consumer.jar and target/lib in /app.
apiVersion: v1
kind: ServiceAccount
metadata: {name: consumer, namespace: default}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: ebb-consumer}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: ebb-viewer}
subjects: [{kind: ServiceAccount, name: consumer, namespace: default}]
---
apiVersion: v1
kind: Pod
metadata: {name: consumer, namespace: default}
spec:
  serviceAccountName: consumer
  containers:
    - name: main
      image: consumer
      command: [java, -jar, /app/consumer.jar, cluster, "900"]
      volumeMounts:
        - {name: ebb, mountPath: /var/run/ebb}
  volumes:
    - name: ebb
      projected: {sources: [{serviceAccountToken: {audience: ebb, path: token}}]}
