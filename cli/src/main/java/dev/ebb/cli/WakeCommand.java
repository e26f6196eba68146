package dev.ebb.cli;

import dev.ebb.controller.steering.RuleName;
import dev.ebb.controller.steering.Steering;
import picocli.CommandLine.Command;

@Command(name = "wake", description = "Start a rule's workloads now.")
final class WakeCommand extends RequestCommand {
    @Override
    String steer(Steering steering, RuleName name) {
        return follow(steering.wake(name), name, "wake", "awake");
    }
}
