package dev.ebb.controller.rules;

import dev.ebb.inventory.kube.Kube;
import dev.ebb.v1.Peer;
import dev.ebb.wire.Peers;
import dev.ebb.wire.Throttle;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a {@link StopNote} on each stopped workload of a namespace, and on no other. No stop or wake waits for it. */
final class StopNotes {
    private static final Logger LOG = LoggerFactory.getLogger(StopNotes.class);
    private static final Duration RETRY_AFTER = Duration.ofSeconds(10);

    private final Writes writes;
    private final Survey survey;
    private final Map<Peer, Instant> failedAt = new HashMap<>();
    private final Throttle warnings = new Throttle(Duration.ofHours(1));

    StopNotes(Writes writes, Survey survey) {
        this.writes = writes;
        this.survey = survey;
    }

    void update(Holdings holdings, Instant now) {
        failedAt.values().removeIf(time -> !time.plus(RETRY_AFTER).isAfter(now));
        for (Rule rule : holdings.rules()) {
            String why = "by the AutoStoppingRule %s (%s); a call to it or 'ebb wake %s' brings it back"
                    .formatted(rule.name(), rule.status().message(), rule.id());
            for (Member member : rule.status().workloads()) {
                if (holdings.workload(member) instanceof Workload workload
                        && isDue(workload, StopNote.of(member), rule.status().phase())) {
                    write(workload, StopNote.of(member), why, now);
                }
            }
        }
    }

    // The note of a workload that is still at zero may be all that is left of its count.
    private boolean isDue(Workload workload, StopNote wanted, Phase phase) {
        return !workload.note().equals(wanted)
                && !failedAt.containsKey(workload.peer())
                && (wanted.exists() ? workload.replicas() == 0 && phase != Phase.WAKING : workload.replicas() > 0);
    }

    private void write(Workload workload, StopNote note, String why, Instant now) {
        survey.changed(workload.id().resource());
        try {
            writes.note(workload, note, why);
        } catch (IOException e) {
            failedAt.put(workload.peer(), now);
            if (warnings.allows(now)) {
                LOG.warn("Can't annotate {}, and will keep trying: {}", Peers.text(workload.peer()), Kube.cause(e));
            }
        }
    }
}
