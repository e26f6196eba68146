package dev.ebb.cluster;

import static dev.ebb.cluster.Cluster.eventually;
import static dev.ebb.cluster.Ebb.assertState;
import static dev.ebb.v1.Idleness.State.IDLE;

import dev.ebb.harness.Lab;
import dev.ebb.harness.Run;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.ClassOrderer;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestClassOrder;
import org.junit.jupiter.api.TestInstance;

/** The checks that depend on kube-proxy's mode, on one lab. A subclass says how kube-proxy runs and how Ebb is installed. */
@Tag("cluster")
@TestClassOrder(ClassOrderer.OrderAnnotation.class)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class Suite {
    abstract Lab lab();

    /** Makes what the install needs, and returns the options for lab/deploy. */
    abstract List<String> prepareInstall(Cluster cluster);

    @BeforeAll
    void install() {
        Cluster cluster = new Cluster(lab());
        EdgeChecks.prepare(cluster);
        FailureChecks.prepare(cluster);
        Stream<String> deploy = Stream.of(Lab.ROOT.resolve("lab/deploy").toString());
        Run.of(Stream.concat(deploy, prepareInstall(cluster).stream()).toArray(String[]::new))
                .output();
        // Counts are exact only from the moment that both agents observe.
        Ebb ebb = new Ebb(lab(), List.of());
        eventually(() -> assertState(ebb.idle(FailureChecks.NS, "1s"), IDLE, "quiet1", "quiet2"));
        // Only now: a probe that is under way as an agent starts has no known origin, and so counts as use.
        ClassChecks.prepare(cluster);
    }

    @AfterAll
    void keepLogs() {
        new Cluster(lab()).keepLogs(getClass());
    }

    @Nested
    @Order(1)
    class Edges extends EdgeChecks {
        Edges() {
            super(lab());
        }
    }

    @Nested
    @Order(3)
    class Classes extends ClassChecks {
        Classes() {
            super(lab());
        }

        /** Their probes and scrapes would only slow the remaining tests down. */
        @AfterAll
        void removeWorkloads() {
            cluster.lab().kubectl("delete", "namespace", "classes", "--wait=false");
        }
    }
}
