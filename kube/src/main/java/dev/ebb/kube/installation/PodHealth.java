package dev.ebb.kube.installation;

import dev.ebb.kube.json.Tree;
import dev.ebb.kube.meta.Condition;
import java.util.List;
import java.util.stream.Stream;

/** Says why one of Ebb's own pods is not ready. */
final class PodHealth {
    private PodHealth() {}

    static boolean isReady(Tree pod) {
        return Condition.holding(pod, "Ready").isPresent();
    }

    /** {@code waitsFor} completes "it runs, but has not yet ...". */
    static String trouble(Tree pod, String waitsFor) {
        Stream<String> unscheduled = pod.each("status", "conditions")
                .filter(each -> each.text("type").equals("PodScheduled") && !each.is("status"))
                .map(each -> "its pod can't be scheduled: " + each.text("message"));
        return Stream.concat(
                        unscheduled, pod.each("status", "containerStatuses").map(each -> ofContainer(each, waitsFor)))
                .findFirst()
                .orElse("its pod has not started");
    }

    // Ebb's last line of output is the cause and the cure, and the kubelet keeps it as the termination message.
    private static String ofContainer(Tree status, String waitsFor) {
        Tree ended = status.at("state", "terminated").over(status.at("lastState", "terminated"));
        Tree waiting = status.at("state", "waiting");
        if (waiting.exists() && !waiting.text("reason").equals("CrashLoopBackOff")) {
            return "its pod is in " + (waiting.text("reason") + ": " + waiting.text("message")).replaceFirst(": $", "");
        }
        if (!ended.exists()) {
            return "it runs, but has not yet " + waitsFor;
        }
        List<String> lines = ended.text("message").strip().lines().toList();
        return "it has ended with: "
                + (lines.isEmpty() || ended.text("reason").equals("OOMKilled")
                        ? ended.text("reason")
                        : lines.getLast());
    }
}
