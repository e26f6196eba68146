# shellcheck shell=bash
# What the checks of scripts/matrix share. They run in the checkout, on a lab that is up.

patience=${KUBELAB_PATIENCE:-180}

outside() { lab/kubelab exec outside "$@"; }
k() { lab/kubelab kubectl "$@"; }
ebb() { outside dist/target/ebb/bin/ebb "$@"; }

ok() { echo "ok   $1 (at $SECONDS s)"; }

fail() {
  echo "FAIL $1"
  k get pods,autostoppingrules --all-namespaces --output wide
  k logs --namespace ebb-system --selector app.kubernetes.io/name=ebb --prefix --tail 30
  exit 1
}

# expect TITLE JQ_FILTER CMD...: wait until what CMD prints passes the filter.
expect() {
  local deadline=$((SECONDS + patience)) answer
  until answer=$("${@:3}") && jq -e "$2" <<<"$answer" >/dev/null; do
    ((SECONDS < deadline)) || fail "$1: $answer"
    sleep 5
  done
  ok "$1"
}

await_ebb_controllers() {
  k wait --namespace ebb-system statefulset/ebb-controller --for "jsonpath={.status.readyReplicas}=$1" \
    --timeout "${patience}s" >/dev/null || fail "the controller starts"
}

await_ebb() {
  await_ebb_controllers "$1"
  k rollout status --namespace ebb-system daemonset/ebb-agent --timeout "${patience}s" >/dev/null || fail "the agents start"
}

# server NAME [RUNTIME_CLASS]
server() { server_manifest "$1" default "${2:-}" | k apply --filename - >/dev/null; }

# server_manifest NAME NAMESPACE [RUNTIME_CLASS]: a Deployment that answers with its name, and its Service.
server_manifest() {
  cat <<YAML
apiVersion: apps/v1
kind: Deployment
metadata: {name: $1, namespace: $2}
spec:
  selector: {matchLabels: {app: $1}}
  template:
    metadata: {labels: {app: $1}}
    spec:
      ${3:+runtimeClassName: $3}
      terminationGracePeriodSeconds: 1
      containers:
        - name: main
          image: localhost/busybox:lab
          command: [sh, -c, "cd /tmp; echo $1 >index.html; exec httpd -f -p 8080"]
          readinessProbe: {tcpSocket: {port: 8080}, periodSeconds: 3, timeoutSeconds: 3}
          resources: {requests: {cpu: 10m, memory: 64Mi}}
---
apiVersion: v1
kind: Service
metadata: {name: $1, namespace: $2}
spec:
  selector: {app: $1}
  ports: [{port: 80, targetPort: 8080}]
YAML
}

# rule NAME IDLE_AFTER: for the Deployment of that name.
rule() {
  k apply --filename - >/dev/null <<YAML
apiVersion: ebb.dev/v1alpha1
kind: AutoStoppingRule
metadata: {name: $1}
spec: {workloads: [{kind: Deployment, name: $1}], idleAfter: $2, mode: Enforce}
YAML
}

await_phase() {
  k wait "autostoppingrule/$1" --for "jsonpath={.status.phase}=$2" --timeout "${patience}s" >/dev/null || fail "$1 becomes $2"
}

start_client() {
  k run client --image localhost/busybox:lab -- sleep 86400 >/dev/null
  k wait --for condition=Ready pod/client --timeout "${patience}s" >/dev/null || fail "the client starts"
}

await_server() { k rollout status "deployment/$1" --timeout "${patience}s" >/dev/null || fail "$1 starts"; }

# call SERVER [COUNT]: each call must get the server's answer.
call() {
  # shellcheck disable=SC2016
  k exec client -- sh -ec 'for _ in $(seq "$1"); do [ "$(wget -qO- "$0")" = "$0" ]; done' "$1" "${2:-1}" || fail "$1 answers"
}
