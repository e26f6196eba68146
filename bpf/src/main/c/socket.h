// SPDX-License-Identifier: (BSD-2-Clause OR GPL-2.0-only)
//
// What the probe remembers of a socket. The kernel frees it with the socket.
#pragma once

#include "table.h"

#define AF_INET 2
#define SOCK_STREAM 1
#define SOCK_DGRAM 2
#define FIRST_EPHEMERAL_PORT 32768
#define FIRST_UNPRIVILEGED_PORT 1024

enum phase {
    PHASE_NEW,        // not yet connected, or a listener
    PHASE_CONNECTING, // its SYN is out
    PHASE_OPEN,       // its handshake was seen, and sockops will tell of its end
    PHASE_ADOPTED,    // older than the probe, so only its release tells of its end
    PHASE_RELEASED,   // older than the probe, and closed or never counted as open
    PHASE_CLOSED,
};

struct socket_state {
    struct slot_ref ref;
    __u64 touched_tick; // TCP: when it last set the time of `ref`, in jiffies
    __u32 sent_seq;     // payload before this sequence number has been counted
    __u32 received_seq; // likewise
    __u32 fin_seq;      // of the peer's FIN, if fin_seen
    __u8 fin_seen;
    __u8 phase;
    __u8 counted_open;     // whether `ref` has this connection among its open ones
    __u8 takes_both_sides; // UDP: whether it was seen on the side other than key.side
    struct edge_key key;
};

// An accepted socket starts with a copy of its listener's state, which is how it learns its cgroup.
struct {
    __uint(type, BPF_MAP_TYPE_SK_STORAGE);
    __uint(map_flags, BPF_F_NO_PREALLOC | BPF_F_CLONE);
    __type(key, int);
    __type(value, struct socket_state);
} sockets SEC(".maps");

static __always_inline struct socket_state *state_of(void *sk)
{
    return bpf_sk_storage_get(&sockets, sk, NULL, 0);
}

static __always_inline struct socket_state *make_state(void *sk)
{
    struct socket_state *state = bpf_sk_storage_get(&sockets, sk, NULL, BPF_SK_STORAGE_GET_F_CREATE);
    if (!state)
        state = state_of(sk); // creating fails if another CPU has just done so
    if (!state)
        COUNT_LOSS(lost);
    return state;
}

struct ends {
    struct address local, remote;
    __u16 local_port, remote_port;
};

static __always_inline void set_ends(struct edge_key *key, const struct ends *ends, __u8 side, __u8 protocol)
{
    key->side = side;
    key->protocol = protocol;
    if (side == SIDE_CLIENT) {
        key->client = ends->local;
        key->server = ends->remote;
        key->port = ends->remote_port;
    } else {
        key->client = ends->remote;
        key->server = ends->local;
        key->port = ends->local_port;
    }
}

static __always_inline bool is_ephemeral(__u16 port)
{
    return port >= FIRST_EPHEMERAL_PORT;
}
