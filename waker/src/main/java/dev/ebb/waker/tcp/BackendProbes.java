package dev.ebb.waker.tcp;

import com.google.common.net.InetAddresses;
import dev.ebb.v1.WakerPlan;
import dev.ebb.v1.WakerReport;
import dev.ebb.waker.io.SelectorLoop;
import dev.ebb.waker.io.SocketSetup;
import dev.ebb.waker.plan.Route;
import dev.ebb.waker.plan.RoutePlan;
import dev.ebb.waker.port.PortContext;
import java.net.InetSocketAddress;
import java.nio.channels.SocketChannel;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds out which backends take connections, where the plan asks for that. It sends them nothing. */
public final class BackendProbes {
    private static final int EVERY_MILLIS = 200;
    private static final int TIMEOUT_MILLIS = 1000;
    private static final int BUFFER_BYTES = 4 << 10;

    private final class Probe {
        private final InetSocketAddress backend;
        private final WakerPlan.Backend planned;
        private final SelectorLoop.Timer retry = context.loop().timer(this::begin);
        private @Nullable BackendDial dial;
        private boolean accepted;

        Probe(InetSocketAddress backend) {
            this.backend = backend;
            planned = WakerPlan.Backend.newBuilder()
                    .setAddress(InetAddresses.toAddrString(backend.getAddress()))
                    .setPort(backend.getPort())
                    .build();
            retry.in(0);
        }

        private void begin() {
            dial = new BackendDial(context, backend, TIMEOUT_MILLIS, BUFFER_BYTES, this::connected, this::failed);
            dial.begin();
        }

        private void connected(SocketChannel channel) {
            dial = null;
            accepted = true;
            SocketSetup.close(channel);
            context.changed().run();
        }

        private void failed() {
            dial = null;
            retry.in(EVERY_MILLIS);
        }

        void cancel() {
            retry.cancel();
            if (dial != null) {
                dial.cancel();
            }
        }
    }

    private final PortContext context;
    private Map<InetSocketAddress, Probe> probes = new LinkedHashMap<>();

    public BackendProbes(PortContext context) {
        this.context = context;
    }

    public void replan(RoutePlan plan) {
        Map<InetSocketAddress, Probe> before = probes;
        probes = new LinkedHashMap<>();
        for (Route route : plan.routes()) {
            if (route.probe() && !route.place().udp()) {
                for (InetSocketAddress backend : route.backends()) {
                    probes.computeIfAbsent(
                            backend, _ -> before.remove(backend) instanceof Probe old ? old : new Probe(backend));
                }
            }
        }
        before.values().forEach(Probe::cancel);
    }

    public void addTo(WakerReport.Builder report) {
        for (Probe probe : probes.values()) {
            if (probe.accepted) {
                report.addAccepting(probe.planned);
            }
        }
    }
}
