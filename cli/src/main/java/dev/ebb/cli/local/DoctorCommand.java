package dev.ebb.cli.local;

import dev.ebb.bpf.Doctor;
import dev.ebb.cli.views.Table;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(name = "doctor", description = "Check whether the probe can run on this machine.")
public final class DoctorCommand implements Callable<Integer> {
    @Spec
    private CommandSpec command;

    @Option(names = "--cgroup", paramLabel = "DIR", description = "Also attach to this cgroup, for a moment.")
    private @Nullable Path cgroup;

    @Override
    public Integer call() {
        List<Doctor.Check> checks = Doctor.examine(cgroup);
        Table table = new Table("CHECK", "RESULT", "DETAIL");
        checks.forEach(check -> table.add(check.name(), check.ok() ? "ok" : "FAILED", check.detail()));
        checks.forEach(check ->
                command.commandLine().getErr().append(check.verifierLog()).flush());
        table.print(command.commandLine().getOut());
        return checks.stream().allMatch(Doctor.Check::ok) ? ExitCode.OK : ExitCode.SOFTWARE;
    }
}
