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

    private final Map<Member, Pod> pods = new EnumMap<>(Member.class);
    private final Host node;
    private final Actor kubelet;
    private final Actor visitor;
    private @Nullable Link pool;
    private long beats;
    private Tally made = Tally.NOTHING;

    /** Starts the processes, which are silent until the first {@link #beat}. They end with the testbed. */
    Shop(Testbed testbed) {
        for (Member member : Member.values()) {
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
    Tally made() {
        return made;
    }

    /** One visit, and now and then the kubelet's probes. */
    void beat(Scene scene) {
        if (beats++ % BEATS_PER_PROBE == 0) {
            for (Member member : Member.values()) {
                call(kubelet, member, 90, () -> {}, 40);
            }
        }
        Runnable callApi = () -> call(process(Member.WEB), Member.API, 310, this::queryDb, 1_450);
        Runnable render = scene == Scene.BROWSING ? () -> {} : callApi;
        Runnable callWeb = () -> call(process(Member.GATEWAY), Member.WEB, 520, render, 5_200);
        call(visitor, Member.GATEWAY, 480, callWeb, 5_300);
    }

    private void queryDb() {
        if (pool == null) {
            pool = open(process(Member.API), Dial.to(address(Member.DB)).keptAlive(), Member.DB);
        }
        exchange(pool, 120, () -> {}, 860);
    }

    private void call(Actor client, Member server, int requestBytes, Runnable work, int replyBytes) {
        Link link = open(client, Dial.to(address(server)), server);
        exchange(link, requestBytes, work, replyBytes);
        link.client.close();
        link.server.close();
    }

    private Link open(Actor client, Dial dial, Member server) {
        made = made.plus(new Tally(1, 0));
        return new Link(client.connect(dial), pod(server).listener.accept());
    }

    private void exchange(Link link, int requestBytes, Runnable work, int replyBytes) {
        link.client.sendTo(link.server, requestBytes);
        work.run();
        link.server.sendTo(link.client, replyBytes);
        made = made.plus(new Tally(0, requestBytes + replyBytes));
    }

    private InetSocketAddress address(Member member) {
        return pod(member).host.ipv4(member.port);
    }

    private Actor process(Member member) {
        return pod(member).process;
    }

    private Pod pod(Member member) {
        return Objects.requireNonNull(pods.get(member));
    }

    private record Pod(Host host, Actor process, Listener listener) {}

    private record Link(Connection client, Connection server) {}
}
