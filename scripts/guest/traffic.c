// Sockets by textual address. One thread plays both ends.
#include <arpa/inet.h>
#include <errno.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "guest.h"

static char payload[16384];

union endpoint {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

struct address address(const char *text)
{
    struct address parsed = {{0, 0, htonl(0xffff), 0}};
    bool valid = inet_pton(AF_INET, text, &parsed.words[3]) || inet_pton(AF_INET6, text, &parsed);
    must(valid ? 0 : -1, text);
    return parsed;
}

static union endpoint endpoint(const char *ip, __u16 port)
{
    struct address parsed = address(ip);
    if (!strchr(ip, ':'))
        return (union endpoint){.v4 = {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {parsed.words[3]}}};
    union endpoint end = {.v6 = {.sin6_family = AF_INET6, .sin6_port = htons(port)}};
    memcpy(&end.v6.sin6_addr, &parsed, sizeof(parsed));
    return end;
}

int bound_socket(int type, const char *ip, __u16 port)
{
    union endpoint local = endpoint(ip, port);
    int bound = MUST(socket(local.any.sa_family, type, 0));
    MUST(bind(bound, &local.any, sizeof(local)));
    return bound;
}

int listen_on(const char *ip, __u16 port)
{
    int listener = bound_socket(SOCK_STREAM, ip, port);
    MUST(listen(listener, 1));
    return listener;
}

int dial(int type, const char *from, const char *to, __u16 port)
{
    union endpoint remote = endpoint(to, port);
    int client = bound_socket(type, from, 0);
    if (!connect(client, &remote.any, sizeof(remote)))
        return client;
    must(errno == ECONNREFUSED ? 0 : -1, "connect");
    close(client);
    return -1;
}

void transfer(int from, int to, size_t bytes)
{
    while (bytes) {
        size_t sent = MUST(send(from, payload, bytes < sizeof(payload) ? bytes : sizeof(payload), 0));
        MUST(recv(to, payload, sent, MSG_WAITALL));
        bytes -= sent;
    }
}

void answer_datagram(int socket, size_t bytes)
{
    union endpoint sender;
    socklen_t size = sizeof(sender);
    MUST(recvfrom(socket, payload, sizeof(payload), 0, &sender.any, &size));
    MUST(sendto(socket, payload, bytes, 0, &sender.any, size));
}
