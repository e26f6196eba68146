// SPDX-License-Identifier: (BSD-2-Clause OR GPL-2.0-only)
//
// UDP has no handshake, so whoever speaks first is the client. A datagram that belongs to no known
// edge is a request, unless a socket here has been waiting for it, or has been asked for it.
#pragma once

#include "dns.h"
#include "socket.h"

#define ANSWER_WAIT_S 30          // as conntrack waits
#define START_NS 5000000000ULL    // for this long, a datagram may answer one that is older than the probe
#define MAX_DOUBTS_OF_A_SOCKET 16 // each takes a slot
#define FIRST_CLIENT_PORT 512     // not even a privileged client is given a lower one
#define REQUEST_BITS 12

// The latest datagram that a remote socket sent to a server in some cgroup.
struct request {
    __u64 sender;
    __u32 time_s;
    __u16 port;
    __u16 answered; // from that port
};

// A request takes the place of any other with the same hash.
struct {
    __uint(type, BPF_MAP_TYPE_ARRAY);
    __uint(max_entries, 1 << REQUEST_BITS);
    __type(key, __u32);
    __type(value, struct request);
} requests SEC(".maps");

// Roughly, and never 0.
static __always_inline __u32 now_s(void)
{
    return (now_ns() >> 30) + 1;
}

static __always_inline bool is_recent(__u32 time_s)
{
    return time_s && now_s() - time_s < ANSWER_WAIT_S;
}

static __always_inline __u64 hash_of_sender(__u64 cgroup, const struct ends *ends)
{
    __u64 hash = cgroup << 16 | ends->remote_port;
    for (int i = 0; i < 4; i++)
        hash = (hash * 0x9e3779b97f4a7c15ULL) ^ ends->remote.words[i];
    return hash * 0x9e3779b97f4a7c15ULL;
}

static __always_inline struct request *place_of_request(__u64 sender)
{
    __u32 index = sender >> (64 - REQUEST_BITS);
    return bpf_map_lookup_elem(&requests, &index);
}

static __always_inline void note_request_or_answer(__u64 cgroup, const struct ends *ends, bool leaving)
{
    __u64 sender = hash_of_sender(cgroup, ends);
    struct request *request = place_of_request(sender);
    if (request && !leaving)
        *request = (struct request){sender, now_s(), ends->local_port, false};
    else if (request && request->sender == sender && request->port == ends->local_port)
        request->answered = true;
}

static __always_inline __u8 opposite(__u8 side)
{
    return side == SIDE_CLIENT ? SIDE_SERVER : SIDE_CLIENT;
}

// Sets the key to that of an edge that the socket may already have with this peer.
static __always_inline bool find_edge(const struct socket_state *state, const struct ends *ends, bool leaving,
                                      struct edge_key *key, struct slot_ref *ref)
{
    __u8 side = state->key.side ?: leaving ? SIDE_CLIENT : SIDE_SERVER;
    set_ends(key, ends, side, IPPROTO_UDP);
    if (find_slot(key, ref))
        return true;
    set_ends(key, ends, opposite(side), IPPROTO_UDP);
    if (state->takes_both_sides && find_slot(key, ref))
        return true;
    set_ends_in_doubt(key, ends, side, IPPROTO_UDP);
    return state->doubts && find_slot(key, ref);
}

enum verdict { IS_CLIENT, IS_SERVER, IN_DOUBT, ON_SECOND_PORT };

static __always_inline enum verdict take_second_port(struct socket_state *state, const struct ends *ends, __u8 side,
                                                     __u16 counted_port)
{
    state->second = (struct second_port){ends->remote, ends->remote_port, counted_port, side};
    return ON_SECOND_PORT;
}

