package dev.ebb.controller.rules;

import com.google.common.collect.Comparators;
import dev.ebb.controller.kube.Fields;
import dev.ebb.controller.kube.Paths;
import dev.ebb.inventory.kube.ApiClient;
import dev.ebb.inventory.kube.Tree;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Leads one rule's Ingresses through the waker, and back. Each Service gets a twin that leads to the waker. A twin is
 * there before an Ingress names it, and stays for a while after. With no waker to lead to, the Ingress is put back.
 */
final class Diversion {
    /** How long a waker that runs but is not heard keeps its callers, as while another controller takes over. */
    private static final Duration UNHEARD_FOR = Duration.ofSeconds(30);

    /** An ingress controller may take this long to follow a change. */
    private static final Duration FOLLOWED_WITHIN = Duration.ofSeconds(5);

    /** An Ingress that is put back this often within an hour is taken to be some program's. */
    private static final int MAX_UNDONE = 3;

    /** A Service that Ebb made, and the UID of its rule. */
    record Twin(String name, String owner, String digest) {
        static Twin read(Tree service) {
            return new Twin(
                    service.text("metadata", "name"),
                    service.each("metadata", "ownerReferences")
                            .map(each -> each.text("uid"))
                            .findFirst()
                            .orElse(""),
                    service.text("metadata", "annotations", WakerSlices.DIGEST));
        }
    }

    private final ApiClient api;
    private final Wakers wakers;
    private final Survey survey;
    private final List<Instant> undone = new ArrayList<>();
    private final Map<String, Instant> unwantedSince = new HashMap<>();
    private Set<String> pods = Set.of();
    private @Nullable Instant ledSince;
    private @Nullable Instant unheardSince;
    private @Nullable Instant divertedSince;
    private Set<String> diverted = Set.of();

    Diversion(ApiClient api, Wakers wakers, Survey survey) {
        this.api = api;
        this.wakers = wakers;
        this.survey = survey;
    }

    /** Adds to what the rule wants how far that has come. */
    Proxy standing(Rule rule, Proxy wanted, Instant now) throws IOException {
        Set<String> heard = wakers.serving(rule.name()).stream()
                .map(each -> each.pod().uid())
                .collect(Collectors.toSet());
        Set<String> direct = wanted.isWanted() ? direct(wanted) : Set.of();
        if (!wanted.isWanted() || !direct.isEmpty() || heard.isEmpty()) {
            divertedSince = null;
        } else if (divertedSince == null || !heard.containsAll(pods)) {
            // What a waker saw after its last report has gone with it.
            divertedSince = now;
        }
        pods = heard;
        if (!Collections.disjoint(diverted, direct)) {
            undone.add(now);
            diverted = Set.of();
        }
        undone.removeIf(
                time -> !wanted.isWanted() || time.plus(Duration.ofHours(1)).isBefore(now));
        return new Proxy(wanted.services(), wanted.fault(), divertedSince, undone.size() >= MAX_UNDONE);
    }

    /** The Ingresses that lead past the waker. */
    private Set<String> direct(Proxy proxy) throws IOException {
        return survey.doors().stream()
                .filter(door -> proxy.services().stream()
                        .anyMatch(service -> door.backends().containsValue(service.name())))
                .map(Door::name)
                .collect(Collectors.toSet());
    }

    /** Whether there is anything to put back, or is about to be. */
    boolean isUnderWay(Rule rule, Proxy proxy) throws IOException {
        return proxy.isWanted() || !twins(rule).isEmpty();
    }

    private Map<String, Twin> twins(Rule rule) throws IOException {
        return survey.twins().stream()
                .filter(twin -> twin.owner.equals(rule.uid()))
                .collect(Collectors.toMap(Twin::name, twin -> twin));
    }

    /** The twins that should lead to the waker, as Services that a slice can be made for. */
    List<Exposure> leading(Rule rule, Situation situation) throws IOException {
        return twins(rule).keySet().stream()
                .flatMap(name -> Stream.ofNullable(situation.holdings().service(Door.original(name))))
                .toList();
    }

