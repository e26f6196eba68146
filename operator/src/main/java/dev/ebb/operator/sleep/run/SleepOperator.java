package dev.ebb.operator.sleep.run;

import com.google.common.base.Suppliers;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.ebb.api.rule.Phase;
import dev.ebb.api.rule.Rule;
import dev.ebb.api.rule.RuleName;
import dev.ebb.common.IgnoreRule;
import dev.ebb.controller.Observations;
import dev.ebb.controller.tls.ServerTls;
import dev.ebb.kube.ApiTransport;
import dev.ebb.kube.Installation;
import dev.ebb.kube.Kind;
import dev.ebb.kube.ObjectWatch;
import dev.ebb.operator.sleep.SleepEnvironment;
import dev.ebb.operator.sleep.WakerDeployment;
import dev.ebb.operator.sleep.WakerLink;
import dev.ebb.operator.sleep.decide.Dependencies;
import dev.ebb.operator.sleep.routing.RouteProber;
import dev.ebb.operator.sleep.routing.TlsWakerLink;
import dev.ebb.operator.snapshot.RuleWatch;
import dev.ebb.operator.snapshot.WatchedCluster;
import dev.ebb.v1.WakerPlan;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import javax.net.ssl.SSLSocketFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Acts on the cluster's rules, for as long as this replica holds the Lease. */
public final class SleepOperator implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SleepOperator.class);
    private static final Duration TIMEOUT = Duration.ofSeconds(10);
    private static final Duration ROUND = Duration.ofMillis(250);
    private static final int PASSES_AT_ONCE = 4;

    private record Sockets(SSLSocketFactory tls, InstantSource clock) implements SleepEnvironment.Network {
        @Override
        public WakerLink link(InetSocketAddress waker, WakerPlan plan, Runnable changed) {
            return new TlsWakerLink(waker, tls, plan, clock, changed);
        }

        @Override
        public Runnable probeRoute(InetSocketAddress service) {
            return new RouteProber(service)::close;
        }
    }

    private final SleepEnvironment environment;
    private final RuleWatch rules;
    private final Map<String, NamespaceWorker> workers = new ConcurrentHashMap<>();
    private final PassQueue queue = new PassQueue(PASSES_AT_ONCE);
    private final List<ObjectWatch<String>> constraints;
    private final Thread thread;
    private boolean acting;

    /** For the controller's settings: its own calls, which only try a route, are not use. */
    public static IgnoreRule ownCalls(Installation installation) {
        return IgnoreRule.parse("from=" + installation.namespace() + "/" + Installation.CONTROLLER);
    }

    /** {@code ignored} are the user's rules alone. */
    public SleepOperator(
            WatchedCluster cluster,
            Observations controller,
            ServerTls tls,
            WakerDeployment waker,
            SleepEnvironment.Powers powers,
            List<IgnoreRule> ignored,
            InstantSource clock) {
        WakePacer pacer = new WakePacer(clock);
        environment = new SleepEnvironment(
                new ApiTransport(cluster.client(), TIMEOUT),
                clock,
                cluster.inventory(),
                controller::usage,
                cluster.rules()::related,
                tls.installation(),
                waker,
                powers,
                new Sockets(tls.context().getSocketFactory(), clock),
                tls.authorities(),
                ignored,
                Suppliers.memoizeWithExpiration(
                        () -> RuleLookups.quietPods(
                                cluster.inventory(), ignored, cluster.rules().all()),
                        Duration.ofSeconds(2)),
                cluster.leader()::isLeading,
                cluster.leader()::mayWake,
                pacer::admits,
                Thread::startVirtualThread);
        rules = cluster.rules();
        cluster.watch().tell(this::changed);
        cluster.namespaces().tell(namespace -> changed(Kind.NAMESPACE.plural, namespace));
        constraints = Kind.CONSTRAINTS.stream()
                .map(kind -> {
                    ObjectWatch<String> watch =
                            new ObjectWatch<>(cluster.client(), kind, object -> object.text("metadata", "namespace"));
                    watch.tell((before, after) ->
                            changed(kind.plural, Objects.requireNonNull(after == null ? before : after)));
                    return watch;
                })
                .toList();
        rules.tell((before, after) -> {
            if (before != null && (after == null || after.status().phase() == Phase.AWAKE)) {
                pacer.done(before.uid());
            }
            boolean echo = before != null && after != null && isOwnRefresh(before, after);
            Stream.of(before, after).filter(Objects::nonNull).forEach(rule -> changed(rule, echo));
        });
        thread = Thread.ofPlatform().daemon().name("rules").start(this::run);
    }

    private void changed(String resource, String namespace) {
        if (workers.get(namespace) instanceof NamespaceWorker worker) {
            worker.changed(resource);
        }
        if (resource.equals(Kind.NETWORK_POLICY.plural)) {
            workers.values().forEach(worker -> worker.policiesChanged(namespace));
        }
    }

    /** Only a controller changes the status of a rule that stays awake. */
    private static boolean isOwnRefresh(Rule before, Rule after) {
        return before.status().phase() == Phase.AWAKE
                && after.status().phase() == Phase.AWAKE
                && !before.status().equals(after.status())
                && before.generation() == after.generation()
                && before.request().equals(after.request());
    }

    private synchronized void changed(Rule rule, boolean echo) {
        if (!acting) {
            return;
        }
        NamespaceWorker own = worker(rule.namespace());
        own.changed(Rule.RESOURCE);
        if (!echo) {
            own.hurry(rule.isAwaited());
        }
        Stream.concat(
                        Dependencies.targets(rule).stream().map(RuleName::namespace),
                        rules.related().stream()
                                .filter(other -> Dependencies.targets(other).contains(rule.id()))
                                .map(Rule::namespace))
                .flatMap(namespace -> Stream.ofNullable(workers.get(namespace)))
                .forEach(worker -> worker.hurry(rule.isAwaited()));
    }

    private NamespaceWorker worker(String namespace) {
        return workers.computeIfAbsent(namespace, _ -> new NamespaceWorker(environment, namespace, queue));
    }

    private void run() {
        try {
            while (true) {
                act(environment.mayWake().getAsBoolean());
                Thread.sleep(ROUND);
            }
        } catch (InterruptedException _) {
            act(false);
        }
    }

    private synchronized void act(boolean leading) {
        if (leading != acting) {
            LOG.info(leading ? "This replica acts on the rules" : "This replica no longer acts on the rules");
        }
        if (leading && !acting) {
            // Those that sleep go first. A waker may have outlived its rule.
            rules.all().stream()
                    .sorted(Comparator.comparing(rule -> rule.status().phase() == Phase.AWAKE))
                    .forEach(rule -> worker(rule.namespace()));
            environment.inventory().workloads().stream()
                    .filter(Installation::isWaker)
                    .forEach(each -> worker(each.getNamespace()));
        }
        acting = leading;
        workers.values().removeIf(worker -> {
            boolean over = !leading || worker.isFinished();
            if (over) {
                worker.close();
            }
            return over;
        });
    }

    @Override
    public void close() {
        thread.interrupt();
        Uninterruptibles.joinUninterruptibly(thread, TIMEOUT);
        constraints.forEach(ObjectWatch::close);
    }
}
