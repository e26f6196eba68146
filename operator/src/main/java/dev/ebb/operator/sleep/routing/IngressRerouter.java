package dev.ebb.operator.sleep.routing;

import com.google.common.collect.Comparators;
import dev.ebb.api.rule.Rule;
import dev.ebb.api.rule.RuleStatus;
import dev.ebb.common.Digests;
import dev.ebb.kube.ApiClient;
import dev.ebb.kube.ApiPaths;
import dev.ebb.kube.Kind;
import dev.ebb.kube.json.Fields;
import dev.ebb.operator.sleep.decide.ProxyDetection;
import dev.ebb.operator.sleep.decide.RuleContext;
import dev.ebb.operator.snapshot.IngressView;
import dev.ebb.operator.snapshot.NamespaceReader;
import dev.ebb.operator.snapshot.ProxyServiceView;
import dev.ebb.operator.snapshot.ServiceView;
import dev.ebb.operator.snapshot.WakerObjects;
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
 * Leads one rule's Ingresses through the waker, and back. Each Service gets a proxy Service that leads to the waker. A proxy Service is
 * there before an Ingress names it, and stays for a while after. With no waker to lead to, the Ingress is put back.
 */
public final class IngressRerouter {
    /** How long a waker that runs but is not heard keeps its callers, as while another controller takes over. */
    private static final Duration UNHEARD_FOR = Duration.ofSeconds(30);

    /** An ingress controller may take this long to follow a change. */
    private static final Duration FOLLOWED_WITHIN = Duration.ofSeconds(5);

    /** An Ingress that is put back this often within an hour is taken to be some program's. */
    private static final int MAX_UNDONE = 3;

    private final ApiClient api;
    private final NamespaceWakers wakers;
    private final NamespaceReader reader;
    private final List<Instant> undone = new ArrayList<>();
    private final Map<String, Instant> unwantedSince = new HashMap<>();
    private Set<String> pods = Set.of();
    private @Nullable Instant ledSince;
    private @Nullable Instant unheardSince;
    private @Nullable Instant divertedSince;
    private Set<String> diverted = Set.of();

    IngressRerouter(ApiClient api, NamespaceWakers wakers, NamespaceReader reader) {
        this.api = api;
        this.wakers = wakers;
        this.reader = reader;
    }

    /** Adds to what the rule wants how far that has come. */
    public ProxyDetection progress(Rule rule, ProxyDetection wanted, Instant now) throws IOException {
        Set<String> heard =
                wakers.serving(rule).stream().map(each -> each.pod().uid()).collect(Collectors.toSet());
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
        return new ProxyDetection(wanted.services(), wanted.fault(), divertedSince, undone.size() >= MAX_UNDONE);
    }

    /** The Ingresses that lead past the waker. */
    private Set<String> direct(ProxyDetection proxy) throws IOException {
        return reader.ingresses().stream()
                .filter(ingress -> proxy.services().stream()
                        .anyMatch(service -> ingress.backends().containsValue(service.name())))
                .map(IngressView::name)
                .collect(Collectors.toSet());
    }

    /** Whether there is anything to put back, or is about to be. */
    public boolean isUnderWay(Rule rule, ProxyDetection proxy) throws IOException {
        return proxy.isWanted() || !proxyServices(rule).isEmpty();
    }

    private Map<String, ProxyServiceView> proxyServices(Rule rule) throws IOException {
        return reader.proxyServices().stream()
                .filter(proxyService -> proxyService.owner().equals(rule.uid()))
                .collect(Collectors.toMap(ProxyServiceView::name, proxyService -> proxyService));
    }

    /** The proxy Services that should lead to the waker, as Services that a slice can be made for. */
    List<ServiceView> leading(Rule rule, RuleContext context) throws IOException {
        return proxyServices(rule).keySet().stream()
                .flatMap(name -> Stream.ofNullable(context.snapshot().service(IngressView.original(name))))
                .toList();
    }

