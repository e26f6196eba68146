package dev.ebb.inventory;

/** What a pod is known to do for a whole cluster. */
public enum PodRole {
    NONE,
    /** An ingress controller or a gateway. */
    INGRESS,
    DNS
}
