package dev.ebb.inventory;

import dev.ebb.common.RequestAndLimit;
import java.time.Instant;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A container or a sidecar of a pod.
 *
 * @param id the first 64 bits of the runtime's id; 0 unless it runs
 * @param startedAt by its node's clock; null unless it runs
 * @param killedAt when it last ran out of memory, if its status still says so
 */
public record Container(
        String name,
        RequestAndLimit cpu,
        RequestAndLimit memory,
        long id,
        @Nullable Instant startedAt,
        @Nullable Instant killedAt,
        Program program) {
    private static final Pattern ID = Pattern.compile("(?<![0-9a-f])([0-9a-f]{16})[0-9a-f]{48}");

    /** The id in a status's {@code containerID}, or in the name of a cgroup; 0 if there is none. */
    public static long idIn(String text) {
        Matcher id = ID.matcher(text);
        return id.find() ? Long.parseUnsignedLong(id.group(1), 16) : 0;
    }
}
