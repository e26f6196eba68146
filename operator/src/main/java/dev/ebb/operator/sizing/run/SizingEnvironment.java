package dev.ebb.operator.sizing.run;

import dev.ebb.common.ResourceRequests;
import dev.ebb.controller.usage.UsageProfile;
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
        boolean mayAct) {}
