// SPDX-License-Identifier: (BSD-2-Clause OR GPL-2.0-only)
//
// TCP: connections from sockops, and bytes as the progress of sequence numbers.
//
// Both directions are counted as a packet leaves: what it carries, and what the socket has taken in
// since the last one, which that packet acknowledges. Packets leave under the socket's lock, so no two
// CPUs count at once, and the stack has already thrown out repeats, keep-alives and forgeries.
#pragma once

#include "socket.h"

#define MAX_OLDER_IN_DOUBT 1024 // each takes a slot

static __u64 older_in_doubt;

// Both initial sequence numbers. Both ends know them, NAT keeps them, and no netns shares them.
struct handshake {
    __u32 client_seq;
    __u32 server_seq;
};

struct origin {
    __u64 cgroup;
    __u32 netns;
    __u32 kubelet;
};

// Hands a client's identity to the server's socket on the same node, whatever NAT lies between them.
// Entries for servers elsewhere age out. A miss makes the call count as use.
struct {
    __uint(type, BPF_MAP_TYPE_LRU_HASH);
    __uint(max_entries, 16384); // each CPU may hold 128 free entries, and there may be 96 CPUs
    __type(key, struct handshake);
    __type(value, struct origin);
} origins SEC(".maps");

// sockops can't tell the cgroup of a socket that is being accepted. But the packet that ends its
// handshake has just passed its listener's ingress hook, on the same CPU.
struct listener {
    __u64 cgroup;
    __u32 netns;
    __be16 client_port;
};

struct {
    __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
    __uint(max_entries, 1);
    __type(key, __u32);
    __type(value, struct listener);
} latest_listener SEC(".maps");

static __always_inline struct listener *listener_on_this_cpu(void)
{
    __u32 zero = 0;
    return bpf_map_lookup_elem(&latest_listener, &zero);
}

// For a packet that comes in during a handshake. `state` is NULL if the listener is older than the probe.
static __always_inline void note_listener(struct __sk_buff *skb, const struct segment *segment,
                                          const struct socket_state *state)
{
    struct listener *listener = listener_on_this_cpu();
    if (listener && state)
        *listener = (struct listener){state->key.cgroup, state->key.netns, segment->source_port};
    else if (listener)
        *listener = (struct listener){bpf_skb_cgroup_id(skb), 0, segment->source_port};
}

// The verifier allows a context to be read only at constant offsets, which rules out a copy.
#define READ_V6(field)                                                                                                 \
    ((struct address){{*(volatile __u32 *)&(field)[0], *(volatile __u32 *)&(field)[1], *(volatile __u32 *)&(field)[2], \
                       *(volatile __u32 *)&(field)[3]}})

static __always_inline void read_ends(struct bpf_sock *sk, struct ends *ends)
{
    if (sk->family == AF_INET) {
        ends->local = mapped(*(volatile __u32 *)&sk->src_ip4);
        ends->remote = mapped(*(volatile __u32 *)&sk->dst_ip4);
        barrier();
    } else {
        ends->local = READ_V6(sk->src_ip6);
        ends->remote = READ_V6(sk->dst_ip6);
    }
    ends->local_port = sk->src_port;
    ends->remote_port = bpf_ntohs(sk->dst_port);
}

static __always_inline bool stays_in_netns(const struct edge_key *key)
{
    return is_loopback(&key->client) || is_loopback(&key->server) || same_address(&key->client, &key->server);
}

// Moves a mark forward to `seq`, and says by how much. Sequence numbers wrap.
static __always_inline __u32 advance(__u32 *mark, __u32 seq)
{
    __s32 progress = seq - *mark;
    if (progress <= 0)
        return 0;
    *mark = seq;
    return progress;
}

// Where the payload that a socket has taken in ends. A FIN takes a sequence number, but is no payload.
static __always_inline __u32 received_end(const struct socket_state *state, __u32 rcv_nxt, __u32 tcp_state)
{
    bool fin = tcp_state == BPF_TCP_CLOSE_WAIT || tcp_state == BPF_TCP_LAST_ACK || tcp_state == BPF_TCP_CLOSING ||
               (state->fin_seen && rcv_nxt == state->fin_seq + 1);
    return rcv_nxt - fin;
}

