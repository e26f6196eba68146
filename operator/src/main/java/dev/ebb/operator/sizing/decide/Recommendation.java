package dev.ebb.operator.sizing.decide;

import com.google.common.collect.Maps;
import dev.ebb.api.scaler.Floors;
import dev.ebb.api.scaler.ScalerSpec;
import dev.ebb.api.scaler.ScalerStatus;
import dev.ebb.common.Durations;
import dev.ebb.common.RequestAndLimit;
import dev.ebb.controller.usage.UsageProfile;
import dev.ebb.kube.meta.Reason;
import dev.ebb.kube.resources.ContainerResources;
import dev.ebb.kube.resources.NamespaceLimits;
import dev.ebb.kube.resources.Resource;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The advice for each container of a target.
 *
 * @param current of every container of its pods, also those that are injected and so not sized
 */
record Recommendation(Map<String, ContainerResources> current, List<Entry> entries) {
    record Entry(String name, UsageProfile profile, Advice cpu, Advice memory) {
        Advice of(Resource resource) {
            return resource == Resource.CPU ? cpu : memory;
        }

        ContainerResources next() {
            return new ContainerResources(cpu.next(), memory.next());
        }
    }

    /** {@code held} are the sizes that its pods are resized to, whatever the template says. */
    static Recommendation of(
            ScalerPolicy policy, ScalerContext context, Map<String, ContainerResources> held, Floors floors) {
        Map<String, ContainerResources> template =
                context.target().template().spec().sizes();
        Map<String, ContainerResources> current = new LinkedHashMap<>(template);
        context.pods().stream()
                .limit(1)
                .forEach(pod -> pod.spec()
                        .sizes()
                        .forEach((name, sizes) -> current.merge(name, sizes, ContainerResources::over)));
        current.replaceAll(held::getOrDefault);
        boolean guaranteed = current.values().stream().allMatch(ContainerResources::isGuaranteed);

        List<Entry> entries = new ArrayList<>();
        current.forEach((name, sizes) -> {
            if (template.isEmpty() || template.containsKey(name)) {
                UsageProfile profile = context.profiles().apply(name);
                Function<Resource, Advice> advise = resource -> {
                    NamespaceLimits.Allowed allowed =
                            context.snapshot().limits().allowed("Container", resource);
                    AllowedSizes fit = new AllowedSizes(
                            resource, policy.rails(name, resource), allowed, sizes.of(resource), guaranteed);
                    return Advice.of(name, fit, profile, context, floors);
                };
                entries.add(new Entry(name, profile, advise.apply(Resource.CPU), advise.apply(Resource.MEMORY)));
            }
        });
        Recommendation all = new Recommendation(current, List.copyOf(entries));
        if (all.answersKillAfter(Instant.MIN)) {
            // If a cut came with the raise and had to be undone, the raise would be too.
            all = all.with(advice -> advice.killNoticedAt() == null ? advice.putOff() : advice);
        }
        return !guaranteed && all.next().values().stream().allMatch(ContainerResources::isGuaranteed)
                ? all.keptBurstable()
                : all;
    }

    private Recommendation keptBurstable() {
        return with(advice -> advice.current().request() == advice.current().limit()
                        && advice.current().limit() > 0
                ? advice
                : advice.leftAlone("a request equal to its limit would make its pods Guaranteed"));
    }

    private Recommendation with(UnaryOperator<Advice> change) {
        return new Recommendation(
                current,
                entries.stream()
                        .map(each ->
                                new Entry(each.name, each.profile, change.apply(each.cpu), change.apply(each.memory)))
                        .toList());
    }

    private Stream<Advice> advice() {
        return entries.stream().flatMap(each -> Stream.of(each.cpu, each.memory));
    }

    /** Why there is none at all, or null. */
    @Nullable
    Reason lack() {
        if (advice().anyMatch(each -> each.target() != null)) {
            return null;
        }
        return advice().min(Comparator.comparing(each -> !each.lacksData()))
                .map(each -> new Reason(each.lacksData() ? "TooLittleData" : "LeftAlone", each.evidence()))
                .orElse(new Reason("TooLittleData", "it has had no pod"));
    }

    /** Memory comes first, as the lack of it kills. */
    @Nullable
    Reason shortfall() {
        return Stream.concat(
                        entries.stream().map(Entry::memory), entries.stream().map(Entry::cpu))
                .map(Advice::shortfall)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    /** Of every container, after the changes that are worth making. */
    Map<String, ContainerResources> next() {
        Map<String, ContainerResources> next = new LinkedHashMap<>(current);
        entries.forEach(each -> next.put(each.name, each.next()));
        return next;
    }

    /** Of those that are sized. */
    Map<String, ContainerResources> wanted() {
        return Maps.filterKeys(next(), name -> entries.stream().anyMatch(each -> each.name.equals(name)));
    }

    boolean isChange() {
        return !next().equals(current);
    }

    boolean isBestEffort() {
        return current.values().stream().allMatch(ContainerResources.NONE::equals);
    }

    boolean answersKillAfter(Instant time) {
        return advice().anyMatch(each -> each.killNoticedAt() instanceof Instant noticed && noticed.isAfter(time));
    }

    boolean meets(ScalerSpec.EvictionRequirement requirement) {
        return entries.stream()
                .flatMap(each -> requirement.resources().stream().map(each::of))
                .mapToLong(each -> each.next().request() - each.current().request())
                .anyMatch(change -> requirement.isHigher() ? change > 0 : change < 0);
    }

    /** Such as {@code web: cpu 500m to 120m, memory limit 1Gi to 256Mi}. */
    String changes() {
        List<String> all = new ArrayList<>();
        for (Entry entry : entries) {
            List<String> parts = new ArrayList<>();
            for (Resource resource : Resource.values()) {
                RequestAndLimit from = entry.of(resource).current();
                RequestAndLimit to = entry.of(resource).next();
                if (from.request() != to.request()) {
                    parts.add("%s %s to %s"
                            .formatted(resource.key, resource.rough(from.request()), resource.rough(to.request())));
                }
                if (from.limit() != to.limit()) {
                    parts.add("%s limit %s to %s"
                            .formatted(resource.key, resource.rough(from.limit()), resource.rough(to.limit())));
                }
            }
            if (!parts.isEmpty()) {
                all.add(entry.name + ": " + String.join(", ", parts));
            }
        }
        return String.join("; ", all);
    }

    ScalerStatus.Recommended status(Instant now) {
        return new ScalerStatus.Recommended(
                now,
                entries.stream()
                        .map(each -> new ScalerStatus.ForContainer(
                                each.name,
                                Durations.rough(each.profile.observed()),
                                Durations.rough(each.profile.inUse()),
                                each.cpu.status(Resource.CPU),
                                each.memory.status(Resource.MEMORY)))
                        .toList());
    }
}
