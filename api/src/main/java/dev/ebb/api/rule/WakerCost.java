package dev.ebb.api.rule;

import dev.ebb.common.ResourceRequests;
import java.util.Optional;

/** What a waker's pod requests, and whether a sleep frees more than that. */
public final class WakerCost {
    public static final long MILLICORES = 10;
    public static final long MEBIBYTES = 24;
    public static final ResourceRequests REQUESTS = new ResourceRequests(MILLICORES / 1e3, (double) (MEBIBYTES << 20));

    /** Clouds charge for a core about what they do for this much memory. */
    public static final double GIB_PER_CORE = 7.5;

    private static final double MIB = 1 << 20;

    private static final double CORE = GIB_PER_CORE * 1024;

    private WakerCost() {}

    /** Says so if this many pods would cost more. A resource that is not requested is left out, since its use is not known. */
    public static Optional<String> above(ResourceRequests freed, long pods) {
        double cpu = freed.cpus() == 0 ? 0 : (pods * MILLICORES / 1000.0 - freed.cpus()) * CORE;
        double memory = freed.memoryBytes() == 0 ? 0 : pods * MEBIBYTES - freed.memoryBytes() / MIB;
        return cpu + memory > 0
                ? Optional.of("a sleep frees requests of %dm and %dMi, and the waker takes %dm and %dMi"
                        .formatted(
                                Math.round(freed.cpus() * 1000),
                                Math.round(freed.memoryBytes() / MIB),
                                pods * MILLICORES,
                                pods * MEBIBYTES))
                : Optional.empty();
    }
}
