package dev.ebb.controller.rules;

import dev.ebb.controller.kube.Paths;
import dev.ebb.controller.resources.Sizes;
import dev.ebb.inventory.kube.Kube;
import dev.ebb.inventory.kube.Refusal;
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
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs one namespace's waker for as long as it is needed, and keeps a link to each of its pods. */
final class Wakers implements AutoCloseable {
    /** One that can't be asked is given this long to finish with its connections. */
    private static final Duration UNHEARD_FOR = Duration.ofMinutes(1);

    private static final Duration APPLY_EVERY = Duration.ofSeconds(10);

    private final Surroundings world;
    private final String namespace;
    private final Runnable changed;
    private final WakerPolicy policy;
    private final Survey survey;
    private final Map<String, WakerLink> links = new HashMap<>();

    /** The first revision in which each application had the phase, the knocking and the ports that it has now. */
    private final Map<String, Long> settledAt = new HashMap<>();

    private List<Replica> pods = List.of();
    private WakerPlan plan = WakerPlan.getDefaultInstance();
    private Map<String, Object> applied = Map.of();
    private Instant appliedAt = Instant.MIN;
    private Instant heardAt;
    private String refused = "";
    private String policyRefused = "";

    Wakers(Surroundings world, String namespace, Survey survey, Runnable changed) {
        policy = new WakerPolicy(world, survey);
        this.survey = survey;
        this.world = world;
        this.namespace = namespace;
        this.changed = changed;
        heardAt = world.clock().instant();
    }