// The socket's edge, marked as seen now. That clock moves once in a tick, and reading it takes a call.
static __always_inline struct edge *touched_edge(struct socket_state *state)
{
    __u64 tick = bpf_jiffies64();
    struct edge *edge = edge_at(state->ref);
    if (edge && tick == state->touched_tick)
        return edge;
    edge = edge_of(&state->key, &state->ref);
    if (edge) {
        touch(edge);
        state->touched_tick = tick;
    }
    return edge;
}

static __always_inline void count_progress(struct socket_state *state, __u32 sent_end, __u32 received_end)
{
    __u32 sent_bytes = advance(&state->sent_seq, sent_end);
    __u32 received_bytes = advance(&state->received_seq, received_end);
    if (!sent_bytes && !received_bytes)
        return;
    struct edge *edge = touched_edge(state);
    if (edge)
        add_payload(edge, state->key.side, sent_bytes, received_bytes);
}

// A slot with open connections is not retired, so the close lands where the open did.
static __always_inline void count_close(struct socket_state *state)
{
    struct edge *edge = state->counted_open ? edge_of(&state->key, &state->ref) : NULL;
    if (edge)
        ADD(edge->closed, 1);
    state->counted_open = 0;
}

static __always_inline void follow_state_changes(struct bpf_sock_ops *ops)
{
    bpf_sock_ops_cb_flags_set(ops, ops->bpf_sock_ops_cb_flags | BPF_SOCK_OPS_STATE_CB_FLAG);
}

// The same at both ends, whichever each takes itself for.
static __always_inline __u64 fingerprint(const struct socket_state *state)
{
    __u64 sent = state->sent_seq, received = state->received_seq;
    return sent < received ? sent << 32 | received : received << 32 | sent;
}

static __always_inline void name_connection(struct bpf_sock_ops *ops, struct bpf_sock *sk, struct socket_state *state,
                                            __u8 side)
{
    if (!state->key.netns && !settings.lacks_netns_in_sockops) // the socket, or its listener, is older than the probe
        state->key.netns = bpf_get_netns_cookie(ops);
    struct ends ends = {};
    read_ends(sk, &ends);
    set_ends(&state->key, &ends, side, IPPROTO_TCP);
    state->ref = (struct slot_ref){};
    state->fin_seen = 0;
}

static __always_inline void tcp_connecting(struct bpf_sock_ops *ops, struct bpf_sock *sk, struct socket_state *state)
{
    name_connection(ops, sk, state, SIDE_CLIENT);
    state->phase = PHASE_CONNECTING;
    follow_state_changes(ops);
    touched_edge(state);
}

static __always_inline void count_open(struct socket_state *state, __u32 sent_seq, __u32 received_seq)
{
    state->sent_seq = sent_seq;
    state->received_seq = received_seq;
    state->phase = PHASE_OPEN;
    struct edge *edge = touched_edge(state);
    if (edge) {
        note_fingerprint(edge, fingerprint(state));
        ADD(edge->connections, 1);
        state->counted_open = 1;
    }
}

// Runs before the handshake's last ACK is sent, so before tcp_accepted at the other end.
static __always_inline void tcp_connected(struct bpf_sock_ops *ops, struct bpf_sock *sk, struct socket_state *state)
{
    if (state->phase != PHASE_CONNECTING)
        tcp_connecting(ops, sk, state); // the SYN left before the probe was attached

    // What has been acknowledged is the SYN, and any payload that it carried.
    __u32 acked = ops->bytes_acked;
    struct handshake handshake = {ops->snd_una - (acked ? acked - 1 : 0), ops->rcv_nxt};
    struct origin origin = {state->key.cgroup, state->key.netns, state->key.kubelet};
    bpf_map_update_elem(&origins, &handshake, &origin, BPF_ANY);
    count_open(state, handshake.client_seq, handshake.server_seq);
    count_progress(state, ops->snd_nxt, ops->rcv_nxt);
}

