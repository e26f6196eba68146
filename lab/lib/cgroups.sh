# shellcheck shell=bash
# The lab's cgroups, on the hybrid layout (v1 controllers, v2 at unified/) and on pure v2.

pure_v2() { [[ -f /sys/fs/cgroup/cgroup.controllers ]]; }

# The lab's cgroup in each hierarchy. On the hybrid layout it is a child of the caller's,
# so the caller's limits apply. In v2 a cgroup that holds processes can't hand controllers
# down, so there it is a child of the root.
plan_cgroups() {
  local controllers path
  if pure_v2; then
    echo /sys/fs/cgroup/kubelab
    return
  fi
  while IFS=: read -r _ controllers path; do
    controllers=${controllers#name=}
    echo "/sys/fs/cgroup/${controllers:-unified}${path%/}/kubelab"
  done </proc/self/cgroup
}

check_cgroups() {
  local controller
  if pure_v2; then
    for controller in cpu cpuset memory pids; do
      grep -qw "$controller" /sys/fs/cgroup/cgroup.subtree_control ||
        die "the kubelet needs the $controller controller; run: echo +$controller >/sys/fs/cgroup/cgroup.subtree_control"
    done
  elif [[ ! -f /sys/fs/cgroup/unified/cgroup.procs ]]; then
    die "no cgroup v2 at /sys/fs/cgroup or /sys/fs/cgroup/unified"
  fi
}

# delegate_controllers SUBPATH: on pure v2, let its children use every controller that it has.
delegate_controllers() {
  pure_v2 || return 0
  local dir=/sys/fs/cgroup/kubelab/$1
  sed -E 's/[^ ]+/+&/g' "$dir/cgroup.controllers" >"$dir/cgroup.subtree_control"
}

# make_cgroup SUBPATH: create it in every hierarchy. A new v1 cpuset starts empty.
make_cgroup() {
  local root dir file
  while read -r root; do
    dir=$root${1:+/$1}
    mkdir "$dir"
    for file in cpuset.cpus cpuset.mems; do
      if ! pure_v2 && [[ -f $dir/$file ]]; then cat "${dir%/*}/$file" >"$dir/$file"; fi
    done
  done <"$RUN/cgroups"
}

join_cgroup() {
  local root
  while read -r root; do echo "$BASHPID" >"$root/$1/cgroup.procs"; done <"$RUN/cgroups"
}

kill_cgroup() {
  local root
  while read -r root; do
    if [[ -f $root/$1/cgroup.kill ]]; then echo 1 >"$root/$1/cgroup.kill"; fi
  done <"$RUN/cgroups"
}

remove_cgroup() { [[ ! -d $1 ]] || find "$1" -depth -type d -delete; }

# Inside a booting host: mount the machine's layout, rooted at the host's own cgroup, and
# leave that root, which must hold no process.
mount_cgroups() {
  local controllers dir
  if [[ $(<"$RUN/cgroups") == /sys/fs/cgroup/kubelab ]]; then
    mount -t cgroup2 cgroup2 /sys/fs/cgroup
    echo $$ >/sys/fs/cgroup/system/cgroup.procs
    return
  fi
  mount -t tmpfs -o mode=755 tmpfs /sys/fs/cgroup
  while IFS=: read -r _ controllers _; do
    dir=/sys/fs/cgroup/${controllers#name=}
    case $controllers in
      '') mount --mkdir -t cgroup2 cgroup2 /sys/fs/cgroup/unified ;;
      name=*) mount --mkdir -t cgroup -o "none,$controllers" cgroup "$dir" ;;
      *) mount --mkdir -t cgroup -o "$controllers" cgroup "$dir" ;;
    esac
  done </proc/self/cgroup
  for dir in /sys/fs/cgroup/*; do echo $$ >"$dir/system/cgroup.procs"; done
}
