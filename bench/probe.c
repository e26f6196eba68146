// usage: probe CGROUP SERVER_NETNS ROUNDS EMPTY.o PROBE.o...
//
// The CPU time that each object adds to TCP over veth. One thread plays both ends, so its clock covers both, with
// the soft interrupts between them. Each variant has a cgroup of its own, and each round runs all of them in turn.
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "../bpf/src/main/c/layout.h"

#define MUST(call) must(call, #call)
#define SLOTS 16384
#define MAX_VARIANTS 8
#define MAX_ROUNDS 5000
#define BULK_CHUNK 65536

enum load { REQUEST, SHARED_EDGE, CONNECTION, BULK, LOADS };

static const struct {
    const char *name;
    int per_round;
} loads[LOADS] = {{"64-byte request and reply", 500},
                  {"the same, while another CPU is on its edge", 500},
                  {"short connection", 100},
                  {"64 KiB of a bulk stream", 200}};

struct variant {
    const char *name;
    int procs, listener, client, server, other_client, other_server, edges;
    long other_requests;
    struct sockaddr_in address;
    double ns[LOADS][MAX_ROUNDS];
};

static struct variant variants[MAX_VARIANTS];
static struct variant *_Atomic in_turn;

static long must(long result, const char *call)
{
    if (result < 0) {
        perror(call);
        exit(1);
    }
    return result;
}

// Does what the agent does to the probe's table, and returns its descriptor; -1 for an object that has none.
static int attach(const char *path, int cgroup)
{
    struct bpf_object *object = bpf_object__open(path);
    MUST(object ? 0 : -1);
    struct bpf_map *map;
    bpf_object__for_each_map(map, object)
    {
        if (!bpf_map__max_entries(map) && bpf_map__type(map) != BPF_MAP_TYPE_SK_STORAGE)
            MUST(bpf_map__set_max_entries(map, SLOTS));
    }
    MUST(bpf_object__load(object));
    int edges = bpf_object__find_map_fd_by_name(object, "edges");
    for (__u32 slot = 0; edges >= 0 && slot < SLOTS; slot++) {
        MUST(bpf_map_update_elem(edges, &slot, &(struct edge){.generation = 1}, 0));
        MUST(bpf_map_update_elem(bpf_object__find_map_fd_by_name(object, "free_slots"), NULL, &slot, 0));
    }
    struct bpf_program *program;
    bpf_object__for_each_program(program, object) MUST(bpf_program__attach_cgroup(program, cgroup) ? 0 : -1);
    return edges;
}

static void enter(const struct variant *variant)
{
    MUST(write(variant->procs, "0", 1));
}

static int dial(const struct variant *variant)
{
    int client = MUST(socket(AF_INET, SOCK_STREAM, 0));
    MUST(connect(client, (const struct sockaddr *)&variant->address, sizeof(variant->address)));
    return client;
}

static void keep_connection(const struct variant *variant, int *client, int *server)
{
    *client = dial(variant);
    MUST(setsockopt(*client, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)));
    *server = MUST(accept(variant->listener, NULL, NULL));
}

static void prepare(int number, const char *root, int server_netns, const char *object)
{
    struct variant *variant = &variants[number];
    char path[4096];
    snprintf(path, sizeof(path), "%s/%d", root, number);
    MUST(mkdir(path, 0755));
    int cgroup = MUST(open(path, O_RDONLY));
    variant->name = object ? strrchr(object, '/') + 1 : "nothing";
    variant->edges = object ? attach(object, cgroup) : -1;
    variant->procs = MUST(openat(cgroup, "cgroup.procs", O_WRONLY));
    variant->address = (struct sockaddr_in){AF_INET, htons(8000 + number), {inet_addr("10.77.0.2")}, {}};

    enter(variant);
    int own_netns = MUST(open("/proc/self/ns/net", O_RDONLY));
    MUST(setns(server_netns, CLONE_NEWNET));
    variant->listener = MUST(socket(AF_INET, SOCK_STREAM, 0));
    MUST(setns(own_netns, CLONE_NEWNET));
    MUST(setsockopt(variant->listener, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)));
    MUST(bind(variant->listener, (struct sockaddr *)&variant->address, sizeof(variant->address)));
    MUST(listen(variant->listener, 16));
    keep_connection(variant, &variant->client, &variant->server);
    keep_connection(variant, &variant->other_client, &variant->other_server);
}

