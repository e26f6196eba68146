package dev.ebb.operator.sleep.routing;

import dev.ebb.kube.ApiException;
import dev.ebb.kube.ApiPaths;
import dev.ebb.kube.Installation;
import dev.ebb.kube.Kind;
import dev.ebb.kube.KubeClients;
import dev.ebb.kube.resources.ContainerResources;
import dev.ebb.operator.sleep.SleepEnvironment;
import dev.ebb.operator.sleep.WakerDeployment;
import dev.ebb.operator.sleep.WakerLink;
import dev.ebb.operator.sleep.decide.WakerActivity;
import dev.ebb.operator.sleep.decide.WakerSize;
import dev.ebb.operator.snapshot.NamespaceReader;
import dev.ebb.operator.snapshot.NamespaceSnapshot;
import dev.ebb.operator.snapshot.PodView;
import dev.ebb.operator.snapshot.WakerObjects;
import dev.ebb.operator.snapshot.WorkloadView;
import dev.ebb.v1.WakerPlan;
import dev.ebb.v1.WakerReport;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs one waker for as long as it is needed, and keeps a link to each of its pods. */
final class ManagedWaker implements AutoCloseable {
    /** Well within the time for which a pod that is told to end waits for its successor. */
    private static final Duration REPLACED_WITHIN = Duration.ofMinutes(3);

    /** One that can't be asked is given this long to finish with its connections. */
    private static final Duration UNHEARD_FOR = Duration.ofMinutes(1);

    private static final Duration APPLY_EVERY = Duration.ofSeconds(10);

    private final SleepEnvironment environment;
    private final String namespace;
    private final String name;
    private final Runnable changed;
    private final WakerNetworkPolicy policy;
    private final NamespaceReader reader;
    private final Map<String, WakerLink> links = new ConcurrentHashMap<>();

    /** The first revision in which each application had the phase, the probing of routes and the ports that it has now. */
    private final Map<String, Long> settledAt = new HashMap<>();

    private List<PodView> pods = List.of();
    private WakerPlan plan = WakerPlan.getDefaultInstance();
    private Map<String, Object> applied = Map.of();
    private Instant appliedAt = Instant.MIN;
    private Instant heardAt;
    private String refused = "";
    private @Nullable Instant leavingSince;
    private String policyRefused = "";

    ManagedWaker(
            SleepEnvironment environment, String namespace, String name, NamespaceReader reader, Runnable changed) {
        policy = new WakerNetworkPolicy(environment, reader, name);
        this.name = name;
        this.reader = reader;
        this.environment = environment;
        this.namespace = namespace;
        this.changed = changed;
        heardAt = environment.clock().instant();
    }

    /** Puts a plan in force, on every pod that there is. */
    void follow(List<WakerPlan.Application> applications, NamespaceSnapshot snapshot) {
        if (!applications.equals(plan.getApplicationsList()) || plan.getRevision() == 0) {
            long revision = plan.getRevision() + 1;
            List<WakerPlan.Application> before = plan.getApplicationsList().stream()
                    .map(ManagedWaker::outline)
                    .toList();
            settledAt
                    .keySet()
                    .retainAll(applications.stream()
                            .map(WakerPlan.Application::getName)
                            .toList());
            applications.stream()
                    .filter(each -> !before.contains(outline(each)))
                    .forEach(each -> settledAt.put(each.getName(), revision));
            plan = WakerPlan.newBuilder()
                    .setRevision(revision)
                    .setNamespace(namespace)
                    .addAllApplications(applications)
                    .build();
        }
        pods = snapshot.wakerPods(name);
        Set<String> addresses =
                pods.stream().flatMap(pod -> pod.addresses().stream().limit(1)).collect(Collectors.toSet());
        links.entrySet().removeIf(link -> {
            boolean gone = !addresses.contains(link.getKey());
            if (gone) {
                link.getValue().close();
            }
            return gone;
        });
        boolean inServices = plan.getApplicationsList().stream()
                .anyMatch(each -> each.getPhase() != WakerPlan.Phase.AWAKE || each.getInPath());
        boolean replaced = pods.stream()
                .anyMatch(pod -> !pod.terminating()
                        && plan.getApplicationsList().stream().allMatch(each -> isListening(pod, each.getName())));
        boolean leaving = inServices && !replaced && pods.stream().anyMatch(PodView::terminating);
        leavingSince = leaving
                ? Objects.requireNonNullElse(leavingSince, environment.clock().instant())
                : null;
        WakerPlan sent = plan.toBuilder().setAwaitsSuccessor(leaving).build();
        for (String address : addresses) {
            InetSocketAddress port = new InetSocketAddress(InetAddress.ofLiteral(address), WakerObjects.LINK_PORT);
            links.computeIfAbsent(address, _ -> environment.network().link(port, sent, changed))
                    .send(sent);
        }
    }

