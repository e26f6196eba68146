package dev.ebb.operator.sizing.run;

import dev.ebb.api.scaler.Scaler;
import dev.ebb.controller.Observations;
import dev.ebb.inventory.Inventory;
import dev.ebb.kube.ApiClient;
import dev.ebb.kube.Installation;
import dev.ebb.kube.json.Tree;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;

/** The real {@link ScalerReconciler} of the replica that leads, for a test that steps it in place of its thread. */
public final class SteppedScalers {
    private static final SizingOperator.Settings SETTINGS = new SizingOperator.Settings(Duration.ofSeconds(30), true);

    private final SizingEnvironment environment;

    public SteppedScalers(ApiClient api, Inventory inventory, Observations controller, InstantSource clock) {
        environment = SizingEnvironment.of(
                api,
                clock,
                inventory,
                controller.profiles(),
                new Installation(Installation.DEFAULT_NAMESPACE),
                () -> true,
                SETTINGS);
    }

    /** Returns when to do so again. */
    public Instant reconcile(Tree object) throws IOException {
        Scaler scaler = Scaler.read(object);
        return new ScalerReconciler(environment, scaler.namespace(), List.of(scaler), List.of())
                .reconcile(scaler)
                .due();
    }
}
