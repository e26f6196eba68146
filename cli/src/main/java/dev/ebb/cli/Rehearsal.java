package dev.ebb.cli;

import dev.ebb.agent.Agent;
import dev.ebb.bpf.Probe;
import dev.ebb.inventory.Inventory;
import dev.ebb.wire.SteadyClock;
import org.slf4j.LoggerFactory;

/**
 * Loads the classes that an agent needs before it observes, for {@code dist/assemble} to archive. A build can't attach
 * a probe, so this only does as an agent would.
 */
final class Rehearsal {
    private Rehearsal() {}

    static void main() {
        EarlyProbe.attach(new String[0]);
        Ebb.commandLine("agent").parseArgs("agent", "--controller=127.0.0.1:7447", "--node=node");
        LoggerFactory.getLogger(Rehearsal.class).debug("rehearsing");
        Probe.rehearse();
        Agent agent = new Agent("node", Inventory.live(), new SteadyClock(), 1);
        var _ = agent.feed().next().toByteArray();
    }
}
