# The tutorial's application: web calls api. A visitor in another namespace plays the user.
apiVersion: v1
kind: Namespace
metadata: {name: tutorial}
---
apiVersion: v1
kind: Namespace
metadata: {name: tutorial-visitor}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: api, namespace: tutorial}
spec:
  selector: {matchLabels: {app: api}}
  template:
    metadata: {labels: {app: api}}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: api
          image: busybox:1.37
          command: [sh, -c]
          args:
            - |
              mkdir -p /tmp/www && echo "Hello from the shop" >/tmp/www/index.html
              exec httpd -f -p 8080 -h /tmp/www
          ports: [{containerPort: 8080}]
          readinessProbe: {tcpSocket: {port: 8080}, periodSeconds: 1}
          resources: {requests: {cpu: 10m, memory: 16Mi}}
---
apiVersion: v1
kind: Service
metadata: {name: api, namespace: tutorial}
spec:
  selector: {app: api}
  ports: [{port: 80, targetPort: 8080}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: tutorial}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: web
          image: busybox:1.37
          command: [sh, -c]
          args:
            - |
              mkdir -p /tmp/www/cgi-bin
              printf '#!/bin/sh\necho\nwget -qO- http://api\n' >/tmp/www/cgi-bin/index.cgi
              chmod +x /tmp/www/cgi-bin/index.cgi
              exec httpd -f -p 8080 -h /tmp/www
          ports: [{containerPort: 8080}]
          readinessProbe: {tcpSocket: {port: 8080}, periodSeconds: 1}
          resources: {requests: {cpu: 10m, memory: 16Mi}}
---
apiVersion: v1
kind: Service
metadata: {name: web, namespace: tutorial}
spec:
  selector: {app: web}
  ports: [{port: 80, targetPort: 8080}]
---
apiVersion: v1
kind: Pod
metadata: {name: visitor, namespace: tutorial-visitor}
spec:
  terminationGracePeriodSeconds: 1
  containers: [{name: visitor, image: "busybox:1.37", command: [sleep, 1d]}]
