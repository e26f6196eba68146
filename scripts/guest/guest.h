// The only process in the QEMU guest of scripts/kernels. It loads the probe as an agent does, makes traffic
// on loopback, and checks the counts.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "layout.h"

#define CGROUPS "/cgroup/pods"

// machine.c

// The result of a system call; ends the run if it is negative.
#define MUST(call) must(call, #call)
long must(long result, const char *call);
void boot(void);
void keep_only_agent_capabilities(void);
// Moves this process to a cgroup below CGROUPS, and returns that cgroup's id.
__u64 enter_cgroup(const char *name);
_Noreturn void power_off(void);

// table.c

void attach_probe(void);
// Closes the probe's descriptors, and returns how many programs stay attached.
unsigned close_probe(void);
// The edge with this key, or one that is all zeros.
struct edge edge_with(struct edge_key key);
unsigned edges_on_port(__u16 port);
__u32 any_netns(void);
void use_up_free_slots(void);
struct losses losses(void);

// traffic.c

struct address address(const char *text);
int bound_socket(int type, const char *ip, __u16 port);
int listen_on(const char *ip, __u16 port);
// A socket connected from one address to another, or -1 if it was refused.
int dial(int type, const char *from, const char *to, __u16 port);
void transfer(int from, int to, size_t bytes);
void answer_datagram(int socket, size_t bytes);
