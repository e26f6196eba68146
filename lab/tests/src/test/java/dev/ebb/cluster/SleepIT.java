package dev.ebb.cluster;

import dev.ebb.harness.Lab;
import dev.ebb.harness.Run;
import java.io.IOException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.ClassOrderer;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestClassOrder;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Ebb as {@code lab/deploy} installs it, acting on rules and scalers, behind a real Traefik. */
@Tag("cluster")
@TestClassOrder(ClassOrderer.OrderAnnotation.class)
class SleepIT {
    @RegisterExtension
    static final Lab lab = Lab.cluster(2, "iptables");

    @BeforeAll
    static void install() throws IOException {
        Shared.install(new Cluster(lab));
        lab.kubectl(
                "apply",
                "-f",
                Lab.ROOT
                        .resolve("lab/tests/src/test/resources/scalable-kinds.yaml")
                        .toString());
        Run.of(
                        Lab.ROOT.resolve("lab/deploy").toString(),
                        "--set-json=rbac.ownerKinds=[{\"apiGroup\": \"example.com\", \"resources\": [\"herds\"]}]",
                        "--set=waker.autoscaling.enabled=true")
                .output();
        SizingChecks.prepare(new Cluster(lab));
    }

    @AfterAll
    static void keepLogs() {
        new Cluster(lab).keepLogs(SleepIT.class);
    }

    @Nested
    @Order(1)
    class Page extends PageChecks {
        Page() {
            super(lab);
        }
    }

    /** These mostly wait, so they share the time. */
    @Nested
    @Order(2)
    class Together {
        @Nested
        @Order(1)
        @Execution(ExecutionMode.CONCURRENT)
        class Sleeping extends SleepChecks {
            Sleeping() {
                super(lab);
            }
        }

        @Nested
        @Order(0)
        @Execution(ExecutionMode.CONCURRENT)
        class Machines extends MachineChecks {
            Machines() {
                super(lab);
            }
        }

        @Nested
        @Order(2)
        @Execution(ExecutionMode.CONCURRENT)
        class Rules extends RuleChecks {
            Rules() {
                super(lab);
            }
        }

        @Nested
        @Order(3)
        @Execution(ExecutionMode.CONCURRENT)
        class Sizing extends SizingChecks {
            Sizing() {
                super(lab);
            }
        }
    }

    /** A second round, as two nodes on one machine can't hold all the pods at once. */
    @Nested
    @Order(3)
    class Harmless {
        @Nested
        @Order(1)
        @Execution(ExecutionMode.CONCURRENT)
        class Wakes extends WakeChecks {
            Wakes() {
                super(lab);
            }
        }

        @Nested
        @Order(2)
        @Execution(ExecutionMode.CONCURRENT)
        class Stops extends StopChecks {
            Stops() {
                super(lab);
            }
        }

        @Nested
        @Order(3)
        @Execution(ExecutionMode.CONCURRENT)
        class Ingresses extends IngressChecks {
            Ingresses() {
                super(lab);
            }
        }

        @Nested
        @Order(0)
        @Execution(ExecutionMode.CONCURRENT)
        class Policies extends PolicyChecks {
            Policies() {
                super(lab);
            }
        }
    }

    @Nested
    @Order(4)
    @Tag("slow")
    class Kinds extends KindChecks {
        Kinds() {
            super(lab);
        }
    }

    @Nested
    @Order(5)
    @Tag("slow")
    class Trials extends TrialChecks {
        Trials() {
            super(lab);
        }
    }

    @Nested
    @Order(6)
    class Crashes extends CrashChecks {
        Crashes() {
            super(lab);
        }
    }

    @Nested
    @Order(7)
    @Tag("slow")
    class Audit extends AuditChecks {
        Audit() {
            super(lab);
        }
    }

    @Nested
    @Order(5)
    @Tag("slow")
    class Evictions extends EvictionChecks {
        Evictions() {
            super(lab);
        }
    }
}
