package dev.ebb.operator.sizing.run;

import static dev.ebb.operator.sizing.run.SimulatedWorkload.tree;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import dev.ebb.kube.ApiClient;
import dev.ebb.kube.ApiException;
import dev.ebb.kube.json.Tree;
import dev.ebb.kube.resources.ContainerResources;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Serves a {@link SimulatedWorkload}'s objects, and takes the reconciler's writes. */
record ScalerApiServer(SimulatedWorkload shop) implements ApiClient {
    /** What follows the namespace: a resource, perhaps a name, and perhaps a subresource. */
    private static List<String> parts(String path) {
        return Splitter.on('/')
                .splitToList(path.replaceFirst(".*/namespaces/shop/", "").replaceFirst("\\?.*", ""));
    }

    private String resource() {
        return shop.kind.toLowerCase(Locale.ROOT) + "s";
    }

    @Override
    public Tree get(String path) {
        if (!path.contains("/namespaces/")) {
            return tree("resources: [{name: %s, kind: %s}]".formatted(resource(), shop.kind));
        }
        List<String> parts = parts(path);
        List<Tree> all = switch (parts.getFirst()) {
            case "workloadscalers" -> List.of(shop.scaler());
            case "pods" ->
                Stream.concat(
                                IntStream.range(0, shop.pods.size()).mapToObj(index -> shop.pod(index, "Running")),
                                shop.ended.stream())
                        .toList();
            case "limitranges" -> shop.ranges;
            case "resourcequotas" -> shop.quotas;
            case "horizontalpodautoscalers" -> shop.autoscalers;
            case "poddisruptionbudgets" -> shop.budgets;
            case "services" -> shop.services;
            case String other -> other.equals(resource()) ? List.of(shop.workload()) : List.of();
        };
        return parts.size() > 1
                ? all.getFirst()
                : new Tree(Map.of("items", all.stream().map(Tree::value).toList()));
    }

    @Override
    public List<Tree> managers(String path) {
        return List.of(tree("{manager: '%s', fieldsV1: {'f:spec': {'f:template': {}}}}".formatted(shop.writer)));
    }

    @Override
    public Tree post(String path, Map<String, ?> event) {
        shop.events.add(tree(event).text("reason"));
        return Tree.ABSENT;
    }

    @Override
    public Tree put(String path, Map<String, ?> scaler) {
        shop.status = tree(scaler).at("status");
        return shop.scaler();
    }

    @Override
    public Tree patch(String path, List<? extends Map<String, ?>> steps) throws IOException {
        if (!tree(steps.getFirst()).text("value").equals("" + shop.generation)) {
            throw new ApiException(409, "the object has been modified");
        }
        shop.done.add("rollout");
        ContainerResources sizes = shop.template;
        for (Map<String, ?> step : steps.subList(1, steps.size())) {
            assertThat(tree(step).text("path")).endsWith("/spec/template/spec/containers/0/resources");
            sizes = ContainerResources.read(tree(Map.of("resources", step.get("value"))));
        }
        shop.rollOut(sizes);
        if (shop.losesAnswers) {
            throw new IOException("the connection broke");
        }
        return shop.workload();
    }

    @Override
    public Tree patchStrategically(String path, Map<String, ?> changes) throws ApiException {
        if (!shop.refusal.isEmpty()) {
            throw new ApiException(404, shop.refusal);
        }
        String pod = parts(path).get(1);
        shop.done.add(parts(path).get(2) + " " + pod);
        tree(changes)
                .each("spec", "containers")
                .forEach(each -> shop.pods.set(Integer.parseInt(pod), ContainerResources.read(each)));
        return Tree.ABSENT;
    }

    @Override
    public void deleteUnchanged(String path, String uid, String version) {
        shop.done.add("replace " + uid);
        shop.replace(Integer.parseInt(uid));
    }

    @Override
    public List<Tree> listMetadata(String path) {
        throw new AssertionError(path);
    }

    @Override
    public Tree patch(String path, Map<String, ?> changes) {
        throw new AssertionError(path);
    }

    @Override
    public Tree apply(String path, String manager, Map<String, ?> object) {
        throw new AssertionError(path);
    }

    @Override
    public void delete(String path) {
        throw new AssertionError(path);
    }
}
