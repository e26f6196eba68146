package dev.ebb.cli.options;

import dev.ebb.agent.kernel.KernelObserver;
import dev.ebb.agent.resolve.LocalPods;
import dev.ebb.bpf.CgroupRoot;
import dev.ebb.bpf.Probe;
import dev.ebb.inventory.Inventory;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** What to observe. */
public final class ProbeOptions {
    private static final int MAX_EDGES = 262_144;

    @Spec(Spec.Target.MIXEE)
    private CommandSpec command;

    @Option(
            names = "--cgroup",
            paramLabel = "DIR",
            description = "Observe this cgroup v2 directory and all below it. Default: the whole machine.")
    private @Nullable Path cgroup;

    @Option(
            names = "--proc",
            paramLabel = "DIR",
            description = "The node's /proc, which shows how long a kubectl exec lasts. Default: /proc.")
    private Path proc = Path.of("/proc");

    @Option(names = "--node", paramLabel = "NAME", description = "This node's name. Required with Kubernetes.")
    private @Nullable String node;

    @Option(
            names = "--max-edges",
            paramLabel = "N",
            description = "The size of the kernel's table; past it, remote addresses are folded. Default: "
                    + Probe.DEFAULT_MAX_EDGES + ".")
    private int maxEdges = Probe.DEFAULT_MAX_EDGES;

    @Mixin
    private DnsNamesOption dnsNames;

    public String node() {
        return node == null ? LocalPods.UNNAMED_NODE : node;
    }

    public KernelObserver attach(Inventory inventory) {
        if (maxEdges < 1 || maxEdges > MAX_EDGES) {
            throw new ParameterException(command.commandLine(), "--max-edges must be from 1 to " + MAX_EDGES);
        }
        if (node == null && inventory.isLive()) {
            throw new ParameterException(
                    command.commandLine(), "names from Kubernetes need --node, this node's name in the cluster");
        }
        if (!node().matches("\\p{Graph}{1,253}")) {
            throw new ParameterException(command.commandLine(), "--node must be 1 to 253 printable characters");
        }
        if (EarlyProbe.attached() instanceof Probe early) {
            return new KernelObserver(early, CgroupRoot.find(), proc, node(), inventory);
        }
        Path observed = cgroup == null ? CgroupRoot.find() : cgroup;
        Probe probe = Probe.attach(observed, new Probe.Settings(maxEdges, dnsNames.isOn()));
        KernelObserver observer = new KernelObserver(probe, observed, proc, node(), inventory);
        command.commandLine().getErr().println("observing");
        return observer;
    }
}
