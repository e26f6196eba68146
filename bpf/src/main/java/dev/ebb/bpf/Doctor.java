package dev.ebb.bpf;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Checks, one by one, all that the probe needs of a machine. */
public final class Doctor {
    /** {@code detail} is what was found or, for a failure, the cause and the cure. */
    public record Check(String name, boolean ok, String detail, String verifierLog) {}

    private Doctor() {}

    /** Loads the probe, and attaches it for a moment only if a cgroup is named. */
    public static List<Check> examine(@Nullable Path cgroup) {
        Machine machine = Machine.current();
        List<Check> checks = new ArrayList<>();
        checks.add(check("kernel", () -> {
            machine.requireLinux();
            return "Linux " + machine.release()
                    + (machine.kernelIsOld() ? ", older than the 5.10 that Ebb supports" : "");
        }));
        if (!checks.getFirst().ok()) {
            return checks;
        }
        checks.add(check("capabilities", () -> {
            machine.requireCapabilities();
            return "CAP_BPF, CAP_PERFMON, CAP_NET_ADMIN";
        }));
        checks.add(check("cgroup v2", () -> {
            Path directory = cgroup == null ? CgroupRoot.find() : cgroup;
            CgroupRoot.require(directory);
            return directory.toString();
        }));
        checks.add(check("libbpf", Libbpf::load));
        if (checks.stream().allMatch(Check::ok)) {
            checks.add(check("probe", () -> {
                var settings = new Probe.Settings(Probe.DEFAULT_MAX_EDGES, true); // so that the verifier sees all of it
                (cgroup == null ? Probe.load(machine, settings, 0) : Probe.attach(cgroup, settings)).close();
                return cgroup == null ? "loads; pass --cgroup to try attaching it too" : "loads and attaches";
            }));
        }
        return checks;
    }

    private static Check check(String name, Supplier<String> finding) {
        try {
            return new Check(name, true, finding.get(), "");
        } catch (ProbeFailure e) {
            return new Check(name, false, String.valueOf(e.getMessage()), e.verifierLog());
        }
    }
}
