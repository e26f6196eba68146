// What the probe must count, on every kernel.
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "guest.h"

#define CLIENT "127.0.0.2"
#define SERVER "127.0.0.3"
#define PATIENCE_MS 5000

struct counts {
    __u64 connections, failed, adopted, closed, bytes_to_server, bytes_to_client;
};

struct connection {
    int client, server;
};

static __u64 client_cgroup, server_cgroup, netns;
static unsigned passed, failed;

static void expect(const char *behaviour, bool holds)
{
    if (holds) {
        passed++;
    } else {
        failed++;
        printf("FAILED: %s\n", behaviour);
    }
}

static struct counts counts_of(struct edge_key key)
{
    struct edge e = edge_with(key);
    return (struct counts){e.connections, e.failed, e.adopted, e.closed, e.bytes_to_server, e.bytes_to_client};
}

// Waits, since received bytes are counted with their acknowledgement, which may be delayed.
static void expect_counts(const char *behaviour, struct edge_key key, struct counts wanted)
{
    struct counts got = counts_of(key);
    for (int waited_ms = 0; waited_ms < PATIENCE_MS && memcmp(&got, &wanted, sizeof(got)); waited_ms += 10) {
        usleep(10000);
        got = counts_of(key);
    }
    bool equal = !memcmp(&got, &wanted, sizeof(got));
    expect(behaviour, equal);
    if (!equal)
        printf("  the %s side has connections %llu, failed %llu, adopted %llu, closed %llu, bytes %llu and %llu\n",
               key.side == SIDE_CLIENT ? "client" : "server", got.connections, got.failed, got.adopted, got.closed,
               got.bytes_to_server, got.bytes_to_client);
}

static struct edge_key client_side(__u8 protocol, const char *client, const char *server, __u16 port)
{
    return (struct edge_key){.cgroup = client_cgroup,
                             .client = address(client),
                             .server = address(server),
                             .port = port,
                             .protocol = protocol,
                             .side = SIDE_CLIENT,
                             .netns = netns};
}

// All traffic here is on loopback, so a TCP server knows its client's cgroup.
static struct edge_key server_side(struct edge_key key)
{
    key.side = SIDE_SERVER;
    key.cgroup = server_cgroup;
    key.origin_cgroup = key.protocol == IPPROTO_TCP ? client_cgroup : 0;
    key.origin_netns = key.protocol == IPPROTO_TCP ? key.netns : 0;
    return key;
}

static void expect_both_sides(const char *behaviour, struct edge_key key, struct counts wanted)
{
    expect_counts(behaviour, key, wanted);
    expect_counts(behaviour, server_side(key), wanted);
    expect(behaviour, edges_on_port(key.port) == 2);
}

static int server_socket(int type, const char *ip, __u16 port)
{
    server_cgroup = enter_cgroup("server");
    int server = type == SOCK_STREAM ? listen_on(ip, port) : bound_socket(type, ip, port);
    client_cgroup = enter_cgroup("client");
    return server;
}

// Accepts from the server's cgroup, as a real server does.
static struct connection open_connection(int listener, const char *from, const char *to, __u16 port)
{
    int client = MUST(dial(SOCK_STREAM, from, to, port));
    enter_cgroup("server");
    int server = MUST(accept(listener, NULL, NULL));
    enter_cgroup("client");
    return (struct connection){client, server};
}

static void exchange_and_close(struct connection connection, size_t request, size_t reply, bool client_first)
{
    transfer(connection.client, connection.server, request);
    transfer(connection.server, connection.client, reply);
    close(client_first ? connection.client : connection.server);
    close(client_first ? connection.server : connection.client);
}

static void short_connections(const char *behaviour, const char *listen, const char *from, const char *to, __u16 port)
{
    int listener = server_socket(SOCK_STREAM, listen, port);
    for (int i = 0; i < 40; i++)
        exchange_and_close(open_connection(listener, from, to, port), 100, 1000, i % 2);
    expect_both_sides(
        behaviour, client_side(IPPROTO_TCP, from, to, port),
        (struct counts){.connections = 40, .closed = 40, .bytes_to_server = 4000, .bytes_to_client = 40000});
}

static void bulk_transfer(__u16 port)
{
    int listener = server_socket(SOCK_STREAM, SERVER, port);
    struct connection connection = open_connection(listener, CLIENT, SERVER, port);
    transfer(connection.client, connection.server, 5000000);
    expect_both_sides("an open connection's bytes are exact", client_side(IPPROTO_TCP, CLIENT, SERVER, port),
                      (struct counts){.connections = 1, .bytes_to_server = 5000000});
}