// For a datagram that belongs to no known edge. If two CPUs tear a socket's notes, it is taken for a request.
static __always_inline enum verdict judge(struct socket_state *state, __u64 cgroup, const struct ends *ends,
                                          bool leaving, bool connected)
{
    __u8 side = state->key.side;
    if (connected && side)
        return side == SIDE_CLIENT ? IS_CLIENT : IS_SERVER;

    __u64 sender = hash_of_sender(cgroup, ends);
    struct request *request = place_of_request(sender);
    if (request && request->sender == sender && (leaving || state->second.side == SIDE_SERVER)) {
        if (request->port == ends->local_port)
            return IS_SERVER;
        if (!request->answered && is_recent(request->time_s)) // a server answers from a new socket, as TFTP's does
            return take_second_port(state, ends, SIDE_SERVER, request->port);
    }

    if (!leaving && state->key.port) {
        bool asked_address = same_address(&ends->remote, &state->key.server);
        bool asked_port = ends->remote_port == state->key.port;
        if (asked_address && asked_port)
            return IS_CLIENT;
        if (side == SIDE_CLIENT && !state->takes_both_sides) {
            // It has asked a group of hosts, or NAT in its own namespace has hidden whom it asked.
            if ((asked_port && ends->local_port != ends->remote_port) ||
                (ends->remote_port < FIRST_CLIENT_PORT && ends->local_port >= FIRST_CLIENT_PORT))
                return IS_CLIENT;
            if (is_recent(state->waiting_since_s))
                return asked_address ? take_second_port(state, ends, SIDE_CLIENT, state->key.port) : IN_DOUBT;
        }
    }

    bool from_lower_port = leaving ? ends->local_port < ends->remote_port : ends->remote_port < ends->local_port;
    if (from_lower_port && !state->seen_created && now_ns() < settings.loaded_ns + START_NS)
        return connected ? IS_CLIENT : IN_DOUBT;
    return leaving ? IS_CLIENT : IS_SERVER;
}

static __always_inline void note_question_or_answer(struct socket_state *state, const struct edge_key *key,
                                                    bool leaving)
{
    if (!leaving) {
        state->waiting_since_s = 0;
        return;
    }
    state->key.server = key->server;
    state->key.port = key->port;
    // A socket that is never answered, as it only sends, does not wait for ever.
    if (!state->waiting_since_s || state->second.remote_port)
        state->waiting_since_s = now_s();
}

// A function of its own, or its stack would add to that of adopt(), past the 512 bytes that a chain of calls may use.
static __noinline void udp_passing(struct __sk_buff *skb, struct bpf_sock *sk, struct socket_state *state, bool leaving)
{
    struct datagram datagram = {};
    // What can't be read has been encrypted on its way out. What comes in has been decrypted.
    if (!read_datagram(skb, &datagram)) {
        if (!leaving)
            COUNT_LOSS(lost);
        return;
    }
    if (!state && !(state = store_state(sk)))
        return;

    struct ends ends = {datagram.destination, datagram.source, datagram.destination_port, datagram.source_port};
    if (leaving)
        ends = (struct ends){datagram.source, datagram.destination, datagram.source_port, datagram.destination_port};

    // Many CPUs may use one UDP socket at once, so it caches no slot.
    struct edge_key key = {.cgroup = bpf_skb_cgroup_id(skb), .netns = state->key.netns};
    struct slot_ref ref = {};
    bool second = ends.remote_port == state->second.remote_port && state->second.side &&
                  same_address(&ends.remote, &state->second.remote);
    if (!second && !find_edge(state, &ends, leaving, &key, &ref)) {
        enum verdict verdict = judge(state, key.cgroup, &ends, leaving, sk->state == BPF_TCP_ESTABLISHED);
        second = verdict == ON_SECOND_PORT;
        set_ends(&key, &ends, verdict == IS_CLIENT ? SIDE_CLIENT : SIDE_SERVER, IPPROTO_UDP);
        if (verdict == IN_DOUBT && state->doubts < MAX_DOUBTS_OF_A_SOCKET) {
            state->doubts++;
            set_ends_in_doubt(&key, &ends, state->key.side ?: SIDE_SERVER, IPPROTO_UDP);
        }
    }
    if (second) {
        set_ends(&key, &ends, state->second.side, IPPROTO_UDP);
        key.port = state->second.counted_port;
    } else if (key.side == SIDE_SERVER) {
        note_request_or_answer(key.cgroup, &ends, leaving);
    } else if (!key.client_port) {
        note_question_or_answer(state, &key, leaving);
    }
    if (!state->key.side)
        state->key.side = key.side;
    else if (key.side != state->key.side)
        state->takes_both_sides = true;

    struct edge *edge = edge_of(&key, &ref);
    if (edge) {
        __u16 client_port = key.side == SIDE_CLIENT ? ends.local_port : ends.remote_port;
        if (datagram.id)
            note_fingerprint(edge, (__u64)datagram.id << 32 | datagram.payload_bytes << 16 | client_port);
        touch(edge);
        add_payload(edge, key.side, leaving ? datagram.payload_bytes : 0, leaving ? 0 : datagram.payload_bytes);
    }
    if (!leaving)
        copy_dns_answer(skb, &key, datagram.payload_bytes);
}
