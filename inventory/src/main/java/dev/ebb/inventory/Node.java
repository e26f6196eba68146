package dev.ebb.inventory;

import java.util.List;

/**
 * What Ebb keeps of a node.
 *
 * @param addresses its own, with the first two of each of its pod ranges, which its bridge and its tunnel take
 * @param allocatable what its pods may request together
 */
public record Node(String uid, String name, List<Address> addresses, Life life, String pool, Requests allocatable) {
    /** A node that is in no pool, and has no room. */
    public Node(String uid, String name, List<Address> addresses, Life life) {
        this(uid, name, addresses, life, "", Requests.NONE);
    }

    Node with(Life life) {
        return new Node(uid, name, addresses, life, pool, allocatable);
    }
}
