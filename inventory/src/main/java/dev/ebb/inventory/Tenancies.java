package dev.ebb.inventory;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Which object held a key, such as an address, at a given time. */
final class Tenancies<K, V> {
    /** Kubernetes rounds its times down to the second, and they come from other machines' clocks. */
    static final Duration SLACK = Duration.ofSeconds(5);

    private final Map<K, List<V>> holders = new HashMap<>();
    private final Function<V, List<K>> keys;
    private final Function<V, Life> life;

    Tenancies(Function<V, List<K>> keys, Function<V, Life> life) {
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
        int bestRank = 0;
        for (V holder : holders.getOrDefault(key, List.of())) {
            int rank = wanted.test(holder) ? rank(life.apply(holder), time) : 0;
            if (rank > bestRank || (rank == bestRank && best != null && startsAfter(holder, best))) {
                best = holder;
                bestRank = rank;
            }
        }
        return best;
    }

    private boolean startsAfter(V holder, V other) {
        return life.apply(holder).from().isAfter(life.apply(other).from());
    }

    static boolean near(Life life, Instant time) {
        return !time.plus(SLACK).isBefore(life.from()) && time.minus(SLACK).isBefore(life.until());
    }

    // Lives overlap, because a pod starts before it gets its address and a watch tells of its end late. One that is
    // known to have lasted until after the time had the address then. Failing that, the newest has taken it over.
    private static int rank(Life life, Instant time) {
        if (!time.isBefore(life.from()) && time.isBefore(life.until())) {
            return life.endKnown() ? 3 : 2;
        }
        return near(life, time) ? 1 : 0;
    }
}
