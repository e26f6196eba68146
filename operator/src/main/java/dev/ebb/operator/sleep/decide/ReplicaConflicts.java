package dev.ebb.operator.sleep.decide;

import dev.ebb.api.rule.Member;
import dev.ebb.api.rule.RuleStatus;
import dev.ebb.kube.meta.Reason;
import dev.ebb.operator.snapshot.WorkloadView;
import java.time.Duration;
import java.util.regex.Pattern;

/** Tells a person or a deploy that scales a sleeping workload up, and so wakes it, from a program that would do so every time. */
public final class ReplicaConflicts {
    static final Duration YIELD_FOR = Duration.ofDays(1);

    /** A GitOps tool that undoes a stop this soon is taken to undo all. */
    static final Duration SOON = Duration.ofMinutes(10);

    /** So is another program that does it twice in a row within this. Zalando's Postgres operator takes up to half an hour. */
    private static final Duration RESYNC = Duration.ofHours(1);

    /** These run only when somebody, or a pipeline, runs them. */
    private static final Pattern PEOPLE = Pattern.compile(
            "(?i)|kubectl.*|oc|k9s|mozilla|node-fetch|dashboard.*|headlamp.*|helm|helmfile|helm\\.exe|terraform.*|hashicorp|pulumi.*|skaffold|tilt|werf|tanka|openapi-generator|kapp");

    private static final Pattern ARGO = Pattern.compile("argocd.*");
    private static final Pattern OTHER_GITOPS =
            Pattern.compile("kustomize-controller|helm-controller|flux.*|fleet.*|configsync.*|kapp.*");

    private ReplicaConflicts() {}

    /** Whether a field manager's name is that of a tool that keeps a cluster as a repository has it. */
    public static boolean isGitOps(String manager) {
        return ARGO.matcher(manager).matches() || OTHER_GITOPS.matcher(manager).matches();
    }

    /** Whether somebody has changed the replicas of a member of a rule that is stopping or asleep. */
    public static boolean isScaledUp(Member member, WorkloadView workload) {
        return workload.replicas() != expected(member) && workload.replicas() > 0;
    }

    static int expected(Member member) {
        return member.state() == Member.State.RUNNING ? member.replicas() : 0;
    }

    /** What came with a new template was a deploy, also if its replicas arrived first. */
    static void deployed(StepBuilder builder) {
        if (builder.pause instanceof RuleStatus.Pause pause && !pause.manager().isEmpty()) {
            builder.pause = null;
        }
    }

    /**
     * Why the rule wakes. If a program is at odds with it, it pauses too.
     *
     * @param undone whether the workload was stopped, and nothing but its replicas is known to have changed
     */
    static Reason scaledUp(StepBuilder builder, WorkloadView workload, String manager, boolean undone) {
        boolean again =
                builder.pause instanceof RuleStatus.Pause last && last.manager().equals(manager);
        boolean soon = builder.since.plus(SOON).isAfter(builder.now);
        boolean suspect = undone
                && !PEOPLE.matcher(manager).matches()
                && (builder.since.plus(RESYNC).isAfter(builder.now) || isGitOps(manager));
        boolean argo = ARGO.matcher(manager).matches();
        if (suspect && (again || (soon && isGitOps(manager)))) {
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
                            : isGitOps(manager)
                                    ? "take that field out of the manifest that it applies"
                                    : "tell it to leave that field alone, or exclude the workload");
            return builder.pause(reason, YIELD_FOR, manager);
        }
        builder.pause = suspect ? new RuleStatus.Pause(builder.now, "", "", manager, builder.rule.generation()) : null;
        return Reason.of("Scaled", "%s was scaled by %s", workload.title(), manager.isEmpty() ? "someone" : manager);
    }
}
