// Loads the probe and reads its table.
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>

#include "guest.h"

#define SLOTS 256
#define SPARE_SLOTS 16
#define MAX_PROGRAMS 32

static struct bpf_object *probe;
static struct bpf_link *links[MAX_PROGRAMS];
static enum bpf_attach_type hooks[MAX_PROGRAMS];
static unsigned programs;
static int cgroup;
static struct edge *edges;

static int map_fd(const char *name)
{
    return MUST(bpf_object__find_map_fd_by_name(probe, name));
}

static void set_size(const char *name, __u32 entries)
{
    struct bpf_map *map = bpf_object__find_map_by_name(probe, name);
    must(map ? bpf_map__set_max_entries(map, entries) : -1, name);
}

void attach_probe(void)
{
    probe = bpf_object__open("/probe.bpf.o");
    must(probe ? 0 : -1, "bpf_object__open");
    set_size("edges", SLOTS);
    set_size("edge_index", SLOTS);
    set_size("free_slots", SLOTS - SPARE_SLOTS);
    set_size("spare_slots", SPARE_SLOTS);
    struct settings all = {
        .copies_dns_answers = true, // so that the verifier sees all of it
        .lacks_coarse_clock = !libbpf_probe_bpf_helper(BPF_PROG_TYPE_CGROUP_SKB, BPF_FUNC_ktime_get_coarse_ns, NULL),
        .lacks_netns_in_sockops = !libbpf_probe_bpf_helper(BPF_PROG_TYPE_SOCK_OPS, BPF_FUNC_get_netns_cookie, NULL),
    };
    MUST(bpf_map__set_initial_value(bpf_object__find_map_by_name(probe, ".rodata.settings"), &all, sizeof(all)));
    MUST(bpf_object__load(probe));

    edges = mmap(NULL, SLOTS * sizeof(*edges), PROT_READ | PROT_WRITE, MAP_SHARED, map_fd("edges"), 0);
    must(edges == MAP_FAILED ? -1 : 0, "mmap");
    for (__u32 slot = 0; slot < SLOTS; slot++) {
        edges[slot].generation = 1;
        MUST(bpf_map_update_elem(map_fd(slot < SPARE_SLOTS ? "spare_slots" : "free_slots"), NULL, &slot, BPF_ANY));
    }

    cgroup = MUST(open(CGROUPS, O_DIRECTORY));
    for (struct bpf_program *program = NULL; (program = bpf_object__next_program(probe, program)); programs++) {
        hooks[programs] = bpf_program__expected_attach_type(program);
        links[programs] = bpf_program__attach_cgroup(program, cgroup);
        must(links[programs] ? 0 : -1, bpf_program__name(program));
    }
}

unsigned close_probe(void)
{
    unsigned attached = 0;
    for (unsigned i = 0; i < programs; i++) {
        __u32 count = 0;
        bpf_link__destroy(links[i]);
        MUST(bpf_prog_query(cgroup, hooks[i], 0, NULL, NULL, &count));
        attached += count;
    }
    return attached;
}

struct edge edge_with(struct edge_key key)
{
    for (unsigned slot = 0; slot < SLOTS; slot++)
        if (edges[slot].live && !memcmp(&edges[slot].key, &key, sizeof(key)))
            return edges[slot];
    return (struct edge){};
}

unsigned edges_on_port(__u16 port)
{
    unsigned count = 0;
    for (unsigned slot = 0; slot < SLOTS; slot++)
        count += edges[slot].live && edges[slot].key.port == port;
    return count;
}

__u32 any_netns(void)
{
    for (unsigned slot = 0; slot < SLOTS; slot++)
        if (edges[slot].live)
            return edges[slot].key.netns;
    return 0;
}

void use_up_free_slots(void)
{
    __u32 slot;
    while (!bpf_map_lookup_and_delete_elem(map_fd("free_slots"), NULL, &slot))
        ;
}

struct losses losses(void)
{
    __u32 zero = 0;
    struct losses all;
    MUST(bpf_map_lookup_elem(map_fd("losses"), &zero, &all));
    return all;
}
