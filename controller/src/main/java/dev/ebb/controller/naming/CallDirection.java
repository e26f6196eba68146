package dev.ebb.controller.naming;

import dev.ebb.common.Address;
import dev.ebb.controller.naming.ReportedEndpoints.Caller;
import dev.ebb.controller.naming.ReportedEndpoints.Claim;
import dev.ebb.controller.naming.ReportedEndpoints.Doubt;
import dev.ebb.controller.naming.ReportedEndpoints.Listener;
import dev.ebb.controller.naming.ReportedEndpoints.NatRoute;
import dev.ebb.controller.naming.ReportedEndpoints.TranslatedServer;
import dev.ebb.controller.naming.ReportedEndpoints.UdpPair;
import dev.ebb.inventory.Inventory;
import dev.ebb.v1.Protocol;
import java.time.Instant;

/**
 * Settles who is the client where one end's sockets could not tell, as on a connection that is older than the agent. The other end decides if it has evidence, and then what the cluster declares.
 */
public record CallDirection(Inventory inventory, ReportedEndpoints endpoints) {
    /** Not even a client that asks for a privileged port, as NFS's does, is given a lower one. */
    private static final int FIRST_CLIENT_PORT = 512;

    public Call settle(String node, Call call, Instant time) {
        if (call.clientPort() == 0) {
            return call;
        }
        Address own = call.own().address();
        Address far = call.far().address();
        Protocol protocol = call.protocol();
        if (isServedThere(node, call, time)) {
            return call.asClientOf(call.farPort());
        }
        if (inventory.serves(own, call.ownPort(), protocol, time)) {
            return call.asServer();
        }
        if (call.via() != null || inventory.serves(far, call.farPort(), protocol, time)) {
            return call.asClientOf(call.farPort());
        }
        if (!call.serverSide() && endpoints.find(new UdpPair(own, far), far, node, time) instanceof Claim asked) {
            return call.asClientOf(asked.port()); // an answer from another address and port than the one that was asked
        }
        if (call.farPort() < call.ownPort()
                && endpoints.has(new Doubt(far, call.farPort(), call.ownPort(), protocol))) {
            return call.asClientOf(call.farPort()); // of two ends in doubt, the lower port serves
        }
        if (far.isLoopback()
                || !call.far().pod().isEmpty()
                || inventory.podAt(far, time) != null
                || endpoints.has(new Caller(far))) {
            return call.asServer(); // that end is observed, and has shown no listener
        }
        // With nothing but this end: a TCP socket has no listener here, and a UDP socket may well serve.
        boolean isClient =
                call.ownPort() >= FIRST_CLIENT_PORT && (protocol == Protocol.TCP || call.farPort() < FIRST_CLIENT_PORT);
        return isClient ? call.asClientOf(call.farPort()) : call.asServer();
    }

    /** Whether a server has reported this traffic, at the far address or through NAT. */
    private boolean isServedThere(String node, Call call, Instant time) {
        Address far = call.far().address();
        return endpoints.find(new Listener(far, call.farPort(), call.protocol()), far, node, time) != null
                || endpoints.onNode(new TranslatedServer(far, call.farPort(), call.protocol()), node, time) != null
                || endpoints.has(new NatRoute(call.own().address(), far, call.farPort(), call.protocol()));
    }
}
