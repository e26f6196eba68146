package dev.ebb.kube;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.ebb.kube.json.Tree;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All objects of one kind, as a watch has them. Any thread may read it. Closing it leaves the client open. */
public final class ObjectWatch<T> implements AutoCloseable {
    private final Map<String, T> objects = new ConcurrentHashMap<>();
    private final List<BiConsumer<@Nullable T, @Nullable T>> listeners = new CopyOnWriteArrayList<>();
    private final ListWatch<?> watch;
    private final Thread thread;

    public ObjectWatch(KubernetesClient client, Kind kind, Function<Tree, T> reader) {
        ListWatch.Pace pace = ListWatch.Pace.USUAL;
        var sink = new ListWatch.Sink<Map.Entry<String, T>>() {
            @Override
            public Map.Entry<String, T> read(Tree object) {
                return Map.entry(ObjectReference.to(object).key(), reader.apply(object));
            }

            @Override
            public String key(Map.Entry<String, T> entry) {
                return entry.getKey();
            }

            @Override
            public void put(Map.Entry<String, T> entry) {
                change(entry.getKey(), entry.getValue());
            }

            @Override
            public void remove(String key) {
                change(key, null);
            }
        };
        watch = new ListWatch<>(new ApiTransport(client, pace.answer()), kind, "", sink, pace);
        thread = Thread.ofPlatform().daemon().name("watch-" + kind.plural).start(this::run);
    }

    private void run() {
        try {
            watch.run();
        } catch (InterruptedException _) {
            // It was closed.
        }
    }

    private synchronized void change(String key, @Nullable T after) {
        T before = after == null ? objects.remove(key) : objects.put(key, after);
        listeners.forEach(listener -> listener.accept(before, after));
    }

    /** The listener is given an object before and after each change, and first those that there are. It must not block. */
    public synchronized void tell(BiConsumer<@Nullable T, @Nullable T> listener) {
        listeners.add(listener);
        objects.values().forEach(each -> listener.accept(null, each));
    }

    public Stream<T> stream() {
        return objects.values().stream();
    }

    /** Whether the first listing is in. */
    public boolean isSynced() {
        return watch.isSettled();
    }

    @Override
    public void close() {
        thread.interrupt();
        Uninterruptibles.joinUninterruptibly(thread, ListWatch.Pace.USUAL.retry());
    }
}
