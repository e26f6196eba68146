package dev.ebb.agent.uplink;

import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.security.Security;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The addresses behind the controllers' names, looked up on a thread of its own, as DNS can hang. */
final class ControllerAddresses implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ControllerAddresses.class);
    private static final int EVERY_SECONDS = 3;

    private final Map<InetSocketAddress, List<InetSocketAddress>> found = new ConcurrentHashMap<>();
    private final Map<InetSocketAddress, String> failures = new ConcurrentHashMap<>();
    private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().name("ebb-dns").daemon().factory());

    ControllerAddresses(List<InetSocketAddress> names) {
        // The JDK would otherwise keep an answer for 30 s, and a failure for 10.
        Security.setProperty("networkaddress.cache.ttl", "1");
        Security.setProperty("networkaddress.cache.negative.ttl", "1");
        var _ = thread.scheduleWithFixedDelay(() -> names.forEach(this::lookUp), 0, EVERY_SECONDS, TimeUnit.SECONDS);
    }

    private void lookUp(InetSocketAddress name) {
        try {
            InetAddress[] all = InetAddress.getAllByName(name.getHostString());
            // One family is enough: a dual-stack replica has an address in each.
            boolean v4 = all[0] instanceof Inet4Address;
            found.put(
                    name,
                    Arrays.stream(all)
                            .filter(address -> (address instanceof Inet4Address) == v4)
                            .map(address -> new InetSocketAddress(address, name.getPort()))
                            .toList());
            failures.remove(name);
        } catch (UnknownHostException e) {
            String failure = "the controller's name " + name.getHostString() + " has no address: check --controller";
            if (failures.put(name, failure) == null) {
                LOG.warn(failure);
            }
        }
    }

    /** As last found: a failed look-up takes none away. */
    Set<InetSocketAddress> addresses() {
        return found.values().stream().flatMap(List::stream).collect(Collectors.toSet());
    }

    @Nullable
    String failure() {
        return failures.values().stream().findFirst().orElse(null);
    }

    @Override
    public void close() {
        thread.shutdownNow();
    }
}
