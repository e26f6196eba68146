package dev.ebb.controller.table;

import com.google.common.base.Preconditions;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** The {@link Figures} of many rows as entries of a journal, which schema-8.sql describes. Its buffers are used again. */
public final class JournalEntries {
    /** No controller has as many rows, so a higher number is damage. */
    static final int MAX_ROWS = 1 << 24;

    private static final int MAX_BYTES = 1 << 16;
    private static final int MAX_ROW_BYTES = 6 * 10;

    interface RowReader {
        /** {@code numbers} are the stored columns, in their order. The reader must not keep the array. */
        void read(int row, long[] numbers);
    }

    private static final class Buffer {
        final byte[] bytes;
        int length;

        Buffer(int capacity) {
            bytes = new byte[capacity];
        }
    }

    private final List<Buffer> buffers = new ArrayList<>();
    private int size;
    private @Nullable CodedOutputStream out;
    private int lastRow;
    private long lastNanos;

    /** An entry that has one row. */
    public static byte[] of(int row, long... numbers) {
        JournalEntries entries = new JournalEntries();
        entries.buffers.add(new Buffer(MAX_ROW_BYTES));
        entries.add(row, numbers, 0);
        entries.end();
        return entries.get(0);
    }

    /** Keeps about as many buffers as it last needed. */
    void clear() {
        buffers.subList(Math.min(buffers.size(), size + size / 16 + 1), buffers.size())
                .clear();
        size = 0;
    }

    /** Rows must come in the order of their numbers. */
    void add(int row, long[] cells, int at) {
        CodedOutputStream to = out != null && out.spaceLeft() >= MAX_ROW_BYTES ? out : begin();
        try {
            to.writeUInt32NoTag(row - lastRow);
            for (int column = 0; column < Figures.LAST; column++) {
                to.writeUInt64NoTag(cells[at + column]);
            }
            to.writeSInt64NoTag(cells[at + Figures.LAST] - lastNanos);
        } catch (IOException e) {
            throw new IllegalStateException("there was room for a row", e);
        }
        lastRow = row;
        lastNanos = cells[at + Figures.LAST];
    }

    private CodedOutputStream begin() {
        end();
        if (size == buffers.size()) {
            buffers.add(new Buffer(MAX_BYTES));
        }
        lastRow = 0;
        lastNanos = 0;
        out = CodedOutputStream.newInstance(buffers.get(size++).bytes);
        return out;
    }

    void end() {
        if (out != null) {
            buffers.get(size - 1).length = out.getTotalBytesWritten();
            out = null;
        }
    }

    public int size() {
        return size;
    }

    public byte[] get(int index) {
        Buffer rows = buffers.get(index);
        return ByteBuffer.allocate(rows.length + Integer.BYTES)
                .put(rows.bytes, 0, rows.length)
                .putInt(checksum(rows.bytes, rows.length))
                .array();
    }

    private static int checksum(byte[] bytes, int length) {
        CRC32C sum = new CRC32C();
        sum.update(bytes, 0, length);
        return (int) sum.getValue();
    }

    /** Throws an {@link IllegalArgumentException} if it is damaged. */
    static void read(byte[] entry, RowReader reader) {
        int length = entry.length - Integer.BYTES;
        Preconditions.checkArgument(
                length > 0 && ByteBuffer.wrap(entry).getInt(length) == checksum(entry, length),
                "an entry of the journal has the wrong checksum");
        CodedInputStream in = CodedInputStream.newInstance(entry, 0, length);
        long[] numbers = new long[Figures.LAST + 1];
        try {
            for (int row = 0; !in.isAtEnd(); ) {
                row = Objects.checkIndex(row + in.readUInt32(), MAX_ROWS);
                for (int column = 0; column < Figures.LAST; column++) {
                    numbers[column] = in.readUInt64();
                }
                numbers[Figures.LAST] += in.readSInt64();
                reader.read(row, numbers);
            }
        } catch (IOException e) {
            throw new IllegalArgumentException("an entry of the journal is cut short", e);
        }
    }
}
