package dev.ebb.agent.metering;

import dev.ebb.agent.resolve.PodCgroups;
import dev.ebb.inventory.Container;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The pods' cgroups below the directory that the probe is attached to. A cgroup's id is its directory's inode. The tree
 * is walked only when asked about something new, and at most once in a step.
 */
public final class CgroupTree implements PodCgroups {
    private static final Logger LOG = LoggerFactory.getLogger(CgroupTree.class);

    /** {@code pod<uid>} from the cgroupfs driver, or {@code kubepods-burstable-pod<u_i_d>.slice} from systemd's. */
    private static final Pattern POD =
            Pattern.compile("pod([0-9a-f]{8}[0-9a-f-]*)|.*-pod([0-9a-f]{8}[0-9a-f_]*)\\.slice");

    /** How long a cgroup that is gone is still known, and one that was not found is not looked for. */
    private static final Duration MEMORY = Duration.ofMinutes(5);

    private static final Duration POD_RETRY = Duration.ofSeconds(30);

    private static final int MAX_MISSING = 1_000;

    private record Known(@Nullable String pod, Instant at) {}

    private final Path root;
    private final Map<Long, Known> cgroups = new HashMap<>();
    private final Set<String> pods = new HashSet<>();
    private final Set<String> missingPods = new HashSet<>();
    private final Map<Long, Path> containers = new HashMap<>();
    private final Set<Long> missingContainers = new HashSet<>();
    private Instant now = Instant.MIN;
    private Instant walkedAt = Instant.MIN;
    private long walks;

    public CgroupTree(Path root) {
        this.root = root;
    }

    public void step(Instant now) {
        this.now = now;
        if (walkedAt.plus(POD_RETRY).isBefore(now)) {
            missingPods.clear();
        }
    }

    /** The cgroup of the container with this id, if it is below the root. */
    public @Nullable Path directoryOf(long container) {
        // One that is not found, as under a sandbox, is looked for again only along with something else.
        if (!containers.containsKey(container) && missingContainers.add(container)) {
            walk();
        }
        return containers.get(container);
    }

    @Override
    public @Nullable String podOf(long cgroup) {
        if (cgroup == 0) {
            return null;
        }
        if (!cgroups.containsKey(cgroup)) {
            walk();
        }
        return cgroups.computeIfAbsent(cgroup, _ -> new Known(null, now)).pod;
    }

    @Override
    public boolean hasPod(String uid) {
        if (!pods.contains(uid) && missingPods.add(uid)) {
            walk();
        }
        return pods.contains(uid);
    }

    @Override
    public boolean hasPods() {
        return !pods.isEmpty();
    }

    @Override
    public long version() {
        return walks;
    }

    private void walk() {
        if (walkedAt.equals(now)) {
            return;
        }
        walkedAt = now;
        walks++;
        containers.clear();
        visit(root, "");
        cgroups.values().removeIf(known -> known.at.plus(MEMORY).isBefore(now));
        missingContainers.removeAll(containers.keySet());
        if (missingContainers.size() > MAX_MISSING) {
            missingContainers.clear();
        }
        pods.clear();
        for (Known known : cgroups.values()) {
            if (known.pod != null && !known.pod.isEmpty()) {
                pods.add(known.pod);
            }
        }
    }

    private void visit(Path directory, String parentsPod) {
        String pod = parentsPod.isEmpty() ? podIn(String.valueOf(directory.getFileName())) : parentsPod;
        String name = String.valueOf(directory.getFileName());
        // CRI-O keeps a container's monitor beside it, under the same id.
        if (!parentsPod.isEmpty() && !name.contains("conmon") && Container.idIn(name) != 0) {
            containers.put(Container.idIn(name), directory);
        }
        try {
            Map<String, Object> stat = Files.readAttributes(directory, "unix:ino,nlink");
            cgroups.put((Long) stat.getOrDefault("ino", 0L), new Known(pod, now));
            if (stat.getOrDefault("nlink", 0).equals(2)) {
                return; // no subdirectory, so spare its dozens of files a look each
            }
            try (DirectoryStream<Path> children = Files.newDirectoryStream(directory, Files::isDirectory)) {
                children.forEach(child -> visit(child, pod));
            }
        } catch (IOException | DirectoryIteratorException e) {
            LOG.debug("{} went away while it was being read", directory, e);
        }
    }

    public static String podIn(String directoryName) {
        Matcher name = POD.matcher(directoryName);
        if (!name.matches()) {
            return "";
        }
        return name.group(1) != null ? name.group(1) : name.group(2).replace('_', '-');
    }
}
