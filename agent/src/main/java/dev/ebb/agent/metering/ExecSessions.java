package dev.ebb.agent.metering;

import com.google.common.base.CharMatcher;
import dev.ebb.inventory.Container;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds commands that were started in a container from outside it, as by {@code kubectl exec}. Like the container's
 * first process, such a one has its parent in an outer PID namespace. Each process is read once in its life, so a look
 * costs little more than listing the folder.
 */
public final class ExecSessions {
    private static final Logger LOG = LoggerFactory.getLogger(ExecSessions.class);

    /** USER_HZ, which is the same on every architecture that runs Kubernetes. */
    private static final int MILLIS_PER_TICK = 10;

    /** A younger process may not be in its container's cgroup yet, and a probe may take this long to be killed. */
    private static final Duration SETTLED = Duration.ofSeconds(2);

    /** A shell often outlives the terminal that opened it. */
    private static final Duration ABANDONED = Duration.ofDays(1);

    private static final Pattern PARENT = Pattern.compile("\nPPid:\t(\\d+)");
    private static final Pattern PIDS = Pattern.compile("\nNSpid:([\t\\d]+)");

    /** {@code container} is 0 unless it came into one from outside. {@code started} counts from the boot. */
    private record Origin(long container, Duration started) {}

    private final Path proc;
    private Map<String, Origin> processes = Map.of();
    private Map<Long, List<Duration>> ages = Map.of();

    /** {@code proc} is the node's own /proc. */
    public ExecSessions(Path proc) {
        this.proc = proc;
    }

    void scan() {
        Map<String, Origin> alive = new HashMap<>();
        Map<Long, List<Duration>> found = new HashMap<>();
        try (DirectoryStream<Path> folders = Files.newDirectoryStream(proc, "[0-9]*")) {
            Duration uptime = Duration.ofMillis(
                    (long) (1000 * Double.parseDouble(text(proc, "uptime").split(" ", 2)[0])));
            for (Path folder : folders) {
                String pid = String.valueOf(folder.getFileName());
                Origin process = processes.get(pid) instanceof Origin known ? known : read(folder);
                if (process != null && uptime.minus(process.started).compareTo(SETTLED) >= 0) {
                    alive.put(pid, process);
                    if (process.container != 0) {
                        found.computeIfAbsent(process.container, _ -> new ArrayList<>(1))
                                .add(uptime.minus(process.started));
                    }
                }
            }
        } catch (IOException | DirectoryIteratorException e) {
            LOG.debug("{} can't be read", proc, e);
        }
        processes = alive;
        ages = found;
    }

    /** As of the last {@link #scan}. */
    boolean isOpenIn(Container container) {
        Duration probe = SETTLED.plusSeconds(container.program().execProbeSeconds());
        return ages.getOrDefault(container.id(), List.of()).stream()
                .sorted(Comparator.reverseOrder())
                .skip(1) // the container's own
                .anyMatch(age -> age.compareTo(probe) >= 0 && age.compareTo(ABANDONED) < 0);
    }

    /** Null if it has ended. */
    private @Nullable Origin read(Path folder) {
        try {
            String stat = text(folder, "stat");
            // The 22nd field. The 2nd is the name, which may hold anything.
            long ticks =
                    Long.parseLong(stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1)[19]);
            String status = text(folder, "status");
            boolean entered =
                    depth(status) > 1 && depth(text(proc.resolve(field(PARENT, status)), "status")) < depth(status);
            return new Origin(
                    entered ? container(text(folder, "cgroup")) : 0, Duration.ofMillis(ticks * MILLIS_PER_TICK));
        } catch (IOException _) {
            return null;
        }
    }

    // Where the node is itself a container, its id comes first in the path.
    private static long container(String cgroups) {
        String path =
                cgroups.lines().filter(line -> line.startsWith("0::")).findAny().orElse("");
        return Container.idIn(path.substring(Math.max(0, path.lastIndexOf("pod"))));
    }

    private static int depth(String status) {
        return CharMatcher.is('\t').countIn(field(PIDS, status));
    }

    private static String field(Pattern pattern, String status) {
        Matcher found = pattern.matcher(status);
        return found.find() ? found.group(1) : "";
    }

    private static String text(Path folder, String file) throws IOException {
        return Files.readString(folder.resolve(file), StandardCharsets.ISO_8859_1);
    }
}
