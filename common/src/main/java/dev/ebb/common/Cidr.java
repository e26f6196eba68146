package dev.ebb.common;

/** A block of addresses. {@code bits} counts from the top of the 128, so an IPv4 /24 has 120. */
public record Cidr(Address first, int bits) {
    /** Reads CIDR notation or one address. Throws an {@link IllegalArgumentException} for anything else. */
    public static Cidr parse(String text) {
        int slash = text.indexOf('/');
        try {
            Address address = Address.parse(slash < 0 ? text : text.substring(0, slash));
            int width = text.contains(":") ? 128 : 32;
            int length = slash < 0 ? width : Integer.parseInt(text.substring(slash + 1));
            if (length < 0 || length > width) {
                throw new IllegalArgumentException("the prefix is longer than the address");
            }
            int bits = 128 - width + length;
            return new Cidr(prefix(address, bits), bits);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("'" + text + "' is not a range such as 10.0.0.0/8 or fd00::/64", e);
        }
    }

    public boolean contains(Address address) {
        return address.isV4() == first.isV4()
                && (address.high() & mask(bits)) == first.high()
                && (address.low() & mask(bits - 64)) == first.low();
    }

    @Override
    public String toString() {
        return first + "/" + (first.isV4() ? bits - 96 : bits);
    }

    private static Address prefix(Address address, int bits) {
        return new Address(address.high() & mask(bits), address.low() & mask(bits - 64));
    }

    private static long mask(int bits) {
        return bits <= 0 ? 0 : bits >= 64 ? -1 : -1L << (64 - bits);
    }
}
