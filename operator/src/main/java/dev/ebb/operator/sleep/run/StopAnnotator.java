package dev.ebb.operator.sleep.run;

import dev.ebb.api.rule.Member;
import dev.ebb.api.rule.Phase;
import dev.ebb.api.rule.Rule;
import dev.ebb.api.rule.StopAnnotations;
import dev.ebb.common.Peers;
import dev.ebb.common.Throttle;
import dev.ebb.kube.KubeClients;
import dev.ebb.operator.sleep.RuleWriter;
import dev.ebb.operator.snapshot.NamespaceReader;
import dev.ebb.operator.snapshot.NamespaceSnapshot;
import dev.ebb.operator.snapshot.WorkloadView;
import dev.ebb.v1.Peer;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a {@link StopAnnotations} on each stopped workload of a namespace, and on no other. No stop or wake waits for it. */
final class StopAnnotator {
    private static final Logger LOG = LoggerFactory.getLogger(StopAnnotator.class);
    static final Duration RETRY_AFTER = Duration.ofSeconds(10);

    private final RuleWriter writer;
    private final NamespaceReader reader;
    private final Map<Peer, Instant> failedAt = new HashMap<>();
    private final Throttle warnings = new Throttle(Duration.ofHours(1));

    StopAnnotator(RuleWriter writer, NamespaceReader reader) {
        this.writer = writer;
        this.reader = reader;
    }

    /** Says whether a write has failed, and is still to be tried again. */
    boolean update(NamespaceSnapshot snapshot, Instant now) {
        Set<Peer> members = new HashSet<>();
        failedAt.values().removeIf(time -> !time.plus(RETRY_AFTER).isAfter(now));
        for (Rule rule : snapshot.rules()) {
            String why = "by the AutoStoppingRule %s (%s); a call to it or 'ebb wake %s' brings it back"
                    .formatted(rule.name(), rule.status().message(), rule.id());
            for (Member member : rule.status().workloads()) {
                members.add(member.peer(rule.namespace()));
                if (snapshot.workload(member) instanceof WorkloadView workload
                        && isDue(
                                workload,
                                StopAnnotations.of(member),
                                rule.status().phase())) {
                    write(workload, StopAnnotations.of(member), why, now);
                }
            }
        }
        // Its rule may have gone, or let go of it, before the note could be removed.
        for (WorkloadView workload : snapshot.workloads()) {
            if (!members.contains(workload.peer()) && isDue(workload, StopAnnotations.NONE, Phase.AWAKE)) {
                write(workload, StopAnnotations.NONE, "", now);
            }
        }
        return !failedAt.isEmpty();
    }

    // The note of a workload that is still at zero may be all that is left of its count.
    private boolean isDue(WorkloadView workload, StopAnnotations wanted, Phase phase) {
        return !workload.note().equals(wanted)
                && !failedAt.containsKey(workload.peer())
                && (wanted.exists() ? workload.replicas() == 0 && phase != Phase.WAKING : workload.replicas() > 0);
    }

    private void write(WorkloadView workload, StopAnnotations note, String why, Instant now) {
        reader.changed(workload.id().resource());
        try {
            writer.note(workload, note, why);
        } catch (IOException e) {
            failedAt.put(workload.peer(), now);
            if (warnings.allows(now)) {
                LOG.warn(
                        "Can't annotate {}, and will keep trying: {}",
                        Peers.text(workload.peer()),
                        KubeClients.cause(e));
            }
        }
    }
}
