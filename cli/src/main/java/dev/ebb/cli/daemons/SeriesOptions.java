package dev.ebb.cli.daemons;

import dev.ebb.controller.Controller;
import dev.ebb.controller.RuleSource;
import dev.ebb.controller.metrics.CostMetrics;
import dev.ebb.controller.metrics.EdgeMetrics;
import dev.ebb.controller.metrics.RuleMetrics;
import dev.ebb.controller.metrics.WorkloadMetrics;
import dev.ebb.daemon.monitor.Monitor;
import java.time.InstantSource;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** The controller's metrics that name parts of the cluster. */
final class SeriesOptions {
    private static final int DEFAULT_WORKLOADS = 10_000;
    private static final int MAX = 50_000;

    @Option(
            names = "--metrics-workloads",
            paramLabel = "N",
            converter = Limit.class,
            description = "Name at most this many workloads, and as many rules, in /metrics. Default: "
                    + DEFAULT_WORKLOADS + ".")
    private int workloads = DEFAULT_WORKLOADS;

    @Option(
            names = "--metrics-edges",
            paramLabel = "N",
            converter = Limit.class,
            description = "Show at most this many edges in /metrics, with four series each. Default: 0.")
    private int edges;

    void expose(Monitor monitor, Controller controller, RuleSource rules, InstantSource clock) {
        monitor.expose(new WorkloadMetrics(controller, workloads));
        monitor.expose(new RuleMetrics(rules, workloads));
        monitor.expose(new CostMetrics(controller.costs()));
        monitor.expose(new EdgeMetrics(controller, clock, edges));
    }

    static final class Limit implements ITypeConverter<Integer> {
        @Override
        public Integer convert(String text) {
            if (!text.matches("\\d{1,9}") || Integer.parseInt(text) > MAX) {
                throw new TypeConversionException("'" + text + "' is not a number from 0 to " + MAX);
            }
            return Integer.valueOf(text);
        }
    }
}
