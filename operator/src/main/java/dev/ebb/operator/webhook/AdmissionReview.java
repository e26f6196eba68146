package dev.ebb.operator.webhook;

import dev.ebb.api.rule.Member;
import dev.ebb.api.rule.Rule;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.Pod;
import dev.ebb.kube.json.Tree;
import dev.ebb.operator.sleep.decide.ReplicaConflicts;
import dev.ebb.operator.snapshot.IngressView;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a person did, from an AdmissionReview.
 *
 * @param resource such as {@code pods}, or {@code pods/exec}
 * @param object as it is after a change; absent for a connection
 */
record AdmissionReview(String user, String resource, String namespace, String name, Tree object) {
    /** Null if a program did it, or nothing was done. {@code ignored} are further users that are programs. */
    static @Nullable AdmissionReview read(Tree request, List<String> ignored) {
        String user = request.text("userInfo", "username");
        boolean program =
                !Users.isPerson(user, ignored) || ReplicaConflicts.isGitOps(request.text("options", "fieldManager"));
        boolean unchanged = request.text("operation").equals("UPDATE")
                && request.at("object").equals(request.at("oldObject"));
        if (program || unchanged || request.is("dryRun")) {
            return null;
        }
        String part = request.text("subResource");
        return new AdmissionReview(
                Users.plain(user),
                request.text("resource", "resource") + (part.isEmpty() ? "" : "/" + part),
                request.text("namespace"),
                Users.plain(request.text("name")),
                request.at("object"));
    }

    /** Without its subresource. */
    private String whole() {
        return resource.split("/", 2)[0];
    }

    boolean isForward() {
        return resource.equals("pods/portforward");
    }

    String what() {
        return user
                + switch (resource) {
                    case "pods/exec" -> " ran a command in ";
                    case "pods/attach" -> " attached to ";
                    case "pods/portforward" -> " forwarded a port of ";
                    case "pods/ephemeralcontainers" -> " began to debug ";
                    case "deployments/scale", "statefulsets/scale" -> " scaled " + whole() + "/";
                    default -> " changed " + resource + "/";
                }
                + name;
    }

    /** Whether it was done to one of the rule's workloads or their pods, or to what leads to them. */
    boolean bearsOn(Rule rule, Inventory inventory) {
        List<Member> members = rule.status().workloads();
        Supplier<Stream<Pod>> pods =
                () -> members.stream().flatMap(member -> inventory.runningPods(member.peer(namespace)).stream());
        Predicate<String> isOwnService = service -> rule.status().routes().stream()
                        .anyMatch(route -> route.service().equals(service))
                || inventory.services().stream()
                        .filter(each -> each.namespace().equals(namespace)
                                && each.name().equals(service))
                        .anyMatch(each -> pods.get().anyMatch(each::selects));
        return switch (whole()) {
            case "pods" -> pods.get().anyMatch(pod -> pod.name().equals(name));
            case "services" -> isOwnService.test(name);
            case "ingresses" -> IngressView.read(object).services().stream().anyMatch(isOwnService);
            default ->
                members.stream()
                        .anyMatch(member -> member.resource().equals(whole())
                                && member.name().equals(name));
        };
    }
}
