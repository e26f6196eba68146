package dev.ebb.waker;

import dev.ebb.waker.io.SelectorLoop;
import dev.ebb.waker.plan.Escaping;
import dev.ebb.waker.plan.Route;
import dev.ebb.waker.plan.RoutePlan;
import dev.ebb.waker.port.Port;
import dev.ebb.waker.port.PortContext;
import dev.ebb.waker.tcp.TcpPort;
import dev.ebb.waker.udp.UdpPort;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Listens where the plan says, and keeps trying where it can't. */
final class Ports {
    private static final Logger log = LoggerFactory.getLogger(Ports.class);
    private static final int RETRY_MILLIS = 500;

    private final PortContext context;
    private final InetAddress host;
    private final SelectorLoop.Timer retry;
    private final Map<Route.Place, Port> open = new LinkedHashMap<>();
    private final Map<Route.Place, Route> wanted = new LinkedHashMap<>();
    private String conflict = "";
    private String failure = "";

    Ports(PortContext context, InetAddress host) {
        this.context = context;
        this.host = host;
        retry = context.loop().timer(this::listen);
    }

    void catchUp() {
        open.values().forEach(Port::catchUp);
    }

    void replan(RoutePlan plan) {
        wanted.clear();
        conflict = "";
        for (Route route : plan.routes()) {
            if (wanted.putIfAbsent(route.place(), route) != null) {
                conflict = "the plan has " + route.place() + " twice";
            }
        }
        for (var entries = open.entrySet().iterator(); entries.hasNext(); ) {
            var entry = entries.next();
            if (wanted.get(entry.getKey()) instanceof Route route) {
                entry.getValue().replan(route);
            } else {
                entry.getValue().close();
                entries.remove();
            }
        }
        listen();
    }

    private void listen() {
        String first = conflict;
        for (Route route : wanted.values()) {
            try {
                if (!open.containsKey(route.place())) {
                    open.put(route.place(), open(route));
                }
            } catch (IOException e) {
                retry.in(RETRY_MILLIS);
                first = first.isEmpty()
                        ? "can't listen on " + route.place() + ": " + Escaping.line(e.getMessage())
                        : first;
            }
        }
        if (!first.equals(failure)) {
            failure = first;
            context.changed().run();
            if (!failure.isEmpty()) {
                log.warn("{}", failure);
            }
        }
    }

    private Port open(Route route) throws IOException {
        int port = route.place().port();
        if (port < 1 || port > 65_535) {
            throw new IOException("a port is from 1 to 65535");
        }
        InetSocketAddress address = new InetSocketAddress(host, port);
        return route.place().udp() ? new UdpPort(context, address, route) : new TcpPort(context, address, route);
    }

    /** Empty if it listens on all. */
    String failure() {
        return failure;
    }

    List<Integer> probed() {
        List<Integer> probed = new ArrayList<>();
        for (Port port : open.values()) {
            if (port instanceof TcpPort tcp && tcp.wasProbed()) {
                probed.add(tcp.route().place().port());
            }
        }
        return probed;
    }
}