static void refusal(__u16 port)
{
    expect("nothing listens", dial(SOCK_STREAM, CLIENT, SERVER, port) < 0);
    expect_counts("a refused attempt is a failure", client_side(IPPROTO_TCP, CLIENT, SERVER, port),
                  (struct counts){.failed = 1});
}

static void datagrams(const char *behaviour, const char *from, const char *to, __u16 port)
{
    int server = server_socket(SOCK_DGRAM, to, port);
    char query[30] = {};
    for (int i = 0; i < 20; i++) {
        int client = MUST(dial(SOCK_DGRAM, from, to, port));
        MUST(send(client, query, sizeof(query), 0));
        answer_datagram(server, 90);
        MUST(recv(client, query, sizeof(query), 0));
        close(client);
    }
    expect_both_sides(behaviour, client_side(IPPROTO_UDP, from, to, port),
                      (struct counts){.bytes_to_server = 600, .bytes_to_client = 1800});
}

static void kubelet_probe(__u16 port)
{
    int listener = server_socket(SOCK_STREAM, SERVER, port);
    MUST(prctl(PR_SET_NAME, "kubelet"));
    exchange_and_close(open_connection(listener, CLIENT, SERVER, port), 1, 2, true);
    MUST(prctl(PR_SET_NAME, "init"));
    struct edge_key key = client_side(IPPROTO_TCP, CLIENT, SERVER, port);
    key.kubelet = 1;
    expect_both_sides("the server knows a call by the kubelet", key,
                      (struct counts){.connections = 1, .closed = 1, .bytes_to_server = 1, .bytes_to_client = 2});
}

static void older_connection(struct connection connection, __u16 port)
{
    exchange_and_close(connection, 7, 11, true);
    struct edge_key key = client_side(IPPROTO_TCP, CLIENT, SERVER, port);
    key.netns = 0;
    expect_both_sides("a connection older than the probe keeps its direction", key,
                      (struct counts){.adopted = 1, .closed = 1, .bytes_to_server = 7, .bytes_to_client = 11});
}

static void full_table(__u16 port)
{
    expect("nothing is folded while there is room", losses().folded == 0);
    int listener = server_socket(SOCK_STREAM, SERVER, port);
    use_up_free_slots();
    exchange_and_close(open_connection(listener, "127.0.1.1", SERVER, port), 5, 6, true);
    exchange_and_close(open_connection(listener, "127.0.1.2", SERVER, port), 5, 6, true);
    expect_counts("a full table folds clients", server_side(client_side(IPPROTO_TCP, "::", SERVER, port)),
                  (struct counts){.connections = 2, .closed = 2, .bytes_to_server = 10, .bytes_to_client = 12});
    expect("folding is reported", losses().folded > 0);
}

static void check_probe(void)
{
    const __u16 older_port = 8000;
    int listener = server_socket(SOCK_STREAM, SERVER, older_port);
    struct connection older = open_connection(listener, CLIENT, SERVER, older_port);

    keep_only_agent_capabilities();
    attach_probe();
    dial(SOCK_STREAM, CLIENT, SERVER, 7999);
    netns = any_netns();
    expect("a new socket's network namespace is known", netns);

    short_connections("short IPv4 connections are one edge", SERVER, CLIENT, SERVER, 8001);
    short_connections("short IPv6 connections are one edge", "::1", "::1", "::1", 8002);
    short_connections("a dual-stack listener sees IPv4 clients", "::", CLIENT, SERVER, 8003);
    bulk_transfer(8004);
    refusal(8005);
    datagrams("IPv4 queries from new sockets are one edge", CLIENT, SERVER, 8006);
    datagrams("IPv6 queries from new sockets are one edge", "::1", "::1", 8007);
    kubelet_probe(8008);
    older_connection(older, older_port);
    full_table(8009);
    expect("nothing is lost", losses().lost == 0);
    expect("nothing stays attached", close_probe() == 0);
    printf("guest: %u passed, %u failed\n", passed, failed);
}

int main(void)
{
    if (getpid() != 1) {
        fputs("This is the init of the guest that scripts/kernels boots.\n", stderr);
        return 2;
    }
    struct utsname kernel;
    MUST(uname(&kernel));
    printf("Linux %s\n", kernel.release);
    boot();
    // In a child, as init has to keep the capability to power off.
    if (MUST(fork()) == 0) {
        check_probe();
        exit(0);
    }
    wait(NULL);
    power_off();
}
