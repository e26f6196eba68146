apiVersion: v1
items:
- apiVersion: v1
  kind: Node
  metadata:
    annotations:
      node.alpha.kubernetes.io/ttl: "0"
      volumes.kubernetes.io/controller-managed-attach-detach: "true"
    creationTimestamp: "2026-12-25T08:13:57Z"
    labels:
      beta.kubernetes.io/arch: amd64
      beta.kubernetes.io/os: linux
      kubernetes.io/arch: amd64
      kubernetes.io/hostname: node1
      kubernetes.io/os: linux
    name: node1
    resourceVersion: "255"
    uid: e7c84d8b-cbc6-4336-8cb8-33812e163e50
  spec:
    podCIDR: 10.244.1.0/24
    podCIDRs:
    - 10.244.1.0/24
    - fd44:1::/64
  status:
    addresses:
    - address: 10.77.0.11
      type: InternalIP
    - address: fd77::11
      type: InternalIP
    - address: node1
      type: Hostname
    allocatable:
      cpu: "2"
      ephemeral-storage: 264212084Ki
      hugepages-1Gi: "0"
      hugepages-2Mi: "0"
      memory: 24681184Ki
      pods: "110"
    capacity:
      cpu: "2"
      ephemeral-storage: 264212084Ki
      hugepages-1Gi: "0"
      hugepages-2Mi: "0"
      memory: 24681184Ki
      pods: "110"
    conditions:
    - lastHeartbeatTime: "2026-12-25T08:14:00Z"
      lastTransitionTime: "2026-12-25T08:14:00Z"
      message: kubelet has sufficient memory available
      reason: KubeletHasSufficientMemory
      status: "False"
      type: MemoryPressure
    - lastHeartbeatTime: "2026-12-25T08:14:00Z"
      lastTransitionTime: "2026-12-25T08:14:00Z"
      message: kubelet has no disk pressure
      reason: KubeletHasNoDiskPressure
      status: "False"
      type: DiskPressure
    - lastHeartbeatTime: "2026-12-25T08:14:00Z"
      lastTransitionTime: "2026-12-25T08:14:00Z"
      message: kubelet has sufficient PID available
      reason: KubeletHasSufficientPID
      status: "False"
      type: PIDPressure
    - lastHeartbeatTime: "2026-12-25T08:14:00Z"
      lastTransitionTime: "2026-12-25T08:14:00Z"
      message: kubelet is posting ready status
      reason: KubeletReady
      status: "True"
      type: Ready
    daemonEndpoints:
      kubeletEndpoint:
        Port: 10250
    images:
    - names:
      - localhost/pause:lab
      sizeBytes: 2129220
    - names:
      - localhost/busybox:lab
      sizeBytes: 2127646
    nodeInfo:
      architecture: amd64
      containerRuntimeVersion: containerd://1.6.20
      kubeProxyVersion: ""
      kubeletVersion: v1.34.3
      operatingSystem: linux
      osImage: Debian GNU/Linux 12 (bookworm)
