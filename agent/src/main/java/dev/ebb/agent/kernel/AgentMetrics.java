package dev.ebb.agent.kernel;

import dev.ebb.agent.Agent;
import dev.ebb.daemon.monitor.Metrics;
import dev.ebb.daemon.monitor.Scrape;

/** What an agent sees of its node, and what it loses. */
public record AgentMetrics(KernelObserver observer) implements Metrics {
    @Override
    public void addTo(Scrape scrape) {
        KernelObserver.Stats kernel = observer.stats();
        Agent.Stats agent = observer.agent().stats();
        scrape.tables(
                new Scrape.Table("kernel", kernel.edges(), kernel.maxEdges()),
                new Scrape.Table("agent", agent.edges(), agent.maxEdges()));
        scrape.counter(
                        "ebb_agent_losses",
                        "Events that lost their address or were not counted, edges evicted, and DNS answers dropped.")
                .add(kernel.folded(), "reason", "folded")
                .add(kernel.lost(), "reason", "lost")
                .add(agent.evicted(), "reason", "evicted")
                .add(kernel.dnsAnswers(), "reason", "dns_answer");
        scrape.gauge("ebb_agent_covered_seconds", "How long the node has been observed without a gap.")
                .add(Scrape.seconds(agent.covered()));
        scrape.gauge("ebb_agent_pods", "The node's running pods, by whether the agent can see their traffic.")
                .add(agent.pods() - agent.unseenPods(), "state", "seen")
                .add(agent.unseenPods(), "state", "unseen");
    }
}
