package dev.ebb.waker;

import java.net.InetAddress;
import java.util.Arrays;

/** A range of addresses. */
final class Range {
    private final byte[] network;
    private final int bits;

    private Range(byte[] network, int bits) {
        this.network = network;
        this.bits = bits;
    }

    /** Reads CIDR notation or one address, or throws an {@link IllegalArgumentException}. */
    static Range parse(String text) {
        int slash = text.indexOf('/');
        byte[] network = InetAddress.ofLiteral(slash < 0 ? text : text.substring(0, slash))
                .getAddress();
        int bits = slash < 0 ? network.length * 8 : Integer.parseInt(text.substring(slash + 1));
        if (bits < 0 || bits > network.length * 8) {
            throw new IllegalArgumentException("no such prefix length");
        }
        return new Range(network, bits);
    }

    boolean contains(InetAddress address) {
        byte[] bytes = address.getAddress();
        int whole = bits / 8;
        return bytes.length == network.length
                && Arrays.equals(bytes, 0, whole, network, 0, whole)
                && (bits % 8 == 0 || ((bytes[whole] ^ network[whole]) & 0xff) >> (8 - bits % 8) == 0);
    }
}
