# shellcheck shell=bash
# Makes the network namespaces $name-client (10.77.0.1) and $name-server (10.77.0.2) on one veth pair, the cgroup
# $cgroup and the directory $work, and removes them at exit. Needs scripts/tools.sh.
((EUID == 0)) || die "this benchmark needs root"
need_clang
need_testbed

name=ebb-bench-$$
cgroup=$(findmnt -n -t cgroup2 -o TARGET | head -n 1)/$name
work=$(mktemp -d)
clean_up() {
  # shellcheck disable=SC2046 # one word for each process
  kill $(jobs -p) 2>/dev/null || true
  wait
  ip netns delete "$name-client" || true
  ip netns delete "$name-server" || true
  find "$cgroup" -depth -type d -delete || true
  rm -rf "$work"
}
trap clean_up EXIT

mkdir "$cgroup"
ip netns add "$name-client"
ip netns add "$name-server"
ip -n "$name-client" link add eth0 up type veth peer name eth0 netns "$name-server"
ip -n "$name-client" address add 10.77.0.1/24 dev eth0
ip -n "$name-server" address add 10.77.0.2/24 dev eth0
ip -n "$name-server" link set eth0 up
