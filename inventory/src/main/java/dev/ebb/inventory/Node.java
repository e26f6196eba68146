package dev.ebb.inventory;

import java.util.List;

/**
 * What Ebb keeps of a node.
 *
 * @param addresses its own, with the first two of each of its pod ranges, which its bridge and its tunnel take
 */
public record Node(String uid, String name, List<Address> addresses, Life life, String pool) {
    /** A node that is in no pool. */
    public Node(String uid, String name, List<Address> addresses, Life life) {
        this(uid, name, addresses, life, "");
    }

    Node with(Life life) {
        return new Node(uid, name, addresses, life, pool);
    }
}