- apiVersion: v1
  kind: Node
  metadata:
    annotations:
      node.alpha.kubernetes.io/ttl: "0"
      volumes.kubernetes.io/controller-managed-attach-detach: "true"
    creationTimestamp: "2026-12-25T08:14:01Z"
    labels:
      beta.kubernetes.io/arch: amd64
      beta.kubernetes.io/os: linux
      kubernetes.io/arch: amd64
      kubernetes.io/hostname: node2
      kubernetes.io/os: linux
    name: node2
    resourceVersion: "287"
    uid: 30f5860e-8e07-4175-ae6b-d8d9d3b22158
  spec:
    podCIDR: 10.244.2.0/24
    podCIDRs:
    - 10.244.2.0/24
    - fd44:2::/64
  status:
    addresses:
    - address: 10.77.0.12
      type: InternalIP
    - address: fd77::12
      type: InternalIP
    - address: node2
      type: Hostname
    allocatable:
      cpu: "2"
      ephemeral-storage: 264212084Ki
      hugepages-1Gi: "0"
      hugepages-2Mi: "0"
      memory: 24681184Ki
      pods: "110"
    capacity:
      cpu: "2"
      ephemeral-storage: 264212084Ki
      hugepages-1Gi: "0"
      hugepages-2Mi: "0"
      memory: 24681184Ki
      pods: "110"
    conditions:
    - lastHeartbeatTime: "2026-12-25T08:14:06Z"
      lastTransitionTime: "2026-12-25T08:14:06Z"
      message: kubelet has sufficient memory available
      reason: KubeletHasSufficientMemory
      status: "False"
      type: MemoryPressure
    - lastHeartbeatTime: "2026-12-25T08:14:06Z"
      lastTransitionTime: "2026-12-25T08:14:06Z"
      message: kubelet has no disk pressure
      reason: KubeletHasNoDiskPressure
      status: "False"
      type: DiskPressure
    - lastHeartbeatTime: "2026-12-25T08:14:06Z"
      lastTransitionTime: "2026-12-25T08:14:06Z"
      message: kubelet has sufficient PID available
      reason: KubeletHasSufficientPID
      status: "False"
      type: PIDPressure
    - lastHeartbeatTime: "2026-12-25T08:14:06Z"
      lastTransitionTime: "2026-12-25T08:14:06Z"
      message: kubelet is posting ready status
      reason: KubeletReady
      status: "True"
      type: Ready
    daemonEndpoints:
      kubeletEndpoint:
        Port: 10250
    images:
    - names:
      - localhost/pause:lab
      sizeBytes: 2129220
    - names:
      - localhost/busybox:lab
      sizeBytes: 2127646
    nodeInfo:
      architecture: amd64
      containerRuntimeVersion: containerd://1.6.20
      kubeProxyVersion: ""
      kubeletVersion: v1.34.3
      operatingSystem: linux
      osImage: Debian GNU/Linux 12 (bookworm)
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-25T08:14:11Z"
    generateName: api-6d5697548d-
    generation: 1
    labels:
      app: api
      pod-template-hash: 6d5697548d
    name: api-6d5697548d-jwjgv
    namespace: default
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: api-6d5697548d
      uid: fee80813-4f02-4814-b400-8c8f9ccbc69a
    resourceVersion: "349"
    uid: 64ea9125-cfd5-4641-a781-2ec54436af01
  spec:
    containers:
    - command:
      - nc
      - -ll
      - -p
      - "8080"
      - -e
      - sh
      - -c
      - n=`wc -c`; head -c `expr 3 \* $n` /dev/zero
      image: localhost/busybox:lab
      imagePullPolicy: Never
      name: tcp
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-krsl4
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: node2
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: default
    serviceAccountName: default
    terminationGracePeriodSeconds: 0
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
    volumes:
    - name: kube-api-access-krsl4
      projected:
        defaultMode: 420
        sources:
        - serviceAccountToken:
            expirationSeconds: 3607
            path: token
        - configMap:
            items:
            - key: ca.crt
              path: ca.crt
            name: kube-root-ca.crt
        - downwardAPI:
            items:
            - fieldRef:
                apiVersion: v1
                fieldPath: metadata.namespace
              path: namespace
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T08:14:14Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T08:14:11Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T08:14:14Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T08:14:14Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T08:14:11Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - containerID: containerd://f2f4f2fe61bb879796db6158089aa3fa13ab2055246f805744c50de0c4efbddf
      image: localhost/busybox:lab
      imageID: sha256:e52549d8ad8b6898d04a7f0ac8943efea82521b23a8302072f393520c3deb6c1
      lastState: {}
      name: tcp
      ready: true
      resources: {}
      restartCount: 0
      started: true
      state:
        running:
          startedAt: "2026-12-25T08:14:13Z"
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-krsl4
        readOnly: true
        recursiveReadOnly: Disabled
    hostIP: 10.77.0.12
    hostIPs:
    - ip: 10.77.0.12
    - ip: fd77::12
    observedGeneration: 1
    phase: Running
    podIP: 10.244.2.2
    podIPs:
    - ip: 10.244.2.2
    - ip: fd44:2::2
    qosClass: BestEffort
    startTime: "2026-12-25T08:14:11Z"
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"v1","kind":"Pod","metadata":{"annotations":{},"name":"client","namespace":"default"},"spec":{"containers":[{"command":["sleep","3600"],"image":"localhost/busybox:lab","imagePullPolicy":"Never","name":"client"}],"nodeName":"node1","terminationGracePeriodSeconds":0}}
    creationTimestamp: "2026-12-25T08:14:11Z"
    generation: 1
    name: client
    namespace: default
    resourceVersion: "356"
    uid: e9995eee-7e6a-4456-93c6-f11a3f41e688
  spec:
    containers:
    - command:
      - sleep
      - "3600"
      image: localhost/busybox:lab
      imagePullPolicy: Never
      name: client
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-8zn2j
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: node1
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: default
    serviceAccountName: default
    terminationGracePeriodSeconds: 0
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
    volumes:
    - name: kube-api-access-8zn2j
      projected:
        defaultMode: 420
        sources:
        - serviceAccountToken:
            expirationSeconds: 3607
            path: token
        - configMap:
            items:
            - key: ca.crt
              path: ca.crt
            name: kube-root-ca.crt
        - downwardAPI:
            items:
            - fieldRef:
                apiVersion: v1
                fieldPath: metadata.namespace
              path: namespace
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T08:14:15Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T08:14:11Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T08:14:15Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T08:14:15Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T08:14:11Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - containerID: containerd://53670718e5a33952dd34794a7e5dfc3d0fe594206e51beeca54af5da72fabc28
      image: localhost/busybox:lab
      imageID: sha256:e52549d8ad8b6898d04a7f0ac8943efea82521b23a8302072f393520c3deb6c1
      lastState: {}
      name: client
      ready: true
      resources: {}
      restartCount: 0
      started: true
      state:
        running:
          startedAt: "2026-12-25T08:14:14Z"
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-8zn2j
        readOnly: true
        recursiveReadOnly: Disabled
    hostIP: 10.77.0.11
    hostIPs:
    - ip: 10.77.0.11
    - ip: fd77::11
    observedGeneration: 1
    phase: Running
    podIP: 10.244.1.3
    podIPs:
    - ip: 10.244.1.3
    - ip: fd44:1::3
    qosClass: BestEffort
    startTime: "2026-12-25T08:14:11Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-25T08:14:11Z"
    generateName: web-575bdb9d6f-
    generation: 1
    labels:
      app: web
      pod-template-hash: 575bdb9d6f
    name: web-575bdb9d6f-xfz6l
    namespace: default
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: web-575bdb9d6f
      uid: e9de7fa7-78da-4de0-946b-780360e1ae0b
    resourceVersion: "357"
    uid: 48ec3eb1-9063-4d81-a1af-59c3849212d2
  spec:
    containers:
    - command:
      - nc
      - -ll
      - -p
      - "8080"
      - -e
      - sh
      - -c
      - n=`wc -c`; head -c `expr 3 \* $n` /dev/zero
      image: localhost/busybox:lab
      imagePullPolicy: Never
      name: tcp
      readinessProbe:
        failureThreshold: 3
        periodSeconds: 1
        successThreshold: 1
        tcpSocket:
          port: 8080
        timeoutSeconds: 1
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-2m9hj
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: node1
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: default
    serviceAccountName: default
    terminationGracePeriodSeconds: 0
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
    volumes:
    - name: kube-api-access-2m9hj
      projected:
        defaultMode: 420
        sources:
        - serviceAccountToken:
            expirationSeconds: 3607
            path: token
        - configMap:
            items:
            - key: ca.crt
              path: ca.crt
            name: kube-root-ca.crt
        - downwardAPI:
            items:
            - fieldRef:
                apiVersion: v1
                fieldPath: metadata.namespace
              path: namespace
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T08:14:15Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T08:14:11Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T08:14:15Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T08:14:15Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T08:14:11Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - containerID: containerd://dbdac12be88c10ac063480d0422dd2fc9c861c9667b08df57d034e48415ff757
      image: localhost/busybox:lab
      imageID: sha256:e52549d8ad8b6898d04a7f0ac8943efea82521b23a8302072f393520c3deb6c1
      lastState: {}
      name: tcp
      ready: true
      resources: {}
      restartCount: 0
      started: true
      state:
        running:
          startedAt: "2026-12-25T08:14:14Z"
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-2m9hj
        readOnly: true
        recursiveReadOnly: Disabled
    hostIP: 10.77.0.11
    hostIPs:
    - ip: 10.77.0.11
    - ip: fd77::11
    observedGeneration: 1
    phase: Running
    podIP: 10.244.1.2
    podIPs:
    - ip: 10.244.1.2
    - ip: fd44:1::2
    qosClass: BestEffort
    startTime: "2026-12-25T08:14:11Z"