    /** Takes the next step, and says whether it has changed anything. The rule must have its finalizer. */
    public boolean update(Rule rule, RuleContext context) throws IOException {
        Instant now = context.now();
        Map<String, ProxyServiceView> proxyServices = proxyServices(rule);
        if (!rule.settings().proxy() && proxyServices.isEmpty()) {
            unwantedSince.clear();
            return false;
        }
        Set<String> wanted =
                context.proxy().services().stream().map(ServiceView::name).collect(Collectors.toSet());
        boolean heard = !wakers.serving(rule).isEmpty();
        unheardSince = heard ? null : Objects.requireNonNullElse(unheardSince, now);
        boolean gone = unheardSince != null
                && (!context.areRunning(rule.status().wakers())
                        || unheardSince.plus(UNHEARD_FOR).isBefore(now));
        boolean wrote = makeProxyServices(rule, context.proxy().services(), proxyServices);
        boolean led = heard
                && !wanted.isEmpty()
                && !wrote
                && wanted.stream()
                        .allMatch(service -> context.snapshot().slices().keySet().stream()
                                .anyMatch(name ->
                                        name.startsWith(WakerSlices.prefix(rule, service + IngressView.SUFFIX))));
        ledSince = led ? Objects.requireNonNullElse(ledSince, now) : null;
        boolean settled = ledSince != null
                && !ledSince.plus(rule.settings().waker().settleFor()).isAfter(now);

        Set<String> own = Stream.concat(
                        proxyServices.keySet().stream().map(IngressView::original),
                        rule.status().routes().stream().map(RuleStatus.Route::service))
                .collect(Collectors.toSet());
        wrote |= rename(name -> {
            String service = IngressView.original(name);
            if (!wanted.contains(service) || gone) {
                return own.contains(service) ? service : name;
            }
            return settled ? service + IngressView.SUFFIX : name;
        });
        diverted = gone || wanted.isEmpty()
                ? Set.of()
                : reader.ingresses().stream()
                        .map(IngressView::name)
                        .filter(Predicate.not(direct(context.proxy())::contains))
                        .collect(Collectors.toSet());
        return wrote || removeProxyServices(rule, proxyServices.keySet(), wanted, now);
    }

    private boolean makeProxyServices(
            Rule rule, List<ServiceView> services, Map<String, ProxyServiceView> proxyServices) throws IOException {
        boolean wrote = false;
        for (ServiceView service : services) {
            String name = service.name() + IngressView.SUFFIX;
            Map<String, Object> spec = proxyServiceSpec(service, rule.status().routes());
            String digest = Digests.of(spec + " " + new TreeMap<>(service.hints()));
            if (!(proxyServices.get(name) instanceof ProxyServiceView proxyService
                    && proxyService.digest().equals(digest))) {
                Map<String, String> annotations = new HashMap<>(service.hints());
                annotations.put(WakerObjects.DIGEST, digest);
                Map<String, Object> metadata = Fields.of(
                        "name",
                        name,
                        "labels",
                        WakerObjects.OWN_LABELS,
                        "annotations",
                        annotations,
                        "ownerReferences",
                        rule.asOwner());
                reader.changed(NamespaceReader.PROXY_SERVICES);
                api.apply(
                        Kind.SERVICE.path(rule.namespace(), name),
                        ApiPaths.MANAGER,
                        Fields.of("apiVersion", "v1", "kind", "Service", "metadata", metadata, "spec", spec));
                wrote = true;
            }
        }
        return wrote;
    }

    // It has no selector, so that it leads only to wakers that are known to listen. Its target ports are theirs.
    private static Map<String, Object> proxyServiceSpec(ServiceView service, List<RuleStatus.Route> routes) {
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
                                "name",
                                port.name(),
                                "port",
                                port.number(),
                                "targetPort",
                                routes.stream()
                                        .filter(route -> route.service().equals(service.name())
                                                && port.equals(service.port(route)))
                                        .map(RuleStatus.Route::port)
                                        .findFirst()
                                        .orElse(null),
                                "protocol",
                                port.protocol(),
                                "appProtocol",
                                port.appProtocol()))
                        .toList());
    }

    private boolean rename(UnaryOperator<String> names) throws IOException {
        boolean wrote = false;
        for (IngressView ingress : reader.ingresses()) {
            if (!ingress.renaming(names).isEmpty()) {
                reader.changed(NamespaceReader.INGRESSES);
                api.patch(ingress.path() + ApiPaths.AS_EBB, ingress.renaming(names));
                wrote = true;
            }
        }
        return wrote;
    }

    private boolean removeProxyServices(Rule rule, Set<String> proxyServices, Set<String> wanted, Instant now)
            throws IOException {
        List<String> unwanted = proxyServices.stream()
                .filter(name -> !wanted.contains(IngressView.original(name)))
                .toList();
        unwantedSince.keySet().retainAll(unwanted);
        Duration wait = Comparators.max(FOLLOWED_WITHIN, rule.settings().waker().settleFor());
        boolean wrote = false;
        for (String name : unwanted) {
            if (unwantedSince.computeIfAbsent(name, _ -> now).plus(wait).isBefore(now)) {
                reader.changed(NamespaceReader.PROXY_SERVICES);
                api.delete(Kind.SERVICE.path(rule.namespace(), name));
                wrote = true;
            }
        }
        return wrote;
    }

    /** Whether it waits for a short time to pass. */
    public boolean isWaiting() {
        return !unwantedSince.isEmpty() || (ledSince != null && divertedSince == null);
    }
}
