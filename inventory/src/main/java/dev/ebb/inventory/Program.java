package dev.ebb.inventory;

/**
 * What a container is known to run.
 *
 * @param execProbeSeconds how long the kubelet lets an exec probe of it take; 0 if it has none
 */
public record Program(Kind kind, int execProbeSeconds) {
    public static final Program OTHER = new Program(Kind.OTHER, 0);

    public enum Kind {
        OTHER,
        /** A data store whose data goes with its pod. */
        EPHEMERAL_STORE,
        /** It brings callers in over a connection that it has opened itself. */
        TUNNEL,
        MESH_PROXY,
        METRICS_EXPORTER
    }
}
