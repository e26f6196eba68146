package dev.ebb.operator.webhook;

import dev.ebb.api.rule.Phase;
import dev.ebb.api.rule.Rule;
import dev.ebb.api.rule.RuleStatus;
import dev.ebb.kube.Kind;
import dev.ebb.kube.json.Tree;
import dev.ebb.kube.meta.NamePatterns;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A person's look into a namespace, from an event of the API server's audit log. */
record AuditEvent(Instant at, String namespace, String what) {
    /** These need a pod, whatever the client. */
    private static final Set<String> SESSIONS = Set.of("log", "exec", "attach", "portforward");

    /** Reading these is how one finds out whether something sleeps. */
    private static final Set<String> ABOUT_SLEEP = Set.of("namespaces", "events");

    /** Each of their runs is somebody's doing. Dashboards and editors list again and again, in their user's name. */
    private static final List<String> COMMANDS = List.of("kubectl/*", "kubectl.exe/*", "oc/*", "oc.exe/*");

    /** Null unless it is use. {@code programs} are further users that are no people. */
    static @Nullable AuditEvent read(Tree event, List<String> programs) {
        Tree object = event.at("objectRef");
        String user = event.at("impersonatedUser", "username").or(event.text("user", "username"));
        String resource = object.text("resource");
        String part = object.text("subresource");
        boolean session = resource.equals("pods") && SESSIONS.contains(part);
        boolean look = Set.of("get", "list").contains(event.text("verb"))
                && NamePatterns.match(COMMANDS, event.text("userAgent"))
                && !ABOUT_SLEEP.contains(resource)
                && !object.text("apiGroup").equals(Kind.RULE.group);
        if (!(session || look)
                || object.text("namespace").isEmpty()
                || !Users.isPerson(user, programs)
                || !event.text("annotations", "authorization.k8s.io/decision").equals("allow")
                || !(event.time("stageTimestamp") instanceof Instant at)) {
            return null;
        }
        String name = object.text("name").isEmpty() ? "" : "/" + object.text("name");
        return new AuditEvent(
                at,
                object.text("namespace"),
                Users.plain(user)
                        + (session ? " used " : " read ")
                        + Users.plain(resource + name + (part.isEmpty() ? "" : "/" + part)));
    }

    /** A batch of events comes late, and must not undo a sleep that was asked for since. Looks in quick succession are one. */
    boolean isNewsTo(Rule rule) {
        RuleStatus status = rule.status();
        return (status.phase() == Phase.AWAKE || status.phase() == Phase.WAKING)
                ? !(rule.touch().at() instanceof Instant last
                        && last.plusSeconds(5).isAfter(at))
                : !(status.reason().equals("Requested")
                        && status.since() instanceof Instant since
                        && since.isAfter(at));
    }
}
