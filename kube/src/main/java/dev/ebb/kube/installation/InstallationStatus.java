package dev.ebb.kube.installation;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multiset;
import com.google.common.collect.Streams;
import com.google.common.collect.TreeMultiset;
import dev.ebb.kube.ApiClient;
import dev.ebb.kube.ApiException;
import dev.ebb.kube.ApiPaths;
import dev.ebb.kube.Installation;
import dev.ebb.kube.KubeClients;
import dev.ebb.kube.json.Tree;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Looks over an installed Ebb through the Kubernetes API alone, so that it works when Ebb does not. */
public final class InstallationStatus {
    private interface Check {
        List<Finding> run() throws IOException;
    }

    private final ApiClient api;
    private final Installation installation;
    private final ListMultimap<String, Tree> pods = ArrayListMultimap.create();

    /** Throws a {@link Failure} if Ebb's pods can't be read, or Ebb is not there. */
    public InstallationStatus(ApiClient api, Installation installation) {
        this.api = api;
        this.installation = installation;
        try {
            api.get(inNamespace("v1", "pods", "") + "?labelSelector=" + ApiPaths.escape("app.kubernetes.io/name=ebb"))
                    .each("items")
                    .forEach(pod -> pods.put(pod.text("metadata", "labels", "app.kubernetes.io/component"), pod));
            if (pods.isEmpty()) {
                api.get(inNamespace("apps/v1", "statefulsets", Installation.CONTROLLER));
            }
        } catch (IOException e) {
            throw installation.failure("find Ebb", e);
        }
    }

    /** {@code version} is the command's own. */
    public List<Finding> findings(String version) {
        return Streams.concat(
                        attempt("versions", () -> versions(version)),
                        attempt("controllers", this::controllers),
                        attempt("leader", this::leader),
                        attempt("webhook", this::webhook),
                        attempt("agents", this::agents))
                .toList();
    }

    public boolean hasReadyController() {
        return pods.get("controller").stream().anyMatch(PodHealth::isReady);
    }

    private static Stream<Finding> attempt(String name, Check check) {
        try {
            return check.run().stream();
        } catch (IOException e) {
            boolean forbidden = e instanceof ApiException refusal && refusal.isForbidden();
            return Stream.of(new Finding(
                    name, forbidden ? Finding.Result.UNKNOWN : Finding.Result.FAILED, KubeClients.cause(e)));
        }
    }

    private List<Finding> versions(String own) throws IOException {
        List<String> parts =
                new ArrayList<>(List.of("Kubernetes " + api.get("/version").text("gitVersion"), "this command " + own));
        Set<String> images = new HashSet<>();
        for (String component : List.of("controller", "agent")) {
            Multiset<String> counts = TreeMultiset.create();
            containers(component).forEach(container -> counts.add(container.text("image")));
            counts.entrySet()
                    .forEach(each -> parts.add("%s %s (%d)".formatted(component, each.getElement(), each.getCount())));
            images.addAll(counts);
        }
        return List.of(new Finding(
                "versions", images.size() > 1 ? Finding.Result.NOTE : Finding.Result.OK, String.join(", ", parts)));
    }

    private Stream<Tree> containers(String component) {
        return pods.get(component).stream()
                .flatMap(pod -> pod.each("spec", "containers"))
                .filter(each -> each.text("name").equals(component));
    }

    private List<Finding> controllers() throws IOException {
        Tree set = api.get(inNamespace("apps/v1", "statefulsets", Installation.CONTROLLER));
        ListMultimap<String, String> failed = LinkedListMultimap.create();
        for (int i = 0; i < set.number("spec", "replicas"); i++) {
            String name = Installation.CONTROLLER + "-" + i;
            Tree pod = controller(name);
            if (!pod.exists()) {
                String refusal = refusal(set);
                failed.put(refusal.isEmpty() ? "Kubernetes has not made its pod yet" : refusal, name);
            } else if (!PodHealth.isReady(pod)) {
                failed.put(
                        PodHealth.trouble(pod, "opened its store, got its certificate and listed the cluster"), name);
            }
        }
        int wanted = (int) set.number("spec", "replicas");
        Finding count = new Finding(
                "controllers",
                failed.isEmpty() && wanted > 0 ? Finding.Result.OK : Finding.Result.FAILED,
                "%d of %d are ready".formatted(wanted - failed.size(), wanted));
        return Stream.concat(Stream.of(count), Finding.grouped("controllers", Finding.Result.FAILED, failed))
                .toList();
    }

    private Tree controller(String name) {
        return pods.get("controller").stream()
                .filter(pod -> pod.text("metadata", "name").equals(name))
                .findAny()
                .orElse(Tree.ABSENT);
    }

    private boolean acts() {
        return containers("controller")
                .flatMap(each -> each.texts("args").stream())
                .anyMatch(each -> each.startsWith("--waker-image="));
    }

    private List<Finding> leader() throws IOException {
        String holder = api.find(installation.leasePath()).text("spec", "holderIdentity");
        if (PodHealth.isReady(controller(holder))) {
            return List.of(new Finding("leader", Finding.Result.OK, holder));
        }
        return List.of(
                acts() || pods.get("controller").isEmpty()
                        ? new Finding(
                                "leader",
                                Finding.Result.FAILED,
                                "no ready controller holds the Lease, so nothing is stopped or woken")
                        : new Finding(
                                "leader",
                                Finding.Result.NOTE,
                                "none, as Ebb only observes: rbac.actOnWorkloads lets it act"));
    }

    private List<Finding> webhook() throws IOException {
        Tree configuration = api.find(WebhookProbe.CONFIGURATION);
        Finding finding;
        if (!configuration.exists()) {
            finding = new Finding("webhook", Finding.Result.NOTE, "it is off, so kubectl does not count as use");
        } else if (configuration
                .each("webhooks")
                .noneMatch(each -> each.text("name").equals(WebhookProbe.NAME))) {
            finding = new Finding("webhook", Finding.Result.FAILED, "no leader has registered it yet");
        } else if (WebhookProbe.reaches(api, installation)) {
            finding = new Finding("webhook", Finding.Result.OK, "the API server reaches it");
        } else {
            finding = new Finding(
                    "webhook",
                    Finding.Result.FAILED,
                    "the API server does not reach it, so kubectl does not count as use: let the control plane call port 7443 of the controller's pods, through any firewall and NetworkPolicy");
        }
        return List.of(finding);
    }

    private List<Finding> agents() throws IOException {
        Tree daemonSet = api.find(inNamespace("apps/v1", "daemonsets", "ebb-agent"));
        if (!daemonSet.exists()) {
            return List.of(new Finding("agents", Finding.Result.NOTE, "they are off, so there is no map"));
        }
        List<Tree> nodes = api.get(ApiPaths.core("", "nodes", "")).each("items").toList();
        return new AgentPlacement(daemonSet, pods.get("agent"), refusal(daemonSet)).on(nodes);
    }

    /** Why the API server last refused to make a workload's pod, or empty. */
    private String refusal(Tree workload) throws IOException {
        String which = "reason=FailedCreate,involvedObject.uid=" + workload.text("metadata", "uid");
        return api.get(inNamespace("v1", "events", "") + "?fieldSelector=" + ApiPaths.escape(which))
                .each("items")
                .max(Comparator.comparing(event -> event.text("lastTimestamp")))
                .map(event -> event.text("message"))
                .orElse("");
    }

    private String inNamespace(String apiVersion, String resource, String name) {
        return ApiPaths.of(apiVersion, installation.namespace(), resource, name);
    }
}