    /** Takes the next step, and says whether it has changed anything. The rule must have its finalizer. */
    boolean update(Rule rule, Situation situation) throws IOException {
        Instant now = situation.now();
        Map<String, Twin> twins = twins(rule);
        if (!rule.spec().proxy() && twins.isEmpty()) {
            unwantedSince.clear();
            return false;
        }
        Set<String> wanted =
                situation.proxy().services().stream().map(Exposure::name).collect(Collectors.toSet());
        boolean heard = !wakers.serving(rule.name()).isEmpty();
        unheardSince = heard ? null : Objects.requireNonNullElse(unheardSince, now);
        boolean gone = unheardSince != null
                && (!situation.hasRunningWaker()
                        || unheardSince.plus(UNHEARD_FOR).isBefore(now));
        boolean wrote = makeTwins(rule, situation.proxy().services(), twins);
        boolean led = heard
                && !wanted.isEmpty()
                && !wrote
                && wanted.stream()
                        .allMatch(service -> situation.holdings().slices().keySet().stream()
                                .anyMatch(name -> name.startsWith(WakerSlices.prefix(rule, service + Door.SUFFIX))));
        ledSince = led ? Objects.requireNonNullElse(ledSince, now) : null;
        boolean settled = ledSince != null
                && !ledSince.plus(rule.spec().waker().settleFor()).isAfter(now);

        Set<String> own = Stream.concat(
                        twins.keySet().stream().map(Door::original),
                        rule.status().routes().stream().map(Status.Route::service))
                .collect(Collectors.toSet());
        wrote |= rename(name -> {
            String service = Door.original(name);
            if (!wanted.contains(service) || gone) {
                return own.contains(service) ? service : name;
            }
            return settled ? service + Door.SUFFIX : name;
        });
        diverted = gone || wanted.isEmpty()
                ? Set.of()
                : survey.doors().stream()
                        .map(Door::name)
                        .filter(Predicate.not(direct(situation.proxy())::contains))
                        .collect(Collectors.toSet());
        return wrote || removeTwins(rule, twins.keySet(), wanted, now);
    }

    private boolean makeTwins(Rule rule, List<Exposure> services, Map<String, Twin> twins) throws IOException {
        boolean wrote = false;
        for (Exposure service : services) {
            String name = service.name() + Door.SUFFIX;
            Map<String, Object> spec = twinSpec(service);
            String digest = Workload.digest(spec + " " + new TreeMap<>(service.hints()));
            if (!(twins.get(name) instanceof Twin twin && twin.digest.equals(digest))) {
                Map<String, String> annotations = new HashMap<>(service.hints());
                annotations.put(WakerSlices.DIGEST, digest);
                Map<String, Object> metadata = Fields.of(
                        "name",
                        name,
                        "labels",
                        WakerDeployment.OWN_LABELS,
                        "annotations",
                        annotations,
                        "ownerReferences",
                        rule.asOwner());
                survey.changed(Survey.TWINS);
                api.apply(
                        Paths.services(rule.namespace(), name),
                        Paths.MANAGER,
                        Fields.of("apiVersion", "v1", "kind", "Service", "metadata", metadata, "spec", spec));
                wrote = true;
            }
        }
        return wrote;
    }

    // It has no selector, so that it leads only to wakers that are known to listen.
    private static Map<String, Object> twinSpec(Exposure service) {
        return Fields.of(
                "type",
                service.nodePorts() ? "NodePort" : "ClusterIP",
                "ipFamilies",
                service.families(),
                "ipFamilyPolicy",
                service.families().size() > 1 ? "PreferDualStack" : "SingleStack",
                "ports",
                service.ports().stream()
                        .map(port -> Fields.of(
                                "name", port.name(),
                                "port", port.number(),
                                "protocol", port.protocol(),
                                "appProtocol", port.appProtocol()))
                        .toList());
    }

    private boolean rename(UnaryOperator<String> names) throws IOException {
        boolean wrote = false;
        for (Door door : survey.doors()) {
            if (!door.renaming(names).isEmpty()) {
                survey.changed(Survey.INGRESSES);
                api.patch(door.path() + Paths.AS_EBB, door.renaming(names));
                wrote = true;
            }
        }
        return wrote;
    }

    private boolean removeTwins(Rule rule, Set<String> twins, Set<String> wanted, Instant now) throws IOException {
        List<String> unwanted = twins.stream()
                .filter(name -> !wanted.contains(Door.original(name)))
                .toList();
        unwantedSince.keySet().retainAll(unwanted);
        Duration wait = Comparators.max(FOLLOWED_WITHIN, rule.spec().waker().settleFor());
        boolean wrote = false;
        for (String name : unwanted) {
            if (unwantedSince.computeIfAbsent(name, _ -> now).plus(wait).isBefore(now)) {
                survey.changed(Survey.TWINS);
                api.delete(Paths.services(rule.namespace(), name));
                wrote = true;
            }
        }
        return wrote;
    }

    /** Whether it waits for a short time to pass. */
    boolean isWaiting() {
        return !unwantedSince.isEmpty() || (ledSince != null && divertedSince == null);
    }
}
