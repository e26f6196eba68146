package dev.ebb.agent.table;

import static com.google.protobuf.WireFormat.WIRETYPE_FIXED64;
import static com.google.protobuf.WireFormat.WIRETYPE_LENGTH_DELIMITED;
import static com.google.protobuf.WireFormat.WIRETYPE_VARINT;

import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.Duration;
import dev.ebb.v1.EdgeReport;
import dev.ebb.v1.ReportRequest;
import java.util.Arrays;

/**
 * Writes one {@link ReportRequest} after another in protobuf's wire format. The totals of a busy edge go out each second,
 * so they are written with no message built for them. Whatever is rarer is left to the generated code.
 */
public final class ReportEncoder {
    /** More than an edge takes without its name. */
    private static final int MAX_TOTALS_BYTES = 160;

    private static final byte[] SAME_NAME =
            EdgeReport.newBuilder().setSameName(true).build().toByteArray();

    private byte[] bytes = new byte[1 << 10];
    private int end;

    public void add(EdgeTable.Entry edge, boolean named, long nowNanos) {
        byte[] name = named ? edge.name.report().build().toByteArray() : SAME_NAME;
        makeRoom(name.length + MAX_TOTALS_BYTES);
        int start = open(ReportRequest.EDGES_FIELD_NUMBER);
        append(name);
        number(EdgeReport.ID_FIELD_NUMBER, edge.id);
        number(EdgeReport.CONNECTIONS_FIELD_NUMBER, edge.connections);
        number(EdgeReport.FAILED_FIELD_NUMBER, edge.failed);
        number(EdgeReport.OPEN_FIELD_NUMBER, edge.open);
        number(EdgeReport.BYTES_TO_SERVER_FIELD_NUMBER, edge.bytesToServer);
        number(EdgeReport.BYTES_TO_CLIENT_FIELD_NUMBER, edge.bytesToClient);
        if (edge.lastNanos != Long.MIN_VALUE) {
            age(EdgeReport.FIRST_SEEN_AGE_FIELD_NUMBER, nowNanos - edge.firstNanos);
            age(EdgeReport.LAST_SEEN_AGE_FIELD_NUMBER, nowNanos - edge.lastNanos);
        }
        if (named && edge.firstFingerprint != edge.lastFingerprint) {
            fingerprint(edge.firstFingerprint);
        }
        if (edge.lastFingerprint != 0) {
            fingerprint(edge.lastFingerprint);
        }
        close(start);
    }

    /** The edges that were added since the last call, with the other fields of their report. */
    public byte[] finish(ReportRequest rest) {
        byte[] fields = rest.toByteArray();
        byte[] report = Arrays.copyOf(bytes, end + fields.length);
        System.arraycopy(fields, 0, report, end, fields.length);
        end = 0;
        return report;
    }

    private void age(int field, long nanos) {
        int start = open(field);
        if (nanos > 0) {
            long seconds = nanos / 1_000_000_000;
            number(Duration.SECONDS_FIELD_NUMBER, seconds);
            number(Duration.NANOS_FIELD_NUMBER, nanos - seconds * 1_000_000_000);
        }
        close(start);
    }

    // A parser takes a repeated number packed or not, and not is a byte shorter.
    private void fingerprint(long value) {
        varint(EdgeReport.FINGERPRINTS_FIELD_NUMBER << 3 | WIRETYPE_FIXED64);
        for (int i = 0; i < Long.BYTES; i++) {
            bytes[end + i] = (byte) (value >>> (i * Byte.SIZE));
        }
        end += Long.BYTES;
    }

    private void number(int field, long value) {
        if (value != 0) {
            varint(field << 3 | WIRETYPE_VARINT);
            varint(value);
        }
    }

    /** Starts a nested message, with one byte kept for its length. */
    private int open(int field) {
        varint(field << 3 | WIRETYPE_LENGTH_DELIMITED);
        return ++end;
    }

    private void close(int start) {
        int length = end - start;
        if (length < 0x80) {
            bytes[start - 1] = (byte) length;
            return;
        }
        System.arraycopy(bytes, start, bytes, start - 1 + CodedOutputStream.computeUInt32SizeNoTag(length), length);
        end = start - 1;
        varint(length);
        end += length;
    }

    private void varint(long value) {
        byte[] out = bytes;
        int at = end;
        for (; (value & ~0x7fL) != 0; value >>>= 7) {
            out[at++] = (byte) (value | 0x80);
        }
        out[at] = (byte) value;
        end = at + 1;
    }

    private void append(byte[] fields) {
        System.arraycopy(fields, 0, bytes, end, fields.length);
        end += fields.length;
    }

    private void makeRoom(int count) {
        if (end + count > bytes.length) {
            bytes = Arrays.copyOf(bytes, (end + count) * 3 / 2);
        }
    }
}
