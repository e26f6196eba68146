package dev.ebb.controller.usage;

import dev.ebb.common.Throttle;
import dev.ebb.controller.use.ContainerActivity;
import dev.ebb.inventory.Container;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.Pod;
import dev.ebb.v1.ContainerSample;
import dev.ebb.v1.Peer;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The {@link UsageProfile} of each container of each workload, and each pod's latest samples. Any thread may call it. */
public final class UsageProfiles {
    private static final Logger LOG = LoggerFactory.getLogger(UsageProfiles.class);
    private static final Duration FRESH = Duration.ofMinutes(1);
    private static final Duration LOOK_EVERY = Duration.ofSeconds(2);
    private static final Duration EXPIRE_EVERY = Duration.ofMinutes(1);

    /** A custom kind that sleeps looks like one that is gone. */
    private static final Duration KEEP_GONE = Duration.ofDays(30);

    /** An older kill may have been answered already, by a controller whose store is lost. */
    private static final Duration KILL_IS_NEWS = Duration.ofHours(1);

    /** Work goes on for a moment after its last packet. */
    private static final Duration AFTER_USE = Duration.ofSeconds(2);

    public record Key(Peer workload, String container) {}

    /** {@code memoryBytes} is negative if it can't be read. */
    public record Latest(int millicores, long memoryBytes, long atMillis) {}

    private record Instance(String pod, String container) {}

    private final Inventory inventory;
    private final int limit;
    private final Map<Key, UsageProfile> profiles = new HashMap<>();
    private final Map<Instance, Latest> latest = new HashMap<>();
    private final Set<Key> unsaved = new HashSet<>();
    private final Throttle warnings = new Throttle(Duration.ofHours(1));
    private Instant lookedAt = Instant.MIN;
    private Instant expiredAt = Instant.MIN;
    private long lookedAtVersion;

    /** Past {@code limit} containers, those of workloads that are gone make room. If there are none, new ones get no history. */
    public UsageProfiles(Inventory inventory, int limit) {
        this.limit = limit;
        this.inventory = inventory;
    }

    /** {@code lastUse} is when the pod's workload was last in use. */
    public synchronized void add(Pod pod, Container container, ContainerSample sample, Instant lastUse, Instant now) {
        latest.put(
                new Instance(pod.uid(), container.name()),
                new Latest(
                        sample.getCpuMillicores(),
                        sample.hasMemoryBytes() ? sample.getMemoryBytes() : -1,
                        now.toEpochMilli()));
        Key key = new Key(pod.workload(), container.name());
        if (profile(key, now) instanceof UsageProfile profile) {
            profile.add(
                    sample,
                    lastUse.isAfter(now.minusMillis(sample.getSpanMillis()).minus(AFTER_USE)),
                    now);
            profile.addThrottling(sample, container.cpu().limit(), now);
            unsaved.add(key);
        }
    }

    private @Nullable UsageProfile profile(Key key, Instant now) {
        if (profiles.size() < limit) {
            return profiles.computeIfAbsent(key, _ -> new UsageProfile());
        }
        if (!profiles.containsKey(key) && warnings.allows(now)) {
            LOG.warn(
                    "{} containers have a history of their use, which is the limit, so further ones get none: raise the controller's memory limit",
                    limit);
        }
        return profiles.get(key);
    }

    /** Notes containers that have run out of memory, and forgets what is old. Call it every second or more often. */
    public synchronized void step(Instant now) {
        if (inventory.version() != lookedAtVersion && !lookedAt.plus(LOOK_EVERY).isAfter(now)) {
            lookedAt = now;
            lookedAtVersion = inventory.version();
            inventory.killedPods().forEach(pod -> pod.containers().forEach(each -> noteKill(pod, each, now)));
        }
        if (!expiredAt.plus(EXPIRE_EVERY).isAfter(now)) {
            expiredAt = now;
            expire(now);
        }
    }

    private void noteKill(Pod pod, Container container, Instant now) {
        Key key = new Key(pod.workload(), container.name());
        if (container.killedAt() instanceof Instant at
                && at.plus(KILL_IS_NEWS).isAfter(now)
                && profile(key, now) instanceof UsageProfile profile
                && profile.killed(at, container.memory(), now)) {
            unsaved.add(key);
        }
    }

    private void expire(Instant now) {
        latest.values().removeIf(each -> !isFresh(each, now));
        if (profiles.isEmpty()) {
            return;
        }
        Set<Peer> present = inventory.workloads();
        profiles.entrySet().stream()
                .filter(each -> !present.contains(each.getKey().workload))
                .sorted(Comparator.comparing(each -> each.getValue().changedAt()))
                .toList()
                .forEach(each -> {
                    if (profiles.size() > limit - limit / 10
                            || each.getValue().changedAt().plus(KEEP_GONE).isBefore(now)) {
                        unsaved.add(each.getKey());
                        profiles.remove(each.getKey());
                    }
                });
    }

    private static boolean isFresh(Latest sample, Instant now) {
        return sample.atMillis + FRESH.toMillis() > now.toEpochMilli();
    }

    /** A copy, of one container in all these workloads together. */
    public synchronized UsageProfile of(Set<Peer> workloads, String container) {
        UsageProfile all = new UsageProfile();
        for (Peer workload : workloads) {
            if (profiles.get(new Key(workload, container)) instanceof UsageProfile profile) {
                all.add(profile);
            }
        }
        return all;
    }

    public synchronized ContainerActivity.Baseline baseline(Peer workload, Container container) {
        return profiles.get(new Key(workload, container.name())) instanceof UsageProfile profile
                ? new ContainerActivity.Baseline(profile.cpu().percentile(0), profile.observed())
                : ContainerActivity.Baseline.NONE;
    }

    /** Reads one without a copy. The reader must not keep it. */
    public synchronized <T> @Nullable T read(Key key, Function<UsageProfile, T> reader) {
        return profiles.get(key) instanceof UsageProfile profile ? reader.apply(profile) : null;
    }

    public synchronized List<Key> keys() {
        return List.copyOf(profiles.keySet());
    }

    public synchronized @Nullable Latest latest(Pod pod, Container container, Instant now) {
        return latest.get(new Instance(pod.uid(), container.name())) instanceof Latest sample && isFresh(sample, now)
                ? sample
                : null;
    }

    /** Throws an {@link IllegalArgumentException} if the bytes are damaged. */
    public synchronized void restore(Key key, byte[] bytes) {
        profiles.put(key, UsageProfile.of(bytes));
    }

    /** Hands over what has changed since the last call. One that was dropped has no bytes. */
    public void takeUnsaved(Map<Key, byte[]> into) {
        // One at a time, as reports wait for the lock.
        for (Key key : takeUnsavedKeys()) {
            into.put(key, Objects.requireNonNullElse(read(key, UsageProfile::bytes), new byte[0]));
        }
    }

    private synchronized List<Key> takeUnsavedKeys() {
        List<Key> keys = List.copyOf(unsaved);
        unsaved.clear();
        return keys;
    }

    public synchronized void storeAllAgain() {
        unsaved.addAll(profiles.keySet());
    }
}
