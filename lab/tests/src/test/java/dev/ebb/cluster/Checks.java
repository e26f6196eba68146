package dev.ebb.cluster;

import static dev.ebb.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.harness.Lab;
import java.util.List;
import org.junit.jupiter.api.TestInstance;

/** Tests that share a lab. Each group has a namespace of its own, which is filled at the start. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class Checks {
    final Cluster cluster;
    final Ebb ebb;

    Checks(Lab lab) {
        cluster = new Cluster(lab);
        ebb = new Ebb(lab, List.of());
    }

    /** Waits until these are the only edges to a server, as {@link Ebb#counted} puts them. */
    void awaitEdgesTo(String namespace, String server, String... edges) {
        eventually(() ->
                assertThat(ebb.edgesTo(namespace, server)).map(Ebb::counted).containsExactlyInAnyOrder(edges));
    }
}
