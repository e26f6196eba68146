// Programs that do nothing, at six socket hooks: the yardstick for the probe's cost.
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

#define EMPTY(name, hook)                                                                                              \
    SEC(hook) int empty_##name(void *context __attribute__((unused)))                                                  \
    {                                                                                                                  \
        return 1;                                                                                                      \
    }

EMPTY(release, "cgroup/sock_release")
EMPTY(sockops, "sockops")
EMPTY(connect4, "cgroup/connect4")
EMPTY(connect6, "cgroup/connect6")
EMPTY(ingress, "cgroup_skb/ingress")
EMPTY(egress, "cgroup_skb/egress")

char LICENSE[] SEC("license") = "Dual BSD/GPL";
