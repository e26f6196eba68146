package dev.ebb.kube;

import dev.ebb.kube.json.Tree;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lists the objects of one kind, then follows their changes, until its thread is interrupted. Of the objects it keeps
 * only their keys, by which a later listing tells what was deleted meanwhile.
 */
public final class ListWatch<T> {
    private static final Logger log = LoggerFactory.getLogger(ListWatch.class);

    /** Lets the server answer from its cache, so that a thousand agents starting don't each scan etcd. */
    private static final String ANY_VERSION = "0";

    /** A consistent read. After a listing, a cache that lags could undo what the sink has been told. */
    private static final String LATEST_VERSION = "";

    /** {@link #put} and {@link #remove} may throw an {@link UncheckedIOException} to be told again later. */
    public interface Sink<T> {
        /** Cuts an object down to what is kept of it. One that is malformed throws an {@link IllegalArgumentException}. */
        T read(Tree object);

        String key(T entry);

        void put(T entry);

        void remove(String key);
    }

    /**
     * How long things may take.
     *
     * @param watch the server is told to end each watch after this to half as much again, so a longer silence is a
     *     dead connection
     * @param answer how long the server may take to answer
     * @param retry the longest wait after a failure
     * @param absent how often to look for a kind that the cluster does not serve
     */
    public record Pace(Duration watch, Duration answer, Duration retry, Duration absent) {
        public static final Pace USUAL = new Pace(
                Duration.ofSeconds(60), Duration.ofSeconds(40), Duration.ofSeconds(10), Duration.ofSeconds(30));
    }

    private final ApiTransport api;
    private final Kind kind;
    private final String selector;
    private final Sink<T> sink;

    private final Pace pace;
    private final Outage outage;
    private final CountDownLatch settled = new CountDownLatch(1);
    private final Set<String> keys = new HashSet<>();
    private String apiVersion;
    private String version = ANY_VERSION;
    private String fallbackVersion = ANY_VERSION;
    private boolean listed;

    /** {@code selector} is a query parameter, or empty. */
    public ListWatch(ApiTransport api, Kind kind, String selector, Sink<T> sink, Pace pace) {
        this.api = api;
        this.kind = kind;
        this.selector = selector.isEmpty() ? "" : selector + "&";
        this.sink = sink;

        this.pace = pace;
        this.outage = new Outage(log, "watch " + kind.plural, pace.retry());
        this.apiVersion = kind.apiVersion();
    }

    /** Waits for the first listing, or for the server to deny a kind that Ebb can do without. */
    public void awaitSettled() throws InterruptedException {
        settled.await();
    }

    boolean isSettled() {
        return settled.getCount() == 0;
    }

    public void run() throws InterruptedException {
        while (!Thread.interrupted()) {
            try {
                step();
            } catch (IOException | RuntimeException e) {
                if (!Thread.currentThread().isInterrupted()) {
                    Thread.sleep(failed(e instanceof UncheckedIOException unchecked ? unchecked.getCause() : e));
                }
            }
        }
    }

    private void step() throws IOException, InterruptedException {
        if (listed) {
            watch();
        } else if (isServed()) {
            list();
        } else {
            replace(List.of());
            outage.over();
            Thread.sleep(pace.absent());
        }
    }

    private Duration failed(@Nullable Exception failure) {
        if (failure instanceof ApiException refusal && !refusal.isPassing()) {
            // A version that the server refuses in a listing too is from before a restore of etcd.
            version = listed ? version : fallbackVersion;
            listed = false;
            if (refusal.isExpired()) {
                return Outage.jittered(Duration.ofSeconds(1));
            }
            if (!kind.isEssential() && (refusal.isForbidden() || refusal.isNotFound() || kind.isCustom())) {
                settled.countDown();
            }
        }
        Duration wait = outage.failed(failure == null ? "" : KubeClients.cause(failure));
        return failure instanceof ApiException refusal ? wait.plus(refusal.retryAfter()) : wait;
    }

    private boolean isServed() throws IOException {
        if (!kind.isCustom()) {
            return true;
        }
        try {
            for (Tree served : api.get("/apis/" + kind.group).each("versions").toList()) {
                apiVersion = served.text("groupVersion");
                if (Kind.resource(api.get(ApiPaths.root(apiVersion)), kind.title)
                        .isPresent()) {
                    return true;
                }
            }
        } catch (ApiException e) {
            if (!e.isNotFound()) {
                throw e;
            }
        }
        return false;
    }

    private String path() {
        return ApiPaths.root(apiVersion) + "/" + kind.plural + "?" + selector + "resourceVersion="
                + ApiPaths.escape(version);
    }

    private void list() throws IOException {
        List<T> entries = new ArrayList<>();
        String accept = kind.isWatchedByMetadata() ? ApiTransport.METADATA_LIST : ApiTransport.WHOLE;
        String listedAt = api.list(path(), accept, item -> {
            if (read(item) instanceof T entry) {
                entries.add(entry);
            }
        });
        if (listedAt.isEmpty()) {
            throw new IOException("the answer is not a Kubernetes list");
        }
        fallbackVersion = LATEST_VERSION;
        replace(entries);
        version = listedAt;
        listed = true;
    }

    private void replace(List<T> entries) {
        Set<String> gone = new HashSet<>(keys);
        for (T entry : entries) {
            put(entry);
            gone.remove(sink.key(entry));
        }
        gone.forEach(this::remove);
        settled.countDown();
    }

    private void watch() throws IOException, InterruptedException {
        long least = pace.watch().toSeconds();
        long seconds = ThreadLocalRandom.current().nextLong(least, least + least / 2 + 1);
        String path = path() + "&watch=true&allowWatchBookmarks=true&timeoutSeconds=" + seconds;
        long start = System.nanoTime();
        api.stream(
                path,
                kind.isWatchedByMetadata() ? ApiTransport.METADATA : ApiTransport.WHOLE,
                Duration.ofSeconds(seconds),
                parser -> {
                    while (parser.nextToken() != null) {
                        event(Tree.read(parser));
                    }
                    return version;
                });
        outage.over();
        // A server that is shutting down ends each watch at once.
        Thread.sleep(Duration.ofSeconds(1).minusNanos(System.nanoTime() - start));
    }

    private void event(Tree event) {
        String type = event.text("type");
        Tree object = event.at("object");
        if (type.equals("ERROR")) {
            throw new UncheckedIOException(new ApiException(object.port("code"), object.text("message")));
        }
        if (!type.equals("BOOKMARK") && read(object) instanceof T entry) {
            // The last state of a deleted pod may be the first to say when it ended.
            put(entry);
            if (type.equals("DELETED")) {
                remove(sink.key(entry));
            }
        }
        version = object.at("metadata", "resourceVersion").or(version);
        outage.over();
    }

    private @Nullable T read(Tree object) {
        try {
            return sink.read(object.typed(apiVersion, kind.title));
        } catch (IllegalArgumentException e) {
            ObjectReference bad = ObjectReference.to(object);
            log.warn("Skipped the {} {}/{}: {}", kind.title, bad.namespace(), bad.name(), KubeClients.cause(e));
            remove(bad.key());
            return null;
        }
    }

    private void put(T entry) {
        sink.put(entry);
        keys.add(sink.key(entry));
    }

    private void remove(String key) {
        if (keys.remove(key)) {
            sink.remove(key);
        }
    }
}
