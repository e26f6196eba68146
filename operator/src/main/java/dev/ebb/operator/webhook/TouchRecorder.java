package dev.ebb.operator.webhook;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.ebb.api.rule.Rule;
import dev.ebb.api.rule.Touch;
import dev.ebb.controller.tls.WebhookCertificate;
import dev.ebb.kube.ApiException;
import dev.ebb.kube.ApiPaths;
import dev.ebb.kube.ApiTransport;
import dev.ebb.kube.Installation;
import dev.ebb.kube.KubeClients;
import dev.ebb.kube.Outage;
import dev.ebb.kube.json.Tree;
import dev.ebb.operator.snapshot.WatchedCluster;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the webhook. The API server may call any replica, so each writes what it hears into an annotation of the rule,
 * where the one that acts finds it.
 */
public final class TouchRecorder implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(TouchRecorder.class);
    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    /** Each rule is written at most once in this time. */
    private static final Duration ROUND = Duration.ofMillis(500);

    private record Note(String path, String annotation) {}

    private final ApiTransport api;
    private final WatchedCluster cluster;
    private final List<String> ignoredUsers;
    private final InstantSource clock;
    private final WebhookCertificate certificate;
    private final WebhookRegistration registration;
    private final WebhookServer webhook;
    private final Map<Note, Touch> unwritten = new ConcurrentHashMap<>();
    private final Outage noting = new Outage(LOG, "note a person's use on a rule", ROUND);
    private final Outage registering = new Outage(LOG, "register the webhook", TIMEOUT);
    private final Thread thread;
    private Instant registerAt = Instant.MIN;

    /** {@code ignoredUsers} are programs, by their names or the starts of those followed by {@code *}. */
    public TouchRecorder(
            WatchedCluster cluster,
            Installation installation,
            InetSocketAddress address,
            List<String> ignoredUsers,
            @Nullable Supplier<String> auditToken,
            InstantSource clock) {
        this.cluster = cluster;
        this.ignoredUsers = ignoredUsers;
        this.clock = clock;
        api = new ApiTransport(cluster.client(), TIMEOUT);
        certificate = new WebhookCertificate(api, installation, clock);
        registration = new WebhookRegistration(api, installation);
        webhook = new WebhookServer(
                address,
                certificate.tls(),
                this::path,
                this::hear,
                auditToken == null ? null : new WebhookServer.Audit(auditToken, this::audited));
        thread = Thread.ofPlatform().daemon().name("touches").start(this::run);
    }

    private String path() {
        return "/touch/" + certificate.secret();
    }

    private void hear(Tree request) {
        if (AdmissionReview.read(request, ignoredUsers) instanceof AdmissionReview review) {
            Touch touch = Touch.of(clock.instant(), review.what());
            for (Rule rule : cluster.rules().in(review.namespace())) {
                if (review.bearsOn(rule, cluster.inventory())) {
                    String path = Rule.path(rule.namespace(), rule.name());
                    unwritten.put(new Note(path, Touch.LAST), touch);
                    if (review.isForward()) {
                        unwritten.put(new Note(path, Touch.LAST_FORWARD), touch);
                    }
                }
            }
        }
    }

    private void audited(Tree object) {
        if (AuditEvent.read(object, ignoredUsers) instanceof AuditEvent event) {
            cluster.rules().in(event.namespace()).stream()
                    .filter(event::isNewsTo)
                    .forEach(rule ->
                            unwritten.put(new Note(rule.path(), Touch.LAST), Touch.of(event.at(), event.what())));
        }
    }

    private void run() {
        try {
            while (true) {
                write();
                certificate.step();
                register();
                Thread.sleep(ROUND);
            }
        } catch (InterruptedException _) {
            // It was closed.
        }
    }

    private void write() {
        unwritten.forEach((note, touch) -> {
            try {
                api.patch(
                        note.path + ApiPaths.AS_EBB,
                        Map.of("metadata", Map.of("annotations", Map.of(note.annotation, touch.text()))));
                unwritten.remove(note, touch);
                noting.over();
            } catch (IOException e) {
                if (e instanceof ApiException refusal && refusal.isNotFound()) {
                    unwritten.remove(note, touch);
                } else {
                    noting.failed(KubeClients.cause(e));
                }
            }
        });
    }

    private void register() {
        Instant now = clock.instant();
        if (cluster.leader().isLeading() && certificate.isReady() && !now.isBefore(registerAt)) {
            try {
                registration.keep(cluster.rules().namespaces(), certificate.authorities(), path(), now);
                registering.over();
            } catch (IOException e) {
                registerAt = now.plus(registering.failed(KubeClients.cause(e)));
            }
        }
    }

    @Override
    public void close() {
        webhook.close();
        thread.interrupt();
        Uninterruptibles.joinUninterruptibly(thread, TIMEOUT);
        write();
    }
}