- apiVersion: v1
  kind: Service
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"v1","kind":"Service","metadata":{"annotations":{},"name":"api","namespace":"default"},"spec":{"clusterIP":"10.96.0.81","clusterIPs":["10.96.0.81","fd96::81"],"ipFamilyPolicy":"RequireDualStack","ports":[{"name":"tcp","nodePort":30081,"port":80,"targetPort":8080},{"name":"udp","nodePort":30083,"port":54,"protocol":"UDP","targetPort":5300}],"selector":{"app":"api"},"type":"NodePort"}}
    creationTimestamp: "2026-12-25T08:14:11Z"
    name: api
    namespace: default
    resourceVersion: "332"
    uid: bee210ae-48c5-403b-ad68-b1ce8a2ac756
  spec:
    clusterIP: 10.96.0.81
    clusterIPs:
    - 10.96.0.81
    - fd96::81
    externalTrafficPolicy: Cluster
    internalTrafficPolicy: Cluster
    ipFamilies:
    - IPv4
    - IPv6
    ipFamilyPolicy: RequireDualStack
    ports:
    - name: tcp
      nodePort: 30081
      port: 80
      protocol: TCP
      targetPort: 8080
    - name: udp
      nodePort: 30083
      port: 54
      protocol: UDP
      targetPort: 5300
    selector:
      app: api
    sessionAffinity: None
    type: NodePort
  status:
    loadBalancer: {}
