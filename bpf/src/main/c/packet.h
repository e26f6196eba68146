// SPDX-License-Identifier: (BSD-2-Clause OR GPL-2.0-only)
//
// Reads IP, TCP and UDP headers. At a socket's hooks a packet starts at its
// IP header, is whole rather than in fragments, and has its headers in linear memory.
#pragma once

#include <linux/bpf.h>
#include <linux/in.h>
#include <linux/in6.h>
#include <linux/ip.h>
#include <linux/ipv6.h>
#include <linux/tcp.h>
#include <linux/udp.h>
#include <stdbool.h>

#include <bpf/bpf_endian.h>
#include <bpf/bpf_helpers.h>

#include "layout.h"

#define ETH_P_IP 0x0800
#define MAX_EXTENSION_HEADERS 4

struct segment {
    __u32 payload_seq; // of the first byte of payload
    __u32 payload_bytes;
    __u32 ack_seq;
    __be16 source_port;
    bool acknowledges; // whether ack_seq is the sender's own word on what it has taken in
    bool is_tcp;
    bool fin;
};

struct datagram {
    struct address source, destination;
    __u16 source_port, destination_port;
    __u32 payload_bytes;
    __u32 id; // the IPv4 identification or the IPv6 flow label, both of which NAT keeps
};

static __always_inline struct address mapped(__be32 v4)
{
    return (struct address){{0, 0, bpf_htonl(0xffff), v4}};
}

static __always_inline bool is_v4(const struct address *a)
{
    return !a->words[0] && !a->words[1] && a->words[2] == bpf_htonl(0xffff);
}

static __always_inline bool is_loopback(const struct address *a)
{
    if (is_v4(a))
        return bpf_ntohl(a->words[3]) >> 24 == 127;
    return !a->words[0] && !a->words[1] && !a->words[2] && a->words[3] == bpf_htonl(1);
}

static __always_inline bool same_address(const struct address *a, const struct address *b)
{
    return !((a->words[0] ^ b->words[0]) | (a->words[1] ^ b->words[1]) | (a->words[2] ^ b->words[2]) |
             (a->words[3] ^ b->words[3]));
}

// The bytes at an offset, or NULL if the packet's linear part is too short.
static __always_inline void *header(struct __sk_buff *skb, __u64 offset, __u64 size)
{
    void *start = (void *)(long)skb->data + offset;
    return start + size <= (void *)(long)skb->data_end ? start : NULL;
}

// Where the header of `protocol` starts, or 0 if the packet carries another, as it does under IPsec.
static __always_inline __u64 transport_offset(struct __sk_buff *skb, __u8 protocol)
{
    if (skb->protocol == bpf_htons(ETH_P_IP)) {
        struct iphdr *ip = header(skb, 0, sizeof(*ip));
        return ip && ip->protocol == protocol ? ip->ihl * 4 : 0;
    }
    struct ipv6hdr *ip = header(skb, 0, sizeof(*ip));
    if (!ip)
        return 0;
    __u8 next = ip->nexthdr;
    __u64 offset = sizeof(*ip);
    for (int i = 0; i < MAX_EXTENSION_HEADERS; i++) {
        if (next != IPPROTO_HOPOPTS && next != IPPROTO_ROUTING && next != IPPROTO_DSTOPTS)
            break;
        struct ipv6_opt_hdr *extension = header(skb, offset, sizeof(*extension));
        if (!extension)
            return 0;
        next = extension->nexthdr;
        offset += (extension->hdrlen + 1) * 8;
    }
    return next == protocol ? offset : 0;
}

// Lengths come from skb->len, as those in the headers of an offloaded packet may be zero.
static __always_inline void read_segment(struct __sk_buff *skb, struct segment *segment)
{
    __u64 offset = transport_offset(skb, IPPROTO_TCP);
    struct tcphdr *tcp = header(skb, offset, sizeof(*tcp));
    if (!offset || !tcp)
        return;
    segment->is_tcp = true;
    segment->source_port = tcp->source;
    segment->payload_seq = bpf_ntohl(tcp->seq) + tcp->syn;
    segment->payload_bytes = skb->len - offset - tcp->doff * 4;
    segment->ack_seq = bpf_ntohl(tcp->ack_seq);
    segment->acknowledges = tcp->ack && !tcp->rst && !tcp->syn;
    segment->fin = tcp->fin;
}

static __always_inline bool read_datagram(struct __sk_buff *skb, struct datagram *datagram)
{
    __u64 offset = transport_offset(skb, IPPROTO_UDP);
    struct udphdr *udp = header(skb, offset, sizeof(*udp));
    if (!offset || !udp)
        return false;
    datagram->source_port = bpf_ntohs(udp->source);
    datagram->destination_port = bpf_ntohs(udp->dest);
    datagram->payload_bytes = skb->len - offset - sizeof(*udp);
    if (skb->protocol == bpf_htons(ETH_P_IP)) {
        struct iphdr *ip = header(skb, 0, sizeof(*ip));
        if (!ip)
            return false;
        datagram->source = mapped(ip->saddr);
        datagram->destination = mapped(ip->daddr);
        datagram->id = ip->id;
    } else {
        struct ipv6hdr *ip = header(skb, 0, sizeof(*ip));
        if (!ip)
            return false;
        datagram->source = *(struct address *)&ip->saddr;
        datagram->destination = *(struct address *)&ip->daddr;
        datagram->id = bpf_ntohl(*(__be32 *)ip) & 0xfffff;
    }
    return true;
}
