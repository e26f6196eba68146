package dev.ebb.inventory;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Which object held a key, such as an address, at a given time. */
final class OwnershipHistory<K, V> {
    /** Kubernetes rounds its times down to the second, and they come from other machines' clocks. */
    static final Duration SLACK = Duration.ofSeconds(5);

    private final Map<K, List<V>> holders = new HashMap<>();
    private final Function<V, List<K>> keys;
    private final Function<V, Lifetime> life;

    OwnershipHistory(Function<V, List<K>> keys, Function<V, Lifetime> life) {
        this.keys = keys;
        this.life = life;
    }

    void replace(@Nullable V old, @Nullable V holder) {
        if (old != null) {
            for (K key : keys.apply(old)) {
                holders.computeIfPresent(key, (_, list) -> list.remove(old) && list.isEmpty() ? null : list);
            }
        }
        if (holder != null) {
            for (K key : keys.apply(holder)) {
                holders.computeIfAbsent(key, _ -> new ArrayList<>(1)).add(holder);
            }
        }
    }

    @Nullable
    V at(K key, Instant time) {
        return at(key, time, _ -> true);
    }

    @Nullable
    V at(K key, Instant time, Predicate<V> wanted) {
        V best = null;
        for (V holder : holders.getOrDefault(key, List.of())) {
            Lifetime candidate = life.apply(holder);
            if (near(candidate, time)
                    && wanted.test(holder)
                    && (best == null || likelihood(time).compare(candidate, life.apply(best)) > 0)) {
                best = holder;
            }
        }
        return best;
    }

    static boolean near(Lifetime life, Instant time) {
        return !time.plus(SLACK).isBefore(life.from()) && time.minus(SLACK).isBefore(life.until());
    }

    // Lives overlap, because a pod starts before it gets its address and a watch tells of its end late. One that is
    // known to have lasted until after the time had the address then. Failing that, the newest has taken it over.
    private static Comparator<Lifetime> likelihood(Instant time) {
        return Comparator.comparing((Lifetime life) -> life.distance(time), Comparator.reverseOrder())
                .thenComparing(life -> life.endKnown() && time.isBefore(life.until()))
                .thenComparing(Lifetime::from)
                .thenComparing(Lifetime::until);
    }
}
