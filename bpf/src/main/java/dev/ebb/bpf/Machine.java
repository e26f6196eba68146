package dev.ebb.bpf;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What decides whether the probe can run: the kernel, and this process's effective capabilities. */
record Machine(String system, String release, long capabilities) {
    private static final Pattern VERSION = Pattern.compile("(\\d+)\\.(\\d+)");
    private static final int NET_ADMIN = 12;
    private static final int SYS_ADMIN = 21;
    private static final int SYS_RESOURCE = 24;
    private static final int PERFMON = 38;
    private static final int BPF = 39;

    static Machine current() {
        String system = System.getProperty("os.name");
        return new Machine(system, System.getProperty("os.version"), system.equals("Linux") ? readCapabilities() : 0);
    }

    private static long readCapabilities() {
        try (var status = Files.lines(Path.of("/proc/self/status"))) {
            return status.filter(line -> line.startsWith("CapEff:"))
                    .mapToLong(line -> Long.parseUnsignedLong(
                            line.substring("CapEff:".length()).strip(), 16))
                    .sum();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void requireLinux() {
        if (!system.equals("Linux")) {
            throw new ProbeFailure("the probe needs Linux, and this is " + system + ": try ebb replay on a capture");
        }
    }

    void requireCapabilities() {
        List<String> missing = new ArrayList<>();
        if (!has(BPF) && !has(SYS_ADMIN)) {
            missing.add("CAP_BPF");
        }
        if (!has(PERFMON) && !has(SYS_ADMIN)) {
            missing.add("CAP_PERFMON");
        }
        if (!has(NET_ADMIN)) {
            missing.add("CAP_NET_ADMIN");
        }
        if (!missing.isEmpty()) {
            throw new ProbeFailure("this process lacks " + String.join(", ", missing)
                    + ": run it as root, or add what is missing to the container's securityContext");
        }
    }

    private boolean has(int capability) {
        return (capabilities >> capability & 1) != 0;
    }

    /** Never a reason not to try, as vendors backport what the probe needs. */
    boolean kernelIsOld() {
        return isBefore(5, 10);
    }

    /** Whether the probe's tables count as locked memory, with a limit that this process may not raise. */
    boolean limitsLockedMemory() {
        return isBefore(5, 11) && !has(SYS_RESOURCE);
    }

    private boolean isBefore(int major, int minor) {
        Matcher version = VERSION.matcher(release);
        return version.lookingAt()
                && Integer.parseInt(version.group(1)) * 1000 + Integer.parseInt(version.group(2))
                        < major * 1000 + minor;
    }
}
