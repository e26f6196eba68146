package dev.ebb.agent.capture;

import static dev.ebb.agent.capture.Traffic.tap;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.net.HostAndPort;
import dev.ebb.agent.capture.Traffic.Talk;
import dev.ebb.common.Counts;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Random traffic gives the edges that were sent, in whatever way its capture is written. */
@ParameterizedClass(name = "seed {0}")
@MethodSource("seeds")
class RewritingTest {
    private final long seed;
    private final Random random;
    private final Traffic traffic;
    private final Map<String, Counts> sent = new TreeMap<>();

    RewritingTest(long seed) {
        this.seed = seed;
        random = new Random(seed * 0x9e3779b97f4a7c15L);
        traffic = new Traffic(seed);
    }

    static LongStream seeds() {
        return LongStream.rangeClosed(1, Long.getLong("ebb.seeds", 12));
    }

    @Test
    void theContainerChangesNeitherEdgesNorTimes() {
        send();
        Replayed plain = Replayed.of(Container.PCAP.write(traffic.packets, Link.ETHERNET));
        for (Container container : Container.values()) {
            assertThat(assertSent(container, container.write(traffic.packets, Link.ETHERNET)))
                    .isEqualTo(plain);
        }
    }

    @Test
    void theLinkTypeChangesNoEdge() {
        send();
        for (Link link : Link.values()) {
            assertSent(link, any(Container.values()).write(traffic.packets, link));
        }
    }

    @Test
    void aTunnelChangesNoEdge() {
        send();
        for (Tunnel tunnel : Tunnel.values()) {
            List<Tapped> wrapped = traffic.packets.stream()
                    .map(packet -> packet.with(tunnel.wrap(packet.packet())))
                    .toList();
            assertSent(tunnel, any(Container.values()).write(wrapped, any(Link.values())));
        }
    }

    @Test
    void aSnapLengthThatLeavesTheHeadersChangesNoEdge() {
        send();
        assertSent("snapped", any(Container.values()).write(traffic.packets, any(Link.values()), 96));
    }

    @Test
    void fragmentsInAnyOrderChangeNoEdge() {
        Random own = new Random(seed);
        traffic.encoding = ip -> {
            List<byte[]> fragments = new ArrayList<>(ip.fragments(1232, own.nextInt()));
            Collections.shuffle(fragments, own);
            return fragments;
        };
        send();
        assertSent("fragmented", traffic.pcap());
    }

    @Test
    void extensionHeadersChangeNoEdge() {
        traffic.encoding = ip -> List.of(ip.withExtensionHeaders());
        send();
        assertSent("extended", traffic.pcap());
    }

    @Test
    void rotatedFilesInAnyOrderChangeNoEdge() {
        send();
        Container container = any(Container.values());
        List<byte[]> files = new ArrayList<>();
        for (int from = 0, to; from < traffic.packets.size(); from = to) {
            to = Math.min(from + 1 + random.nextInt(60), traffic.packets.size());
            files.add(container.write(traffic.packets.subList(from, to), Link.COOKED_V2));
        }
        Collections.shuffle(files, random);
        assertSent("rotated", files.toArray(byte[][]::new));
    }

    @Test
    void aSecondCaptureOfTheSameTrafficChangesNoEdge() {
        send();
        long skew = random.nextLong(-500_000, 500_000) * 1000;
        List<Tapped> second =
                traffic.packets.stream().map(packet -> packet.later(skew)).toList();
        assertSent("skew " + skew, traffic.pcap(), Container.PCAPNG.write(second, any(Link.values())));
    }

    private Replayed assertSent(Object how, byte[]... files) {
        Replayed replayed = Replayed.of(files);
        assertThat(replayed.edges()).as("%s", how).isEqualTo(sent);
        assertThat(replayed.summary().skipped()).isEmpty();
        assertThat(replayed.losses()).isEmpty();
        return replayed;
    }

    private <T> T any(T[] choices) {
        return choices[random.nextInt(choices.length)];
    }

    /** Interleaves conversations of every kind, half of them through a Service, and notes what each sends. */
    private void send() {
        List<List<Runnable>> scripts = new ArrayList<>();
        for (int i = 0; i < 30; i++) {
            String prefix = random.nextBoolean() ? "10.0.0." : "fd00::";
            String client = prefix + random.nextInt(1, 4);
            String server = prefix + random.nextInt(4, 7);
            Traffic.Tap direct = tap(end(client, 40000 + i), end(server, 8080), 1);
            boolean translated = random.nextBoolean();
            Talk talk = translated
                    ? traffic.through(tap(end(client, 40000 + i), end(prefix + 99, 80), 0), direct)
                    : traffic.through(direct);
            String edge = " " + client + " > " + server + ":8080" + (translated ? " via " + prefix + "99:80" : "");
            scripts.add(random.nextInt(4) == 0 ? datagrams(talk, "UDP" + edge) : connection(talk, "TCP" + edge));
        }
        while (!scripts.isEmpty()) {
            scripts.get(random.nextInt(scripts.size())).removeFirst().run();
            scripts.removeIf(List::isEmpty);
            traffic.pass(Duration.ofMillis(random.nextInt(1, 100)));
        }
    }

    private List<Runnable> datagrams(Talk talk, String edge) {
        List<Runnable> steps = new ArrayList<>();
        for (int i = random.nextInt(5); i >= 0; i--) {
            boolean fromClient = random.nextBoolean();
            int bytes = any(new Integer[] {0, 30, 30, 4000});
            steps.add(() -> talk.datagram(fromClient, bytes));
            note(edge, new Counts(0, 0, 0, fromClient ? bytes : 0, fromClient ? 0 : bytes));
        }
        return steps;
    }

    private List<Runnable> connection(Talk talk, String edge) {
        List<Runnable> steps = new ArrayList<>();
        if (random.nextInt(6) == 0) {
            steps.add(talk::syn);
            steps.add(talk::syn);
            note(edge, Counts.ZERO.withFailed(1));
            return steps;
        }
        boolean older = random.nextInt(4) == 0;
        boolean closes = random.nextBoolean();
        if (!older) {
            steps.add(talk::connect);
        }
        for (int i = random.nextInt(4); i >= 0; i--) {
            int asked = any(new Integer[] {1, 100, 3000});
            int answered = any(new Integer[] {1, 1400, 5000, 70_000});
            int keepAliveBytes = random.nextInt(2);
            steps.add(() -> talk.request(asked));
            steps.add(() -> talk.reply(answered).keepAlive(keepAliveBytes));
            note(edge, new Counts(0, 0, 0, asked, answered));
        }
        if (closes) {
            steps.add(() -> talk.close(random.nextBoolean()));
        }
        note(edge, new Counts(older ? 0 : 1, 0, closes ? 0 : 1, 0, 0));
        return steps;
    }

    private static String end(String address, int port) {
        return HostAndPort.fromParts(address, port).toString();
    }

    private void note(String edge, Counts counts) {
        sent.merge(edge, counts, Counts::plus);
    }
}
