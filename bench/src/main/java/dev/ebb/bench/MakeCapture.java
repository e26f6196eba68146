package dev.ebb.bench;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;

/**
 * usage: java MakeCapture.java FILE BYTES mixed|short|bulk
 *
 * <p>Writes a pcap of 500 TCP connections at a time among 40 clients and 25 servers, at 50,000 packets a second, and
 * prints how many connections and payload bytes it holds.
 */
final class MakeCapture {
    private static final int SYN = 0x02;
    private static final int ACK = 0x10;
    private static final int FIN_ACK = 0x11;
    private static final int PSH_ACK = 0x18;

    /** The most requests on a connection, the largest reply, and the largest segment. */
    private record Shape(int requests, int replyBytes, int segmentBytes) {}

    private final class Connection {
        final int[] address = {0x0af40100 + 1 + random.nextInt(40), 0x0af40200 + 1 + random.nextInt(25)};
        final int[] port = {32768 + (int) (connections++ % 28000), 8080};
        final int[] seq = {random.nextInt(), random.nextInt()};
        int requestsLeft = 1 + random.nextInt(shape.requests);

        Connection() throws IOException {
            send(0, SYN, 0);
            send(1, SYN | ACK, 0);
            send(0, ACK, 0);
        }

        /** One request and its reply, whose sizes are spread evenly on a logarithmic scale. */
        void exchange() throws IOException {
            send(0, PSH_ACK, 100 + random.nextInt(400));
            int left = (int) (100 * Math.pow(shape.replyBytes / 100.0, random.nextDouble()));
            for (int segments = 1; left > 0; segments++) {
                int bytes = Math.min(left, shape.segmentBytes);
                left -= bytes;
                send(1, left == 0 ? PSH_ACK : ACK, bytes);
                if (left == 0 || segments % 2 == 0) {
                    send(0, ACK, 0);
                }
            }
        }

        void close() throws IOException {
            send(0, FIN_ACK, 0);
            send(1, FIN_ACK, 0);
            send(0, ACK, 0);
        }

        void send(int from, int flags, int bytes) throws IOException {
            micros += 20;
            ByteBuffer header = ByteBuffer.allocate(16 + 66);
            header.putInt((int) (micros / 1_000_000)).putInt((int) (micros % 1_000_000));
            header.putInt(66 + bytes).putInt(66 + bytes);
            header.putShort((short) 0x0200)
                    .putInt(address[1 - from])
                    .putShort((short) 0x0200)
                    .putInt(address[from]);
            header.putInt(0x0800_4500).putShort((short) (52 + bytes)).putShort((short) (micros / 20));
            header.putInt(0x4000_4006).putShort((short) 0).putInt(address[from]).putInt(address[1 - from]);
            header.putShort((short) port[from]).putShort((short) port[1 - from]);
            header.putInt(seq[from]).putInt(flags == SYN ? 0 : seq[1 - from]);
            header.putInt(0x8000_ffff | flags << 16)
                    .putInt(0)
                    .putInt(0x0101080a)
                    .putInt((int) (micros / 1000));
            out.write(header.array());
            out.write(noise, random.nextInt(noise.length - bytes), bytes);
            seq[from] += bytes + ((flags & 3) == 0 ? 0 : 1);
            written += header.capacity() + bytes;
            payload += bytes;
        }
    }

    private final Random random = new Random(1);
    private final byte[] noise = new byte[1 << 20];
    private final Shape shape;
    private final OutputStream out;
    private long micros = 1_767_607_200_000_000L;
    private long written;
    private long connections;
    private long payload;

    private MakeCapture(Shape shape, OutputStream out) {
        this.shape = shape;
        this.out = out;
    }

    static void main(String[] arguments) throws IOException {
        Shape shape = switch (arguments[2]) {
            case "mixed" -> new Shape(10, 100_000, 1448);
            case "short" -> new Shape(1, 500, 1448);
            case "bulk" -> new Shape(10, 2_000_000, 65_000);
            default -> throw new IllegalArgumentException("no such shape: " + arguments[2]);
        };
        try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(Path.of(arguments[0])), 1 << 20)) {
            new MakeCapture(shape, out).write(Long.parseLong(arguments[1]));
        }
    }

    private void write(long size) throws IOException {
        random.nextBytes(noise);
        out.write(ByteBuffer.allocate(24)
                .putInt(0xa1b2c3d4)
                .putInt(0x0002_0004)
                .putLong(0)
                .putInt(262_144)
                .putInt(1)
                .array());
        Connection[] open = new Connection[500];
        while (written < size) {
            int slot = random.nextInt(open.length);
            if (open[slot] == null) {
                open[slot] = new Connection();
            } else if (open[slot].requestsLeft-- > 0) {
                open[slot].exchange();
            } else {
                open[slot].close();
                open[slot] = null;
            }
        }
        System.out.println(connections + " " + payload);
    }
}
