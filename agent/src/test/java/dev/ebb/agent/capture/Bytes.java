package dev.ebb.agent.capture;

import java.io.ByteArrayOutputStream;

/** Writes numbers in one byte order. */
final class Bytes {
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private final boolean littleEndian;

    Bytes() {
        this(false);
    }

    Bytes(boolean littleEndian) {
        this.littleEndian = littleEndian;
    }

    Bytes u8(long value) {
        return number(value, 1);
    }

    Bytes u16(long value) {
        return number(value, 2);
    }

    Bytes u32(long value) {
        return number(value, 4);
    }

    Bytes u64(long value) {
        return number(value, 8);
    }

    Bytes zeros(int count) {
        return add(new byte[count]);
    }

    Bytes add(byte[] bytes) {
        out.writeBytes(bytes);
        return this;
    }

    Bytes padded() {
        return zeros(-out.size() & 3);
    }

    byte[] done() {
        return out.toByteArray();
    }

    private Bytes number(long value, int size) {
        for (int i = 0; i < size; i++) {
            out.write((int) (value >>> (8 * (littleEndian ? i : size - 1 - i))));
        }
        return this;
    }
}
