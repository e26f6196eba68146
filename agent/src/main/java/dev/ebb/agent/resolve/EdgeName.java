package dev.ebb.agent.resolve;

import dev.ebb.common.Address;
import dev.ebb.inventory.Pod;
import dev.ebb.v1.Edge;
import dev.ebb.v1.EdgeReport;
import dev.ebb.v1.Peer;
import dev.ebb.v1.Protocol;
import dev.ebb.v1.Via;
import org.jspecify.annotations.Nullable;

/**
 * A flow with the names that the agent can give it. Flows with the same name are reported as one edge.
 *
 * @param hostname the server's, as its client knew it; or empty
 * @param ownerless whether its socket is neither a pod's nor the node's
 */
public record EdgeName(
        EdgeReport.Side side,
        End client,
        End server,
        int port,
        Protocol protocol,
        Edge.Class edgeClass,
        @Nullable Via via,
        boolean kubelet,
        int clientPort,
        String hostname,
        boolean ownerless) {

    /** {@code peer} is null if naming is left to the controller, and {@code pod} is empty if no pod is known. */
    public record End(Address address, @Nullable Peer peer, String pod) {
        static End unnamed(Address address) {
            return new End(address, null, "");
        }

        static End of(Address address, Pod pod) {
            return new End(address, pod.workload(), pod.uid());
        }

        private End anyPod() {
            return peer == null ? this : new End(Address.FOLDED, peer, "");
        }

        End at(Address other) {
            return new End(other, peer, pod);
        }

        EdgeReport.End.Builder report() {
            EdgeReport.End.Builder end = EdgeReport.End.newBuilder()
                    .setAddress(address.equals(Address.FOLDED) ? "" : address.toString())
                    .setPod(pod);
            return peer == null ? end : end.setPeer(peer);
        }
    }

    /** Equal for all names of the same edge in the map, whichever pods are at its ends. */
    public EdgeName betweenPeers() {
        return new EdgeName(
                side,
                client.anyPod(),
                server.anyPod(),
                port,
                protocol,
                edgeClass,
                via,
                kubelet,
                clientPort,
                hostname,
                ownerless);
    }

    EdgeName withHostname(String name) {
        return name.isEmpty()
                ? this
                : new EdgeName(
                        side, client, server, port, protocol, edgeClass, via, kubelet, clientPort, name, ownerless);
    }

    public EdgeReport.Builder report() {
        EdgeReport.Builder report = EdgeReport.newBuilder()
                .setSide(side)
                .setClient(client.report())
                .setServer(server.report().setHostname(hostname))
                .setPort(port)
                .setProtocol(protocol)
                .setClass_(edgeClass)
                .setKubelet(kubelet)
                .setClientPort(clientPort);
        return via == null ? report : report.setVia(via);
    }
}
