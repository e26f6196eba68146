# shellcheck shell=bash
# Kubernetes on the hosts: certificates, the control plane and the nodes.

# identity NAME SUBJECT [SANS]: write NAME.key, NAME.crt and the kubeconfig NAME.conf.
identity() {
  openssl req -x509 -CA "$PKI/ca.crt" -CAkey "$PKI/ca.key" -days 365 -subj "$2" \
    -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc \
    -addext basicConstraints=CA:FALSE -addext "subjectAltName=${3:-DNS:$1}" \
    -keyout "$PKI/$1.key" -out "$PKI/$1.crt" 2>>"$DIR/logs/openssl.log"
  render kubeconfig.yaml API="$API" PKI="$PKI" NAME="$1" >"$PKI/$1.conf"
}

make_pki() {
  mkdir -m 700 "$PKI"
  openssl req -x509 -days 365 -subj /CN=kubelab-ca \
    -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc \
    -keyout "$PKI/ca.key" -out "$PKI/ca.crt" 2>>"$DIR/logs/openssl.log"
  identity apiserver /O=system:masters/CN=kube-apiserver \
    "IP:$API,IP:10.96.0.1,IP:127.0.0.1,DNS:kubernetes.default.svc"
  identity admin /O=system:masters/CN=admin
  identity tokens /CN=service-account-tokens
  local name
  for name in kube-controller-manager kube-scheduler kube-proxy; do
    identity "$name" "/CN=system:$name"
  done
}

# start_control_plane POD_SECURITY_LEVEL
# The control host has no kube-proxy, so the API server calls a webhook at its pods' own addresses.
start_control_plane() {
  render admission.yaml LEVEL="$1" >"$RUN/control/admission.yaml"
  daemon control etcd --data-dir "$RUN/control/etcd" --unsafe-no-fsync \
    --listen-client-urls http://127.0.0.1:2379 --advertise-client-urls http://127.0.0.1:2379
  daemon control kube-apiserver --etcd-servers http://127.0.0.1:2379 \
    --advertise-address "$API" --service-cluster-ip-range "$SERVICE_CIDRS" \
    --authorization-mode Node,RBAC --enable-admission-plugins NodeRestriction \
    --admission-control-config-file "$RUN/control/admission.yaml" \
    --enable-aggregator-routing --allow-privileged --client-ca-file "$PKI/ca.crt" \
    --tls-cert-file "$PKI/apiserver.crt" --tls-private-key-file "$PKI/apiserver.key" \
    --kubelet-client-certificate "$PKI/apiserver.crt" --kubelet-client-key "$PKI/apiserver.key" \
    --kubelet-certificate-authority "$PKI/ca.crt" --kubelet-preferred-address-types InternalIP \
    --audit-policy-file "$HERE/templates/audit.yaml" --audit-log-path "$DIR/logs/audit.log" \
    --service-account-issuer https://kubernetes.default.svc \
    --service-account-key-file "$PKI/tokens.crt" \
    --service-account-signing-key-file "$PKI/tokens.key"
  await "the API server" kubectl get --raw /readyz
  daemon control kube-controller-manager --kubeconfig "$PKI/kube-controller-manager.conf" \
    --leader-elect=false --secure-port 0 --use-service-account-credentials \
    --root-ca-file "$PKI/ca.crt" --flex-volume-plugin-dir "$RUN/control/volume-plugins"
  daemon control kube-scheduler --kubeconfig "$PKI/kube-scheduler.conf" \
    --leader-elect=false --secure-port 0
  render Corefile PKI="$PKI" >"$RUN/control/Corefile"
  daemon control coredns -conf "$RUN/control/Corefile"
}

# route_pods HOST INDEX: give HOST a route to the pods of node INDEX.
route_pods() {
  ip -n "kubelab-$1" route add "10.244.$2.0/24" via "10.77.0.$((10 + $2))"
  ip -n "kubelab-$1" route add "fd44:$2::/64" via "fd77::$((10 + $2))"
}

# start_node INDEX NODE_COUNT PROXY_MODE CGROUP_DRIVER
start_node() {
  local i=$1 count=$2 mode=$3 driver=$4 systemd=false peer file
  local node=node$i ip4=10.77.0.$((10 + i)) ip6=fd77::$((10 + i))
  if [[ $driver == systemd ]]; then systemd=true; fi
  local values=(NODE="$node" I="$i" PKI="$PKI" MODE="$mode" POD_CIDRS="$POD_CIDRS"
    API="$API" HOME="$RUN/$node" MAX_FILES="$(ulimit -Hn)" DRIVER="$driver" SYSTEMD="$systemd" LIB="$HERE/lib")
  add_host "$node" $((10 + i)) "$systemd"
  on "$node" sysctl -qw net.ipv4.ip_forward=1 net.ipv6.conf.all.forwarding=1 \
    net.bridge.bridge-nf-call-ip{,6}tables=1
  route_pods control "$i"
  for ((peer = 1; peer <= count; peer++)); do
    if ((peer != i)); then route_pods "$node" "$peer"; fi
  done

  identity "$node" "/O=system:nodes/CN=system:node:$node" "IP:$ip4,IP:$ip6"
  for file in containerd.toml cni.conflist kubelet.yaml kube-proxy.yaml node.yaml; do
    render "$file" "${values[@]}" >"$RUN/$node/$file"
  done
  mkdir "$RUN/$node/manifests"
  kubectl create -f "$RUN/$node/node.yaml" >/dev/null

  daemon "$node" containerd --config "$RUN/$node/containerd.toml"
  await "containerd on $node" on "$node" test -S /run/containerd/containerd.sock
  import "$node" "$DIR/images/pause_lab.tar"
  import "$node" "$DIR/images/busybox_lab.tar"
  daemon "$node" kubelet --config "$RUN/$node/kubelet.yaml" \
    --kubeconfig "$PKI/$node.conf" --node-ip "$ip4,$ip6"
  daemon "$node" kube-proxy --config "$RUN/$node/kube-proxy.yaml"
}

import() { on "$1" ctr --namespace k8s.io images import - <"$2" >/dev/null; }

node_ready() {
  kubectl get node "$1" -o json |
    jq -e '(.spec.taints | not) and any(.status.conditions[]; .type == "Ready" and .status == "True")' &&
    on "$1" curl -fsS -m 2 --cacert "$PKI/ca.crt" https://10.96.0.1/livez
}
