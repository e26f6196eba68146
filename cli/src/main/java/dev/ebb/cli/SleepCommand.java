package dev.ebb.cli;

import dev.ebb.controller.steering.RuleName;
import dev.ebb.controller.steering.Steering;
import picocli.CommandLine.Command;

@Command(
        name = "sleep",
        description =
                "Stop a rule's workloads now, without waiting for its idle timer. Once they sleep, a keep-awake has ended.")
final class SleepCommand extends RequestCommand {
    @Override
    String steer(Steering steering, RuleName name) {
        return follow(steering.sleep(name), name, "sleep", "asleep");
    }
}
