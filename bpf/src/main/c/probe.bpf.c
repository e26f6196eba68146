// SPDX-License-Identifier: (BSD-2-Clause OR GPL-2.0-only)
//
// Ebb's probe: socket hooks on a cgroup that count traffic by edge. No event leaves the kernel but
// for DNS answers, if those are asked for, and every hook lets the packet or the call pass.
#include "dns.h"
#include "tcp.h"
#include "udp.h"

#define PASS 1
#define NAME_BYTES 16

char LICENSE[] SEC("license") = "Dual BSD/GPL";

// The kubelet, and the distributions that build it into their own process. As process 1, or with --log, k3s
// starts itself again as /proc/self/exe.
static const char kubelet_names[][NAME_BYTES] __attribute__((aligned(8))) = {
    "kubelet", "k3s", "k3s-server", "k3s-agent", "k0s", "kubelite", "exe",
};

static __always_inline bool has_kubelet_name(void)
{
    __u64 name[2] = {};
    bpf_get_current_comm(name, sizeof(name));
#pragma unroll
    for (unsigned i = 0; i < sizeof(kubelet_names) / NAME_BYTES; i++) {
        const __u64 *known = (const __u64 *)kubelet_names[i];
        if (name[0] == known[0] && name[1] == known[1])
            return true;
    }
    return false;
}

static __always_inline int see_packet(struct __sk_buff *skb, bool leaving)
{
    struct bpf_sock *sk = skb->sk;
    if (!sk)
        return PASS;
    struct segment segment = {};
    read_segment(skb, &segment);
    bool accepting = !leaving && (sk->state == BPF_TCP_LISTEN || sk->state == BPF_TCP_SYN_RECV);
    if (!leaving && !accepting && segment.acknowledges && !segment.payload_bytes && !segment.fin)
        return PASS;
    // Most packets are on a known TCP connection, and need no other look at their socket.
    struct socket_state *state = state_of(sk, bpf_get_socket_cookie(skb));
    if (accepting)
        note_listener(skb, &segment, state);
    if (!state || !carries_payload(state)) {
        if (state && segment.is_tcp)
            return PASS;
        struct bpf_sock *full = bpf_sk_fullsock(sk);
        if (!full)
            return PASS;
        if (full->type == SOCK_DGRAM && full->protocol == IPPROTO_UDP)
            udp_passing(skb, full, state, leaving);
        if (state || full->type != SOCK_STREAM || !(state = tcp_met(skb, full)))
            return PASS;
    }
    if (leaving) {
        tcp_leaving(&segment, sk, state);
    } else {
        tcp_arriving(&segment, sk, state);
        copy_dns_answer(skb, &state->key, segment.payload_bytes);
    }
    return PASS;
}

// Only here are the process and the network namespace known on every kernel.
SEC("cgroup/sock_create")
int ebb_create(struct bpf_sock *sk)
{
    if (sk->type != SOCK_STREAM && sk->protocol != IPPROTO_UDP)
        return PASS;
    __u64 cgroup = bpf_get_current_cgroup_id();
    struct socket_state *state = cgroup == settings.cgroup_without_release
                                     ? store_state(sk)
                                     : claim_state(sk, bpf_get_socket_cookie(sk), PHASE_NEW);
    if (state) {
        state->seen_created = true;
        state->key.cgroup = cgroup;
        state->key.netns = bpf_get_netns_cookie(sk);
        state->key.kubelet = has_kubelet_name();
    }
    return PASS;
}

SEC("cgroup/sock_release")
int ebb_release(struct bpf_sock *sk)
{
    __u64 cookie = bpf_get_socket_cookie(sk);
    struct socket_state *state = sk->type == SOCK_STREAM ? state_of(sk, cookie) : NULL;
    if (state)
        tcp_released(state);
    note_release(cookie);
    return PASS;
}

SEC("sockops")
int ebb_sockops(struct bpf_sock_ops *ops)
{
    __u32 op = ops->op;
    bool closed = op == BPF_SOCK_OPS_STATE_CB && ops->args[1] == BPF_TCP_CLOSE;
    if (!closed && op != BPF_SOCK_OPS_TCP_CONNECT_CB && op != BPF_SOCK_OPS_ACTIVE_ESTABLISHED_CB &&
        op != BPF_SOCK_OPS_PASSIVE_ESTABLISHED_CB)
        return PASS;
    struct bpf_sock *sk = ops->sk;
    if (!sk)
        return PASS;
    __u64 cookie = bpf_get_socket_cookie(ops);
    struct socket_state *state = state_of(sk, cookie);
    if (!state && !closed)
        state = op == BPF_SOCK_OPS_PASSIVE_ESTABLISHED_CB ? claim_state(sk, cookie, PHASE_OPEN) : store_state(sk);
    if (!state)
        return PASS;

    if (closed)
        tcp_closed(ops, state, ops->args[0]);
    else if (op == BPF_SOCK_OPS_TCP_CONNECT_CB)
        tcp_connecting(ops, sk, state);
    else if (op == BPF_SOCK_OPS_ACTIVE_ESTABLISHED_CB)
        tcp_connected(ops, sk, state);
    else
        tcp_accepted(ops, sk, state);
    return PASS;
}

SEC("cgroup_skb/ingress")
int ebb_ingress(struct __sk_buff *skb)
{
    return see_packet(skb, false);
}

SEC("cgroup_skb/egress")
int ebb_egress(struct __sk_buff *skb)
{
    return see_packet(skb, true);
}
