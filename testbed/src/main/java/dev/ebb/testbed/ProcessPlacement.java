package dev.ebb.testbed;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Where a process runs: a network namespace and a cgroup. It keeps the machine's files. */
record ProcessPlacement(Footprint footprint, String netns, Path cgroup) {
    private static final String JOIN_CGROUP = "echo $$ >\"$0/cgroup.procs\" && exec \"$@\"";

    ProcessPlacement in(Path other) {
        return new ProcessPlacement(footprint, netns, footprint.addCgroup(other));
    }

    /** Each step execs the next, so the process that Java holds is the command itself. */
    ProcessBuilder command(List<String> words) {
        var command = new ArrayList<>(List.of("sh", "-c", JOIN_CGROUP, cgroup.toString()));
        command.addAll(List.of("nsenter", "--net=" + Footprint.netnsFile(netns), "--"));
        command.addAll(words);
        return LocalPrograms.command(command);
    }

    void ip(String... lines) {
        LocalPrograms.run(
                command(List.of("ip", "-batch", "-")), String.join("\n", lines) + "\n", "ip " + List.of(lines));
    }
}
