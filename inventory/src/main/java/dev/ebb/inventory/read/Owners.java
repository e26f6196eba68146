package dev.ebb.inventory.read;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.ebb.kube.ApiException;
import dev.ebb.kube.ApiPaths;
import dev.ebb.kube.ApiTransport;
import dev.ebb.kube.Kind;
import dev.ebb.kube.KubeClients;
import dev.ebb.kube.ObjectReference;
import dev.ebb.kube.json.Tree;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Who owns an owner: known from a watch, or else asked for and remembered. */
public final class Owners {
    private static final Logger log = LoggerFactory.getLogger(Owners.class);
    private static final Duration FRESH = Duration.ofMinutes(10);
    private static final int MAX_REMEMBERED = 4096;

    // Anyone who can make a pod chooses the text of its owner reference.
    private static final Pattern API_VERSION = Pattern.compile("([a-z0-9][a-z0-9.-]*/)?[a-z0-9][a-z0-9-]*");
    private static final Pattern NOT_A_NAME = Pattern.compile("\\.{0,2}|.*[/%].*", Pattern.DOTALL);

    private record Answer(@Nullable ObjectReference owner, Instant time) {}

    private final ApiTransport api;
    private final InstantSource clock;
    private final Map<String, InventoryEntry> watched = new ConcurrentHashMap<>();
    private final Cache<ObjectReference, Answer> answers =
            CacheBuilder.newBuilder().maximumSize(MAX_REMEMBERED).build();
    private final Cache<String, Tree> resources =
            CacheBuilder.newBuilder().maximumSize(64).expireAfterWrite(FRESH).build();
    private volatile boolean warned;

    Owners(ApiTransport api, InstantSource clock) {
        this.api = api;
        this.clock = clock;
    }

    void note(InventoryEntry entry) {
        watched.put(entry.key(), entry);
    }

    /** The pods of a deleted owner outlive it, and must keep their workload. */
    void noteGone(String key) {
        if (watched.get(key) instanceof InventoryEntry entry) {
            answers.put(entry.self(), new Answer(entry.owner(), clock.instant()));
            watched.remove(key);
        }
    }

    /** Null if it has none or can't be read. Throws an {@link UncheckedIOException} if it is worth asking again. */
    @Nullable
    ObjectReference of(ObjectReference object) {
        // A UID alone would let a pod claim an owner in another namespace.
        if (watched.get(object.key()) instanceof InventoryEntry entry
                && entry.self().equals(object)) {
            return entry.owner();
        }
        Answer known = answers.getIfPresent(object);
        if (known != null && clock.instant().isBefore(known.time.plus(FRESH))) {
            return known.owner;
        }
        Tree found = read(object);
        ObjectReference owner = found.text("metadata", "uid").equals(object.uid())
                ? ObjectReference.toOwnerOf(found, object.namespace())
                : known == null ? null : known.owner;
        answers.put(object, new Answer(owner, clock.instant()));
        return owner;
    }

    private Tree read(ObjectReference object) {
        if (!API_VERSION.matcher(object.apiVersion()).matches()
                || NOT_A_NAME.matcher(object.name()).matches()) {
            return Tree.ABSENT;
        }
        boolean builtIn = Kind.of(object) != null;
        try {
            return path(object) instanceof String path ? api.get(path, ApiTransport.METADATA) : Tree.ABSENT;
        } catch (ApiException e) {
            // A custom kind with a broken webhook must not hold up every other pod.
            if (e.isPassing() || (builtIn && !e.isForbidden() && !e.isNotFound())) {
                throw new UncheckedIOException(e);
            }
            if (builtIn && e.isForbidden() && !warned) {
                warned = true;
                log.warn("Workloads may get the wrong names until Ebb's role is mended: {}", KubeClients.cause(e));
            }
            return Tree.ABSENT;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private @Nullable String path(ObjectReference object) throws IOException {
        String root = ApiPaths.root(object.apiVersion());
        String namespace = "/namespaces/" + ApiPaths.escape(object.namespace());
        String name = "/" + ApiPaths.escape(object.name());
        if (Kind.of(object) instanceof Kind kind) {
            return root + namespace + "/" + kind.plural + name;
        }
        Tree served = resources.getIfPresent(root);
        if (served == null || Kind.resource(served, object.kind()).isEmpty()) {
            served = api.get(root);
            resources.put(root, served);
        }
        return Kind.resource(served, object.kind())
                .map(each -> root + (each.is("namespaced") ? namespace : "") + "/" + each.text("name") + name)
                .orElse(null);
    }
}
