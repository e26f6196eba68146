// SPDX-License-Identifier: (BSD-2-Clause OR GPL-2.0-only)
//
// UDP has no handshake, so whoever speaks first is the client. A socket keeps the side on which it was
// first seen, however late a reply comes, but one that is not connected may take both sides.
#pragma once

#include "socket.h"

// The side for a datagram that belongs to no known edge. Its direction decides, unless the ports say that it
// is a reply, as the first one seen on an older socket may be. In doubt, what comes in is use.
static __always_inline __u8 side_of_stranger(const struct ends *ends, bool leaving, bool connected, __u8 first_side)
{
    bool local_ephemeral = is_ephemeral(ends->local_port), remote_ephemeral = is_ephemeral(ends->remote_port);
    if (leaving) {
        bool reply =
            first_side == SIDE_SERVER ? remote_ephemeral || local_ephemeral : remote_ephemeral && !local_ephemeral;
        return reply ? SIDE_SERVER : SIDE_CLIENT;
    }
    bool asked =
        connected || ends->remote_port < FIRST_UNPRIVILEGED_PORT || (first_side == SIDE_CLIENT && !remote_ephemeral);
    return local_ephemeral && asked ? SIDE_CLIENT : SIDE_SERVER;
}

// Tells a reply even after its edge was retired. If two CPUs tear the note, the reply is judged as a stranger.
static __always_inline bool is_last_asked(const struct socket_state *state, const struct edge_key *key)
{
    return key->side == SIDE_CLIENT && key->port == state->key.port && same_address(&key->server, &state->key.server);
}

// A function of its own, or its stack would add to that of adopt(), past the 512 bytes that a chain of calls may use.
static __noinline void udp_passing(struct __sk_buff *skb, struct bpf_sock *sk, bool leaving)
{
    struct datagram datagram = {};
    // What can't be read has been encrypted on its way out. What comes in has been decrypted.
    if (!read_datagram(skb, &datagram)) {
        if (!leaving)
            COUNT_LOSS(lost);
        return;
    }
    struct socket_state *state = make_state(sk);
    if (!state)
        return;

    struct ends ends = {datagram.destination, datagram.source, datagram.destination_port, datagram.source_port};
    if (leaving)
        ends = (struct ends){datagram.source, datagram.destination, datagram.source_port, datagram.destination_port};
    bool connected = sk->state == BPF_TCP_ESTABLISHED;
    __u8 side = state->key.side;
    if (!side)
        state->key.side = side = side_of_stranger(&ends, leaving, connected, 0);

    // Many CPUs may use one UDP socket at once, so it caches no slot.
    struct edge_key key = {.cgroup = bpf_skb_cgroup_id(skb)};
    struct slot_ref ref = {};
    set_ends(&key, &ends, side, IPPROTO_UDP);
    if (!find_slot(&key, &ref) && !connected && leaving != (side == SIDE_CLIENT) && !is_last_asked(state, &key)) {
        // Against the socket's grain, and no reply on a known edge.
        set_ends(&key, &ends, side_of_stranger(&ends, leaving, connected, side), IPPROTO_UDP);
        state->takes_both_sides |= key.side != side;
    } else if (!ref.generation && state->takes_both_sides) {
        // With the grain, but it may be a reply on an edge of the socket's other side.
        set_ends(&key, &ends, side == SIDE_CLIENT ? SIDE_SERVER : SIDE_CLIENT, IPPROTO_UDP);
        if (!find_slot(&key, &ref))
            set_ends(&key, &ends, side, IPPROTO_UDP);
    }
    if (leaving && key.side == SIDE_CLIENT) {
        state->key.server = key.server;
        state->key.port = key.port;
    }
    struct edge *edge = edge_of(&key, &ref);
    if (edge) {
        touch(edge);
        add_payload(edge, key.side, leaving ? datagram.payload_bytes : 0, leaving ? 0 : datagram.payload_bytes);
    }
}
