package dev.ebb.harness;

import dev.ebb.testbed.Testbed;
import java.util.Optional;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionContext;

/** What {@link NeedsKernel} does. */
final class KernelCondition implements ExecutionCondition {
    @Override
    public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
        var result = decide(context.getDisplayName(), Testbed.missing(), "true".equals(System.getenv("CI")));
        if (result.isDisabled()) {
            System.err.println("SKIPPED: " + result.getReason().orElseThrow());
        }
        return result;
    }

    static ConditionEvaluationResult decide(String test, Optional<String> missing, boolean inCi) {
        if (missing.isEmpty()) {
            return ConditionEvaluationResult.enabled("this machine can hold a testbed");
        }
        String reason = test + " needs " + missing.get();
        if (inCi) {
            throw new IllegalStateException(reason + ", and CI may not skip it");
        }
        return ConditionEvaluationResult.disabled(reason);
    }
}
