package dev.ebb.cli;

import static dev.ebb.cli.Prometheus.ROOT;
import static dev.ebb.cli.Prometheus.get;
import static dev.ebb.cli.Prometheus.promtool;
import static dev.ebb.cli.Run.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.api.rule.Rule;
import dev.ebb.controller.metrics.RuleMetrics;
import dev.ebb.daemon.monitor.Monitor;
import dev.ebb.daemon.monitor.ScrapeAuthorizer;
import dev.ebb.harness.NeedsKernel;
import dev.ebb.kube.json.Tree;
import dev.ebb.operator.RuleSummaries;
import dev.ebb.testbed.Actor;
import dev.ebb.testbed.Exchange;
import dev.ebb.testbed.Host;
import dev.ebb.testbed.Testbed;
import dev.ebb.v1.GetMapResponse;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The probes, metrics and load shedding of a real agent and a real controller. */
@NeedsKernel
class OperationsIT {
    private static final Exchange EXCHANGE = Exchange.clientCloses(10, 20);
    private static final String SENT = "ebb_agent_reports_sent_total";
    private static final String COVERED = "ebb_agent_covered_seconds";

    private record Daemon(Run run, int port) {
        String get(String path) {
            return Prometheus.get(port, path).body().strip();
        }

        /** By name and labels. */
        Map<String, Double> metrics() {
            Map<String, Double> values = new HashMap<>();
            for (String line : get("/metrics")
                    .lines()
                    .filter(each -> !each.startsWith("#"))
                    .toList()) {
                int space = line.lastIndexOf(' ');
                values.put(line.substring(0, space), Double.valueOf(line.substring(space)));
            }
            return values;
        }

        void await(String series, double value) {
            until(() -> assertThat(metrics()).containsEntry(series, value));
        }
    }

    private final Testbed testbed = Testbed.create();
    private final Pods pods = new Pods(testbed);
    private final Actor web = pods.add("web").actor();
    private final Host api = pods.add("api");
    private final List<Run> runs = new ArrayList<>();
    private String address;

    @TempDir
    Path directory;

    @BeforeEach
    void serve() throws IOException {
        address = "127.0.0.1:" + Prometheus.freePort();
        api.actor().listen(80).serve(EXCHANGE);
    }

    @AfterEach
    void cleanUp() {
        runs.forEach(Run::close);
        testbed.close();
    }

    private Daemon daemon(String threshold, Object... arguments) {
        Run run = new Run(
                List.of(), Map.of("EBB_METRICS_LISTEN", "127.0.0.1:0", "EBB_CPU_THRESHOLD", threshold), arguments);
        runs.add(run);
        return new Daemon(
                run, Integer.parseInt(run.awaitErr("metrics on .*:(\\d+)").group(1)));
    }

    private Daemon controller(String threshold) {
        return daemon(
                threshold,
                "controller",
                "--listen",
                address,
                "--data",
                directory,
                "--metrics-edges",
                10,
                "--cpu-price",
                1);
    }

    private Daemon agent(String threshold) throws IOException {
        return daemon(
                threshold,
                "agent",
                "--cgroup",
                testbed.cgroup(),
                "--cluster",
                pods.file(directory),
                "--controller",
                address);
    }

    private static List<String> all(String regex, String text) {
        return Pattern.compile(regex)
                .matcher(text)
                .results()
                .map(match -> match.group(1))
                .distinct()
                .toList();
    }

