// What init has to do for itself: mounts, loopback, cgroups and capabilities.
#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <net/if.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/reboot.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <termios.h>
#include <unistd.h>

#include "guest.h"

long must(long result, const char *call)
{
    if (result < 0) {
        printf("FAILED: %s: %s\n", call, strerror(errno));
        exit(1);
    }
    return result;
}

static void mount_at(const char *directory, const char *type)
{
    MUST(mkdir(directory, 0755));
    MUST(mount(type, directory, type, 0, NULL));
}

void boot(void)
{
    mount_at("/proc", "proc");
    mount_at("/sys", "sysfs");
    mount_at("/cgroup", "cgroup2");
    MUST(mkdir(CGROUPS, 0755));

    struct ifreq loopback = {.ifr_name = "lo", .ifr_flags = IFF_UP};
    int control = MUST(socket(AF_INET, SOCK_DGRAM, 0));
    MUST(ioctl(control, SIOCSIFFLAGS, &loopback));
    close(control);
}

void keep_only_agent_capabilities(void)
{
    // Linux 5.10 counts maps against it. There the agent needs CAP_SYS_RESOURCE, with which libbpf does this.
    MUST(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){RLIM_INFINITY, RLIM_INFINITY}));
    __u64 kept = 1ULL << CAP_BPF | 1ULL << CAP_PERFMON | 1ULL << CAP_NET_ADMIN;
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[2] = {{.effective = (__u32)kept, .permitted = (__u32)kept},
                                             {.effective = kept >> 32, .permitted = kept >> 32}};
    MUST(syscall(SYS_capset, &header, sets));
}

__u64 enter_cgroup(const char *name)
{
    int parent = MUST(open(CGROUPS, O_DIRECTORY));
    if (mkdirat(parent, name, 0755) && errno != EEXIST)
        must(-1, "mkdirat");
    int cgroup = MUST(openat(parent, name, O_DIRECTORY));
    int members = MUST(openat(cgroup, "cgroup.procs", O_WRONLY));
    MUST(write(members, "0", 1));
    struct stat status;
    MUST(fstat(cgroup, &status));
    close(members);
    close(cgroup);
    close(parent);
    return status.st_ino;
}

void power_off(void)
{
    tcdrain(STDOUT_FILENO);
    reboot(RB_POWER_OFF);
    exit(1);
}
