package dev.ebb.common;

/** What the scheduler sets aside for a pod, or for several. */
public record ResourceRequests(double cpus, double memoryBytes) {
    public static final ResourceRequests NONE = new ResourceRequests(0, 0);

    public ResourceRequests plus(ResourceRequests other) {
        return new ResourceRequests(cpus + other.cpus, memoryBytes + other.memoryBytes);
    }

    /** The greater of each. */
    public ResourceRequests max(ResourceRequests other) {
        return new ResourceRequests(Math.max(cpus, other.cpus), Math.max(memoryBytes, other.memoryBytes));
    }
}
