package dev.ebb.cli.topology;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.agent.capture.Replay;
import dev.ebb.agent.capture.file.CaptureSource;
import dev.ebb.bpf.Probe;
import dev.ebb.cli.topology.KernelCluster.Member;
import dev.ebb.cli.topology.KernelCluster.Names;
import dev.ebb.cli.topology.KernelCluster.Observation;
import dev.ebb.controller.Controller;
import dev.ebb.harness.NeedsKernel;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.read.ClusterFile;
import dev.ebb.testbed.Connection;
import dev.ebb.testbed.Exchange;
import dev.ebb.testbed.Tcpdump;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Real lookups, by glibc from dnsmasq, which stands for a node-local cache. */
@NeedsKernel
class DnsNamesTest {
    private static final Exchange EXCHANGE = Exchange.clientCloses(10, 20);
    private static final Probe.Settings WITH_NAMES = new Probe.Settings(Probe.DEFAULT_MAX_EDGES, true);

    @AutoClose
    private KernelCluster cluster;

    @TempDir
    private Path directory;

    private Member web;
    private Member api;
    private Member cache;
    private Member first;
    private Member second;

    @BeforeEach
    void build() throws IOException {
        cluster = new KernelCluster(directory);
        web = cluster.pod("web", "node1");
        api = cluster.pod("api", "node1");
        cache = cluster.hostNetworkPod("cache", "node1");
        first = cluster.outsider("first");
        second = cluster.outsider("second");
        for (Member server : List.of(first, second, api)) {
            server.actor().listenDualStack(443).serve(EXCHANGE);
        }
        // Every answer is out of date at once.
        Process dnsmasq = cache.host()
                .command(
                        "dnsmasq",
                        "--no-daemon",
                        "--conf-file=/dev/null",
                        "--no-resolv",
                        "--no-hosts",
                        "--local=/#/",
                        "--local-ttl=0",
                        "--host-record=edge.cdn.example,%s,%s"
                                .formatted(first.name(), first.host().ipv6().getHostAddress()),
                        "--host-record=edge.cdn.example," + second.name(),
                        "--cname=api.pay.example,edge.cdn.example",
                        "--cname=files.shop.svc.cluster.local,edge.cdn.example",
                        "--host-record=api.shop.svc.cluster.local,"
                                + api.host().ipv4().getHostAddress())
                .redirectErrorStream(true)
                .start();
        assertThat(dnsmasq.inputReader().readLine()).contains("started");
    }

    private void lookUp(Member pod, String name, String options) throws IOException {
        Path conf = Files.writeString(
                directory.resolve("resolv.conf"),
                "nameserver %s\nsearch shop.svc.cluster.local svc.cluster.local\noptions ndots:5 %s\n"
                        .formatted(cache.host().ipv4().getHostAddress(), options));
        pod.host()
                .run(
                        "unshare",
                        "--mount",
                        "sh",
                        "-c",
                        "mount --bind $0 /etc/resolv.conf && getent -s dns ahosts $1",
                        conf.toString(),
                        name);
    }

    private static void awaitCalls(Observation observation, String... expected) {
        observation.until(() -> assertThat(observation.edges())
                .filteredOn(edge -> !edge.contains(":53/"))
                .containsExactlyInAnyOrder(expected));
    }

    @ParameterizedTest
    @CsvSource({"WATCH, ''", "FILE, use-vc"})
    void anOutsideServerIsOnePeerUnderTheNameThatEachPodLookedUp(Names names, String options) throws IOException {
        Member silent = cluster.pod("silent", "node1");
        try (Observation observation = cluster.new Observation(names, "", WITH_NAMES);
                Tcpdump tcpdump = cluster.testbed().tcpdump(directory.resolve("all.pcap"))) {
            lookUp(web, "API.pay.example", options);
            lookUp(web, "api", options);
            lookUp(api, "files", options);
            for (InetSocketAddress address : List.of(
                    first.host().ipv4(443),
                    first.host().ipv6(443),
                    second.host().ipv4(443),
                    api.host().ipv4(443))) {
                web.actor().call(address, EXCHANGE, 1);
            }
            api.actor().call(first.host().ipv4(443), EXCHANGE, 1);
            silent.actor().call(first.host().ipv4(443), EXCHANGE, 1);

            String[] expected = {
                "web>api.pay.example:443/TCP USE 3/0/0 30/60",
                "web>api:443/TCP USE 1/0/0 10/20",
                "api>files.shop.svc.cluster.local:443/TCP USE 1/0/0 10/20",
                "silent>" + first + ":443/TCP USE 1/0/0 10/20"
            };
            awaitCalls(observation, expected);
            assertThat(replay(tcpdump.stop()))
                    .filteredOn(edge -> !edge.contains(":53/"))
                    .containsExactlyInAnyOrder(expected);
        }
    }

    private List<String> replay(Path capture) {
        Inventory inventory = ClusterFile.read(List.of(cluster.file("")), Assertions::fail);
        Replay replay = Replay.of(List.of(CaptureSource.of(capture)), inventory, true, "replay", _ -> {});
        Controller controller = new Controller(inventory, replay.clock(), Controller.Settings.DEFAULT);
        replay.agent().feed().drain(controller.ingest(replay.agent().hello())::accept);
        return KernelCluster.edges(controller);
    }

    @Test
    void anOpenConnectionKeepsItsNameWhenItsAddressIsLookedUpUnderAnother() throws IOException {
        try (Observation observation = cluster.new Observation(Names.WATCH, "", WITH_NAMES)) {
            lookUp(web, "api.pay.example", "");
            Connection kept = web.actor().connect(first.host().ipv4(443));
            awaitCalls(observation, "web>api.pay.example:443/TCP USE 1/0/1 0/0");

            lookUp(web, "edge.cdn.example", "");
            kept.exchange(EXCHANGE);
            web.actor().call(second.host().ipv4(443), EXCHANGE, 1);

            awaitCalls(
                    observation,
                    "web>api.pay.example:443/TCP USE 1/0/1 10/20",
                    "web>edge.cdn.example:443/TCP USE 1/0/0 10/20");
        }
    }

    @Test
    void byDefaultItIsAnAddress() throws IOException {
        try (Observation observation = cluster.observe(Names.WATCH)) {
            lookUp(web, "api.pay.example", "");
            web.actor().call(first.host().ipv4(443), EXCHANGE, 1);

            awaitCalls(observation, "web>" + first + ":443/TCP USE 1/0/0 10/20");
        }
    }
}
