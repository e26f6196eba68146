// Traffic for bench/agent. Each port of the server is an edge of its own.
//   load serve FROM COUNT                   echoes on these ports, counted from 10000
//   load call ADDRESS PORTS RATE SECONDS    64-byte requests in turn on one connection to each; rate 0 is flat out
//   load knock ADDRESS FROM COUNT           calls each of these ports once, and prints the port and the time
#include <arpa/inet.h>
#include <err.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum { FIRST_PORT = 10000, MAX_PORTS = 20000, MESSAGE_BYTES = 64, KNOCK_EVERY_US = 73000 };

static int check(int result, const char *what)
{
    if (result < 0)
        err(1, "%s", what);
    return result;
}

static double seconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec + now.tv_nsec / 1e9;
}

static int open_socket(const char *host, int index, struct sockaddr_in *address)
{
    *address = (struct sockaddr_in){.sin_family = AF_INET, .sin_port = htons(FIRST_PORT + index)};
    if (inet_pton(AF_INET, host, &address->sin_addr) != 1)
        errx(2, "%s is no IPv4 address", host);
    int fd = check(socket(AF_INET, SOCK_STREAM, 0), "socket");
    check(setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)), "TCP_NODELAY");
    return fd;
}

static void follow(int poller, int fd, unsigned long listening)
{
    check(epoll_ctl(poller, EPOLL_CTL_ADD, fd, &(struct epoll_event){EPOLLIN, {.u64 = listening << 32 | fd}}), "epoll");
}

static void serve(int from, int ports)
{
    int poller = check(epoll_create1(0), "epoll");
    for (int i = from; i < from + ports; i++) {
        struct sockaddr_in address;
        int fd = open_socket("0.0.0.0", i, &address);
        check(bind(fd, (void *)&address, sizeof address), "bind");
        check(listen(fd, 16), "listen");
        follow(poller, fd, 1);
    }
    for (struct epoll_event event;;) {
        if (epoll_wait(poller, &event, 1, -1) < 1)
            continue;
        int fd = (int)event.data.u64;
        char message[MESSAGE_BYTES];
        ssize_t length;
        if (event.data.u64 >> 32) {
            follow(poller, check(accept(fd, NULL, NULL), "accept"), 0);
        } else if ((length = read(fd, message, sizeof message)) <= 0 || send(fd, message, length, MSG_NOSIGNAL) < 0) {
            close(fd);
        }
    }
}

static int dial(const char *host, int index)
{
    struct sockaddr_in address;
    int fd = open_socket(host, index, &address);
    check(connect(fd, (void *)&address, sizeof address), "connect");
    return fd;
}

static void request(int fd)
{
    char message[MESSAGE_BYTES] = {0};
    if (write(fd, message, sizeof message) != sizeof message ||
        recv(fd, message, sizeof message, MSG_WAITALL) != sizeof message)
        errx(1, "a request went unanswered");
}

static void call(const char *host, int ports, int rate, int length)
{
    static int fds[MAX_PORTS];
    for (int i = 0; i < ports; i++)
        fds[i] = dial(host, i);
    long done = 0;
    for (double start = seconds(CLOCK_MONOTONIC), elapsed = 0; elapsed < length;
         elapsed = seconds(CLOCK_MONOTONIC) - start) {
        if (rate && done >= rate * elapsed)
            usleep(5000);
        else
            request(fds[done++ % ports]);
    }
    printf("%ld\n", done);
}

static void knock(const char *host, int from, int count)
{
    for (int i = from; i < from + count; i++) {
        printf("%d %.6f\n", FIRST_PORT + i, seconds(CLOCK_REALTIME));
        int fd = dial(host, i);
        request(fd);
        close(fd);
        usleep(KNOCK_EVERY_US);
    }
}

static int count(const char *text)
{
    int ports = atoi(text);
    if (ports < 1 || ports > MAX_PORTS)
        errx(2, "there are from 1 to %d ports", MAX_PORTS);
    return ports;
}

int main(int argc, char **argv)
{
    struct rlimit files;
    check(getrlimit(RLIMIT_NOFILE, &files), "getrlimit");
    files.rlim_cur = files.rlim_max;
    check(setrlimit(RLIMIT_NOFILE, &files), "setrlimit");
    if (argc == 4 && !strcmp(argv[1], "serve"))
        serve(atoi(argv[2]), count(argv[3]));
    else if (argc == 6 && !strcmp(argv[1], "call"))
        call(argv[2], count(argv[3]), atoi(argv[4]), atoi(argv[5]));
    else if (argc == 5 && !strcmp(argv[1], "knock"))
        knock(argv[2], atoi(argv[3]), count(argv[4]));
    else
        errx(2, "usage: load serve FROM COUNT | call ADDRESS PORTS RATE SECONDS | knock ADDRESS FROM COUNT");
}