    /** Says whether these ports admit only whom they should. */
    boolean guard(List<WakerNetworkPolicy.Port> ports, NamespaceSnapshot snapshot) {
        try {
            policy.admit(ports, snapshot);
            policyRefused = "";
            return true;
        } catch (IOException e) {
            policyRefused = e instanceof ApiException refusal && refusal.isFinal()
                    ? "its NetworkPolicy can't be written: " + KubeClients.cause(e)
                    : policyRefused;
            return false;
        }
    }

    private static WakerPlan.Application outline(WakerPlan.Application application) {
        WakerPlan.Application.Builder outline = WakerPlan.Application.newBuilder()
                .setName(application.getName())
                .setPhase(application.getPhase());
        application
                .getRoutesList()
                .forEach(route ->
                        outline.addRoutesBuilder().setPort(route.getPort()).setUdp(route.getUdp()));
        return outline.build();
    }

    /** Makes or removes the Deployment, and says whether there is one. What the API server refuses shows as trouble. */
    boolean run(WakerSize size, NamespaceSnapshot snapshot) throws IOException {
        boolean needed = size.wakers().contains(name);
        Instant now = environment.clock().instant();
        String path = Kind.DEPLOYMENT.path(namespace, name);
        WorkloadView deployment = snapshot.workload(WakerObjects.peer(namespace, name));
        if (deployment != null && !WakerObjects.isOurs(deployment.labels())) {
            refused = "the namespace has a Deployment " + name + " that is not Ebb's";
            return false;
        }
        List<WakerReport> reports = reports().toList();
        heardAt = reports.isEmpty() && !needed ? heardAt : now;
        if (needed) {
            WakerDeployment.Scale scale = environment.waker().scale();
            // A change of size would replace pods that hold calls.
            ContainerResources sizes =
                    deployment == null || !deployment.trouble().isEmpty()
                            ? size.sizes()
                            : deployment.template().containers().getFirst();
            // Also the routes of rules that are awake, so that the pods stay the same from one sleep to the next.
            WakerDeployment.Waker waker = new WakerDeployment.Waker(
                    namespace,
                    name,
                    snapshot.rules().stream()
                            .flatMap(rule -> rule.status().routes().stream())
                            .filter(route -> route.waker().equals(name))
                            .toList());
            Map<String, Object> manifest = environment.wakerManifest(waker, scale.min(), sizes);
            boolean lost = deployment == null || deployment.replicas() == 0;
            if (!manifest.equals(applied)
                    || (lost
                            && appliedAt
                                    .plus(refused.isEmpty() ? Duration.ofSeconds(1) : APPLY_EVERY)
                                    .isBefore(now))) {
                // Within its bounds, the number of pods is the autoscaler's.
                int replicas = Math.clamp(deployment == null ? 0 : deployment.replicas(), scale.min(), scale.max());
                apply(path, environment.wakerManifest(waker, replicas, sizes), now);
                applied = manifest;
            }
            return true;
        }
        boolean drained = reports.isEmpty()
                ? pods.stream().noneMatch(PodView::ready)
                        || heardAt.plus(UNHEARD_FOR).isBefore(now)
                : plan.getApplicationsCount() == 0
                        && reports.stream()
                                .allMatch(
                                        each -> each.getRevision() == plan.getRevision() && each.getConnections() == 0);
        if (deployment != null && drained) {
            keepAutoscaler(false);
            environment.api().delete(path);
            applied = Map.of();
            reader.changed("deployments");
        }
        if (deployment == null && pods.isEmpty()) {
            refused = "";
            policy.remove(snapshot);
        }
        return deployment != null || policy.exists(snapshot);
    }

    private void apply(String path, Map<String, Object> manifest, Instant now) throws IOException {
        appliedAt = now;
        try {
            environment.api().apply(path, ApiPaths.MANAGER, manifest);
            keepAutoscaler(environment.waker().scale().isAutomatic());
            refused = "";
        } catch (ApiException e) {
            if (!e.isFinal()) {
                throw e;
            }
            refused = KubeClients.cause(e);
        }
    }

