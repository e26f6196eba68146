# shellcheck shell=bash
# A real API server with no nodes and no controllers, on fixed ports of loopback: run it in a network namespace of its own.

api_tools=${KUBELAB_DIR:-/var/tmp/kubelab}/tools/bin
[[ -x $api_tools/kube-apiserver && -x $api_tools/etcd ]] || die "this needs an API server: run lab/kubelab install"

# usage: start_api_server DIR [VARIABLE=VALUE]...    Leaves two jobs in the background, and an administrator's DIR/pki/kubeconfig.
start_api_server() {
  local work=$1 token deadline=$((SECONDS + 120))
  need curl curl
  mkdir -p "$work/pki"
  token=$(openssl rand -hex 16)
  openssl genrsa -out "$work/pki/accounts.key" 2048
  echo "$token,bench,bench,system:masters" >"$work/pki/tokens.csv"
  cat >"$work/pki/kubeconfig" <<YAML
apiVersion: v1
kind: Config
current-context: bench
contexts: [{name: bench, context: {cluster: bench, user: bench}}]
clusters: [{name: bench, cluster: {server: "https://127.0.0.1:6443", certificate-authority: "$work/pki/apiserver.crt"}}]
users: [{name: bench, user: {token: "$token"}}]
YAML
  "$api_tools/etcd" --data-dir "$work/etcd" --unsafe-no-fsync &>"$work/etcd.log" &
  env "${@:2}" "$api_tools/kube-apiserver" --etcd-servers http://127.0.0.1:2379 --cert-dir "$work/pki" \
    --bind-address 127.0.0.1 --advertise-address 127.0.0.1 --endpoint-reconciler-type none \
    --token-auth-file "$work/pki/tokens.csv" --disable-admission-plugins ServiceAccount \
    --service-cluster-ip-range 10.96.0.0/16 --service-account-issuer https://kubernetes.default.svc \
    --service-account-key-file "$work/pki/accounts.key" --service-account-signing-key-file "$work/pki/accounts.key" \
    &>"$work/apiserver.log" &
  until curl --fail --noproxy '*' --cacert "$work/pki/apiserver.crt" --oauth2-bearer "$token" https://127.0.0.1:6443/readyz &>/dev/null; do
    ((SECONDS < deadline)) || die "the API server did not start"
    sleep 1
  done
}