- apiVersion: v1
  kind: Service
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"v1","kind":"Service","metadata":{"annotations":{},"name":"empty","namespace":"default"},"spec":{"clusterIP":"10.96.0.82","ports":[{"port":80}],"selector":{"app":"none"}}}
    creationTimestamp: "2026-12-25T08:14:11Z"
    name: empty
    namespace: default
    resourceVersion: "337"
    uid: 791ffa1f-fa19-45b5-a865-f77c391afa0e
  spec:
    clusterIP: 10.96.0.82
    clusterIPs:
    - 10.96.0.82
    internalTrafficPolicy: Cluster
    ipFamilies:
    - IPv4
    ipFamilyPolicy: SingleStack
    ports:
    - port: 80
      protocol: TCP
      targetPort: 80
    selector:
      app: none
    sessionAffinity: None
    type: ClusterIP
  status:
    loadBalancer: {}
- apiVersion: v1
  kind: Service
  metadata:
    creationTimestamp: "2026-12-25T08:13:56Z"
    labels:
      component: apiserver
      provider: kubernetes
    name: kubernetes
    namespace: default
    resourceVersion: "198"
    uid: 5f967dc3-12d3-4eb4-9766-295c302efa35
  spec:
    clusterIP: 10.96.0.1
    clusterIPs:
    - 10.96.0.1
    internalTrafficPolicy: Cluster
    ipFamilies:
    - IPv4
    ipFamilyPolicy: SingleStack
    ports:
    - name: https
      port: 443
      protocol: TCP
      targetPort: 6443
    sessionAffinity: None
    type: ClusterIP
  status:
    loadBalancer: {}
