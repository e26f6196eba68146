package dev.ebb.controller.rules;

import com.google.common.base.Suppliers;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.ebb.controller.Controller;
import dev.ebb.controller.IgnoreRule;
import dev.ebb.controller.kube.Leader;
import dev.ebb.controller.trust.Gate;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.kube.Api;
import dev.ebb.inventory.kube.ClusterWatch;
import dev.ebb.inventory.kube.Installation;
import dev.ebb.v1.WakerPlan;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import javax.net.ssl.SSLSocketFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Acts on the cluster's rules, for as long as this replica holds the Lease. */
public final class Operator implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Operator.class);
    private static final Duration PATIENCE = Duration.ofSeconds(10);
    private static final Duration ROUND = Duration.ofMillis(250);
    private static final int READ_AT_ONCE = 8;

    /** What it needs of the cluster. */
    public record Cluster(
            KubernetesClient client, Inventory inventory, ClusterWatch watch, RuleWatch rules, Leader leader) {}

    /** What it may do beyond stopping and waking: change Ingresses, and delete namespaces. */
    public record Powers(boolean proxy, boolean delete) {}

    private record Sockets(SSLSocketFactory tls, InstantSource clock) implements Surroundings.Network {
        @Override
        public WakerLink link(InetSocketAddress waker, WakerPlan plan, Runnable changed) {
            return new TlsWakerLink(waker, tls, plan, clock, changed);
        }

        @Override
        public Runnable knock(InetSocketAddress service) {
            return new Knocks(service)::close;
        }
    }

    private final Surroundings world;
    private final RuleWatch rules;
    private final Map<String, Worker> workers = new ConcurrentHashMap<>();
    private final Semaphore turns = new Semaphore(READ_AT_ONCE, true);
    private final Thread thread;
    private boolean acting;

    /** For the controller's settings: its own calls, which only try a route, are not use. */
    public static IgnoreRule ownCalls(Installation installation) {
        return IgnoreRule.parse("from=" + installation.namespace() + "/" + Installation.CONTROLLER);
    }

    /** {@code ignored} are the user's rules alone. */
    public Operator(
            Cluster cluster,
            Controller controller,
            Gate gate,
            WakerDeployment waker,
            Powers powers,
            List<IgnoreRule> ignored,
            InstantSource clock) {
        world = new Surroundings(
                new Api(cluster.client, PATIENCE),
                clock,
                cluster.inventory,
                controller,
                cluster.rules::related,
                gate.installation(),
                waker,
                powers,
                new Sockets(gate.serverSockets(), clock),
                gate::authorities,
                ignored,
                Suppliers.memoizeWithExpiration(
                        () -> Lookups.quietPods(cluster.inventory, ignored), Duration.ofSeconds(2)),
                cluster.leader::isLeading,
                cluster.leader::mayWake,
                Thread::startVirtualThread);
        rules = cluster.rules;
        cluster.watch.tell((resource, namespace) -> {
            if (workers.get(namespace) instanceof Worker worker) {
                worker.changed(resource);
            }
        });
        cluster.rules.tell((before, after) ->
                Stream.of(before, after).filter(Objects::nonNull).forEach(this::changed));
        thread = Thread.ofPlatform().daemon().name("rules").start(this::run);
    }

    private synchronized void changed(Rule rule) {
        if (!acting) {
            return;
        }
        Worker own = worker(rule.namespace());
        own.changed(Rule.RESOURCE);
        own.hurry();
        Stream.concat(
                        Dependencies.targets(rule).stream().map(Rule.Name::namespace),
                        rules.related().stream()
                                .filter(other -> Dependencies.targets(other).contains(rule.id()))
                                .map(Rule::namespace))
                .flatMap(namespace -> Stream.ofNullable(workers.get(namespace)))
                .forEach(Worker::hurry);
    }

    private Worker worker(String namespace) {
        return workers.computeIfAbsent(namespace, _ -> new Worker(world, namespace, turns));
    }

    private void run() {
        try {
            while (true) {
                act(world.mayWake().getAsBoolean());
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
            world.inventory().workloads().stream()
                    .filter(each -> each.equals(WakerDeployment.peer(each.getNamespace())))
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
        Uninterruptibles.joinUninterruptibly(thread, PATIENCE);
    }
}
