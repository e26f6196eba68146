package dev.ebb.agent;

import dev.ebb.common.Peers;
import dev.ebb.common.ProtoJson;
import dev.ebb.v1.EdgeReport;
import dev.ebb.v1.ReportRequest;
import java.io.PrintWriter;

/** Prints an agent's reports as JSON lines, for when there is no controller to name what the agent can't. */
public final class EventPrinter {
    private final Agent agent;
    private final Agent.Feed feed;
    private final PrintWriter out;

    public EventPrinter(Agent agent, PrintWriter out) {
        this.agent = agent;
        this.feed = agent.feed();
        this.out = out;
    }

    public void step() {
        feed.drain(this::print);
        agent.expire(agent.revision());
    }

    private void print(ReportRequest report) {
        ReportRequest.Builder named = report.toBuilder();
        for (EdgeReport.Builder edge : named.getEdgesBuilderList()) {
            name(edge.getClientBuilder());
            name(edge.getServerBuilder());
        }
        out.println(ProtoJson.line(named.build()));
        out.flush();
    }

    private static void name(EdgeReport.End.Builder end) {
        if (!end.hasPeer()) {
            end.setPeer(
                    end.getAddress().isEmpty()
                            ? Peers.FOLDED
                            : end.getHostname().isEmpty()
                                    ? Peers.address(end.getAddress())
                                    : Peers.hostname(end.getHostname()));
        }
    }
}
