package dev.ebb.cli.ui;

import dev.ebb.api.rule.RuleName;
import dev.ebb.common.Durations;
import dev.ebb.operator.admin.RuleAdmin;
import dev.ebb.page.Controls;
import dev.ebb.v1.Peer;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** The page's buttons, with the user's own kubeconfig. The page itself shows how a sleep or a wake goes on. */
record KubeconfigControls(RuleAdmin admin) implements Controls {
    /** Less than the page waits. */
    private static final Duration ANSWER_LIMIT = Duration.ofSeconds(20);

    @Override
    public void sleep(String namespace, String rule) {
        admin.sleep(RuleName.checked(namespace, rule)).awaitAnswer(ANSWER_LIMIT);
    }

    @Override
    public void wake(String namespace, String rule) {
        admin.wake(RuleName.checked(namespace, rule)).awaitAnswer(ANSWER_LIMIT);
    }

    @Override
    public void keepAwake(String namespace, String rule, Duration time) {
        var _ = admin.keepAwake(RuleName.checked(namespace, rule), time);
    }

    @Override
    public void endKeepAwake(String namespace, String rule) {
        admin.endKeepAwake(RuleName.checked(namespace, rule));
    }

    @Override
    public void enforce(String namespace, String rule) {
        admin.changeSpec(RuleName.checked(namespace, rule), Map.of("mode", "Enforce"));
    }

    @Override
    public void setIdleAfter(String namespace, String rule, Duration idleAfter) {
        admin.changeSpec(RuleName.checked(namespace, rule), Map.of("idleAfter", Durations.text(idleAfter)));
    }

    @Override
    public void create(
            String namespace, String rule, List<Peer> workloads, Duration idleAfter, boolean ignoresClockwork) {
        admin.create(RuleName.checked(namespace, rule), workloads, idleAfter, ignoresClockwork);
    }
}
