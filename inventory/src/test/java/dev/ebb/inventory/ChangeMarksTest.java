package dev.ebb.inventory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.common.Address;
import dev.ebb.common.Peers;
import dev.ebb.v1.Protocol;
import java.time.Instant;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ChangeMarksTest {
    private static final Instant START = Instant.parse("2026-01-05T10:00:00Z");
    private static final List<Integer> PORTS = List.of(80, 8080, 9090, 30_001, 30_002);
    private static final List<Address> ADDRESSES =
            IntStream.range(0, 12).mapToObj(i -> Address.v4(0x0a00_0000 + i)).toList();

    private record Question(String text, List<Integer> marks) {}

    private final Inventory inventory = Inventory.live();
    private Random random = new Random(0);

    @Test
    void everyAnswerThatAChangeAltersHasAMarkThatTheChangeStamped() {
        inventory.markSynced();
        inventory.changedSince(0);
        int altered = 0;
        int spared = 0;
        Map<Question, Object> before = answers();
        for (int seed = 0; seed < 3_000; seed++) {
            random = new Random(seed * 7_919L);
            long version = inventory.version();
            change();
            BitSet stamped = inventory.changedSince(version);
            Map<Question, Object> after = answers();
            for (Question question : after.keySet()) {
                boolean marked = question.marks.stream().anyMatch(stamped::get);
                if (!after.get(question).equals(before.get(question))) {
                    assertThat(marked).as("%s, at seed %d", question.text, seed).isTrue();
                    altered++;
                } else if (!marked) {
                    spared++;
                }
            }
            before = after;
        }
        assertThat(altered).isGreaterThan(5_000);
        assertThat(spared).isGreaterThan(altered);
    }

    private Map<Question, Object> answers() {
        Map<Question, Object> answers = new HashMap<>();
        for (Address address : ADDRESSES) {
            answers.put(
                    new Question("who is " + address, List.of(ChangeMarks.of(address))),
                    Arrays.asList(inventory.holder(address, START), inventory.podAt(address, START)));
            for (int port : PORTS) {
                Destination target = inventory.target(address, port, Protocol.TCP, START);
                answers.put(
                        new Question(address + ":" + port, List.of(ChangeMarks.of(address), ChangeMarks.ofPort(port))),
                        List.of(target, target.pod() != null && inventory.isScrapePort(target.pod(), target.port())));
            }
        }
        for (int i = 0; i < 6; i++) {
            Pod pod = inventory.pod("pod" + i);
            answers.put(
                    new Question("pod" + i, List.of(ChangeMarks.ofPod("pod" + i))),
                    Arrays.asList(pod, pod != null && inventory.isScrapePort(pod, 9090)));
        }
        return answers;
    }

    private <T> T any(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private void change() {
        int number = random.nextInt(6);
        String namespace = "ns" + number % 2;
        Map<String, String> labels = Map.of("app", "app" + random.nextInt(2));
        Lifetime life = Lifetime.since(START.minusSeconds(random.nextInt(1_000)));
        Address node = ADDRESSES.get(number % 2);
        switch (random.nextInt(6)) {
            case 0, 1 -> {
                boolean hostNetwork = random.nextInt(5) == 0;
                inventory.put(new Pod(
                        "pod" + number,
                        namespace,
                        "pod" + number,
                        "node" + number % 2,
                        Peers.of("apps", "Deployment", namespace, "app" + random.nextInt(3)),
                        List.of(hostNetwork ? node : any(ADDRESSES.subList(2, 8))),
                        hostNetwork,
                        labels,
                        List.of(new Pod.Port("", 8080, Protocol.TCP, random.nextInt(4) == 0 ? 80 : 0)),
                        Set.of(),
                        Set.of(),
                        false,
                        null,
                        "",
                        life));
            }
            case 2 -> {
                var port = new Service.Port(
                        "", 80, Protocol.TCP, "", any(List.of(8080, 9090)), any(List.of(0, 30_001, 30_002)));
                boolean headless = random.nextInt(4) == 0;
                inventory.put(new Service(
                        "service" + number,
                        namespace,
                        "service" + number,
                        headless ? List.of() : List.of(any(ADDRESSES.subList(8, 12))),
                        headless,
                        random.nextInt(3) == 0 ? Map.of() : labels,
                        List.of(port),
                        random.nextBoolean() ? List.of(port) : List.of(),
                        life));
            }
            case 3 ->
                inventory.put(new EndpointSlice(
                        "slice" + number,
                        namespace,
                        "service" + number,
                        List.of(any(ADDRESSES.subList(0, 8))),
                        Map.of("", any(List.of(80, 8080, 9090)))));
            case 4 -> inventory.put(new Node("node" + number % 2, "node" + number % 2, List.of(node), life));
            default ->
                inventory.remove(
                        any(List.of("pod", "service", "slice", "node")) + number,
                        START.plusSeconds(random.nextInt(1_500) - 750));
        }
    }
}
