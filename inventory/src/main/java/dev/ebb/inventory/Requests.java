package dev.ebb.inventory;

/** What the scheduler sets aside for a pod, or for several. */
public record Requests(double cpus, double memoryBytes) {
    public static final Requests NONE = new Requests(0, 0);

    public Requests plus(Requests other) {
        return new Requests(cpus + other.cpus, memoryBytes + other.memoryBytes);
    }

    /** The greater of each. */
    public Requests max(Requests other) {
        return new Requests(Math.max(cpus, other.cpus), Math.max(memoryBytes, other.memoryBytes));
    }
}
