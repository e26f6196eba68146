package dev.ebb.bpf;

import dev.ebb.bpf.Watched.Totals;
import dev.ebb.testbed.Actor;
import dev.ebb.testbed.Host;
import dev.ebb.testbed.Testbed;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A client's host and a server's, with a process on each. */
abstract class OnTwoHosts {
    Testbed testbed;
    Host clientHost;
    Host serverHost;
    Actor client;
    Actor server;

    @BeforeEach
    void makeHosts() {
        testbed = Testbed.create();
        clientHost = testbed.host("client");
        serverHost = testbed.host("server");
        client = clientHost.actor();
        server = serverHost.actor();
    }

    @AfterEach
    void removeHosts() {
        testbed.close();
    }

    Map<String, Totals> bothSides(String protocol, int port, Totals totals) {
        return Watched.bothSides(protocol, clientHost.ipv4(), serverHost.ipv4(), port, totals);
    }

    static long cgroupOf(Host host) {
        try {
            return (Long) Files.getAttribute(host.cgroup(), "unix:ino");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** One of a host's TCP counters, such as {@code TcpRetransSegs}. */
    static long counter(Host host, String name) {
        return Long.parseLong(host.run("nstat", "-asz", name).replaceAll("(?s).*" + name + "\\s+(\\d+).*", "$1"));
    }
}
