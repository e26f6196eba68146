package dev.ebb.inventory;

import dev.ebb.common.Address;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/**
 * Says whose look-ups may answer differently than they did. Each address, pod UID and port has a mark, a small number
 * that it shares with others by chance, and a change to the inventory stamps the marks of all that it bears on.
 */
public final class ChangeMarks {
    /** A mark has this many bits. */
    public static final int BITS = 16;

    private final long[] stamps = new long[1 << BITS];
    private long stamp;

    ChangeMarks() {}

    public static int of(Address address) {
        return mix(address.high() * 31 + address.low());
    }

    public static int ofPod(String uid) {
        return mix(uid.hashCode());
    }

    /** For a call to a node's address, which may be to a NodePort. */
    public static int ofPort(int port) {
        return mix(port);
    }

    private static int mix(long value) {
        return (int) ((value * 0x9e37_79b9_7f4a_7c15L) >>> (Long.SIZE - BITS));
    }

    /** Starts on the change that takes the inventory to this version. */
    void begin(long version) {
        stamp = version;
    }

    void stamp(int mark) {
        stamps[mark] = stamp;
    }

    void stamp(List<Address> addresses) {
        addresses.forEach(address -> stamp(of(address)));
    }

    void stampAll() {
        Arrays.fill(stamps, stamp);
    }

    /** Whether the present change has stamped this address. */
    boolean isStamped(Address address) {
        return stamps[of(address)] == stamp;
    }

    BitSet since(long version) {
        BitSet stamped = new BitSet(stamps.length);
        for (int mark = 0; mark < stamps.length; mark++) {
            if (stamps[mark] > version) {
                stamped.set(mark);
            }
        }
        return stamped;
    }
}
