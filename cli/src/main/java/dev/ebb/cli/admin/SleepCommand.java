package dev.ebb.cli.admin;

import dev.ebb.api.rule.RuleName;
import dev.ebb.operator.admin.RuleAdmin;
import picocli.CommandLine.Command;

@Command(
        name = "sleep",
        description =
                "Stop a rule's workloads now, without waiting for its idle timer. Once they sleep, a keep-awake has ended.")
public final class SleepCommand extends RequestCommand {
    @Override
    String steer(RuleAdmin admin, RuleName name) {
        return follow(admin.sleep(name), name, "sleep", "asleep");
    }
}
