package dev.ebb.testbed;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * All that one testbed has put on the machine: a cgroup, the processes in it, and network namespaces.
 *
 * <p>Each name starts with {@code ebb-testbed-PID-N}, so the names alone say what to remove and whether its owner
 * lives. Adding and removing exclude each other, so that a shutdown hook misses nothing that was half made.
 */
final class Footprint {
    private static final Path NETNS = Path.of("/var/run/netns");
    private static final Pattern NAME = Pattern.compile("ebb-testbed-(\\d{1,9})-\\d+");
    private static final AtomicInteger made = new AtomicInteger();

    private final Path cgroup;
    private boolean removed;

    private Footprint(Path cgroup) {
        this.cgroup = cgroup;
    }

    static Footprint next(Path mount) {
        String name = "ebb-testbed-" + ProcessHandle.current().pid() + "-" + made.incrementAndGet();
        // A killed predecessor may have had our process id, which hides it from the sweep.
        new Footprint(mount.resolve(name)).remove();
        return new Footprint(mount.resolve(name));
    }

    /** Removes the testbeds whose owners are dead. */
    static void sweep(Path mount) {
        for (String entry :
                Stream.concat(list(mount).stream(), list(NETNS).stream()).toList()) {
            Matcher name = NAME.matcher(entry);
            if (name.lookingAt()
                    && ProcessHandle.of(Long.parseLong(name.group(1))).isEmpty()) {
                new Footprint(mount.resolve(name.group())).remove();
            }
        }
    }

    Path cgroup() {
        return cgroup;
    }

    synchronized Path addCgroup(Path directory) {
        requirePresent();
        try {
            return Files.createDirectories(directory);
        } catch (IOException e) {
            throw new UncheckedIOException("cannot make the cgroup " + directory, e);
        }
    }

    synchronized String addNetns(String suffix) {
        requirePresent();
        String name = netnsPrefix() + suffix;
        LocalPrograms.run(List.of("ip", "netns", "add", name));
        return name;
    }

    synchronized void remove() {
        if (removed) {
            return;
        }
        removed = true;
        try {
            CgroupHierarchy.destroy(cgroup);
        } finally {
            list(NETNS).stream().filter(name -> name.startsWith(netnsPrefix())).forEach(Footprint::removeNetns);
        }
    }

    static void removeNetns(String name) {
        try {
            LocalPrograms.run(List.of("ip", "netns", "delete", name));
        } catch (IllegalStateException e) {
            // Another JVM's sweep may have come first.
            if (Files.exists(NETNS.resolve(name))) {
                throw e;
            }
        }
    }

    static Path netnsFile(String name) {
        return NETNS.resolve(name);
    }

    private String netnsPrefix() {
        return cgroup.getFileName() + "-";
    }

    private void requirePresent() {
        if (removed) {
            throw new IllegalStateException("the testbed is closed");
        }
    }

    private static List<String> list(Path directory) {
        String[] names = directory.toFile().list();
        return names == null ? List.of() : List.of(names);
    }
}
