package dev.ebb.cli.admin;

import dev.ebb.api.rule.RuleName;
import dev.ebb.operator.admin.RuleAdmin;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "keep-awake", description = "Wake a rule's workloads, and let them not sleep for a while.")
public final class KeepAwakeCommand extends RuleCommand {
    @Option(names = "--for", paramLabel = "DURATION", description = "For how long from now, such as 2h.")
    private @Nullable Duration time;

    @Option(names = "--cancel", description = "Let them sleep again when they are idle.")
    private boolean cancel;

    @Override
    void checkOptions() {
        if (cancel ? choice.isTyped("--for") : time == null) {
            throw choice.wrongCall("pass either --for with a duration such as 2h, or --cancel");
        }
    }

    @Override
    String steer(RuleAdmin admin, RuleName name) {
        if (cancel) {
            admin.endKeepAwake(name);
            return name + " is not kept awake";
        }
        RuleAdmin.Kept kept = admin.keepAwake(name, Objects.requireNonNull(time));
        if (!kept.heeded()) {
            warnUnheeded(name);
        }
        return name + " is kept awake until " + kept.until();
    }
}
