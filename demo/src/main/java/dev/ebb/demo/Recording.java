package dev.ebb.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import dev.ebb.agent.capture.file.CaptureSource;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;

/** The bundled capture of the shop, as {@link Recorder} wrote it: little-endian pcap, with microseconds. */
final class Recording {
    static final String CAPTURE = "shop.pcap";
    static final String CLUSTER_FILE = "shop.yaml";

    private static final int FILE_HEADER_BYTES = 24;
    private static final int PACKET_HEADER_BYTES = 16;

    private final byte[] capture = resource(CAPTURE);
    /** Where in the file each packet ends, by its time. */
    private final NavigableMap<Instant, Integer> ends = new TreeMap<>();

    Recording() {
        ByteBuffer file = ByteBuffer.wrap(capture).order(ByteOrder.LITTLE_ENDIAN);
        for (int at = FILE_HEADER_BYTES; at < capture.length; ) {
            Instant time = Instant.ofEpochSecond(Integer.toUnsignedLong(file.getInt(at)))
                    .plus(file.getInt(at + 4), ChronoUnit.MICROS);
            at += PACKET_HEADER_BYTES + file.getInt(at + 8);
            ends.put(time, at);
        }
    }

    String clusterFile() {
        return new String(resource(CLUSTER_FILE), UTF_8);
    }

    Instant first() {
        return ends.firstKey();
    }

    Instant last() {
        return ends.lastKey();
    }

    /** The capture as it would be had it been stopped at a time, which is not before the first packet's. */
    CaptureSource upTo(Instant time) {
        int length = Objects.requireNonNull(ends.floorEntry(time)).getValue();
        return CaptureSource.of(CAPTURE, new ByteArrayInputStream(capture, 0, length));
    }

    private static byte[] resource(String name) {
        try {
            return Resources.toByteArray(Resources.getResource(Recording.class, name));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
