// SPDX-License-Identifier: (BSD-2-Clause OR GPL-2.0-only)
//
// The edge table: an array of slots that the reader maps into its memory, an index from key to slot,
// and queues of free slots. The probe only claims slots and adds to them; the reader retires them.
// It uses no atomic but the plain add, as arm64 has no other before Linux 5.18.
#pragma once

#include "packet.h"

const volatile struct settings settings SEC(".rodata.settings");

// Names a slot for as long as the slot's generation is the same. Generations start at 1.
struct slot_ref {
    __u32 slot;
    __u32 generation;
};

// The loader sets the sizes of these four.
struct {
    __uint(type, BPF_MAP_TYPE_ARRAY);
    __uint(map_flags, BPF_F_MMAPABLE);
    __type(key, __u32);
    __type(value, struct edge);
} edges SEC(".maps");

struct {
    __uint(type, BPF_MAP_TYPE_HASH);
    __type(key, struct edge_key);
    __type(value, struct slot_ref);
} edge_index SEC(".maps");

struct free_slots {
    __uint(type, BPF_MAP_TYPE_QUEUE);
    __type(value, __u32);
} free_slots SEC(".maps"), spare_slots SEC(".maps"); // the spare ones are for folded edges

struct {
    __uint(type, BPF_MAP_TYPE_ARRAY);
    __uint(map_flags, BPF_F_MMAPABLE);
    __uint(max_entries, 1);
    __type(key, __u32);
    __type(value, struct losses);
} losses SEC(".maps");

// From clang 20 on, any stricter order makes this an add that also fetches.
#define ADD(counter, amount) ((void)__atomic_fetch_add(&(counter), amount, __ATOMIC_RELAXED))

#define COUNT_LOSS(kind)                                                                                               \
    do {                                                                                                               \
        __u32 zero = 0;                                                                                                \
        struct losses *all = bpf_map_lookup_elem(&losses, &zero);                                                      \
        if (all)                                                                                                       \
            ADD(all->kind, 1);                                                                                         \
    } while (0)

static __always_inline __u64 now_ns(void)
{
    return settings.lacks_coarse_clock ? bpf_ktime_get_ns() : bpf_ktime_get_coarse_ns();
}

static __always_inline struct edge *edge_at(struct slot_ref ref)
{
    __u32 slot = ref.slot;
    struct edge *edge = bpf_map_lookup_elem(&edges, &slot);
    return edge && edge->generation == ref.generation ? edge : NULL;
}

static __always_inline bool find_slot(const struct edge_key *key, struct slot_ref *ref)
{
    struct slot_ref *found = bpf_map_lookup_elem(&edge_index, key);
    if (found)
        *ref = *found;
    return found;
}

static __always_inline bool claim_slot(void *queue, const struct edge_key *key, struct slot_ref *ref)
{
    __u32 slot = 0;
    if (bpf_map_pop_elem(queue, &slot))
        return false;
    struct edge *edge = bpf_map_lookup_elem(&edges, &slot);
    if (!edge)
        return false;
    edge->key = *key;
    edge->first_seen_ns = now_ns();
    struct slot_ref claimed = {slot, edge->generation};
    if (bpf_map_update_elem(&edge_index, key, &claimed, BPF_NOEXIST)) {
        bpf_map_push_elem(queue, &slot, 0); // another CPU has just claimed one for this key
        return find_slot(key, ref);
    }
    edge->live = 1;
    *ref = claimed;
    return true;
}

// Finds or makes the slot for a key. In a full table the remote end is folded, so that the local
// end's last-seen time survives. With no spare slot left either, the event is declared lost.
static __noinline bool resolve_slot(const struct edge_key *key, struct slot_ref *ref)
{
    if (find_slot(key, ref) || claim_slot(&free_slots, key, ref))
        return true;

    struct edge_key folded = *key;
    folded.client_port = 0;
    if (folded.side == SIDE_SERVER) {
        folded.client = (struct address){};
    } else {
        folded.server = (struct address){};
        folded.port = 0;
    }
    if (find_slot(&folded, ref) || claim_slot(&spare_slots, &folded, ref)) {
        COUNT_LOSS(folded);
        return true;
    }
    COUNT_LOSS(lost);
    return false;
}

// The edge that `ref` names, looked up again if its slot was retired.
static __always_inline struct edge *edge_of(const struct edge_key *key, struct slot_ref *ref)
{
    struct edge *edge = edge_at(*ref);
    if (edge)
        return edge;
    if (!resolve_slot(key, ref))
        return NULL;
    // Even if the slot is being retired at this moment: the reader takes its totals once more later.
    __u32 slot = ref->slot;
    return bpf_map_lookup_elem(&edges, &slot);
}

static __always_inline void touch(struct edge *edge)
{
    edge->last_seen_ns = now_ns();
}

static __always_inline void note_fingerprint(struct edge *edge, __u64 fingerprint)
{
    if (!edge->first_fingerprint)
        edge->first_fingerprint = fingerprint;
    edge->last_fingerprint = fingerprint;
}

static __always_inline void add_payload(struct edge *edge, __u8 side, __u32 sent_bytes, __u32 received_bytes)
{
    __u64 to_server = side == SIDE_CLIENT ? sent_bytes : received_bytes;
    __u64 to_client = side == SIDE_CLIENT ? received_bytes : sent_bytes;
    if (to_server)
        ADD(edge->bytes_to_server, to_server);
    if (to_client)
        ADD(edge->bytes_to_client, to_client);
}
