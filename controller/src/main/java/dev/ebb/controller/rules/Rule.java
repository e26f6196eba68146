package dev.ebb.controller.rules;

import dev.ebb.inventory.kube.Tree;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An AutoStoppingRule.
 *
 * @param version its {@code resourceVersion}
 * @param request the annotation {@link #REQUEST}, or empty
 * @param keepAwakeUntil the annotation {@link #KEEP_AWAKE_UNTIL}
 * @param malformed why its annotations or its spec can't be read; empty if they can
 */
public record Rule(
        String namespace,
        String name,
        String uid,
        String version,
        long generation,
        boolean deleting,
        List<String> finalizers,
        String request,
        @Nullable Instant keepAwakeUntil,
        String malformed,
        Spec spec,
        Status status) {
    public static final String API_VERSION = "ebb.dev/v1alpha1";
    public static final String KIND = "AutoStoppingRule";
    public static final String RESOURCE = "autostoppingrules";

    /** {@code sleep} or {@code wake}, then any text that makes it differ from the last request. */
    public static final String REQUEST = "ebb.dev/request";

    public static final String KEEP_AWAKE_UNTIL = "ebb.dev/keep-awake-until";

    /** Keeps a rule, and so its record of replicas, until its workloads are restored. */
    static final String FINALIZER = "ebb.dev/restore";

    /** With an empty name, of the namespace's rules; with an empty namespace too, of all. */
    public static String path(String namespace, String name) {
        return Paths.of(API_VERSION, namespace, RESOURCE, name);
    }

    public static Rule read(Tree object) {
        Tree metadata = object.at("metadata");
        String malformed = "";
        Instant keepAwakeUntil = null;
        Spec spec = Spec.read(new Tree(null));
        // Its status must stay within reach, whatever else is wrong with it.
        try {
            spec = Spec.read(object.at("spec"));
            keepAwakeUntil = metadata.time("annotations", KEEP_AWAKE_UNTIL);
        } catch (IllegalArgumentException e) {
            malformed = String.valueOf(e.getMessage());
        }
        return new Rule(
                metadata.text("namespace"),
                metadata.text("name"),
                metadata.text("uid"),
                metadata.text("resourceVersion"),
                (long) metadata.number("generation"),
                metadata.at("deletionTimestamp").exists(),
                metadata.texts("finalizers"),
                metadata.text("annotations", REQUEST),
                keepAwakeUntil,
                malformed,
                spec,
                Status.read(object.at("status")));
    }

    String path() {
        return path(namespace, name);
    }

    Name id() {
        return new Name(namespace, name);
    }

    /** Whether a request with this verb has not been acted on yet. */
    boolean asks(String verb) {
        return !request.equals(status.request()) && (request.equals(verb) || request.startsWith(verb + " "));
    }

    boolean isKeptAwake(Instant now) {
        return keepAwakeUntil != null && keepAwakeUntil.isAfter(now);
    }

    public record Name(String namespace, String name) {
        @Override
        public String toString() {
            return namespace + "/" + name;
        }
    }
}
