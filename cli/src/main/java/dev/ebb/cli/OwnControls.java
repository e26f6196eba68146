package dev.ebb.cli;

import dev.ebb.controller.steering.RuleName;
import dev.ebb.controller.steering.Steering;
import dev.ebb.page.Controls;
import dev.ebb.v1.Peer;
import java.time.Duration;
import java.util.List;

/** The page's buttons, with the user's own kubeconfig. The page itself shows how a sleep or a wake goes on. */
record OwnControls(Steering steering) implements Controls {
    /** Less than the page waits. */
    private static final Duration ANSWER_LIMIT = Duration.ofSeconds(20);

    @Override
    public void sleep(String namespace, String rule) {
        steering.sleep(new RuleName(namespace, rule)).awaitAnswer(ANSWER_LIMIT);
    }

    @Override
    public void wake(String namespace, String rule) {
        steering.wake(new RuleName(namespace, rule)).awaitAnswer(ANSWER_LIMIT);
    }

    @Override
    public void keepAwake(String namespace, String rule, Duration time) {
        var _ = steering.keepAwake(new RuleName(namespace, rule), time);
    }

    @Override
    public void endKeepAwake(String namespace, String rule) {
        steering.endKeepAwake(new RuleName(namespace, rule));
    }

    @Override
    public void create(String namespace, String rule, List<Peer> workloads, Duration idleAfter) {
        steering.create(new RuleName(namespace, rule), workloads, idleAfter);
    }
}
