package dev.ebb.controller.touch;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.ebb.controller.kube.Paths;
import dev.ebb.controller.rules.Operator;
import dev.ebb.controller.rules.Rule;
import dev.ebb.controller.rules.Touch;
import dev.ebb.controller.trust.WebhookCertificate;
import dev.ebb.inventory.kube.Api;
import dev.ebb.inventory.kube.Installation;
import dev.ebb.inventory.kube.Kube;
import dev.ebb.inventory.kube.Outage;
import dev.ebb.inventory.kube.Refusal;
import dev.ebb.inventory.kube.Tree;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the webhook. The API server may call any replica, so each writes what it hears into an annotation of the rule,
 * where the one that acts finds it.
 */
public final class Touches implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Touches.class);
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    /** Each rule is written at most once in this time. */
    private static final Duration ROUND = Duration.ofMillis(500);

    private record Note(String path, String annotation) {}

    private final Api api;
    private final Operator.Cluster cluster;
    private final List<String> ignoredUsers;
    private final InstantSource clock;
    private final WebhookCertificate certificate;
    private final Registration registration;
    private final Webhook webhook;
    private final Map<Note, Touch> unwritten = new ConcurrentHashMap<>();
    private final Outage noting = new Outage(LOG, "note a person's use on a rule", ROUND);
    private final Outage registering = new Outage(LOG, "register the webhook", PATIENCE);
    private final Thread thread;
    private Instant registerAt = Instant.MIN;

    /** {@code ignoredUsers} are programs, by their names or the starts of those followed by {@code *}. */
    public Touches(
            Operator.Cluster cluster,
            Installation installation,
            InetSocketAddress address,
            List<String> ignoredUsers,
            InstantSource clock) {
        this.cluster = cluster;
        this.ignoredUsers = ignoredUsers;
        this.clock = clock;
        api = new Api(cluster.client(), PATIENCE);
        certificate = new WebhookCertificate(api, installation, clock);
        registration = new Registration(api, installation);
        webhook = new Webhook(address, certificate.tls(), this::path, this::hear);
        thread = Thread.ofPlatform().daemon().name("touches").start(this::run);
    }

    private String path() {
        return "/touch/" + certificate.secret();
    }

    private void hear(Tree request) {
        if (Review.read(request, ignoredUsers) instanceof Review review) {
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
                        note.path + Paths.AS_EBB,
                        Map.of("metadata", Map.of("annotations", Map.of(note.annotation, touch.text()))));
                unwritten.remove(note, touch);
                noting.over();
            } catch (IOException e) {
                if (e instanceof Refusal refusal && refusal.isNotFound()) {
                    unwritten.remove(note, touch);
                } else {
                    noting.failed(Kube.cause(e));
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
                registerAt = now.plus(registering.failed(Kube.cause(e)));
            }
        }
    }

    @Override
    public void close() {
        webhook.close();
        thread.interrupt();
        Uninterruptibles.joinUninterruptibly(thread, PATIENCE);
        write();
    }
}
