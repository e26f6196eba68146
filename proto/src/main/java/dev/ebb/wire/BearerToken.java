package dev.ebb.wire;

import io.grpc.CallCredentials;
import io.grpc.Metadata;
import io.grpc.Status;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Puts a token on each call. The supplier may block, and throws a {@link Failure} if it has none. */
public final class BearerToken extends CallCredentials {
    private static final Metadata.Key<String> HEADER =
            Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER);
    private static final Pattern VALUE = Pattern.compile("(?i)Bearer +(\\p{Graph}+)");

    private final Supplier<String> token;

    public BearerToken(Supplier<String> token) {
        this.token = token;
    }

    public static Optional<String> tokenIn(Metadata headers) {
        return Optional.ofNullable(headers.get(HEADER)).flatMap(BearerToken::tokenIn);
    }

    /** The token in the value of an {@code authorization} header. */
    public static Optional<String> tokenIn(String header) {
        return Optional.of(VALUE.matcher(header)).filter(Matcher::matches).map(value -> value.group(1));
    }

    @Override
    public void applyRequestMetadata(RequestInfo request, Executor executor, MetadataApplier applier) {
        executor.execute(() -> {
            Metadata headers = new Metadata();
            try {
                headers.put(HEADER, "Bearer " + token.get());
            } catch (RuntimeException e) {
                applier.fail(
                        Status.UNAUTHENTICATED.withDescription(e.getMessage()).withCause(e));
                return;
            }
            applier.apply(headers);
        });
    }
}
