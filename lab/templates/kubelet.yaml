apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
authentication:
  x509: {clientCAFile: "@PKI@/ca.crt"}
tlsCertFile: "@PKI@/@NODE@.crt"
tlsPrivateKeyFile: "@PKI@/@NODE@.key"
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
volumePluginDir: /var/lib/kubelet/volume-plugins
staticPodPath: "@HOME@/manifests"
clusterDomain: cluster.local
clusterDNS: ["@API@"]
cgroupDriver: "@DRIVER@"
failCgroupV1: false
failSwapOn: false
# Stay within what the caller is allowed.
oomScoreAdj: 0
maxOpenFiles: @MAX_FILES@
# The disk is the whole machine's, and a deleted image can't be pulled again.
evictionHard: {memory.available: "0%", nodefs.available: "0%", nodefs.inodesFree: "0%", imagefs.available: "0%"}
imageGCHighThresholdPercent: 100
