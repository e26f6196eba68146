package dev.ebb.agent.capture;

import static dev.ebb.agent.capture.packet.Packet.ACK;
import static dev.ebb.agent.capture.packet.Packet.FIN;
import static dev.ebb.agent.capture.packet.Packet.PSH;
import static dev.ebb.agent.capture.packet.Packet.SYN;

import com.google.common.net.HostAndPort;
import dev.ebb.agent.capture.file.CaptureStats;
import dev.ebb.agent.capture.file.Frame;
import dev.ebb.agent.capture.packet.FiveTuple.End;
import dev.ebb.common.Address;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Function;

/** Scripts conversations, and keeps each packet as every interface on its way would see it. */
final class Traffic {
    static final Instant START = Instant.parse("2026-01-05T10:00:00Z");

    /** Where a packet is seen, and with what ends. {@code routers} is how many it has passed since the client. */
    record Tap(End client, End server, int routers) {}

    final List<Tapped> packets = new ArrayList<>();
    Function<Ip, List<byte[]>> encoding = ip -> List.of(ip.bytes());
    boolean timestamps = true;
    boolean ids = true;

    private final Random random;
    private long time = START.getEpochSecond() * Frame.SECOND;

    Traffic(long seed) {
        random = new Random(seed);
    }

    static Tap tap(String client, String server, int routers) {
        return new Tap(end(client), end(server), routers);
    }

    private static End end(String text) {
        HostAndPort parts = HostAndPort.fromString(text);
        return new End(Address.parse(parts.getHost()), parts.getPort());
    }

    Talk between(String client, String server) {
        return through(tap(client, server, 0));
    }

    /** The taps are in order from client to server. The last one sees packets leave for the server. */
    Talk through(Tap... taps) {
        return new Talk(List.of(taps));
    }

    Instant now() {
        return CaptureStats.instant(time);
    }

    void pass(Duration duration) {
        time += duration.toNanos();
    }

    /** What {@code tcpdump -i any} would have written. */
    byte[] pcap() {
        return Container.PCAP.write(packets, Link.COOKED_V2);
    }

    final class Talk {
        int clientSeq = random.nextInt();
        int serverSeq = random.nextInt();

        private final List<Tap> taps;
        private final int label = 2 + random.nextInt(60_000);
        private int id = 2 + random.nextInt(30_000);
        private int stamp = 1 + random.nextInt(1 << 30);

        private Talk(List<Tap> taps) {
            this.taps = taps;
        }

        Talk syn() {
            return segment(true, SYN, clientSeq - 1, 0);
        }

        Talk synAck() {
            return segment(false, SYN | ACK, serverSeq - 1, 0);
        }

        Talk connect() {
            return syn().synAck().segment(true, ACK, clientSeq, 0);
        }

        Talk request(int bytes) {
            clientSeq += bytes;
            return segment(true, PSH | ACK, clientSeq - bytes, bytes).segment(false, ACK, serverSeq, 0);
        }

        Talk reply(int bytes) {
            serverSeq += bytes;
            return segment(false, PSH | ACK, serverSeq - bytes, bytes).segment(true, ACK, clientSeq, 0);
        }

        Talk keepAlive(int bytes) {
            return segment(true, ACK, clientSeq - 1, bytes).segment(false, ACK, serverSeq, 0);
        }

        Talk fin(boolean fromClient) {
            segment(fromClient, FIN | ACK, fromClient ? clientSeq++ : serverSeq++, 0);
            return segment(!fromClient, ACK, fromClient ? serverSeq : clientSeq, 0);
        }

        Talk close(boolean clientFirst) {
            return fin(clientFirst).fin(!clientFirst);
        }

        Talk segment(boolean fromClient, int flags, int seq, int bytes) {
            int ack = fromClient ? serverSeq : clientSeq;
            int sentStamp = timestamps ? ++stamp : 0;
            return send(
                    fromClient,
                    Ip.TCP,
                    (from, to) -> Ip.tcp(from, to, flags, seq, (flags & ACK) == 0 ? 0 : ack, sentStamp, bytes));
        }

        /** All datagrams of one size are alike. */
        Talk datagram(boolean fromClient, int bytes) {
            return send(fromClient, Ip.UDP, (from, to) -> Ip.udp(from, to, new byte[bytes]));
        }

        private Talk send(boolean fromClient, int protocol, Body body) {
            time += 100_000;
            int sentId = taps.getFirst().client.address().isV4() ? ++id : label + (fromClient ? 0 : 1);
            for (Tap tap : fromClient ? taps : taps.reversed()) {
                End from = fromClient ? tap.client : tap.server;
                End to = fromClient ? tap.server : tap.client;
                int ttl = 64 - (fromClient ? tap.routers : taps.getLast().routers - tap.routers);
                byte[] bytes = body.between(from.port(), to.port());
                Ip ip = new Ip(from.address(), to.address(), ttl, ids ? sentId : 0, protocol, bytes);
                int device = taps.indexOf(tap);
                for (byte[] packet : encoding.apply(ip)) {
                    time += 2_000;
                    packets.add(new Tapped(time, device, fromClient == (device == taps.size() - 1), packet));
                }
            }
            return this;
        }
    }

    private interface Body {
        byte[] between(int sourcePort, int destinationPort);
    }
}
