package dev.ebb.demo;

import dev.ebb.testbed.Actor;
import dev.ebb.testbed.Connection;
import dev.ebb.testbed.Dial;
import dev.ebb.testbed.Host;
import dev.ebb.testbed.Listener;
import dev.ebb.testbed.Testbed;
import java.net.InetSocketAddress;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The shop's processes, each in a namespace and a pod's cgroup of its own, and the calls between them. */
final class Shop {
    static final String NODE = "node1";

    private static final int BEATS_PER_PROBE = 4;

    private final Map<ShopWorkload, Pod> pods = new EnumMap<>(ShopWorkload.class);
    private final Host node;
    private final Actor kubelet;
    private final Actor visitor;
    private @Nullable Link pool;
    private long beats;
    private TrafficTotals made = TrafficTotals.NOTHING;

    /** Starts the processes, which are silent until the first {@link #beat}. They end with the testbed. */
    Shop(Testbed testbed) {
        for (ShopWorkload member : ShopWorkload.values()) {
            Host host = testbed.host(member.workload(), "kubepods/pod" + member.podUid() + "/app");
            Actor process = host.actor();
            pods.put(member, new Pod(host, process, process.listen(member.port)));
        }
        node = testbed.node("system/kubelet");
        kubelet = node.actor().as("kubelet");
        visitor = testbed.outsider("visitor").actor();
    }

    Host node() {
        return node;
    }

    String clusterFile() {
        var file = new StringBuilder(ShopFile.node(node.ipv4()));
        pods.forEach((member, pod) -> file.append(ShopFile.pod(member, pod.host.ipv4())));
        return file.toString();
    }

    /** The connections and payload bytes so far, by the shop's own count. */
    TrafficTotals made() {
        return made;
    }

    /** One visit, and now and then the kubelet's probes. */
    void beat(Scene scene) {
        if (beats++ % BEATS_PER_PROBE == 0) {
            for (ShopWorkload member : ShopWorkload.values()) {
                call(kubelet, member, 90, () -> {}, 40);
            }
        }
        Runnable callApi = () -> call(process(ShopWorkload.WEB), ShopWorkload.API, 310, this::queryDb, 1_450);
        Runnable render = scene == Scene.BROWSING ? () -> {} : callApi;
        Runnable callWeb = () -> call(process(ShopWorkload.GATEWAY), ShopWorkload.WEB, 520, render, 5_200);
        call(visitor, ShopWorkload.GATEWAY, 480, callWeb, 5_300);
    }

    private void queryDb() {
        if (pool == null) {
            pool = open(
                    process(ShopWorkload.API), Dial.to(address(ShopWorkload.DB)).keptAlive(), ShopWorkload.DB);
        }
        exchange(pool, 120, () -> {}, 860);
    }

    private void call(Actor client, ShopWorkload server, int requestBytes, Runnable work, int replyBytes) {
        Link link = open(client, Dial.to(address(server)), server);
        exchange(link, requestBytes, work, replyBytes);
        link.client.close();
        link.server.close();
    }

    private Link open(Actor client, Dial dial, ShopWorkload server) {
        made = made.plus(new TrafficTotals(1, 0));
        return new Link(client.connect(dial), pod(server).listener.accept());
    }

    private void exchange(Link link, int requestBytes, Runnable work, int replyBytes) {
        link.client.sendTo(link.server, requestBytes);
        work.run();
        link.server.sendTo(link.client, replyBytes);
        made = made.plus(new TrafficTotals(0, requestBytes + replyBytes));
    }

    private InetSocketAddress address(ShopWorkload member) {
        return pod(member).host.ipv4(member.port);
    }

    private Actor process(ShopWorkload member) {
        return pod(member).process;
    }

    private Pod pod(ShopWorkload member) {
        return Objects.requireNonNull(pods.get(member));
    }

    private record Pod(Host host, Actor process, Listener listener) {}

    private record Link(Connection client, Connection server) {}
}
