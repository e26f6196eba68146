package dev.ebb.bench.soak;

import dev.ebb.common.Counts;
import dev.ebb.testbed.Actor;
import dev.ebb.testbed.Connection;
import dev.ebb.testbed.Exchange;
import dev.ebb.testbed.Host;
import dev.ebb.testbed.ManyCallers;
import dev.ebb.testbed.Testbed;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * Pods that call each other, and of which the oldest is replaced again and again, at the same address. Every third
 * belongs to a workload that comes and goes with it. Visitors, each from a new address, call a pod that stays.
 */
final class Churn {
    static final String UNUSED = "unused";
    static final List<String> LASTING = List.of("web", "api", "cart", "db");

    private static final int PODS = 12;
    private static final int STEPS_PER_POD = 20;
    private static final int CALLS_PER_STEP = 5;
    private static final int PORT = 80;

    /** The oldest pods are out of service, as pods are for a while before they end. */
    private static final int DRAINING = 3;

    private static final Exchange EXCHANGE = Exchange.clientCloses(100, 2_000);
    private static final Counts CALL = new Counts(1, 0, 0, EXCHANGE.requestBytes(), EXCHANGE.replyBytes());

    private record Pod(String name, String workload, Host host, Actor actor) {}

    private record Pooled(Pod client, Pod server, Connection connection) {}

    private final Testbed testbed;
    private final ApiServer api;
    private final ExpectedTraffic expected;
    private final Random random = new Random(1);
    private final List<Pod> pods = new ArrayList<>();
    private final List<Pooled> pool = new ArrayList<>();
    private final ManyCallers visitors;
    private int steps;
    private int started;

    Churn(Testbed testbed, ApiServer api, ExpectedTraffic expected) {
        this.testbed = testbed;
        this.api = api;
        this.expected = expected;
        LASTING.forEach(api::addWorkload);
        List.of(UNUSED, "gateway").forEach(api::addWorkload);
        start(UNUSED);
        visitors = new ManyCallers(testbed, start("gateway").host);
        while (pods.size() < PODS) {
            pods.add(startNext());
        }
    }

    int podsStarted() {
        return started;
    }

    void step() {
        if (++steps % STEPS_PER_POD == 0) {
            replaceOldest();
        }
        visitors.call(PORT, EXCHANGE, steps, 1);
        expected.add(ManyCallers.address(steps), "gateway", CALL);
        Pod client = serving();
        Pod server = serving();
        if (!client.workload.equals(server.workload)) {
            call(client, server);
        }
    }

    private Pod serving() {
        return pods.get(random.nextInt(DRAINING, PODS));
    }

    private void call(Pod client, Pod server) {
        for (int i = 0; i < CALLS_PER_STEP; i++) {
            client.actor.call(server.host.ipv4(PORT), EXCHANGE, 1);
            expected.add(client.workload, server.workload, CALL);
        }
        if (random.nextInt(4) == 0) {
            Connection connection = client.actor.connect(server.host.ipv4(PORT));
            connection.exchange(EXCHANGE);
            pool.add(new Pooled(client, server, connection));
            expected.add(client.workload, server.workload, CALL.withOpen(1));
        }
    }

    private void replaceOldest() {
        Pod draining = pods.get(DRAINING);
        for (Pooled pooled : List.copyOf(pool)) {
            if (pooled.client.equals(draining) || pooled.server.equals(draining)) {
                pool.remove(pooled);
                pooled.connection.close();
                expected.add(pooled.client.workload, pooled.server.workload, Counts.ZERO.withOpen(-1));
            }
        }
        Pod oldest = pods.removeFirst();
        oldest.actor.close();
        testbed.remove(oldest.host);
        api.removePod(oldest.name);
        if (!LASTING.contains(oldest.workload)) {
            api.removeWorkload(oldest.workload);
        }
        pods.add(startNext());
    }

    private Pod startNext() {
        if (started % 3 != 0) {
            return start(LASTING.get(started % LASTING.size()));
        }
        api.addWorkload("preview-" + started);
        return start("preview-" + started);
    }

    private Pod start(String workload) {
        String name = workload + "-" + started++;
        Host host = testbed.host(name, "pod" + api.schedulePod(name, workload) + "/app");
        Actor actor = host.actor();
        actor.listen(PORT).serve(EXCHANGE);
        api.startPod(name, workload, host);
        return new Pod(name, workload, host, actor);
    }
}