    @Test
    void anAgentOutlivesItsControllerAndTheDashboardAlertsAndManualUseTheMetricsThatBothExpose() throws IOException {
        Daemon agent = agent("1000");
        until(() -> assertThat(agent.metrics().get("ebb_agent_report_failures_total{reason=\"failed\"}"))
                .isPositive());
        assertThat(agent.get("/livez")).isEqualTo("ok");
        assertThat(agent.get("/readyz")).isEqualTo("no controller has let this agent in yet");
        assertThat(agent.run.err()).containsSubsequence("observing\n", "metrics on");

        Daemon controller = controller("1000");
        Monitor rules = new Monitor("controller", "test", null);
        rules.expose(new RuleMetrics(oneRule(), 1));
        rules.showNamesTo(ScrapeAuthorizer.LOOPBACK);
        int rulesPort = rules.listen(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        try (rules;
                Prometheus prometheus = new Prometheus(directory, agent.port, controller.port, rulesPort)) {
            web.call(api.ipv4(80), EXCHANGE, 3);
            until(() -> assertThat(controller.get("/metrics"))
                    .containsPattern("ebb_edge_bytes_total.*client=\"web\".*to_client.*server=\"api\".* 60.0\n")
                    .containsPattern("ebb_workload_idle_seconds\\{workload=\"api\""));
            agent.await("ebb_agent_pods{state=\"seen\"}", 2);
            until(() -> assertThat(List.of(agent.get("/readyz"), controller.get("/readyz")))
                    .containsOnly("ok"));
            assertThat(agent.metrics().get("ebb_table_entries{table=\"kernel\"}"))
                    .isEqualTo(2);

            List<String> pages = List.of(
                    get(agent.port, "/metrics").body(),
                    get(controller.port, "/metrics").body(),
                    get(rulesPort, "/metrics").body());
            pages.forEach(page -> promtool(page, "check", "metrics"));
            assertThat(all("(?m)^\\| `((?:ebb|process)_\\w+)", Files.readString(ROOT.resolve("docs/operations.md"))))
                    .containsExactlyInAnyOrderElementsOf(all("# TYPE (\\w+)", String.join("", pages)));
            for (String expression : expressions()) {
                until(() ->
                        assertThat(prometheus.query(expression)).as(expression).isNotEmpty());
            }
        }

        assertThat(controller.run.stop()).isZero();
        agent.await("ebb_agent_controllers{state=\"connected\"}", 0);
        assertThat(List.of(agent.get("/livez"), agent.get("/readyz"))).containsOnly("ok");
    }

    /** The controller has no cluster, and so no rule of its own to show. */
    private static RuleSummaries oneRule() {
        Rule rule = Rule.read(new Tree(Map.of(
                "metadata", Map.of("namespace", "shop", "name", "web"),
                "status", Map.of("phase", "Awake", "since", "2026-01-05T10:00:00Z"))));
        return new RuleSummaries(() -> List.of(rule), () -> true, InstantSource.system());
    }

    /** The dashboard's queries, and the selectors in them and in the alerts. */
    private static List<String> expressions() throws IOException {
        List<String> queries =
                JsonMapper.shared().readTree(ROOT.resolve("monitor/dashboard.json")).findValues("expr").stream()
                        .map(JsonNode::asString)
                        .map(query -> query.replace("$__rate_interval", "1m"))
                        .toList();
        List<String> alerts = all("expr: (.*)", Files.readString(ROOT.resolve("monitor/alerts.yaml")));
        assertThat(List.of(queries, alerts)).noneMatch(List::isEmpty);
        List<String> expressions = new ArrayList<>(queries);
        expressions.addAll(all("\\b((?:ebb|process)_\\w+(?:\\{.*?})?)", queries + " " + alerts));
        return expressions;
    }

    @Test
    @Tag("slow")
    void daemonsThatShedLoadStayCoveredAndEndWithExactTotals() throws IOException {
        Daemon controller = controller("1m");
        Daemon agent = agent("1m");
        controller.await("ebb_shedding", 1);
        agent.await("ebb_shedding", 1);
        controller.await("ebb_controller_workloads{state=\"covered\"}", 2);

        Map<String, Double> before = agent.metrics();
        AtomicInteger calls = new AtomicInteger();
        until(() -> {
            web.call(api.ipv4(80), EXCHANGE, 5);
            calls.addAndGet(5);
            if (controller.metrics().get("ebb_controller_workloads{state=\"covered\"}") != 2) {
                throw new IllegalStateException("shedding left a workload uncovered");
            }
            assertThat(agent.metrics().get(COVERED)).isGreaterThan(before.get(COVERED) + 7);
        });
        Map<String, Double> after = agent.metrics();
        assertThat(after.get(SENT) - before.get(SENT))
                .isBetween(1.0, (after.get(COVERED) - before.get(COVERED)) / 1.7 + 1);
        try (Run map = Run.ebb("map", "--controller", address)) {
            assertThat(map.status()).isOne();
            assertThat(map.err()).contains("the controller refused", "--cpu-threshold");
        }
        controller.await("ebb_controller_shed_calls_total", 1);
        assertThat(controller.get("/readyz")).isEqualTo("ok");

        web.call(api.ipv4(80), EXCHANGE, 1);
        int total = calls.incrementAndGet();
        assertThat(List.of(agent.run.stop(), controller.run.stop())).containsOnly(0);
        controller("").run.port();
        GetMapResponse stored = Run.map(Run.output("map", "--controller", address, "-o", "json"));
        assertThat(Run.edges(stored))
                .containsExactly("web>api:80/TCP USE %d/0/0 %d/%d".formatted(total, 10 * total, 20 * total));
    }
}
