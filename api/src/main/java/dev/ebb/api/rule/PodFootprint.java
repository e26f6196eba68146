package dev.ebb.api.rule;

import dev.ebb.common.ResourceRequests;

/** What a workload's pods request together, and the node pool that has the most of them. */
public record PodFootprint(double cpus, double memoryGiB, double gpus, String pool) {
    public static PodFootprint of(ResourceRequests requests, double gpus, String pool) {
        return new PodFootprint(Savings.round(requests.cpus()), requests.memoryBytes() / (1 << 30), gpus, pool);
    }

    public ResourceRequests requests() {
        return new ResourceRequests(cpus, memoryGiB * (1 << 30));
    }
}
