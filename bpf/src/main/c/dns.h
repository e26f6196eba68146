// SPDX-License-Identifier: (BSD-2-Clause OR GPL-2.0-only)
//
// The only code that reads a payload: it copies DNS answers out for the agent. Unless the settings ask
// for that, the kernel drops this code as it loads the probe.
#pragma once

#include "table.h"

#define DNS_PORT 53
#define DNS_ANSWER_COUNT_OFFSET 6

struct {
    __uint(type, BPF_MAP_TYPE_RINGBUF);
    __uint(max_entries, 1 << 16); // a page on any machine; the loader enlarges it if it is used
} dns_answers SEC(".maps");

// A ring's records have no type of their own. This puts theirs into the object, for LayoutTest.
const struct dns_answer *const dns_answer_type __attribute__((unused));

// A record's size has to be a constant.
static __always_inline void copy_into_record(struct __sk_buff *skb, const struct edge_key *key, __u64 length,
                                             const __u64 room)
{
    struct dns_answer *answer = bpf_ringbuf_reserve(&dns_answers, sizeof(*answer) + room, 0);
    if (!answer) {
        COUNT_LOSS(dns_answers);
        return;
    }
    *answer = (struct dns_answer){key->cgroup, key->client, key->netns, 0, key->protocol};
    __u64 last = length - 1;
    barrier_var(last); // or the verifier loses the bound
    if (last < room && !bpf_skb_load_bytes(skb, skb->len - length, answer + 1, last + 1))
        answer->length = length;
    bpf_ringbuf_submit(answer, BPF_RB_NO_WAKEUP);
}

// For a packet that comes in on an edge, and ends in `length` bytes of payload.
static __always_inline void copy_dns_answer(struct __sk_buff *skb, const struct edge_key *key, __u32 length)
{
    if (!settings.copies_dns_answers || key->side != SIDE_CLIENT || key->port != DNS_PORT || !length)
        return;
    // Most datagrams say that a search domain has no such name.
    __be16 records = 0;
    if (key->protocol == IPPROTO_UDP &&
        (bpf_skb_load_bytes(skb, skb->len - length + DNS_ANSWER_COUNT_OFFSET, &records, sizeof(records)) || !records))
        return;
    if (length <= 256)
        copy_into_record(skb, key, length, 256);
    else if (length <= 1024)
        copy_into_record(skb, key, length, 1024);
    else if (length <= 8192)
        copy_into_record(skb, key, length, 8192);
}