- apiVersion: v1
  kind: Service
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"v1","kind":"Service","metadata":{"annotations":{},"name":"web","namespace":"default"},"spec":{"clusterIP":"10.96.0.80","clusterIPs":["10.96.0.80","fd96::80"],"ipFamilyPolicy":"RequireDualStack","ports":[{"name":"tcp","nodePort":30080,"port":80,"targetPort":8080},{"name":"udp","nodePort":30082,"port":54,"protocol":"UDP","targetPort":5300}],"selector":{"app":"web"},"type":"NodePort"}}
    creationTimestamp: "2026-12-25T08:14:11Z"
    name: web
    namespace: default
    resourceVersion: "324"
    uid: 15328270-7e5c-402b-959a-8a3d99443ff1
  spec:
    clusterIP: 10.96.0.80
    clusterIPs:
    - 10.96.0.80
    - fd96::80
    externalTrafficPolicy: Cluster
    internalTrafficPolicy: Cluster
    ipFamilies:
    - IPv4
    - IPv6
    ipFamilyPolicy: RequireDualStack
    ports:
    - name: tcp
      nodePort: 30080
      port: 80
      protocol: TCP
      targetPort: 8080
    - name: udp
      nodePort: 30082
      port: 54
      protocol: UDP
      targetPort: 5300
    selector:
      app: web
    sessionAffinity: None
    type: NodePort
  status:
    loadBalancer: {}
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      deployment.kubernetes.io/revision: "1"
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"apps/v1","kind":"Deployment","metadata":{"annotations":{},"name":"api","namespace":"default"},"spec":{"selector":{"matchLabels":{"app":"api"}},"template":{"metadata":{"labels":{"app":"api"}},"spec":{"containers":[{"command":["nc","-ll","-p","8080","-e","sh","-c","n=`wc -c`; head -c `expr 3 \\* $n` /dev/zero"],"image":"localhost/busybox:lab","imagePullPolicy":"Never","name":"tcp"}],"nodeName":"node2","terminationGracePeriodSeconds":0}}}}
    creationTimestamp: "2026-12-25T08:14:11Z"
    generation: 1
    name: api
    namespace: default
    resourceVersion: "353"
    uid: b1f3f26d-f7a0-4440-96b2-fcf504b431db
  spec:
    progressDeadlineSeconds: 600
    replicas: 1
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        app: api
    strategy:
      rollingUpdate:
        maxSurge: 25%
        maxUnavailable: 25%
      type: RollingUpdate
    template:
      metadata:
        labels:
          app: api
      spec:
        containers:
        - command:
          - nc
          - -ll
          - -p
          - "8080"
          - -e
          - sh
          - -c
          - n=`wc -c`; head -c `expr 3 \* $n` /dev/zero
          image: localhost/busybox:lab
          imagePullPolicy: Never
          name: tcp
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        nodeName: node2
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 0
  status:
    availableReplicas: 1
    conditions:
    - lastTransitionTime: "2026-12-25T08:14:14Z"
      lastUpdateTime: "2026-12-25T08:14:14Z"
      message: Deployment has minimum availability.
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    - lastTransitionTime: "2026-12-25T08:14:11Z"
      lastUpdateTime: "2026-12-25T08:14:14Z"
      message: ReplicaSet "api-6d5697548d" has successfully progressed.
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    observedGeneration: 1
    readyReplicas: 1
    replicas: 1
    updatedReplicas: 1
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      deployment.kubernetes.io/revision: "1"
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"apps/v1","kind":"Deployment","metadata":{"annotations":{},"name":"heir","namespace":"default"},"spec":{"replicas":0,"selector":{"matchLabels":{"app":"heir"}},"template":{"metadata":{"labels":{"app":"heir"}},"spec":{"containers":[{"command":["nc","-ll","-p","8080","-e","sh","-c","n=`wc -c`; head -c `expr 3 \\* $n` /dev/zero"],"image":"localhost/busybox:lab","imagePullPolicy":"Never","name":"tcp"}],"nodeName":"node2","terminationGracePeriodSeconds":0}}}}
    creationTimestamp: "2026-12-25T08:14:11Z"
    generation: 1
    name: heir
    namespace: default
    resourceVersion: "314"
    uid: 5e5572e9-d7b4-4b79-b8be-fa76a3e828e9
  spec:
    progressDeadlineSeconds: 600
    replicas: 0
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        app: heir
    strategy:
      rollingUpdate:
        maxSurge: 25%
        maxUnavailable: 25%
      type: RollingUpdate
    template:
      metadata:
        labels:
          app: heir
      spec:
        containers:
        - command:
          - nc
          - -ll
          - -p
          - "8080"
          - -e
          - sh
          - -c
          - n=`wc -c`; head -c `expr 3 \* $n` /dev/zero
          image: localhost/busybox:lab
          imagePullPolicy: Never
          name: tcp
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        nodeName: node2
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 0
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T08:14:11Z"
      lastUpdateTime: "2026-12-25T08:14:11Z"
      message: Deployment has minimum availability.
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    - lastTransitionTime: "2026-12-25T08:14:11Z"
      lastUpdateTime: "2026-12-25T08:14:11Z"
      message: ReplicaSet "heir-5b77d8c68d" has successfully progressed.
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    observedGeneration: 1
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      deployment.kubernetes.io/revision: "1"
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"apps/v1","kind":"Deployment","metadata":{"annotations":{},"name":"web","namespace":"default"},"spec":{"selector":{"matchLabels":{"app":"web"}},"template":{"metadata":{"labels":{"app":"web"}},"spec":{"containers":[{"command":["nc","-ll","-p","8080","-e","sh","-c","n=`wc -c`; head -c `expr 3 \\* $n` /dev/zero"],"image":"localhost/busybox:lab","imagePullPolicy":"Never","name":"tcp","readinessProbe":{"periodSeconds":1,"tcpSocket":{"port":8080}}}],"nodeName":"node1","terminationGracePeriodSeconds":0}}}}
    creationTimestamp: "2026-12-25T08:14:11Z"
    generation: 1
    name: web
    namespace: default
    resourceVersion: "361"
    uid: cfcca4cf-ea9f-4118-99f0-fc224ba91678
  spec:
    progressDeadlineSeconds: 600
    replicas: 1
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        app: web
    strategy:
      rollingUpdate:
        maxSurge: 25%
        maxUnavailable: 25%
      type: RollingUpdate
    template:
      metadata:
        labels:
          app: web
      spec:
        containers:
        - command:
          - nc
          - -ll
          - -p
          - "8080"
          - -e
          - sh
          - -c
          - n=`wc -c`; head -c `expr 3 \* $n` /dev/zero
          image: localhost/busybox:lab
          imagePullPolicy: Never
          name: tcp
          readinessProbe:
            failureThreshold: 3
            periodSeconds: 1
            successThreshold: 1
            tcpSocket:
              port: 8080
            timeoutSeconds: 1
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        nodeName: node1
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 0
  status:
    availableReplicas: 1
    conditions:
    - lastTransitionTime: "2026-12-25T08:14:15Z"
      lastUpdateTime: "2026-12-25T08:14:15Z"
      message: Deployment has minimum availability.
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    - lastTransitionTime: "2026-12-25T08:14:11Z"
      lastUpdateTime: "2026-12-25T08:14:15Z"
      message: ReplicaSet "web-575bdb9d6f" has successfully progressed.
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    observedGeneration: 1
    readyReplicas: 1
    replicas: 1
    updatedReplicas: 1
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    annotations:
      deployment.kubernetes.io/desired-replicas: "1"
      deployment.kubernetes.io/max-replicas: "2"
      deployment.kubernetes.io/revision: "1"
    creationTimestamp: "2026-12-25T08:14:11Z"
    generation: 1
    labels:
      app: api
      pod-template-hash: 6d5697548d
    name: api-6d5697548d
    namespace: default
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: Deployment
      name: api
      uid: b1f3f26d-f7a0-4440-96b2-fcf504b431db
    resourceVersion: "352"
    uid: fee80813-4f02-4814-b400-8c8f9ccbc69a
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: api
        pod-template-hash: 6d5697548d
    template:
      metadata:
        labels:
          app: api
          pod-template-hash: 6d5697548d
      spec:
        containers:
        - command:
          - nc
          - -ll
          - -p
          - "8080"
          - -e
          - sh
          - -c
          - n=`wc -c`; head -c `expr 3 \* $n` /dev/zero
          image: localhost/busybox:lab
          imagePullPolicy: Never
          name: tcp
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        nodeName: node2
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 0
  status:
    availableReplicas: 1
    fullyLabeledReplicas: 1
    observedGeneration: 1
    readyReplicas: 1
    replicas: 1
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    annotations:
      deployment.kubernetes.io/desired-replicas: "0"
      deployment.kubernetes.io/max-replicas: "0"
      deployment.kubernetes.io/revision: "1"
    creationTimestamp: "2026-12-25T08:14:11Z"
    generation: 1
    labels:
      app: heir
      pod-template-hash: 5b77d8c68d
    name: heir-5b77d8c68d
    namespace: default
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: Deployment
      name: heir
      uid: 5e5572e9-d7b4-4b79-b8be-fa76a3e828e9
    resourceVersion: "306"
    uid: 32a9b4f4-e65a-41f6-a332-c3d758dd2eb6
  spec:
    replicas: 0
    selector:
      matchLabels:
        app: heir
        pod-template-hash: 5b77d8c68d
    template:
      metadata:
        labels:
          app: heir
          pod-template-hash: 5b77d8c68d
      spec:
        containers:
        - command:
          - nc
          - -ll
          - -p
          - "8080"
          - -e
          - sh
          - -c
          - n=`wc -c`; head -c `expr 3 \* $n` /dev/zero
          image: localhost/busybox:lab
          imagePullPolicy: Never
          name: tcp
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        nodeName: node2
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 0
  status:
    observedGeneration: 1
    replicas: 0
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    annotations:
      deployment.kubernetes.io/desired-replicas: "1"
      deployment.kubernetes.io/max-replicas: "2"
      deployment.kubernetes.io/revision: "1"
    creationTimestamp: "2026-12-25T08:14:11Z"
    generation: 1
    labels:
      app: web
      pod-template-hash: 575bdb9d6f
    name: web-575bdb9d6f
    namespace: default
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: Deployment
      name: web
      uid: cfcca4cf-ea9f-4118-99f0-fc224ba91678
    resourceVersion: "358"
    uid: e9de7fa7-78da-4de0-946b-780360e1ae0b
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: web
        pod-template-hash: 575bdb9d6f
    template:
      metadata:
        labels:
          app: web
          pod-template-hash: 575bdb9d6f
      spec:
        containers:
        - command:
          - nc
          - -ll
          - -p
          - "8080"
          - -e
          - sh
          - -c
          - n=`wc -c`; head -c `expr 3 \* $n` /dev/zero
          image: localhost/busybox:lab
          imagePullPolicy: Never
          name: tcp
          readinessProbe:
            failureThreshold: 3
            periodSeconds: 1
            successThreshold: 1
            tcpSocket:
              port: 8080
            timeoutSeconds: 1
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        nodeName: node1
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 0
  status:
    availableReplicas: 1
    fullyLabeledReplicas: 1
    observedGeneration: 1
    readyReplicas: 1
    replicas: 1
kind: List
metadata:
  resourceVersion: ""
