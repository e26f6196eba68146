// SPDX-License-Identifier: (BSD-2-Clause OR GPL-2.0-only)
//
// What the probe remembers of a socket. The kernel's storage on a socket takes microseconds to make and to
// free, so most sockets have an entry of an array instead, chosen by their cookie.
#pragma once

#include "table.h"

#define AF_INET 2
#define SOCK_STREAM 1
#define SOCK_DGRAM 2

enum phase {
    PHASE_NEW,        // not yet connected, or a listener
    PHASE_CONNECTING, // its SYN is out
    PHASE_OPEN,       // its handshake was seen, and sockops will tell of its end
    PHASE_ADOPTED,    // older than the probe, so only its release tells of its end
    PHASE_RELEASED,   // older than the probe, and closed or never counted as open
    PHASE_CLOSED,
};

// A remote end whose datagrams count under another port than the one that they carry.
struct second_port {
    struct address remote;
    __u16 remote_port; // 0 if there is none
    __u16 counted_port;
    __u8 side;
};

struct socket_state {
    union {
        struct { // TCP
            struct slot_ref ref;
            __u64 touched_tick; // when it last set the time of `ref`, in jiffies
            __u32 sent_seq;     // payload before this sequence number has been counted
            __u32 received_seq; // likewise
            __u32 fin_seq;      // of the peer's FIN, if fin_seen
            __u8 fin_seen;
            __u8 counted_open; // whether `ref` has this connection among its open ones
        };
        struct { // UDP
            struct second_port second;
            __u32 waiting_since_s; // for the answer to what it sent as a client; 0 if it is not
            __u8 takes_both_sides; // whether it was seen on the side other than key.side
            __u8 doubts;           // how many of its edges have a client_port
        };
    };
    __u8 phase;
    __u8 seen_created;
    struct edge_key key;
};

#define ENTRY_BITS 13

struct socket_entry {
    __u64 cookie;
    struct bpf_spin_lock lock; // for claiming it
    __u32 awaits_release;
    struct socket_state state;
};

struct {
    __uint(type, BPF_MAP_TYPE_ARRAY);
    __uint(max_entries, 1 << ENTRY_BITS);
    __type(key, __u32);
    __type(value, struct socket_entry);
} socket_entries SEC(".maps");

// For the sockets whose entry was taken, and those of which the probe may not learn the end.
struct {
    __uint(type, BPF_MAP_TYPE_SK_STORAGE);
    __uint(map_flags, BPF_F_NO_PREALLOC);
    __type(key, int);
    __type(value, struct socket_state);
} sockets SEC(".maps");

// Each CPU hands out cookies in a row, from a batch of 4,096. The batch shifts the row, so that CPUs don't go in step.
static __always_inline struct socket_entry *entry_at(__u64 cookie)
{
    __u32 index = (cookie + (cookie >> 12) * 1237) & ((1 << ENTRY_BITS) - 1);
    return bpf_map_lookup_elem(&socket_entries, &index);
}

static __always_inline struct socket_state *state_of(void *sk, __u64 cookie)
{
    struct socket_entry *entry = entry_at(cookie);
    return entry && entry->cookie == cookie ? &entry->state : bpf_sk_storage_get(&sockets, sk, NULL, 0);
}

// Also true of an entry that another CPU had claimed by the time of anything that was read before.
static __always_inline bool has_entry(__u64 cookie)
{
    struct socket_entry *entry = entry_at(cookie);
    if (!entry)
        return false;
    bpf_spin_lock(&entry->lock);
    __u64 holder = entry->cookie;
    bpf_spin_unlock(&entry->lock);
    return holder == cookie;
}

static __always_inline struct socket_state *store_state(void *sk)
{
    struct socket_state *state = bpf_sk_storage_get(&sockets, sk, NULL, BPF_SK_STORAGE_GET_F_CREATE);
    if (!state) // creating fails if another CPU has just done so
        state = bpf_sk_storage_get(&sockets, sk, NULL, 0);
    if (!state)
        COUNT_LOSS(lost);
    return state;
}

// For a socket that has none, and that no other CPU may give one: a new one, or one that is being accepted.
// An entry is free again once its socket is neither held by a process nor connected.
static __always_inline struct socket_state *claim_state(void *sk, __u64 cookie, enum phase phase)
{
    struct socket_entry *entry = entry_at(cookie);
    if (!entry)
        return NULL;
    bpf_spin_lock(&entry->lock);
    if (!entry->awaits_release && entry->state.phase != PHASE_CONNECTING && entry->state.phase != PHASE_OPEN) {
        entry->state = (struct socket_state){.phase = phase};
        entry->awaits_release = phase == PHASE_NEW;
        entry->cookie = cookie;
    }
    bpf_spin_unlock(&entry->lock);
    return entry->cookie == cookie ? &entry->state : store_state(sk);
}

static __always_inline void note_release(__u64 cookie)
{
    struct socket_entry *entry = entry_at(cookie);
    if (entry && entry->cookie == cookie)
        entry->awaits_release = false;
}

struct ends {
    struct address local, remote;
    __u16 local_port, remote_port;
};

static __always_inline void set_ends(struct edge_key *key, const struct ends *ends, __u8 side, __u8 protocol)
{
    key->side = side;
    key->protocol = protocol;
    key->client_port = 0;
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

// With both ports, the controller can turn it round.
static __always_inline void set_ends_in_doubt(struct edge_key *key, const struct ends *ends, __u8 side, __u8 protocol)
{
    set_ends(key, ends, side, protocol);
    key->client_port = side == SIDE_CLIENT ? ends->local_port : ends->remote_port;
}