    /** Puts a plan in force, on every pod that there is. */
    void follow(List<WakerPlan.Application> applications, Holdings holdings) {
        if (!applications.equals(plan.getApplicationsList()) || plan.getRevision() == 0) {
            long revision = plan.getRevision() + 1;
            List<WakerPlan.Application> before =
                    plan.getApplicationsList().stream().map(Wakers::outline).toList();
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
        pods = holdings.pods(WakerDeployment.peer(namespace));
        Set<String> addresses =
                pods.stream().flatMap(pod -> pod.addresses().stream().limit(1)).collect(Collectors.toSet());
        links.entrySet().removeIf(link -> {
            boolean gone = !addresses.contains(link.getKey());
            if (gone) {
                link.getValue().close();
            }
            return gone;
        });
        for (String address : addresses) {
            InetSocketAddress port = new InetSocketAddress(InetAddress.ofLiteral(address), WakerLink.PORT);
            links.computeIfAbsent(address, _ -> world.network().link(port, plan, changed))
                    .send(plan);
        }
    }

    /** Says whether these ports admit only whom they should. */
    boolean guard(List<WakerPolicy.Port> ports, Holdings holdings) {
        try {
            policy.admit(ports, holdings);
            policyRefused = "";
            return true;
        } catch (IOException e) {
            policyRefused = e instanceof Refusal refusal && refusal.isFinal()
                    ? "its NetworkPolicy can't be written: " + Kube.cause(e)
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
    boolean run(boolean needed, Holdings holdings) throws IOException {
        Instant now = world.clock().instant();
        String path = Paths.deployments(namespace, WakerDeployment.NAME);
        Workload deployment = holdings.workload(WakerDeployment.peer(namespace));
        if (deployment != null && !WakerDeployment.isOurs(deployment.labels())) {
            refused = "the namespace has a Deployment " + WakerDeployment.NAME + " that is not Ebb's";
            return false;
        }
        List<WakerReport> reports = reports().toList();
        heardAt = reports.isEmpty() && !needed ? heardAt : now;
        if (needed) {
            WakerDeployment.Scale scale = world.waker().scale();
            // A change of size would replace pods that hold calls.
            Sizes sizes = deployment == null || !deployment.trouble().isEmpty()
                    ? new WakerSize(holdings, scale.min()).sizes()
                    : deployment.template().containers().getFirst();
            Map<String, Object> manifest = world.wakerManifest(namespace, scale.min(), sizes);
            boolean lost = deployment == null || deployment.replicas() == 0;
            if (!manifest.equals(applied)
                    || (lost
                            && appliedAt
                                    .plus(refused.isEmpty() ? Duration.ofSeconds(1) : APPLY_EVERY)
                                    .isBefore(now))) {
                // Within its bounds, the number of pods is the autoscaler's.
                apply(
                        path,
                        Math.clamp(deployment == null ? 0 : deployment.replicas(), scale.min(), scale.max()),
                        sizes,
                        now);
                applied = manifest;
            }
            return true;
        }
        boolean drained = reports.isEmpty()
                ? pods.stream().noneMatch(Replica::ready)
                        || heardAt.plus(UNHEARD_FOR).isBefore(now)
                : plan.getApplicationsCount() == 0
                        && reports.stream()
                                .allMatch(
                                        each -> each.getRevision() == plan.getRevision() && each.getConnections() == 0);
        if (deployment != null && drained) {
            world.api().delete(Paths.autoscalers(namespace, WakerDeployment.NAME));
            world.api().delete(path);
            applied = Map.of();
            survey.changed("deployments");
        }
        if (deployment == null && pods.isEmpty()) {
            refused = "";
            policy.remove(holdings);
        }
        return deployment != null || WakerPolicy.exists(holdings);
    }

    private void apply(String path, int replicas, Sizes sizes, Instant now) throws IOException {
        appliedAt = now;
        try {
            world.api().apply(path, Paths.MANAGER, world.wakerManifest(namespace, replicas, sizes));
            String autoscaler = Paths.autoscalers(namespace, WakerDeployment.NAME);
            if (world.waker().scale().isAutomatic()) {
                world.api().apply(autoscaler, Paths.MANAGER, world.waker().autoscaler());
            } else {
                world.api().delete(autoscaler);
            }
            refused = "";
        } catch (Refusal e) {
            if (!e.isFinal()) {
                throw e;
            }
            refused = Kube.cause(e);
        }
    }

    private Stream<WakerReport> reports() {
        return links.values().stream().flatMap(link -> Stream.ofNullable(link.report()));
    }

    private @Nullable WakerLink link(Replica pod) {
        return pod.addresses().isEmpty() ? null : links.get(pod.addresses().getFirst());
    }

    private boolean isListening(Replica pod, String application) {
        return link(pod) instanceof WakerLink link
                && link.report() instanceof WakerReport report
                && report.getRevision() >= settledAt.getOrDefault(application, Long.MAX_VALUE)
                && report.getFailure().isEmpty();
    }

    /** The pods that listen for an application. */
    List<Replica> listening(String application) {
        return staying(
                pods.stream().filter(pod -> isListening(pod, application)).toList());
    }

    /** What a pod last said of an application, and when. */
    record Heard(Replica pod, Instant at, WakerReport.Activity activity) {
        /** Since when it has had the application. */
        Instant knownFrom() {
            return at.minusMillis(activity.getKnownMillis());
        }
    }

    /** The pods that serve an application, in whichever of its phases. */
    List<Heard> serving(String application) {
        return heard(application).stream()
                .filter(each -> !each.activity().getRetired())
                .toList();
    }

    /** Those, and the ones that have served it, and may still carry its connections. */
    List<Heard> heard(String application) {
        List<Heard> all = new ArrayList<>();
        for (Replica pod : pods) {
            if (link(pod) instanceof WakerLink link
                    && link.latest() instanceof WakerLink.Latest latest
                    && latest.report().getFailure().isEmpty()) {
                latest.report().getActivitiesList().stream()
                        .filter(each -> each.getApplication().equals(application))
                        .forEach(each -> all.add(new Heard(pod, latest.at(), each)));
            }
        }
        return all;
    }

    /** One that is ending counts only until there is another. */
    static List<Replica> staying(List<Replica> all) {
        List<Replica> staying = all.stream().filter(pod -> !pod.terminating()).toList();
        return staying.isEmpty() ? all : staying;
    }

    /** Those that have the application as it is now, so that what they say is not about an earlier sleep. */
    Stream<WakerReport> reports(String application) {
        return reports().filter(report -> report.getRevision() >= settledAt.getOrDefault(application, Long.MAX_VALUE));
    }

    /** Whether the API server has refused what the waker needs. Its pod matters only while one is {@code missing}. */
    boolean isRefused(boolean missing, Holdings holdings) {
        boolean podRefused = !refused.isEmpty()
                || (holdings.workload(WakerDeployment.peer(namespace)) instanceof Workload deployment
                        && !deployment.trouble().isEmpty());
        return !policyRefused.isEmpty()
                || (missing && podRefused && pods.stream().allMatch(Replica::terminating));
    }

    /** Why none listens. */
    String trouble(Holdings holdings) {
        Stream<String> causes = Stream.of(
                        Stream.of(policyRefused, refused),
                        Stream.ofNullable(holdings.workload(WakerDeployment.peer(namespace)))
                                .map(Workload::trouble),
                        pods.stream().map(Replica::trouble),
                        reports().map(WakerReport::getFailure),
                        links.values().stream().map(WakerLink::trouble))
                .flatMap(each -> each);
        return causes.filter(cause -> !cause.isEmpty()).findFirst().orElse("it has no running pod");
    }

    @Override
    public void close() {
        links.values().forEach(WakerLink::close);
    }
}
