package dev.ebb.cli.simulation;

import dev.ebb.controller.Controller;
import dev.ebb.kube.ApiException;
import dev.ebb.kube.Installation;
import dev.ebb.kube.Kind;
import dev.ebb.kube.json.Tree;
import dev.ebb.operator.sizing.run.SteppedScalers;
import dev.ebb.operator.sleep.SleepEnvironment;
import dev.ebb.operator.sleep.WakerLink;
import dev.ebb.operator.sleep.run.SteppedRules;
import dev.ebb.v1.WakerPlan;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The real reconcilers of one life of the controller. Each runs when it has asked to, or its watch or a waker has news. */
final class Reconcilers implements SleepEnvironment.Network {
    private static final int MAX_PASSES_AT_ONCE = 100;
    private static final int RETRY_SECONDS = 2;

    private final Cluster cluster;
    private final Callers callers;
    private final LaggingWatch watch;
    private final InstantSource clock;
    private final SteppedRules rules;
    private final SteppedScalers scalers;
    private final Map<String, Instant> scalersDue = new HashMap<>();
    private Instant rulesDue = Instant.MIN;

    Reconcilers(
            Cluster cluster,
            Callers callers,
            ApiConnection api,
            LaggingWatch watch,
            Controller controller,
            InstantSource clock) {
        this.cluster = cluster;
        this.callers = callers;
        this.watch = watch;
        this.clock = clock;
        rules = new SteppedRules(
                api, ObjectStore.NAMESPACE, watch.inventory, controller, this, clock, () -> rulesDue = Instant.MIN);
        scalers = new SteppedScalers(api, watch.inventory, controller, clock);
        watch.listener = this::changed;
    }

    private void changed(ObjectStore.Change change) {
        String resource = change.resource();
        boolean watched = resource.equals(Kind.SLICE.plural)
                ? !Cluster.isKubernetes(change.object())
                : !resource.equals("endpoints") && !resource.equals(Kind.SCALER.plural);
        if (watched) {
            rules.changed(resource);
            rulesDue = Instant.MIN;
        }
        if (resource.equals(Kind.POD.plural)) {
            scalersDue.remove(change.object().text("metadata", "labels", "app"));
        }
    }

    void step() {
        Instant now = clock.instant();
        for (int passes = 0; !rulesDue.isAfter(now); passes++) {
            if (passes == MAX_PASSES_AT_ONCE) {
                throw new AssertionError("the reconciler of rules never rests");
            }
            rulesDue = Instant.MAX;
            Instant due = passRules(now);
            rulesDue = rulesDue.equals(Instant.MAX) ? due : rulesDue;
            watch.catchUp();
        }
        for (Tree scaler : List.copyOf(cluster.store.list(Kind.SCALER.plural))) {
            String name = scaler.text("metadata", "name");
            if (!scalersDue.getOrDefault(name, Instant.MIN).isAfter(now)) {
                try {
                    scalersDue.put(name, scalers.reconcile(scaler));
                } catch (IOException _) {
                    scalersDue.put(name, now.plusSeconds(RETRY_SECONDS));
                }
            }
        }
    }

    private Instant passRules(Instant now) {
        try {
            return rules.pass();
        } catch (IOException e) {
            return e instanceof ApiException refusal && refusal.isConflict() ? now : now.plusSeconds(RETRY_SECONDS);
        }
    }

    /** The pod at an address may have changed since the reconciler read it, so the link is made again as a socket would be. */
    @Override
    public WakerLink link(InetSocketAddress waker, WakerPlan first, Runnable changed) {
        String address = waker.getAddress().getHostAddress();
        return new WakerLink() {
            private WakerPlan plan = first;
            private ActualPod pod;
            private WakerLink open;

            private boolean connect() {
                if (pod == null || !pod.ready) {
                    pod = cluster.pods(Installation.WAKER).stream()
                            .filter(each ->
                                    each.ready && each.address.toString().equals(address))
                            .findAny()
                            .orElse(null);
                    if (pod != null) {
                        open = callers.waker(pod).link(clock, changed);
                        open.send(plan);
                    }
                }
                return pod != null;
            }

            @Override
            public void send(WakerPlan next) {
                plan = next;
                if (connect()) {
                    open.send(next);
                }
            }

            @Override
            public Latest latest() {
                return connect() ? open.latest() : null;
            }

            @Override
            public String trouble() {
                return "no link";
            }

            @Override
            public void close() {}
        };
    }

    /** The waker's model tells by itself whether a probe would reach it. */
    @Override
    public Runnable probeRoute(InetSocketAddress service) {
        return () -> {};
    }
}
