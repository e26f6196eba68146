package dev.ebb.bpf;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Finds the cgroup v2 tree, in the pure layout and in the hybrid one. */
public final class CgroupRoot {
    /** Where the DaemonSet mounts the host's tree. */
    public static final Path HOST_MOUNT = Path.of("/host/cgroup");

    /** That comes first: a container's own holds only itself. */
    private static final List<Path> MOUNTS = List.of(HOST_MOUNT, Path.of("/sys/fs/cgroup"));

    private CgroupRoot() {}

    public static Path find() {
        return find(MOUNTS);
    }

    static Path find(List<Path> mounts) {
        return mounts.stream()
                .flatMap(mount -> Stream.of(mount, mount.resolve("unified")))
                .filter(CgroupRoot::isV2)
                .findFirst()
                .orElseThrow(() -> new ProbeFailure("there is no cgroup v2 tree at " + mounts
                        + ": boot with systemd.unified_cgroup_hierarchy=1, or mount one and pass --cgroup"));
    }

    static void require(Path cgroup) {
        if (!isV2(cgroup)) {
            throw new ProbeFailure(cgroup + (Files.exists(cgroup) ? " is not a cgroup v2 directory" : " does not exist")
                    + ": pass --cgroup a directory under a mount that findmnt -t cgroup2 lists");
        }
    }

    /**
     * Whether this is the top of a mounted tree. There, Cilium detaches every release hook as it starts, and fails for good on one
     * that it can't.
     */
    static boolean isTop(Path cgroup) {
        return !isV2(cgroup.resolve(".."));
    }

    static long id(Path cgroup) {
        try {
            return (Long) Files.getAttribute(cgroup, "unix:ino");
        } catch (IOException e) {
            throw unreadable(cgroup);
        }
    }

    static List<Path> children(Path cgroup) {
        try (Stream<Path> entries = Files.list(cgroup)) {
            return entries.filter(Files::isDirectory).toList();
        } catch (IOException e) {
            throw unreadable(cgroup);
        }
    }

    static ProbeFailure unreadable(Path cgroup) {
        return new ProbeFailure(cgroup + " can't be opened: let the agent's user read it");
    }

    private static boolean isV2(Path directory) {
        return Files.exists(directory.resolve("cgroup.controllers"));
    }
}
