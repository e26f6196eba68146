package dev.ebb.api.rule;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What ended one stop or sleep. */
public record Wake(
        @Required Instant at,
        String reason,
        String message,

        @JsonPropertyDescription("Absent unless a call did.") @Nullable
        Call call,

        @JsonPropertyDescription(
                "The line of the spec with which that call would wake nothing. A list adds to the spec's.")
        String cure,

        @JsonPropertyDescription(
                "How many calls in a row, up to this one, have come within moments of a stop by the timer.")
        @JsonInclude(JsonInclude.Include.NON_DEFAULT)
        int inARow,

        long generation) {

    /** {@code caller} is a workload, a node or an address. The rest is known only of plain HTTP/1. */
    public record Call(
            String caller,
            String method,
            @JsonPropertyDescription("Without the query.") String path,
            String userAgent,
            @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean webSocket) {

        /** The name of a program: at the start, or where a bot that passes for a browser gives its own. */
        private static final Pattern PRODUCT =
                Pattern.compile("(?:^(?!Mozilla/)|compatible; *(?!MSIE))([A-Za-z][\\w.-]{3,63})");

        /** People's programs go by these too. */
        private static final Pattern LIBRARY = Pattern.compile(
                "(?i)curl|wget|python.*|go-http.*|okhttp|java.*|apache.*|node.*|undici|axios|ruby|faraday|dart.*|dalvik|opera|postman.*|insomnia|httpie|grpc.*");

        /** The narrowest change to the waker's settings with which it would wake nothing. */
        public Optional<SpecChange> cure() {
            if (webSocket) {
                return Optional.of(SpecChange.NO_WEB_SOCKETS);
            }
            if (!method.equals("GET") && !method.equals("HEAD")) {
                return Optional.empty();
            }
            Matcher product = PRODUCT.matcher(userAgent);
            if (product.find() && !LIBRARY.matcher(product.group(1)).matches()) {
                return Optional.of(new SpecChange("waker.healthUserAgents", List.of(product.group(1))));
            }
            return path.matches("/[!-~&&[^?]]{1,255}")
                    ? Optional.of(new SpecChange("waker.healthPaths", List.of(path)))
                    : Optional.empty();
        }

        /** For people. */
        public String text() {
            return caller
                    + (method.isEmpty() ? "" : (webSocket ? " opened a WebSocket at " : " sent " + method + " ") + path)
                    + (userAgent.isEmpty() ? "" : " as " + userAgent);
        }
    }

    /** Whether a time or an edit brought it about, as it may for a whole fleet at once. */
    boolean isUnasked() {
        return Set.of("Scheduled", "WakeEvery", "Deleted", "DryRun", "Changed").contains(reason);
    }
}