    private void keepAutoscaler(boolean wanted) throws IOException {
        if (!name.equals(Installation.WAKER)) {
            return;
        }
        String path = ApiPaths.autoscalers(namespace, name);
        if (wanted) {
            environment.api().apply(path, ApiPaths.MANAGER, environment.waker().autoscaler());
        } else {
            environment.api().delete(path);
        }
    }

    boolean hasDemand() {
        return reports().anyMatch(report -> report.getDemandsCount() > 0);
    }

    /** Whether it holds a call for this application, for all that is known. */
    boolean mayHoldCalls(String application, NamespaceSnapshot snapshot) {
        return hasUnheardPod(snapshot)
                || reports().anyMatch(report -> report.getHoldingList().contains(application));
    }

    boolean hasUnheardPod(NamespaceSnapshot snapshot) {
        return snapshot.wakerPods(name).stream()
                .anyMatch(pod -> pod.ready() && !(link(pod) instanceof WakerLink link && link.report() != null));
    }

    private Stream<WakerReport> reports() {
        return links.values().stream().flatMap(link -> Stream.ofNullable(link.report()));
    }

    private @Nullable WakerLink link(PodView pod) {
        return pod.addresses().isEmpty() ? null : links.get(pod.addresses().getFirst());
    }

    private boolean isListening(PodView pod, String application) {
        return link(pod) instanceof WakerLink link
                && link.report() instanceof WakerReport report
                && report.getRevision() >= settledAt.getOrDefault(application, Long.MAX_VALUE)
                && report.getFailure().isEmpty();
    }

    /** The pods that listen for an application. */
    List<PodView> listening(String application) {
        return staying(
                pods.stream().filter(pod -> isListening(pod, application)).toList());
    }

    /** The pods that serve an application, in whichever of its phases. */
    List<WakerActivity> serving(String application) {
        return heard(application).stream()
                .filter(each -> !each.activity().getRetired())
                .toList();
    }

    /** Those, and the ones that have served it, and may still carry its connections. */
    List<WakerActivity> heard(String application) {
        List<WakerActivity> all = new ArrayList<>();
        for (PodView pod : pods) {
            if (link(pod) instanceof WakerLink link
                    && link.latest() instanceof WakerLink.Latest latest
                    && latest.report().getFailure().isEmpty()) {
                latest.report().getActivitiesList().stream()
                        .filter(each -> each.getApplication().equals(application))
                        .forEach(each -> all.add(new WakerActivity(pod, latest.at(), each)));
            }
        }
        return all;
    }

    /** One that is ending counts only until there is another. */
    static List<PodView> staying(List<PodView> all) {
        List<PodView> staying = all.stream().filter(pod -> !pod.terminating()).toList();
        return staying.isEmpty() ? all : staying;
    }

    /** Those that have the application as it is now, so that what they say is not about an earlier sleep. */
    Stream<WakerReport> reports(String application) {
        return reports().filter(report -> report.getRevision() >= settledAt.getOrDefault(application, Long.MAX_VALUE));
    }

    /** Whether waiting is of no use: the API server has refused what it needs, or its pod is ending and no other comes. */
    boolean isRefused(boolean missing, NamespaceSnapshot snapshot) {
        boolean podRefused = !refused.isEmpty()
                || (snapshot.workload(WakerObjects.peer(namespace, name)) instanceof WorkloadView deployment
                        && !deployment.trouble().isEmpty());
        return !policyRefused.isEmpty()
                || ((missing || leavingSince != null)
                        && podRefused
                        && pods.stream().allMatch(PodView::terminating))
                || (leavingSince != null
                        && leavingSince
                                .plus(REPLACED_WITHIN)
                                .isBefore(environment.clock().instant()));
    }

    /** Why none listens, or empty if that is not known. */
    String trouble(NamespaceSnapshot snapshot) {
        Stream<String> causes = Stream.of(
                        Stream.of(policyRefused, refused),
                        Stream.ofNullable(snapshot.workload(WakerObjects.peer(namespace, name)))
                                .map(WorkloadView::trouble),
                        pods.stream().map(PodView::trouble),
                        reports().map(WakerReport::getFailure),
                        links.values().stream().map(WakerLink::trouble))
                .flatMap(each -> each);
        return causes.filter(cause -> !cause.isEmpty()).findFirst().orElse("");
    }

    @Override
    public void close() {
        links.values().forEach(WakerLink::close);
    }
}
