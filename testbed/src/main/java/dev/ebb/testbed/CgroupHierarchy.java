package dev.ebb.testbed;

import static java.nio.file.StandardOpenOption.WRITE;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** The cgroup v2 hierarchy. */
final class CgroupHierarchy {
    private static final Duration TIMEOUT = Duration.ofSeconds(20);
    private static final Duration RETRY = Duration.ofMillis(5);

    private CgroupHierarchy() {}

    /** Where it is mounted, in the pure or the hybrid layout. */
    static Optional<Path> mount() {
        return Stream.of("/sys/fs/cgroup", "/sys/fs/cgroup/unified")
                .map(Path::of)
                .filter(directory -> Files.exists(directory.resolve("cgroup.controllers")))
                .findFirst();
    }

    /** Kills all that runs in a cgroup or below it, and removes the directories. */
    static void destroy(Path cgroup) {
        long start = System.nanoTime();
        // Killing is asynchronous, and a process that was just starting may join after it.
        while (Files.exists(cgroup)) {
            try {
                Files.writeString(cgroup.resolve("cgroup.kill"), "1", WRITE);
                removeTree(cgroup);
            } catch (IOException e) {
                if (System.nanoTime() - start > TIMEOUT.toNanos()) {
                    throw new UncheckedIOException("cannot remove the cgroup " + cgroup, e);
                }
                LockSupport.parkNanos(RETRY.toNanos());
            }
        }
    }

    private static void removeTree(Path cgroup) throws IOException {
        File[] children = cgroup.toFile().listFiles(File::isDirectory);
        if (children != null) {
            for (File child : children) {
                removeTree(child.toPath());
            }
        }
        Files.deleteIfExists(cgroup);
    }
}
