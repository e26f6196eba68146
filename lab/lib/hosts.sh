# shellcheck shell=bash
# Hosts: a set of namespaces each, on one bridge.

add_netns() {
  ip netns add "kubelab-$1"
  echo "kubelab-$1" >>"$RUN/netns"
  ip -n "kubelab-$1" link set lo up
}

add_lan() {
  add_netns lan
  ip netns exec kubelab-lan sysctl -qw net.ipv4.ip_forward=0
  ip -n kubelab-lan -batch - <<IP
link add lan up type bridge
address add 10.77.0.1/24 dev lan
address add fd77::1/64 dev lan nodad
IP
}

# add_host NAME NUMBER [WITH_SYSTEMD]: plug a host into the LAN and boot it. The gateway leads
# nowhere, but sockets need a default route to be able to address a ClusterIP.
add_host() {
  local host=$1 number=$2 systemd=${3:-false} namespaces=(--mount --uts --ipc --cgroup)
  add_netns "$host"
  ip netns exec "kubelab-$host" sysctl -qw net.ipv6.conf.default.accept_dad=0
  ip -n kubelab-lan link add "$host" up master lan type veth peer name eth0 netns "kubelab-$host"
  ip -n "kubelab-$host" -batch - <<IP
link set eth0 up
address add 10.77.0.$number/24 dev eth0
address add fd77::$number/64 dev eth0
route add default via 10.77.0.1
route add default via fd77::1
IP
  mkdir "$RUN/$host"
  make_cgroup "$host"
  make_cgroup "$host/system"
  (
    join_cgroup "$host" # becomes the root of the host's cgroup namespace
    # systemd must be process 1, so its host has process ids of its own, and `stop` and `start` don't work there.
    if $systemd; then namespaces+=(--pid); fi
    exec nsenter --net="/run/netns/kubelab-$host" unshare "${namespaces[@]}" setsid -f "$SELF" _boot "$host" "$systemd"
  ) </dev/null &>"$DIR/logs/$host-boot.log"
  await "$host to boot" test -s "$RUN/$host/pid"
  if $systemd; then
    await "systemd on $host" on "$host" systemctl is-active node.target
  else
    await "the cgroup controllers of $host" delegate_controllers "$host"
  fi
}

# mask FILE CONTENT: hide FILE, in this mount namespace, behind a scratch file.
mask() {
  local fake=/run/masks/${1//\//_}
  mkdir -p /run/masks
  echo "$2" >"$fake"
  mount --bind "$fake" "$1"
}

# The first process of a host: sets up its mounts, then holds its namespaces open.
boot() {
  local host=$1 systemd=$2 pid dir key
  [[ $(ip netns identify) == "kubelab-$host" ]] || die "_boot is internal"
  read -r pid _ </proc/self/stat
  if $systemd; then mount -t proc proc /proc; fi
  hostname "$host"
  mount -t tmpfs -o mode=755 tmpfs /run
  mask /etc/resolv.conf "nameserver $API"
  mask /etc/hosts "127.0.0.1 localhost $host"

  # A sysfs that shows this host's devices and only this host's cgroups.
  umount --lazy /sys
  mount -t sysfs sysfs /sys
  mount -o remount,bind,ro /sys
  mount -t bpf bpf /sys/fs/bpf
  mount_cgroups

  # Only the per-namespace sysctls stay writable. The kubelet insists on setting
  # six machine-wide ones, so it gets scratch files for those.
  mount --bind -o ro /proc/sys /proc/sys
  mount --bind /proc/sys/net /proc/sys/net
  mount -o remount,bind,rw /proc/sys/net
  for key in vm/{overcommit_memory,panic_on_oom} kernel/{panic,panic_on_oops} \
    kernel/keys/root_max{keys,bytes}; do
    mask "/proc/sys/$key" "$(<"/proc/sys/$key")"
  done

  # The kubelet, containerd and CNI have paths under these built in.
  if [[ $host == node* ]]; then
    for dir in /var/lib /var/log; do
      mkdir -p "$RUN/$host$dir"
      mount --bind "$RUN/$host$dir" "$dir"
    done
  fi
  mount --make-rshared / # shared with this host's containers, not with the machine
  echo "$pid" >"$RUN/$host/pid"
  if $systemd; then run_systemd "$host"; fi
  exec sleep infinity
}

# It is given none of this machine's units, and only keeps the cgroups.
run_systemd() {
  mask /etc/hostname "$1"
  mkdir -p /run/systemd/system /sys/fs/cgroup/init.scope
  printf '[Unit]\nDefaultDependencies=no\n' >/run/systemd/system/node.target
  echo $$ >/sys/fs/cgroup/init.scope/cgroup.procs
  exec env -i container=kubelab SYSTEMD_GENERATOR_PATH=/run/none \
    SYSTEMD_UNIT_PATH=/run/systemd/system.control:/run/systemd/transient:/run/systemd/system \
    /lib/systemd/systemd --unit=node.target
}

# on HOST CMD...: run CMD in a host's namespaces and cgroup, in a clean environment.
on() (
  local host=$1 pid namespaces=(--net --mount --uts --ipc --cgroup)
  shift
  [[ -s $RUN/$host/pid ]] || die "no host '$host'; is the lab up?"
  pid=$(<"$RUN/$host/pid")
  [[ /proc/$pid/ns/net -ef /run/netns/kubelab-$host ]] || die "$host is gone; run: kubelab down"
  join_cgroup "$host/system"
  [[ /proc/$pid/ns/pid -ef /proc/self/ns/pid ]] || namespaces+=(--pid)
  exec nsenter --target "$pid" "${namespaces[@]}" --wdns="$PWD" \
    env -i PATH="$PATH" HOME="$RUN/$host" TERM="${TERM:-dumb}" \
    KUBECONFIG="$PKI/admin.conf" ${JAVA_HOME:+"JAVA_HOME=$JAVA_HOME"} "$@"
)

# daemon HOST CMD...: start CMD in the background, and remember how, for `kubelab start`.
daemon() {
  printf '%s\0' "${@:2}" >"$RUN/$1/$2.command"
  # shellcheck disable=SC2016
  on "$1" setsid -f sh -c 'echo $$ >"$0" && exec "$@"' "$RUN/$1/$2.pid" "${@:2}" \
    </dev/null &>>"$DIR/logs/$1-$2.log"
}

# running HOST PROGRAM. The namespace is compared too, as process ids are reused.
running() {
  [[ -s $RUN/$1/$2.pid && /proc/$(<"$RUN/$1/$2.pid")/ns/net -ef /run/netns/kubelab-$1 ]]
}

stopped() { ! running "$@"; }

kubectl() { on outside kubectl "$@"; }
