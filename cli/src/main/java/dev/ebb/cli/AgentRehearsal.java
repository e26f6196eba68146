package dev.ebb.cli;

import dev.ebb.bpf.Probe;
import dev.ebb.cli.options.EarlyProbe;

/**
 * Loads the classes that an agent needs before it observes, for {@code dist/assemble} to archive. A build can't attach
 * a probe, so this only does as an agent would.
 */
final class AgentRehearsal {
    private AgentRehearsal() {}

    static void main() {
        EarlyProbe.attach(new String[0]);
        Probe.rehearse();
    }
}
