// SPDX-License-Identifier: (BSD-2-Clause OR GPL-2.0-only)
//
// The memory that the probe and Layout.java share. LayoutTest holds the two to each other.
#pragma once

#include <linux/types.h>

enum side { SIDE_CLIENT = 1, SIDE_SERVER = 2 };

// IPv4 is in its mapped form, ::ffff:a.b.c.d. All zeros stands for the addresses that were folded.
struct address {
    __be32 words[4];
};

struct edge_key {
    __u64 cgroup;        // of the socket that was seen
    __u64 origin_cgroup; // of the client's socket, if this is the server's and that is on this node
    struct address client;
    struct address server;
    __u16 port; // the server's, in host order
    __u8 protocol;
    __u8 side;
    __u16 client_port;  // 0, unless the sockets have not shown which side this is
    __u16 kubelet;      // 1 if the client's process has the kubelet's name
    __u32 netns;        // the cookie of the socket's network namespace; 0 if it is not known
    __u32 origin_netns; // that of the client's socket, as for origin_cgroup
};

// One slot of the table. What changes with each packet comes first.
struct edge {
    __u32 generation; // the reader raises it to retire the slot
    __u32 live;       // set by the probe once the key is written, cleared by the reader
    __u64 last_seen_ns;
    __u64 bytes_to_server;
    __u64 bytes_to_client;
    __u64 connections;
    __u64 failed;
    __u64 adopted; // open connections that are older than the probe
    __u64 closed;  // of connections and adopted together
    __u64 first_seen_ns;
    // Numbers that both sides read off the same connection or datagram, whatever NAT lies between them.
    __u64 first_fingerprint;
    __u64 last_fingerprint;
    __u64 unused; // keeps the first 32 bytes of each slot within one cache line
    struct edge_key key;
};

struct losses {
    __u64 folded;      // connections and datagrams counted under a folded address
    __u64 lost;        // events that could not be counted at all
    __u64 dns_answers; // that found no room
};

// Set before the probe is loaded.
struct settings {
    __u64 loaded_ns;
    __u64 cgroup_without_release; // the one whose sockets the release hook does not see, or 0
    __u64 copies_dns_answers;
    // Linux 5.10 lacks these two helpers, and passes over a call that these rule out.
    __u64 lacks_coarse_clock;
    __u64 lacks_netns_in_sockops;
};

// `length` bytes of payload follow it.
struct dns_answer {
    __u64 cgroup;
    struct address client;
    __u32 netns;
    __u16 length;
    __u16 protocol;
};
