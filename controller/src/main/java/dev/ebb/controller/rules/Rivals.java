package dev.ebb.controller.rules;

import dev.ebb.controller.kube.Reason;
import java.time.Duration;
import java.util.regex.Pattern;

/** Tells a person who scales a sleeping workload up, and so wakes it, from a program that would do so every time. */
public final class Rivals {
    static final Duration YIELD_FOR = Duration.ofDays(1);

    /** A program that is not known, and undoes two stops in a row this soon, is taken to undo all. */
    static final Duration SOON = Duration.ofMinutes(10);

    private static final Pattern PEOPLE =
            Pattern.compile("(?i)|kubectl.*|oc|k9s|mozilla|node-fetch|dashboard.*|headlamp.*");
    private static final Pattern ARGO = Pattern.compile("argocd.*");
    private static final Pattern OTHER_GITOPS =
            Pattern.compile("kustomize-controller|helm-controller|flux.*|fleet.*|configsync.*|kapp.*");

    private Rivals() {}

    /** Whether a field manager's name is that of a tool that keeps a cluster as a repository has it. */
    public static boolean isGitOps(String manager) {
        return ARGO.matcher(manager).matches() || OTHER_GITOPS.matcher(manager).matches();
    }

    /** Why the rule wakes. If a program is at odds with it, it pauses too. */
    static Reason scaledUp(Draft draft, Workload workload, String manager, boolean wasStopped) {
        boolean again =
                draft.pause instanceof Status.Pause last && last.manager().equals(manager);
        boolean suspect = wasStopped
                && !PEOPLE.matcher(manager).matches()
                && draft.since.plus(SOON).isAfter(draft.now);
        boolean argo = ARGO.matcher(manager).matches();
        if (wasStopped && (isGitOps(manager) || (suspect && again))) {
            String field = workload.id().isCronJob() ? "suspend" : "replicas";
            Reason reason = Reason.of(
                    "Contested",
                    "the field manager %s put spec.%s of %s back: %s. Ebb tries again in a day, when this rule is edited,"
                            + " or on ebb sleep",
                    manager,
                    field,
                    workload.title(),
                    argo
                            ? "add /spec/" + field
                                    + " to the Application's ignoreDifferences, with RespectIgnoreDifferences=true"
                            : "take that field out of the manifest that it applies");
            return draft.pause(reason, YIELD_FOR, manager);
        }
        draft.pause = suspect ? new Status.Pause(draft.now, "", "", manager, draft.rule.generation()) : null;
        return Reason.of("Scaled", "%s was scaled by %s", workload.title(), manager.isEmpty() ? "someone" : manager);
    }
}
