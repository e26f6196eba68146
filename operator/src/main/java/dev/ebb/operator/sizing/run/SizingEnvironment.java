package dev.ebb.operator.sizing.run;

import com.google.common.collect.Maps;
import dev.ebb.common.ResourceRequests;
import dev.ebb.controller.usage.UsageProfile;
import dev.ebb.controller.usage.UsageProfiles;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.Node;
import dev.ebb.inventory.Pod;
import dev.ebb.kube.ApiClient;
import dev.ebb.kube.Installation;
import dev.ebb.v1.Peer;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What the reconcilers of all scalers share.
 *
 * @param workloadOfPod by its UID
 * @param nodes what each node can give to pods
 * @param profiles of a container, in any of some workloads
 * @param leastHistory how long a container must have been observed before anything is recommended
 */
record SizingEnvironment(
        ApiClient api,
        InstantSource clock,
        Function<String, @Nullable Peer> workloadOfPod,
        Supplier<Map<String, ResourceRequests>> nodes,
        BiFunction<Set<Peer>, String, UsageProfile> profiles,
        Installation installation,
        BooleanSupplier leading,
        Duration leastHistory,
        boolean mayAct) {
    static SizingEnvironment of(
            ApiClient api,
            InstantSource clock,
            Inventory inventory,
            UsageProfiles profiles,
            Installation installation,
            BooleanSupplier leading,
            SizingOperator.Settings settings) {
        return new SizingEnvironment(
                api,
                clock,
                uid -> inventory.pod(uid) instanceof Pod pod ? pod.workload() : null,
                () -> Maps.transformValues(inventory.liveNodes(), Node::allocatable),
                profiles::of,
                installation,
                leading,
                settings.leastHistory(),
                settings.mayAct());
    }
}
