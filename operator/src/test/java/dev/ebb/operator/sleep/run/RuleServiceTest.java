package dev.ebb.operator.sleep.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.api.rule.Rule;
import dev.ebb.common.Peers;
import dev.ebb.common.ProtoJson;
import dev.ebb.common.SteadyClock;
import dev.ebb.common.Times;
import dev.ebb.controller.Controller;
import dev.ebb.controller.auth.AccessPolicy;
import dev.ebb.controller.grpc.ControllerServer;
import dev.ebb.controller.store.Store;
import dev.ebb.inventory.Inventory;
import dev.ebb.kube.json.Tree;
import dev.ebb.operator.RuleSummaries;
import dev.ebb.v1.AutoStoppingRule;
import dev.ebb.v1.Filter;
import dev.ebb.v1.GetRulesRequest;
import dev.ebb.v1.GetRulesResponse;
import dev.ebb.v1.RuleServiceGrpc;
import dev.ebb.wire.Dialer;
import io.grpc.ManagedChannel;
import io.grpc.ServerCredentials;
import io.grpc.ServerInterceptor;
import io.grpc.Status;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Over a real socket, for a caller who may read all but the namespace "secret". */
class RuleServiceTest {
    private static final Instant NOW = Instant.parse("2026-01-05T10:00:00Z");

    private volatile List<Rule> rules = List.of();
    private volatile boolean listed = true;
    private ControllerServer server;
    private ManagedChannel channel;

    private static final class NotSecret implements AccessPolicy {
        @Override
        public ServerCredentials credentials() {
            return LOOPBACK.credentials();
        }

        @Override
        public ServerInterceptor interceptor() {
            return LOOPBACK.interceptor();
        }

        @Override
        public void requireReplica() {
            throw Status.PERMISSION_DENIED.asRuntimeException();
        }

        @Override
        public Consumer<String> requireAgent() {
            throw Status.PERMISSION_DENIED.asRuntimeException();
        }

        @Override
        public void requireRead(String namespace) {
            if (namespace.isEmpty() || namespace.equals("secret")) {
                throw Status.PERMISSION_DENIED.asRuntimeException();
            }
        }
    }

    @BeforeEach
    void start(@TempDir Path data) {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        server = new ControllerServer(
                Store.open(data, Inventory.fixed(), new SteadyClock(), Controller.Settings.DEFAULT),
                new RuleSummaries(() -> rules, () -> listed, () -> NOW),
                new InetSocketAddress(loopback, 0),
                new NotSecret(),
                () -> false);
        channel = Dialer.PLAINTEXT.dial(new InetSocketAddress(loopback, server.port()));
    }

    @AfterEach
    void stop() {
        channel.shutdownNow();
        server.close();
    }

    private static Rule rule(String namespace, String name, String keptUntil, Map<String, ?> status) {
        return Rule.read(new Tree(Map.of(
                "metadata",
                        Map.of(
                                "namespace",
                                namespace,
                                "name",
                                name,
                                "annotations",
                                Map.of(Rule.KEEP_AWAKE_UNTIL, keptUntil)),
                "spec", Map.of("idleAfter", "1h", "workloads", List.of(Map.of("kind", "Deployment", "name", name))),
                "status", status)));
    }

    private GetRulesResponse get(String namespace, String workload) {
        Filter.Builder filter = Filter.newBuilder().setNamespace(namespace).setWorkload(workload);
        return RuleServiceGrpc.newBlockingStub(channel)
                .getRules(GetRulesRequest.newBuilder().setFilter(filter).build());
    }

    @Test
    void aReaderGetsOnlyTheRulesOfANamespaceThatItMayRead() {
        rules = List.of(
                rule("secret", "web", "", Map.of()),
                rule("shop", "api", "", Map.of()),
                rule("shop", "web", "", Map.of()));

        assertThat(get("shop", "").getRulesList())
                .map(AutoStoppingRule::getName)
                .containsExactly("api", "web");
        assertThat(get("shop", "web").getRulesList()).singleElement().satisfies(rule -> {
            assertThat(rule.getPhase()).isEqualTo(AutoStoppingRule.Phase.PHASE_UNSPECIFIED);
            assertThat(rule.getWorkloadsList()).containsExactly(Peers.of("apps", "Deployment", "shop", "web"));
        });
        assertThatThrownBy(() -> get("secret", "")).hasMessageContaining("PERMISSION_DENIED");
        assertThatThrownBy(() -> get("", "")).hasMessageContaining("PERMISSION_DENIED");
    }

    @Test
    void rulesThatAreNotListedYetAreNotSaidToBeNone() {
        listed = false;

        assertThatThrownBy(() -> get("shop", "")).hasMessageContainingAll("UNAVAILABLE", "not listed");
    }

    @Test
    void resourcesAreFreeOnlyDuringASleepWhichCountsUpToNow() {
        String began = "2026-01-05T08:00:00Z";
        rules = List.of(
                rule(
                        "shop",
                        "api",
                        began,
                        Map.of(
                                "phase",
                                "Asleep",
                                "since",
                                began,
                                "saved",
                                Map.of("hours", "1", "asOf", began, "cpus", "2"))),
                rule("shop", "web", "", Map.of("phase", "Stopping", "since", began, "saved", Map.of("cpus", "2"))));

        AutoStoppingRule asleep = get("shop", "").getRules(0);
        assertThat(asleep.getPhase()).isEqualTo(AutoStoppingRule.Phase.ASLEEP);
        assertThat(asleep.hasKeepAwakeUntil()).isFalse();
        assertThat(Times.duration(asleep.getSaved().getAsleep())).hasHours(3);
        assertThat(List.of(asleep.getSaved().getCpuHours(), asleep.getSaved().getCpus()))
                .containsExactly(4.0, 2.0);
        assertThat(get("shop", "").getRules(1).getSaved().getCpus()).isZero();
    }

    @Test
    void aKeepAwakeBeyondTheYear9999StillPrints() {
        rules = List.of(rule("shop", "web", "+99999-01-01T00:00:00Z", Map.of()));

        assertThat(ProtoJson.line(get("shop", ""))).contains("\"keepAwakeUntil\":\"9999-12-31T");
    }
}
