package dev.ebb.testbed;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * A private network of {@link Host}s on one bridge, with no route out, and a cgroup to attach the probe to.
 *
 * <p>All of it goes on {@link #close} and when the JVM shuts down. What a killed JVM left goes when the next testbed
 * is made. Several can exist at once; each uses 10.77.0.0/24 and fd77::/64.
 */
public final class Testbed implements AutoCloseable {
    private static final String BRIDGE = "br0";
    private static final int FIRST_HOST = 2;
    private static final int LAST_HOST = 254;

    private final Footprint footprint;
    private final Thread shutdownHook;
    private final ProcessPlacement hub;
    private final Map<Integer, ProcessPlacement> plugged = new HashMap<>();

    private Testbed(Footprint footprint) {
        this.footprint = footprint;
        shutdownHook = new Thread(footprint::remove, "testbed-cleanup");
        Runtime.getRuntime().addShutdownHook(shutdownHook);
        try {
            footprint.addCgroup(cgroup());
            hub = new ProcessPlacement(footprint, footprint.addNetns("hub"), footprint.addCgroup(outside()));
            hub.ip("link add " + BRIDGE + " type bridge mcast_snooping 0", "link set " + BRIDGE + " addrgenmode none");
            hub.ip("link set " + BRIDGE + " up");
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    /** Why this machine can't hold a testbed, if it can't, as a phrase that follows "needs". */
    public static Optional<String> missing() {
        if (!System.getProperty("os.name").equals("Linux")) {
            return Optional.of("Linux");
        }
        if (!isRoot()) {
            return Optional.of("root");
        }
        if (CgroupHierarchy.mount().filter(Files::isWritable).isEmpty()) {
            return Optional.of("a writable cgroup v2 mount");
        }
        if (!LocalPrograms.installed("ip") || !LocalPrograms.installed("nsenter")) {
            return Optional.of("ip and nsenter (packages iproute2 and util-linux)");
        }
        return Optional.empty();
    }

    /** Makes an empty testbed. */
    public static Testbed create() {
        missing().ifPresent(what -> {
            throw new IllegalStateException("a testbed needs " + what);
        });
        Path mount = CgroupHierarchy.mount().orElseThrow();
        Footprint.sweep(mount);
        return new Testbed(Footprint.next(mount));
    }

    /** The cgroup that holds every host but the outsiders: attach the probe here. */
    public Path cgroup() {
        return footprint.cgroup().resolve("observed");
    }

    /** Adds a host whose cgroup, below {@link #cgroup}, has the host's name. */
    public Host host(String name) {
        return host(name, name);
    }

    /** Adds a host with the given cgroup below {@link #cgroup}, such as {@code pod<uid>/app}. */
    public Host host(String name, String cgroup) {
        return plugIn(name, observed(cgroup));
    }

    /** Adds a host outside {@link #cgroup}, whose sockets the probe doesn't see. */
    public Host outsider(String name) {
        return plugIn(name, outside());
    }

    /**
     * Removes a host as a pod is removed: its processes, its namespace, and the whole of its cgroup directly below {@link
     * #cgroup}. The next host gets its addresses.
     */
    public synchronized void remove(Host host) {
        int number = Byte.toUnsignedInt(host.ipv4().getAddress()[3]);
        if (!(plugged.get(number) instanceof ProcessPlacement place)
                || !place.cgroup().equals(host.cgroup())
                || !place.cgroup().startsWith(cgroup())) {
            throw new IllegalArgumentException(host + " is not an observed host of this testbed");
        }
        CgroupHierarchy.destroy(
                cgroup().resolve(cgroup().relativize(place.cgroup()).getName(0)));
        hub.ip("link delete port" + number); // a namespace is torn down in the background, and would hold the name
        Footprint.removeNetns(place.netns());
        plugged.remove(number);
    }

    /**
     * The namespace of the bridge itself as a host, which is how a Kubernetes node stands to its pods. Call it once.
     *
     * @param cgroup below {@link #cgroup}
     */
    public Host node(String cgroup) {
        // A bridge with no hardware address of its own takes a new one as hosts are added.
        hub.ip(
                "link set " + BRIDGE + " address 02:00:00:00:00:01",
                "address add 10.77.0.1/24 dev " + BRIDGE,
                "address add fd77::1/64 dev " + BRIDGE + " nodad");
        return new Host(
                this,
                "node",
                hub.in(observed(cgroup)),
                InetAddress.ofLiteral("10.77.0.1"),
                InetAddress.ofLiteral("fd77::1"));
    }

    /**
     * Captures all that crosses the bridge, each packet once.
     *
     * @param arguments further options for tcpdump, then a filter
     */
    public Tcpdump tcpdump(Path file, String... arguments) {
        return new Tcpdump(hub, BRIDGE, file, List.of(arguments));
    }

    /** Kills every process in the testbed, and removes its namespaces and cgroups. */
    @Override
    public void close() {
        footprint.remove();
        outliveShutdown();
    }

    /** Leaves closing to an owner that handles signals itself, and needs the hosts while it winds down. */
    public void outliveShutdown() {
        try {
            Runtime.getRuntime().removeShutdownHook(shutdownHook);
        } catch (IllegalStateException _) {
            // The JVM is shutting down, and the hook has started.
        }
    }

    Path observed(String child) {
        Path path = cgroup().resolve(child).normalize();
        if (!path.startsWith(cgroup())) {
            throw new IllegalArgumentException("cgroup " + child + " lies outside the testbed");
        }
        return path;
    }

    Path outside() {
        return footprint.cgroup().resolve("outside");
    }

    private synchronized Host plugIn(String name, Path cgroup) {
        if (!name.matches("[A-Za-z0-9][A-Za-z0-9_.-]{0,62}")) {
            throw new IllegalArgumentException("not a host name: " + name);
        }
        int number = IntStream.rangeClosed(FIRST_HOST, LAST_HOST)
                .filter(each -> !plugged.containsKey(each))
                .findFirst()
                .orElseThrow(() -> new IllegalStateException(
                        "a testbed holds at most " + (LAST_HOST - FIRST_HOST + 1) + " hosts"));
        String ipv4 = "10.77.0." + number;
        String ipv6 = "fd77::" + number;
        String port = "port" + number;
        var place =
                new ProcessPlacement(footprint, footprint.addNetns(number + "-" + name), footprint.addCgroup(cgroup));
        plugged.put(number, place);
        hub.ip(
                "link add " + port + " type veth peer name eth0 netns " + place.netns(),
                "link set " + port + " addrgenmode none",
                "link set " + port + " master " + BRIDGE + " up");
        place.ip(
                "link set lo up",
                // Neighbours remember the hardware address of this address's last holder.
                "link set eth0 address 02:00:00:00:00:%02x".formatted(number),
                "link set eth0 addrgenmode none",
                "link set eth0 up",
                "address add " + ipv4 + "/24 dev eth0",
                "address add " + ipv6 + "/64 dev eth0 nodad");
        // The kernel notes a carrier up to a second late, and drops packets until then, unless it is asked.
        place.ip("link show eth0");
        hub.ip("link show " + port, "link show " + BRIDGE);
        return new Host(this, name, place, InetAddress.ofLiteral(ipv4), InetAddress.ofLiteral(ipv6));
    }

    private static boolean isRoot() {
        try {
            return Files.getAttribute(Path.of("/proc/self"), "unix:uid").equals(0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
