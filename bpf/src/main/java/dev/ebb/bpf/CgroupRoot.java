package dev.ebb.bpf;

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

    private static boolean isV2(Path directory) {
        return Files.exists(directory.resolve("cgroup.controllers"));
    }
}
