package dev.ebb.bpf;

import java.nio.file.Path;

/** Turns the kernel's refusals into a cause and a cure. */
final class ProbeDiagnosis {
    private static final int EPERM = 1;
    private static final int E2BIG = 7;
    private static final int ENOMEM = 12;
    private static final int EACCES = 13;
    private static final int ENOSYS = 38;

    private ProbeDiagnosis() {}

    static ProbeFailure ofLoad(int errno, String log, Machine machine) {
        return new ProbeFailure(cause(errno, log, machine), log);
    }

    private static String cause(int errno, String log, Machine machine) {
        if (machine.kernelIsOld()) {
            return "Linux " + machine.release() + " is too old for the probe: use 5.10 or newer";
        }
        if (!log.isBlank()) {
            return "Linux " + machine.release() + " rejected the probe (" + verdict(log)
                    + "): report this, with the output of ebb doctor";
        }
        if (errno == EPERM && machine.limitsLockedMemory()) {
            return "Linux " + machine.release()
                    + " counts the probe's tables as locked memory: add CAP_SYS_RESOURCE, in the chart by agent.extraCapabilities";
        }
        return switch (errno) {
            case EPERM, EACCES ->
                "the kernel forbids bpf() despite the capabilities: allow it in the seccomp, AppArmor or SELinux profile, and run in the host's user namespace;"
                        + " CRI-O before 1.31 needs the chart's agent.seccompProfile=Unconfined, and SELinux an agent.seLinuxType that may use BPF";
            case ENOMEM, E2BIG ->
                "the probe's tables don't fit in memory: raise the memory limit, or lower --max-edges";
            case ENOSYS ->
                "this kernel has no bpf(): use one with CONFIG_BPF_SYSCALL, outside a sandbox such as gVisor";
            default ->
                "the kernel refused the probe (errno " + errno + "): use one with CONFIG_CGROUP_BPF and CONFIG_BPF_JIT";
        };
    }

    // The verifier ends with its reason and then its statistics.
    private static String verdict(String log) {
        return log.lines()
                .filter(line -> !line.isBlank() && !line.startsWith("processed "))
                .reduce("no reason given", (_, last) -> last.strip());
    }

    static ProbeFailure ofAttach(int errno, String hook, Path cgroup) {
        String where = "the " + hook + " hook of " + cgroup;
        return new ProbeFailure(
                switch (errno) {
                    case EPERM ->
                        "another program holds " + where + " exclusively: find it with bpftool cgroup tree,"
                                + " and have it attached with BPF_F_ALLOW_MULTI";
                    case E2BIG ->
                        where + " has the kernel's limit of 64 programs: detach one (see bpftool cgroup tree)";
                    default ->
                        "attaching to " + where + " failed (errno " + errno + "): check that the cgroup still exists";
                });
    }
}
