package dev.ebb.controller.naming;

import dev.ebb.common.Address;
import dev.ebb.common.Peers;
import dev.ebb.common.Shared;
import dev.ebb.inventory.ChangeMarks;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.Pod;
import dev.ebb.v1.Edge;
import dev.ebb.v1.EdgeReport;
import dev.ebb.v1.Peer;
import dev.ebb.v1.Protocol;
import dev.ebb.v1.Via;
import org.jspecify.annotations.Nullable;

/**
 * Who called whom, as far as an agent could say.
 *
 * @param clientPort 0, unless the sockets have not shown which side this is
 */
public record Call(
        boolean serverSide,
        End client,
        End server,
        int port,
        Protocol protocol,
        Edge.Class edgeClass,
        @Nullable Via via,
        boolean kubelet,
        int clientPort) {

    /** In place of the call of a report that leaves its name out. */
    public static final Call AS_BEFORE = of(EdgeReport.getDefaultInstance());

    public record End(Address address, @Nullable Peer peer, String pod, String hostname) {
        static End of(EdgeReport.End end) {
            return new End(
                    end.getAddress().isEmpty() ? Address.FOLDED : Address.parse(end.getAddress()),
                    end.hasPeer() ? end.getPeer() : null,
                    end.getPod(),
                    end.getHostname());
        }

        static End at(Address address) {
            return new End(address, null, "", "");
        }

        static End in(Pod pod, Address address) {
            return new End(address, pod.workload(), pod.uid(), "");
        }

        private End shared() {
            return Shared.of(new End(address, peer == null ? null : Shared.of(peer), Shared.of(pod), hostname));
        }

        /** Whether its agent has said whose it is. */
        boolean isNamed() {
            return peer != null || !pod.isEmpty();
        }

        /** What its name hangs on, as one of the inventory's {@link ChangeMarks}. The pods of a file never change. */
        public int mark(Inventory inventory) {
            return pod.isEmpty() || !inventory.isLive() ? ChangeMarks.of(address) : ChangeMarks.ofPod(pod);
        }
    }

    /** An equal call that shares its ends with others. */
    public Call interned() {
        return new Call(
                serverSide,
                client.shared(),
                server.shared(),
                port,
                protocol,
                edgeClass,
                via == null ? null : Shared.of(via),
                kubelet,
                clientPort);
    }

    /** Whether it was served by a pod whose workload its agent could not tell. */
    public boolean lacksServersWorkload() {
        return serverSide && !server.pod.isEmpty() && server.peer == null;
    }

    /** The end on the reporting node. */
    End own() {
        return serverSide ? server : client;
    }

    End far() {
        return serverSide ? client : server;
    }

    /** For a side in doubt, which alone has both ports. */
    int ownPort() {
        return serverSide ? port : clientPort;
    }

    int farPort() {
        return serverSide ? clientPort : port;
    }

    /** The same traffic, with its own end as the client of this port. */
    Call asClientOf(int farPort) {
        // A node that is taken for a caller may be called at a NodePort.
        End called = far().peer instanceof Peer peer && Peers.is(peer, "Node") ? End.at(far().address) : far();
        return new Call(false, own(), called, farPort, protocol, edgeClass, via, false, 0);
    }

    /** The same traffic, with its own end as the server. */
    Call asServer() {
        return new Call(true, far(), own(), ownPort(), protocol, edgeClass, null, kubelet, 0);
    }

    public static Call of(EdgeReport report) {
        return new Call(
                report.getSide() == EdgeReport.Side.SERVER,
                End.of(report.getClient()),
                End.of(report.getServer()),
                report.getPort(),
                report.getProtocol(),
                // A class that a later agent knows and this controller does not is use, like all that is in doubt.
                report.getClass_() == Edge.Class.UNRECOGNIZED ? Edge.Class.USE : report.getClass_(),
                report.hasVia() ? report.getVia() : null,
                report.getKubelet(),
                report.getClientPort());
    }
}
