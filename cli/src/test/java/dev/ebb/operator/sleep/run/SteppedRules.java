package dev.ebb.operator.sleep.run;

import dev.ebb.controller.Observations;
import dev.ebb.inventory.Inventory;
import dev.ebb.kube.ApiClient;
import dev.ebb.kube.Installation;
import dev.ebb.operator.sleep.SleepEnvironment;
import dev.ebb.operator.sleep.WakerDeployment;
import java.io.IOException;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Objects;

/** The real {@link RuleReconciler} of the replica that leads, for a test that steps it in place of its thread. */
public final class SteppedRules {
    private final RuleReconciler reconciler;

    /** {@code changed} is run when a waker has news. */
    public SteppedRules(
            ApiClient api,
            String namespace,
            Inventory inventory,
            Observations controller,
            SleepEnvironment.Network network,
            InstantSource clock,
            Runnable changed) {
        SleepEnvironment environment = new SleepEnvironment(
                api,
                clock,
                inventory,
                controller::usage,
                List::of,
                new Installation(Installation.DEFAULT_NAMESPACE),
                new WakerDeployment("ebb", "Never", List.of(), new WakerDeployment.Scale(1, 1, 128)),
                new SleepEnvironment.Powers(false, false),
                network,
                () -> "PEM",
                List.of(),
                List::of,
                () -> true,
                () -> true,
                _ -> true,
                Runnable::run);
        reconciler = new RuleReconciler(environment, namespace, changed);
    }

    public void changed(String resource) {
        reconciler.reader.changed(resource);
    }

    /** Returns when the next is due. */
    public Instant pass() throws IOException {
        return Objects.requireNonNullElse(reconciler.pass(), Instant.MAX);
    }
}
