package dev.ebb.common;

import com.google.common.net.InetAddresses;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;

/** An IP address as 128 bits. IPv4 is held in its mapped form, so {@code ::ffff:10.0.0.1} is {@code 10.0.0.1}. */
public record Address(long high, long low) {
    /** Stands for the addresses that were folded together. */
    public static final Address FOLDED = new Address(0, 0);

    public static Address v4(int bits) {
        return new Address(0, 0xffff_0000_0000L | Integer.toUnsignedLong(bits));
    }

    /** Reads a literal, and never asks DNS. Throws an {@link IllegalArgumentException} for anything else. */
    public static Address parse(String text) {
        return of(InetAddresses.forString(text));
    }

    public static Address of(InetAddress address) {
        ByteBuffer bytes = ByteBuffer.wrap(address.getAddress());
        return bytes.remaining() == 4 ? v4(bytes.getInt()) : new Address(bytes.getLong(), bytes.getLong());
    }

    public boolean isV4() {
        return high == 0 && low >>> 32 == 0xffff;
    }

    public boolean isLoopback() {
        return isV4() ? (low >>> 24 & 0xff) == 127 : high == 0 && low == 1;
    }

    /** Whether every node may have it: loopback, 169.254.0.0/16 or fe80::/10. */
    public boolean isLinkOrHostLocal() {
        return isLoopback() || (isV4() ? (low >>> 16 & 0xffff) == 0xa9fe : high >>> 54 == 0x3fa);
    }

    /** The /16 or the /48 that it lies in. */
    public Address neighbourhood() {
        return isV4() ? new Address(0, low & ~0xffffL) : new Address(high & ~0xffffL, 0);
    }

    @Override
    public String toString() {
        try {
            byte[] bytes = ByteBuffer.allocate(16).putLong(high).putLong(low).array();
            return InetAddresses.toAddrString(InetAddress.getByAddress(bytes));
        } catch (UnknownHostException e) {
            throw new IllegalStateException("16 bytes are always an address", e);
        }
    }
}
