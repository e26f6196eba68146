package dev.ebb.testbed;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A network namespace with {@code lo} and {@code eth0}, and the cgroup in which its processes start. */
public final class Host {
    private static final List<String> SMALL_JVM = List.of(
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-XX:-UsePerfData",
            "-Xms8m",
            "-Xmx128m",
            "-Xlog:disable",
            "-Xlog:all=warning:stderr");

    private final Testbed testbed;
    private final String name;
    private final ProcessPlacement place;
    private final InetAddress ipv4;
    private final InetAddress ipv6;

    Host(Testbed testbed, String name, ProcessPlacement place, InetAddress ipv4, InetAddress ipv6) {
        this.testbed = testbed;
        this.name = name;
        this.place = place;
        this.ipv4 = ipv4;
        this.ipv6 = ipv6;
    }

    public String name() {
        return name;
    }

    public InetAddress ipv4() {
        return ipv4;
    }

    public InetSocketAddress ipv4(int port) {
        return new InetSocketAddress(ipv4, port);
    }

    public InetAddress ipv6() {
        return ipv6;
    }

    public InetSocketAddress ipv6(int port) {
        return new InetSocketAddress(ipv6, port);
    }

    public Path cgroup() {
        return place.cgroup();
    }

    /** The same namespace, for processes in another cgroup below the testbed's: a second container, or a kubelet. */
    public Host inCgroup(String cgroup) {
        return new Host(testbed, name, place.in(testbed.observed(cgroup)), ipv4, ipv6);
    }

    /** The same namespace, for processes that the probe doesn't see. */
    public Host unobserved() {
        return new Host(testbed, name, place.in(testbed.outside()), ipv4, ipv6);
    }

    /** Runs a command to its end, and returns its output with its errors; throws if it fails. */
    public String run(String... command) {
        return LocalPrograms.run(command(command), "", String.join(" ", command));
    }

    /** A command to start on this host. It is killed with the testbed. */
    public ProcessBuilder command(String... command) {
        return place.command(List.of(command));
    }

    /** A small JVM to start on this host, with only the jar or directory of its main class on the class path. */
    public ProcessBuilder java(Class<?> main, String... arguments) {
        var command = new ArrayList<String>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(SMALL_JVM);
        command.addAll(List.of("-cp", origin(main).toString(), main.getName()));
        command.addAll(List.of(arguments));
        return place.command(command);
    }

    /** Starts a process whose sockets the caller scripts. */
    public Actor actor() {
        return Actor.start(this);
    }

    /**
     * Captures on one of this host's interfaces, or on {@code any}.
     *
     * @param arguments further options for tcpdump, then a filter
     */
    public Tcpdump tcpdump(String device, Path file, String... arguments) {
        return new Tcpdump(place.in(testbed.outside()), device, file, List.of(arguments));
    }

    @Override
    public String toString() {
        return name;
    }

    private static Path origin(Class<?> type) {
        try {
            return Path.of(
                    type.getProtectionDomain().getCodeSource().getLocation().toURI());
        } catch (URISyntaxException e) {
            throw new IllegalStateException(e);
        }
    }
}
