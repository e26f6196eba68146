package dev.ebb.controller.map;

import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import dev.ebb.common.Address;
import dev.ebb.inventory.ChangeMarks;
import dev.ebb.v1.Edge;
import dev.ebb.v1.EdgeReport;
import dev.ebb.v1.Peer;
import dev.ebb.v1.Protocol;
import dev.ebb.v1.Via;
import org.jspecify.annotations.Nullable;

/** Who called whom, as far as an agent could say. */
public record Call(
        boolean serverSide,
        End client,
        End server,
        int port,
        Protocol protocol,
        Edge.Class edgeClass,
        @Nullable Via via,
        boolean kubelet) {

    private static final Interner<End> ENDS = Interners.newWeakInterner();

    /** In place of the call of a report that leaves its name out. */
    public static final Call AS_BEFORE = of(EdgeReport.getDefaultInstance());

    public record End(Address address, @Nullable Peer peer, String pod) {
        static End of(EdgeReport.End end) {
            return new End(
                    end.getAddress().isEmpty() ? Address.FOLDED : Address.parse(end.getAddress()),
                    end.hasPeer() ? end.getPeer() : null,
                    end.getPod());
        }

        /** What its name hangs on, as one of the inventory's {@link ChangeMarks}. */
        public int mark() {
            return pod.isEmpty() ? ChangeMarks.of(address) : ChangeMarks.ofPod(pod);
        }
    }

    /** An equal call that shares its ends with others. */
    public Call interned() {
        return new Call(serverSide, ENDS.intern(client), ENDS.intern(server), port, protocol, edgeClass, via, kubelet);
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
                report.getKubelet());
    }
}
