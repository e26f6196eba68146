package dev.ebb.kube.meta;

import com.google.common.base.Ascii;
import dev.ebb.kube.ApiClient;
import dev.ebb.kube.ApiPaths;
import dev.ebb.kube.KubeClients;
import dev.ebb.kube.json.Fields;
import java.io.IOException;
import java.time.Instant;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Something to tell of in a Kubernetes Event. */
public record Event(boolean warning, Reason reason) {
    private static final Logger LOG = LoggerFactory.getLogger(Event.class);
    private static final int MAX_MESSAGE = 1_000;

    /** Which of Ebb's objects an Event is about. */
    public record Subject(String kind, String namespace, String name, String uid) {}

    /** Nothing depends on an Event, so one that can't be written is only logged. */
    public void post(ApiClient api, Subject subject, Instant now) {
        String id = subject.namespace + "/" + subject.name;
        String message = reason.message();
        LOG.info(
                "{}: {}: {}",
                id,
                reason.word(),
                message.lines().findFirst().orElse("").replaceAll("\\p{Cntrl}", " "));
        Map<String, Object> object = Fields.of(
                "metadata", Map.of("generateName", "ebb-"),
                "involvedObject",
                        Map.of(
                                "apiVersion", ApiPaths.API_VERSION,
                                "kind", subject.kind,
                                "namespace", subject.namespace,
                                "name", subject.name,
                                "uid", subject.uid),
                "type", warning ? "Warning" : "Normal",
                "reason", reason.word(),
                "message", Ascii.truncate(message, MAX_MESSAGE, "..."),
                "source", Map.of("component", ApiPaths.MANAGER),
                "firstTimestamp", now,
                "lastTimestamp", now,
                "count", 1);
        try {
            api.post(ApiPaths.core(subject.namespace, "events", ""), object);
        } catch (IOException e) {
            LOG.debug("{}: no Event was written: {}", id, KubeClients.cause(e));
        }
    }
}
