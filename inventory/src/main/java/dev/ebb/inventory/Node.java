package dev.ebb.inventory;

import dev.ebb.common.Address;
import dev.ebb.common.ResourceRequests;
import java.util.List;

/**
 * What Ebb keeps of a node.
 *
 * @param addresses its own, with the first two of each of its pod ranges, which its bridge and its tunnel take
 * @param allocatable what its pods may request together
 */
public record Node(
        String uid,
        String name,
        List<Address> addresses,
        Lifetime life,
        String pool,
        ResourceRequests allocatable,
        NodeSpec spec) {
    /** A node that is in no pool, and has no room. */
    public Node(String uid, String name, List<Address> addresses, Lifetime life) {
        this(uid, name, addresses, life, "", ResourceRequests.NONE, NodeSpec.UNKNOWN);
    }

    Node with(Lifetime life) {
        return new Node(uid, name, addresses, life, pool, allocatable, spec);
    }
}
