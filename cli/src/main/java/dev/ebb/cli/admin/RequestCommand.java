package dev.ebb.cli.admin;

import dev.ebb.api.rule.RuleName;
import dev.ebb.operator.admin.RuleRequest;
import java.time.Duration;
import picocli.CommandLine.Option;

/** A command that asks for a sleep or a wake, and waits for it. */
abstract class RequestCommand extends RuleCommand {
    @Option(names = "--timeout", paramLabel = "DURATION", description = "How long to wait for it. Default: 5m.")
    private Duration timeout = Duration.ofMinutes(5);

    @Option(names = "--no-wait", description = "Only ask for it.")
    private boolean noWait;

    final String follow(RuleRequest request, RuleName name, String verb, String reached) {
        if (!request.isHeeded()) {
            warnUnheeded(name);
        }
        if (noWait) {
            return name + " is asked to " + verb;
        }
        tell("waiting for " + name + " to " + verb);
        request.awaitOutcome(timeout, this::tell);
        return name + " is " + reached;
    }
}
