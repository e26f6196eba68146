package dev.ebb.cli;

import dev.ebb.agent.Agent;
import dev.ebb.bpf.Probe;
import dev.ebb.cli.options.EarlyProbe;
import dev.ebb.common.SteadyClock;
import dev.ebb.inventory.Inventory;
import org.slf4j.LoggerFactory;

/**
 * Loads the classes that an agent needs before it observes, for {@code dist/assemble} to archive. A build can't attach
 * a probe, so this only does as an agent would.
 */
final class AgentRehearsal {
    private AgentRehearsal() {}

    static void main() {
        EarlyProbe.attach(new String[0]);
        Ebb.commandLine("agent").parseArgs("agent", "--controller=127.0.0.1:7447", "--node=node");
        LoggerFactory.getLogger(AgentRehearsal.class).debug("rehearsing");
        Probe.rehearse();
        Agent agent = new Agent("node", Inventory.live(), new SteadyClock(), 1);
        var _ = agent.feed().next().toByteArray();
    }
}
