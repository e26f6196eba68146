package dev.ebb.cli;

import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;

/** The checks of the commands that need an API server and no node, on one lab. */
@Tag("cluster")
class ControlPlaneIT {
    @Nested
    class MetricsAccess extends MetricsAccessChecks {}

    @Nested
    class RuleCommands extends RuleCommandChecks {}
}