static __always_inline void tcp_accepted(struct bpf_sock_ops *ops, struct bpf_sock *sk, struct socket_state *state)
{
    struct listener *listener = listener_on_this_cpu();
    if (listener && listener->client_port == sk->dst_port && !state->seen_created) {
        state->key.cgroup = listener->cgroup;
        state->key.netns = listener->netns;
    }
    name_connection(ops, sk, state, SIDE_SERVER);
    follow_state_changes(ops);
    struct handshake handshake = {ops->rcv_nxt, ops->snd_nxt};
    struct origin *origin = bpf_map_lookup_elem(&origins, &handshake);
    state->key.origin_cgroup = origin ? origin->cgroup : 0;
    state->key.origin_netns = origin ? origin->netns : 0;
    state->key.kubelet = origin ? origin->kubelet : 0;
    if (origin)
        bpf_map_delete_elem(&origins, &handshake);
    count_open(state, handshake.server_seq, handshake.client_seq);
}

static __always_inline void tcp_closed(struct bpf_sock_ops *ops, struct socket_state *state, __u32 old_tcp_state)
{
    if (state->phase == PHASE_CONNECTING) {
        struct edge *edge = edge_of(&state->key, &state->ref);
        if (edge)
            ADD(edge->failed, 1);
        state->phase = PHASE_CLOSED;
    } else if (state->phase == PHASE_OPEN) {
        count_progress(state, state->sent_seq, received_end(state, ops->rcv_nxt, old_tcp_state));
        count_close(state);
        state->phase = PHASE_CLOSED;
    }
}

// The socket in this netns that a packet from `source` would reach. Release it after use.
static __always_inline struct bpf_sock *find_socket(struct __sk_buff *skb, const struct address *source,
                                                    __u16 source_port, const struct address *destination,
                                                    __u16 destination_port)
{
    struct bpf_sock_tuple tuple = {};
    if (is_v4(destination)) {
        tuple.ipv4.saddr = source->words[3];
        tuple.ipv4.daddr = destination->words[3];
        tuple.ipv4.sport = bpf_htons(source_port);
        tuple.ipv4.dport = bpf_htons(destination_port);
        return bpf_sk_lookup_tcp(skb, &tuple, sizeof(tuple.ipv4), BPF_F_CURRENT_NETNS, 0);
    }
    *(struct address *)tuple.ipv6.saddr = *source;
    *(struct address *)tuple.ipv6.daddr = *destination;
    tuple.ipv6.sport = bpf_htons(source_port);
    tuple.ipv6.dport = bpf_htons(destination_port);
    return bpf_sk_lookup_tcp(skb, &tuple, sizeof(tuple.ipv6), BPF_F_CURRENT_NETNS, 0);
}

// A listener on its port makes a socket a server's. With none it is a client's, or else its listener has
// closed. Of two ends with no listener, the one with the lower port is in doubt, so that they can agree.
static __always_inline void name_older(struct __sk_buff *skb, const struct ends *ends, struct edge_key *key)
{
    struct bpf_sock *listener = find_socket(skb, &ends->remote, 0, &ends->local, ends->local_port);
    if (listener) {
        bpf_sk_release(listener);
        set_ends(key, ends, SIDE_SERVER, IPPROTO_TCP);
    } else if (ends->local_port < ends->remote_port && older_in_doubt < MAX_OLDER_IN_DOUBT) {
        ADD(older_in_doubt, 1);
        set_ends_in_doubt(key, ends, SIDE_SERVER, IPPROTO_TCP);
    } else {
        set_ends(key, ends, SIDE_CLIENT, IPPROTO_TCP);
    }
}

