package dev.ebb.operator.snapshot;

import dev.ebb.kube.ApiException;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Keeps what was read from the API server until it has changed, or has grown old. For one thread, unless a method says otherwise. */
final class ReadCache {
    interface Reader<T> {
        T read() throws IOException;
    }

    /** What one reader last gave. */
    final class Entry<T> {
        final String resource;
        private final Duration fresh;
        private final boolean dispensable;
        private final Reader<T> reader;
        private @Nullable T value;
        private volatile Instant readAt = Instant.MIN;

        private Entry(String resource, Duration fresh, boolean dispensable, Reader<T> reader) {
            this.resource = resource;
            this.fresh = fresh;
            this.dispensable = dispensable;
            this.reader = reader;
        }

        T get() throws IOException {
            if (stale.remove(resource) || value == null || readAt.plus(fresh).isBefore(clock.instant())) {
                T old = value;
                readAt = clock.instant();
                try {
                    value = reader.read();
                } catch (IOException e) {
                    if (old == null
                            || strict.getAsBoolean()
                            || !dispensable
                            || !(e instanceof ApiException refusal && refusal.isOverloaded())) {
                        expire();
                        throw e;
                    }
                    return old;
                }
            }
            return value;
        }

        /** The last value, without a reading. */
        @Nullable
        T held() {
            return value;
        }

        void release() {
            value = null;
        }

        /** Any thread may call it. */
        void expire() {
            readAt = Instant.MIN;
        }

        boolean wasLastReadBefore(Instant time) {
            return readAt.isBefore(time) && !readAt.equals(Instant.MIN);
        }
    }

    private final InstantSource clock;
    private final BooleanSupplier strict;
    private final Set<String> stale = ConcurrentHashMap.newKeySet();

    /** While it is {@code strict}, no old value stands in for a new one. */
    ReadCache(InstantSource clock, BooleanSupplier strict) {
        this.clock = clock;
        this.strict = strict;
    }

    /** The old value of one that is {@code dispensable} will do while the API server sheds load. */
    <T> Entry<T> entry(String resource, Duration fresh, boolean dispensable, Reader<T> reader) {
        return new Entry<>(resource, fresh, dispensable, reader);
    }

    /** Any thread may call it. */
    void changed(String resource) {
        stale.add(resource);
    }
}
