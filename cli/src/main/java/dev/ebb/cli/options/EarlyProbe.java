package dev.ebb.cli.options;

import dev.ebb.bpf.CgroupRoot;
import dev.ebb.bpf.Probe;
import dev.ebb.bpf.ProbeFailure;
import java.nio.file.Files;
import org.jspecify.annotations.Nullable;

/** In the DaemonSet's pod, attaches the probe before the options are parsed, as parsing takes as long as attaching. */
public final class EarlyProbe {
    private static @Nullable Probe attached;

    private EarlyProbe() {}

    /** Does nothing unless the call is the chart's, in which no option bears on the probe. */
    public static void attach(String[] arguments) {
        boolean usual = arguments.length > 1
                && arguments[0].equals("agent")
                && System.getenv("EBB_NODE") != null
                && System.getenv("EBB_CGROUP") == null
                && System.getenv("EBB_MAX_EDGES") == null
                && System.getenv("EBB_DNS_NAMES") == null
                && Files.isDirectory(CgroupRoot.HOST_MOUNT);
        for (int i = 1; i < arguments.length; i++) {
            usual &= arguments[i].startsWith("--controller=") || arguments[i].startsWith("--token-file=");
        }
        if (usual) {
            try {
                attached = Probe.attach(CgroupRoot.find(), Probe.Settings.DEFAULT);
                System.err.println("observing");
            } catch (ProbeFailure _) {
                // The command will meet it again, and tell of it.
            }
        }
    }

    public static @Nullable Probe attached() {
        return attached;
    }
}