static void pass(int from, int to, long bytes)
{
    static _Thread_local char buffer[BULK_CHUNK];
    for (long sent = 0, received = 0; received < bytes;) {
        if (sent == received)
            sent += MUST(send(from, buffer, bytes - sent, MSG_DONTWAIT));
        received += MUST(read(to, buffer, sent - received));
    }
}

static void run_once(const struct variant *variant, enum load load)
{
    if (load == BULK) {
        pass(variant->client, variant->server, BULK_CHUNK);
        return;
    }
    int client = load == CONNECTION ? dial(variant) : variant->client;
    int server = load == CONNECTION ? MUST(accept(variant->listener, NULL, NULL)) : variant->server;
    pass(client, server, 64);
    pass(server, client, 64);
    if (load == CONNECTION) {
        close(server);
        close(client);
    }
}

// Makes requests from CPU 1 on the second connection of the variant whose turn it is, until it is none's.
static void *share_edge(void *unused)
{
    cpu_set_t second = {};
    CPU_SET(1, &second);
    MUST(sched_setaffinity(0, sizeof(second), &second));
    for (struct variant *variant; (variant = in_turn); variant->other_requests++) {
        pass(variant->other_client, variant->other_server, 64);
        pass(variant->other_server, variant->other_client, 64);
    }
    return unused;
}

static double cpu_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1e9 + now.tv_nsec;
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void report(enum load load, int count, int rounds)
{
    static double added[MAX_ROUNDS];
    double empty_ns = 0;
    printf("%s\n", loads[load].name);
    for (int v = 0; v < count; v++) {
        for (int round = 0; round < rounds; round++)
            added[round] = variants[v].ns[load][round] - (v ? variants[0].ns[load][round] : 0);
        qsort(added, rounds, sizeof(*added), ascending);
        double median = added[rounds / 2];
        printf("  %-14s %s%7.2f us  (quartiles %.2f to %.2f)", variants[v].name, v ? "+" : " ", median / 1000,
               added[rounds / 4] / 1000, added[rounds * 3 / 4] / 1000);
        if (v == 1)
            empty_ns = median;
        else if (v > 1)
            printf("  %.2f times the empty hooks", median / empty_ns);
        printf("\n");
    }
}

// A figure bought with a wrong count is worth nothing.
static void check_counts(const struct variant *variant, long rounds)
{
    __u64 connections = 0, to_client = 0;
    for (__u32 slot = 0; slot < SLOTS; slot++) {
        struct edge edge;
        MUST(bpf_map_lookup_elem(variant->edges, &slot, &edge));
        connections += edge.connections;
        to_client += edge.bytes_to_client;
    }
    __u64 short_ones = rounds * loads[CONNECTION].per_round;
    __u64 replies =
        short_ones + rounds * (loads[REQUEST].per_round + loads[SHARED_EDGE].per_round) + variant->other_requests;
    if (connections != 2 * (short_ones + 2) || to_client != 2 * 64 * replies) {
        fprintf(stderr, "%s miscounted: %llu connections, %llu bytes\n", variant->name, connections, to_client);
        exit(1);
    }
}

int main(int argc, char **argv)
{
    int count = argc - 3, rounds = argc > 3 ? atoi(argv[3]) : 0;
    if (count < 3 || count > MAX_VARIANTS || rounds < 1 || rounds > MAX_ROUNDS) {
        fprintf(stderr, "give 1 to %d rounds, and at most %d probes\n", MAX_ROUNDS, MAX_VARIANTS - 2);
        return 2;
    }
    int server_netns = MUST(open(argv[2], O_RDONLY));
    for (int v = 0; v < count; v++)
        prepare(v, argv[1], server_netns, v ? argv[3 + v] : NULL);

    for (enum load load = 0; load < LOADS; load++) {
        pthread_t other = 0;
        in_turn = variants;
        if (load == SHARED_EDGE)
            MUST(-pthread_create(&other, NULL, share_edge, NULL));
        for (int round = 0; round < rounds; round++) {
            for (int turn = 0; turn < count; turn++) {
                struct variant *variant = &variants[(round + turn) % count];
                in_turn = variant;
                if (load == CONNECTION)
                    enter(variant); // a socket belongs to the cgroup in which it was made
                double start = cpu_ns();
                for (int i = 0; i < loads[load].per_round; i++)
                    run_once(variant, load);
                variant->ns[load][round] = (cpu_ns() - start) / loads[load].per_round;
            }
        }
        in_turn = NULL;
        if (load == SHARED_EDGE)
            MUST(-pthread_join(other, NULL));
        report(load, count, rounds);
    }
    for (int v = 2; v < count; v++)
        check_counts(&variants[v], rounds);
}
