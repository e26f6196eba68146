package dev.ebb.inventory.read;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.common.Address;
import dev.ebb.inventory.Inventory;
import dev.ebb.kube.json.Tree;
import dev.ebb.v1.Protocol;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ChurnTest {
    private static final String POD = """
            {"kind": "Pod", "metadata": {"name": "p#", "uid": "p#", "namespace": "n#", "labels": {"run": "#"}},
             "spec": {"nodeName": "node#", "containers": [{"ports": [{"containerPort": 80, "hostPort": 80}]}]},
             "status": {"podIP": "IP"}}""";
    private static final String SERVICE = """
            {"kind": "Service", "metadata": {"name": "s#", "uid": "s#", "namespace": "n#"},
             "spec": {"externalIPs": ["IP"], "selector": {"run": "#"}, "ports": [{"port": 80}]}}""";

    private final Inventory inventory = Inventory.live();

    @ParameterizedTest
    @ValueSource(ints = {1, 1000})
    void memoryLevelsOffWhile100000PodsComeAndGo(int millisApart) throws ReflectiveOperationException {
        churn(0, 20_000, millisApart);
        int early = reachable(inventory);
        churn(20_000, 100_000, millisApart);

        assertThat(reachable(inventory)).isEqualTo(early).isGreaterThan(600);
        assertThat(inventory.pod("p99999")).isNotNull();
        assertThat(inventory.workloads()).isEmpty();
    }

    private void churn(int from, int to, int millisApart) {
        for (int i = from; i < to; i++) {
            Instant now = Cluster.at("00:00").plusMillis((long) i * millisApart);
            // Each /16 that has been used is remembered, so both are used from the start.
            Address address = Address.v4(0x0a00_0000 + i % 2 * 65_536 + i / 2);
            for (String object : List.of(POD, SERVICE)) {
                Tree tree = Tree.parse(object.replace("#", "" + i).replace("\"IP\"", "\"" + address + "\""));
                InventoryEntry.read(tree, now).addTo(inventory, _ -> null);
            }
            assertThat(inventory.target(address, 80, Protocol.TCP, now).pod()).isNotNull();
            inventory.remove("p" + i, now);
            inventory.remove("s" + i, now);
        }
    }

    /** Counts Ebb's objects and the entries of their collections, which unlike the heap's size is exact. */
    private static int reachable(Object root) throws ReflectiveOperationException {
        Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        Deque<Object> queue = new ArrayDeque<>(List.of(root));
        int count = 0;
        while (queue.poll() instanceof Object object) {
            count++;
            if (!seen.add(object)) {
                continue;
            }
            if (object instanceof Map<?, ?> map) {
                queue.addAll(map.values());
            } else if (object instanceof Collection<?> items) {
                queue.addAll(items);
            } else if (object.getClass().getPackageName().equals(Inventory.class.getPackageName())) {
                for (Field field : object.getClass().getDeclaredFields()) {
                    if (!Modifier.isStatic(field.getModifiers()) && field.trySetAccessible()) {
                        Stream.ofNullable(field.get(object)).forEach(queue::add);
                    }
                }
            }
        }
        return count;
    }
}