// Takes on a connection that is older than the probe. Its bytes count from here on.
static __noinline struct socket_state *adopt(struct __sk_buff *skb, struct bpf_sock *sk, struct bpf_tcp_sock *tcp)
{
    struct ends ends = {};
    read_ends(sk, &ends);
    __u32 tcp_state = sk->state;
    // In any other state its owner may have released it already, and then nothing would tell of its end.
    bool held = (tcp_state == BPF_TCP_ESTABLISHED || tcp_state == BPF_TCP_CLOSE_WAIT) &&
                bpf_skb_cgroup_id(skb) != settings.cgroup_without_release;
    struct socket_state fresh = {.sent_seq = tcp->snd_nxt, .phase = held ? PHASE_ADOPTED : PHASE_RELEASED};
    fresh.received_seq = received_end(&fresh, tcp->rcv_nxt, tcp_state);
    fresh.key.cgroup = bpf_skb_cgroup_id(skb);
    name_older(skb, &ends, &fresh.key);
    if (fresh.key.side == SIDE_SERVER && stays_in_netns(&fresh.key)) {
        struct bpf_sock *client = find_socket(skb, &ends.local, ends.local_port, &ends.remote, ends.remote_port);
        if (client) {
            fresh.key.origin_cgroup = bpf_sk_cgroup_id(client);
            bpf_sk_release(client);
        }
    }

    // A packet may be coming in on one CPU as one leaves on another. Each marks its draft, and only the
    // one whose draft was stored counts the connection.
    __u32 mark = bpf_get_prandom_u32();
    fresh.fin_seq = mark;
    struct socket_state *state = bpf_sk_storage_get(&sockets, sk, &fresh, BPF_SK_STORAGE_GET_F_CREATE);
    if (!state)
        return store_state(sk);
    if (held && state->fin_seq == mark) {
        struct edge *edge = edge_of(&state->key, &state->ref);
        if (edge) {
            note_fingerprint(edge, fingerprint(&fresh));
            ADD(edge->adopted, 1);
            state->counted_open = 1;
        }
    }
    return state;
}

static __always_inline bool is_connected(__u32 tcp_state)
{
    return tcp_state != BPF_TCP_LISTEN && tcp_state != BPF_TCP_SYN_SENT && tcp_state != BPF_TCP_CLOSE;
}

static __always_inline bool carries_payload(const struct socket_state *state)
{
    return state->phase >= PHASE_OPEN && state->phase <= PHASE_RELEASED;
}

// `segment` is all zeros if the packet is encrypted already.
static __always_inline void tcp_leaving(const struct segment *segment, struct bpf_sock *sk, struct socket_state *state)
{
    __u32 tcp_state = sk->state;
    if (!is_connected(tcp_state))
        return;
    __u32 sent_end = segment->payload_bytes ? segment->payload_seq + segment->payload_bytes : state->sent_seq;
    __u32 rcv_nxt = segment->ack_seq;
    if (!segment->acknowledges) {
        struct bpf_tcp_sock *tcp = bpf_tcp_sock(sk);
        if (!tcp)
            return;
        rcv_nxt = tcp->rcv_nxt;
        if (!segment->is_tcp && tcp_state == BPF_TCP_ESTABLISHED)
            sent_end = tcp->snd_nxt; // count up to the packet before this one
    }
    count_progress(state, sent_end, received_end(state, rcv_nxt, tcp_state));
}

// Runs before the stack has looked at the packet, and without the socket's lock.
static __always_inline void tcp_arriving(const struct segment *segment, struct bpf_sock *sk, struct socket_state *state)
{
    __u32 end = segment->payload_seq + segment->payload_bytes;
    if (segment->fin) {
        state->fin_seq = end;
        state->fin_seen = 1;
    }
    // If a reset follows, an older socket neither acknowledges this payload nor tells of its end.
    if (state->phase == PHASE_ADOPTED && segment->payload_bytes) {
        struct bpf_tcp_sock *tcp = bpf_tcp_sock(sk);
        if (tcp && (__s32)(end - tcp->rcv_nxt) > 0)
            touched_edge(state);
    }
}

// For a socket that had no state a moment ago: takes on its connection, unless that has just been accepted.
static __always_inline struct socket_state *tcp_met(struct __sk_buff *skb, struct bpf_sock *sk)
{
    __u32 tcp_state = sk->state;
    struct bpf_tcp_sock *tcp = bpf_tcp_sock(sk);
    if (!tcp || !is_connected(tcp_state) || tcp_state == BPF_TCP_SYN_RECV || has_entry(bpf_get_socket_cookie(skb)))
        return NULL;
    return adopt(skb, sk, tcp);
}

static __always_inline void tcp_released(struct socket_state *state)
{
    if (state->phase == PHASE_ADOPTED) {
        count_close(state);
        state->phase = PHASE_RELEASED;
    }
}
