package dev.ebb.operator.sleep;

import dev.ebb.api.rule.Rule;
import dev.ebb.common.IgnoreRule;
import dev.ebb.controller.use.ObservedUse;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.Pod;
import dev.ebb.kube.ApiClient;
import dev.ebb.kube.Installation;
import dev.ebb.kube.resources.ContainerResources;
import dev.ebb.v1.Peer;
import dev.ebb.v1.WakerPlan;
import java.net.InetSocketAddress;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * What the reconcilers of all namespaces share.
 *
 * @param related the cluster's rules that may have to do with one in another namespace
 * @param authorities those of the controller's certificate, as PEM
 * @param quietPods the cluster's collectors, and the pods that an ignore rule names; a few seconds old
 * @param leading whether this replica may still act
 * @param mayWake whether it may at least wake what sleeps
 * @param admitsWake takes the UID of a rule that its policy would have wake, and says whether it is its turn
 * @param background for writes that nothing waits for
 */
public record SleepEnvironment(
        ApiClient api,
        InstantSource clock,
        Inventory inventory,
        Function<Set<Peer>, ObservedUse> usage,
        Supplier<List<Rule>> related,
        Installation installation,
        WakerDeployment waker,
        SleepEnvironment.Powers powers,
        Network network,
        Supplier<String> authorities,
        List<IgnoreRule> ignored,
        Supplier<List<Pod>> quietPods,
        BooleanSupplier leading,
        BooleanSupplier mayWake,
        Predicate<String> admitsWake,
        Executor background) {
    /** What it may do beyond stopping and waking: change Ingresses, and delete namespaces. */
    public record Powers(boolean proxy, boolean delete) {}

    /** The connections that the controller makes into the cluster. */
    public interface Network {
        /** {@code changed} is run when the waker's report does, and must not block. */
        WakerLink link(InetSocketAddress waker, WakerPlan plan, Runnable changed);

        /** Keeps calling a Service, until what it returns is run. */
        Runnable probeRoute(InetSocketAddress service);
    }

    public Map<String, Object> wakerManifest(WakerDeployment.Waker which, int replicas, ContainerResources sizes) {
        return waker.manifest(which, installation.serverName(), authorities.get(), replicas, sizes);
    }
}
