package dev.ebb.kube.installation;

import com.google.common.collect.ListMultimap;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One line of {@code ebb status}. */
public record Finding(String check, Result result, String detail) {
    public enum Result {
        OK,
        /** Worth knowing, and no fault. */
        NOTE,
        /** The user may not read what would tell. */
        UNKNOWN,
        FAILED
    }

    private static final int MAX_NAMES = 5;

    /** A finding for each reason, with the first few names to which it applies. */
    public static Stream<Finding> grouped(String check, Result result, ListMultimap<String, String> namesByReason) {
        return namesByReason.keySet().stream().map(reason -> {
            List<String> names = namesByReason.get(reason);
            String more = names.size() > MAX_NAMES ? " and " + (names.size() - MAX_NAMES) + " more" : "";
            return new Finding(
                    check,
                    result,
                    names.stream().limit(MAX_NAMES).collect(Collectors.joining(", ")) + more + ": " + reason);
        });
    }
}
