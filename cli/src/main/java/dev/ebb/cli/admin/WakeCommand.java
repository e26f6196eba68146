package dev.ebb.cli.admin;

import dev.ebb.api.rule.RuleName;
import dev.ebb.operator.admin.RuleAdmin;
import picocli.CommandLine.Command;

@Command(name = "wake", description = "Start a rule's workloads now.")
public final class WakeCommand extends RequestCommand {
    @Override
    String steer(RuleAdmin admin, RuleName name) {
        return follow(admin.wake(name), name, "wake", "awake");
    }
}
