package dev.ebb.agent.metering;

import dev.ebb.inventory.Container;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.Pod;
import dev.ebb.v1.ContainerSample;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** Samples the CPU and memory of a node's containers, from the cgroup tree that the agent has mounted anyway. */
public final class ContainerSampler {
    static final Duration EVERY = Duration.ofSeconds(15);

    /** A pod that is still not ready after this long is not starting. */
    private static final Duration LONGEST_START = Duration.ofMinutes(10);

    /** Kubernetes rounds a container's start down to the second, which would spoil a shorter sample. */
    private static final Duration SHORTEST = Duration.ofSeconds(5);

    private static final Duration LONGEST = Duration.ofMinutes(2);

    private record Reading(Instant at, long cpuMicros, long periods, long throttledPeriods) {}

    private final Path root;
    private final Inventory inventory;
    private final LongFunction<@Nullable Path> directories;
    private final ExecSessions sessions;
    private final byte[] buffer = new byte[4096];
    private Map<Long, Reading> before = Map.of();
    private Instant readAt = Instant.MIN;

    /** {@code directories} gives the cgroup, below {@code root}, of a container with this id. */
    public ContainerSampler(
            Path root, Inventory inventory, LongFunction<@Nullable Path> directories, ExecSessions sessions) {
        this.root = root;
        this.sessions = sessions;
        this.inventory = inventory;
        this.directories = directories;
    }

    public boolean isDue(Instant now) {
        return !readAt.plus(EVERY).isAfter(now);
    }

    /** A container that was not there last time gets a sample only if it is young enough for that to be its whole life. */
    public List<ContainerSample> read(Instant now) {
        List<ContainerSample> samples = new ArrayList<>();
        Map<Long, Reading> readings = new HashMap<>();
        sessions.scan();
        for (Pod pod : inventory.runningPods()) {
            for (Container container : pod.containers()) {
                if (container.startedAt() instanceof Instant started
                        && directories.apply(container.id()) instanceof Path directory) {
                    Reading last = before.getOrDefault(container.id(), new Reading(started, 0, 0, 0));
                    Duration span = last.at.until(now);
                    long micros = field(directory.resolve("cpu.stat"), "usage_usec ");
                    if (micros < 0 || span.compareTo(SHORTEST) < 0) {
                        readings.put(container.id(), last);
                        continue;
                    }
                    Reading reading = container.cpu().limit() > 0
                            ? withPeriods(now, micros, directory)
                            : new Reading(now, micros, 0, 0);
                    readings.put(container.id(), reading);
                    if (span.compareTo(LONGEST) <= 0 && micros >= last.cpuMicros) {
                        boolean unready = !(pod.readySince() instanceof Instant ready && ready.isBefore(last.at));
                        ContainerSample.Builder sample = ContainerSample.newBuilder()
                                .setPod(pod.uid())
                                .setContainer(container.name())
                                .setExec(sessions.isOpenIn(container))
                                .setSpanMillis((int) span.toMillis())
                                .setPeriods((int) Math.max(0, reading.periods - last.periods))
                                .setThrottledPeriods(
                                        (int) Math.max(0, reading.throttledPeriods - last.throttledPeriods))
                                .setPeakMemoryBytes(container.memory().limit() > 0 ? peakMemory(directory) : 0)
                                .setCpuMillicores((int) Math.ceilDiv(micros - last.cpuMicros, span.toMillis()))
                                .setStarting(last.at.equals(started)
                                        || (unready
                                                && started.plus(LONGEST_START).isAfter(now)));
                        long memory = workingSet(directory);
                        samples.add((memory < 0 ? sample : sample.setMemoryBytes(memory)).build());
                    }
                }
            }
        }
        before = readings;
        readAt = now;
        return samples;
    }

    private Reading withPeriods(Instant now, long micros, Path directory) {
        Path file = directory.resolve("cpu.stat");
        if (field(file, "nr_periods ") < 0) {
            file = inV1Tree("cpu", directory).resolve("cpu.stat");
        }
        return new Reading(
                now, micros, Math.max(0, field(file, "nr_periods ")), Math.max(0, field(file, "nr_throttled ")));
    }

    /** Cgroup v2 has it from Linux 5.19. */
    private long peakMemory(Path directory) {
        long peak = field(directory.resolve("memory.peak"), "");
        return Math.max(
                0, peak >= 0 ? peak : field(inV1Tree("memory", directory).resolve("memory.max_usage_in_bytes"), ""));
    }

    /** On the hybrid layout, each controller has a tree of the same shape beside this one. */
    private Path inV1Tree(String controller, Path directory) {
        return root.resolveSibling(controller).resolve(root.relativize(directory));
    }

    /** As the kubelet has it: all but the files' pages that could be dropped at once. Negative if it can't be read. */
    private long workingSet(Path directory) {
        long all = field(directory.resolve("memory.current"), "");
        if (all >= 0) {
            return without(all, field(directory.resolve("memory.stat"), "\ninactive_file "));
        }
        Path v1 = inV1Tree("memory", directory);
        all = field(v1.resolve("memory.usage_in_bytes"), "");
        return all < 0 ? all : without(all, field(v1.resolve("memory.stat"), "\ntotal_inactive_file "));
    }

    private static long without(long all, long inactive) {
        return Math.max(0, all - Math.max(0, inactive));
    }

    /** The number that follows this text in a file, or -1. */
    private long field(Path file, String name) {
        String text;
        try (InputStream in = new FileInputStream(file.toFile())) {
            text = new String(buffer, 0, Math.max(0, in.read(buffer)), StandardCharsets.ISO_8859_1);
        } catch (IOException _) {
            return -1; // the container has ended, or this tree lacks the controller
        }
        int at = text.indexOf(name);
        int end = at < 0 ? -1 : text.indexOf('\n', at + name.length());
        try {
            return end < 0 ? -1 : Long.parseLong(text, at + name.length(), end, 10);
        } catch (NumberFormatException _) {
            return -1;
        }
    }
}
