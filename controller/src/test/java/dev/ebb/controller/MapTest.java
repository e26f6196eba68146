package dev.ebb.controller;

import static dev.ebb.controller.World.called;
import static dev.ebb.controller.World.served;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.common.Cidr;
import dev.ebb.common.IgnoreRule;
import dev.ebb.common.Times;
import dev.ebb.controller.World.FakeAgent;
import dev.ebb.controller.request.RequestRefused;
import dev.ebb.inventory.Pod;
import dev.ebb.v1.EdgeReport;
import dev.ebb.v1.Filter;
import dev.ebb.v1.Gap;
import dev.ebb.v1.GetMapRequest;
import dev.ebb.v1.Idleness.State;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MapTest {
    private World world;
    private Pod web;
    private Pod api;
    private FakeAgent one;
    private FakeAgent two;

    MapTest() {
        start(Controller.Settings.DEFAULT);
    }

    private void start(Controller.Settings settings) {
        world = new World(settings);
        web = world.pod("web-1", "node1", "10.0.1.1");
        api = world.pod("api-1", "node2", "10.0.2.1");
        world.service("api", "10.96.0.1", "app", "api");
        one = world.agent("node1");
        two = world.agent("node2");
    }

    @Test
    void bothSidesOfACallThroughAServiceAreOneEdgeOnWhichTheServersCountStands() {
        one.report(called(1, web, "10.96.0.1", 80, 3).setFailed(2).setOpen(1));
        assertThat(world.edges()).containsExactly("web>api:8080 USE via api:80 3/2/1 30/60");
        two.report(served(1, "10.0.1.1", api, 8080, 4).setOpen(1));
        assertThat(world.edges()).containsExactly("web>api:8080 USE via api:80 4/2/1 40/80");
    }

    @Test
    void aRepeatedOrOvertakenReportAddsNothing() {
        two.report(served(1, "10.0.1.1", api, 8080, 5));
        two.report(served(1, "10.0.1.1", api, 8080, 5));
        two.report(served(1, "10.0.1.1", api, 8080, 2));
        two.disconnect();
        two.connect();
        two.report(served(1, "10.0.1.1", api, 8080, 6));
        assertThat(world.edges()).containsExactly("web>api:8080 USE 6/0/0 60/120");
    }

    @Test
    void aRestartedAgentAddsToTheTotalsAndLeavesAGap() {
        two.report(served(1, "10.0.1.1", api, 8080, 5).setOpen(5));
        two.disconnect();
        world.pass(20);
        world.agent("node2").report(served(1, "10.0.1.1", api, 8080, 1).setOpen(2));
        assertThat(world.edges()).containsExactly("web>api:8080 USE 6/0/2 60/120");
        assertThat(world.map().getGapsList()).singleElement().satisfies(gap -> {
            assertThat(gap.getKind()).isEqualTo(Gap.Kind.UNOBSERVED);
            assertThat(gap.getNode()).isEqualTo("node2");
            assertThat(List.of(gap.getFrom(), gap.getTo())).map(Times::instant).containsExactly(World.START, world.now);
        });
    }

    @Test
    void aCallToAServiceWithNoPodsIsAFailedEdgeToIt() {
        world.service("nothing", "10.96.0.2", "app", "nothing");
        one.report(called(1, web, "10.96.0.2", 80, 0).setFailed(3));
        assertThat(world.edges()).containsExactly("web>nothing(Service):80 USE via nothing:80 0/3/0 0/0");
    }

    @Test
    void aServiceWithTwoWorkloadsIsSplitByWhatTheServersSaw() {
        Pod canary = world.pod("canary-1", "node2", "10.0.2.2");
        world.service("any", "10.96.0.3", "tier", "any");
        one.report(called(1, web, "10.96.0.3", 80, 10));
        assertThat(world.edges()).containsExactly("web>any(Service):80 USE via any:80 10/0/0 100/200");
        two.report(served(1, "10.0.1.1", api, 8080, 9), served(2, "10.0.1.1", canary, 8080, 1));
        assertThat(world.edges())
                .containsExactly(
                        "web>api:8080 USE via any:80 9/0/0 90/180", "web>canary:8080 USE via any:80 1/0/0 10/20");
    }

    @Test
    void aSidecarsPortIsJoinedToThePortThatWasCalled() {
        one.report(called(1, web, "10.96.0.1", 80, 3));
        two.report(served(1, "10.0.1.1", api, 15006, 3));
        assertThat(world.edges()).containsExactly("web>api:15006 USE via api:80 3/0/0 30/60");
    }

    @Test
    void aClientBehindSourceNatIsNotCountedAgainUnderItsNode() {
        Pod host = world.pod("exporter-1", "node1", "192.0.2.1");
        one.report(called(1, host, "192.0.2.1", 30080, 3));
        two.report(served(1, "192.0.2.1", api, 8080, 3));
        assertThat(world.edges()).containsExactly("exporter>api:8080 USE via api:80 3/0/0 30/60");
        two.report(served(1, "192.0.2.1", api, 8080, 5));
        assertThat(world.edges())
                .containsExactly("node1>api:8080 USE 2/0/0 20/40", "exporter>api:8080 USE via api:80 3/0/0 30/60");
    }

    @Test
    void aReusedAddressIsPutRightWhenTheWatchCatchesUp() {
        world.pass(10);
        two.report(served(1, "10.0.1.1", api, 8080, 2));
        Instant webLast = world.now;
        world.pass(2);
        Instant reusedAt = world.now;
        world.pass(1);
        two.report(served(1, "10.0.1.1", api, 8080, 7).setOpen(1));
        world.pass(30);
        assertThat(world.edges()).containsExactly("web>api:8080 USE 7/0/1 70/140");

        Instant now = world.now;
        world.now = reusedAt;
        world.pod("batch-1", "node1", "10.0.1.1");
        world.now = now;
        world.inventory.remove("web-1", now);
        world.pass(30);
        assertThat(world.edges()).containsExactly("batch>api:8080 USE 5/0/1 50/100", "web>api:8080 USE 2/0/0 20/40");
        assertThat(Times.instant(world.map().getEdges(1).getLastSeen())).isEqualTo(webLast);
    }

    @Test
    void anUnknownAddressIsUseAtOnceAndWaitsBrieflyForItsNameOnlyIfItIsNearThePods() {
        two.report(served(1, "10.0.1.9", api, 8080, 1), served(3, "10.0.7.7", api, 8080, 1));
        assertThat(world.edges()).isEmpty();
        assertThat(world.state("api")).isEqualTo(State.ACTIVE);
        two.report(served(2, "203.0.113.9", api, 8080, 1));
        assertThat(world.edges()).containsExactly("203.0.113.9>api:8080 USE 1/0/0 10/20");
        world.pod("late-1", "node1", "10.0.1.9");
        world.pass(3);
        assertThat(world.edges())
                .containsExactly(
                        "10.0.7.7>api:8080 USE 1/0/0 10/20",
                        "203.0.113.9>api:8080 USE 1/0/0 10/20",
                        "late>api:8080 USE 1/0/0 10/20");
    }

    @Test
    void anAddressIsNamedSoonAfterALongOutageOfTheWatchEnds() {
        Instant calledAt = world.now;
        two.report(served(1, "10.0.1.9", api, 8080, 7));
        world.pass(95);

        Instant now = world.now;
        world.now = calledAt;
        world.pod("late-1", "node1", "10.0.1.9");
        world.now = now;
        world.pass(15);
        assertThat(world.edges()).containsExactly("late>api:8080 USE 7/0/0 70/140");
    }

    @Test
    void probesScrapesAndIgnoredCallersGetTheirClassOnlyOnTheirOwnPorts() {
        start(new Controller.Settings(
                Duration.ofDays(1), List.of(IgnoreRule.parse("from=198.51.100.0/24,to=shop/*,port=8080"))));
        world.inventory.nameRange("monitor", Cidr.parse("198.51.100.0/24"));
        world.pod("prometheus-1", "node1", "10.0.1.2");
        two.report(
                served(1, "192.0.2.2", api, 8080, 1).setKubelet(true),
                served(2, "192.0.2.2", api, 7000, 1).setKubelet(true),
                served(3, "10.0.1.2", api, 9090, 1),
                served(4, "10.0.1.2", api, 8080, 1),
                served(5, "10.0.1.1", api, 9090, 1),
                served(6, "198.51.100.7", api, 8080, 1),
                served(7, "198.51.100.7", api, 7000, 1));
        assertThat(world.edges())
                .map(edge -> edge.replace(" 1/0/0 10/20", ""))
                .containsExactlyInAnyOrder(
                        "node2>api:8080 PROBE",
                        "node2>api:7000 USE",
                        "prometheus>api:9090 SCRAPE",
                        "prometheus>api:8080 USE",
                        "web>api:9090 USE",
                        "monitor>api:8080 IGNORED",
                        "monitor>api:7000 USE");
    }

    @Test
    void probesAndScrapesThatAMeshRedirectsKeepTheirClassAndUsersDoNotGetIt() {
        Pod prometheus = world.pod("prometheus-1", "node1", "10.0.1.2");
        one.report(called(1, prometheus, "10.0.2.1", 9090, 1));
        two.report(
                served(1, "192.0.2.2", api, 4143, 1).setKubelet(true),
                served(2, "10.0.1.2", api, 4143, 1),
                served(3, "10.0.1.1", api, 4143, 1));

        assertThat(world.edges())
                .map(edge -> edge.replace(" 1/0/0 10/20", ""))
                .containsExactlyInAnyOrder("node2>api:4143 PROBE", "prometheus>api:4143 SCRAPE", "web>api:4143 USE");
    }

    @Test
    void aCollectorsDownloadFromAnyPortIsAScrapeOnceItRecursAndSoWasItsFirst() {
        world.pod("prometheus-1", "node1", "10.0.1.2");
        two.report(served(1, "10.0.1.2", api, 8080, 1));
        world.pass(15);
        assertThat(world.edges()).containsExactly("prometheus>api:8080 USE 1/0/0 10/20");

        two.report(served(1, "10.0.1.2", api, 8080, 2));
        assertThat(world.edges()).containsExactly("prometheus>api:8080 SCRAPE 2/0/0 20/40");

        world.pass(400);
        two.report(served(1, "10.0.1.2", api, 8080, 3));
        assertThat(world.edges()).contains("prometheus>api:8080 USE 1/0/0 10/20");
    }

    @Test
    void quietEdgesExpireAndOpenOnesStay() {
        start(new Controller.Settings(Duration.ofMinutes(5), List.of()));
        two.report(
                served(1, "10.0.1.1", api, 8080, 1),
                served(2, "10.0.1.1", api, 5432, 1).setOpen(1));
        world.pass(290);
        assertThat(world.edges()).hasSize(2);
        world.pass(30);
        assertThat(world.edges()).containsExactly("web>api:5432 USE 1/0/1 10/20");
    }

    @Test
    void aFullMapFoldsNewAddressesAndSaysSo() {
        start(new Controller.Settings(Duration.ofDays(1), List.of(), 2));
        for (int i = 1; i <= 5; i++) {
            two.report(served(i, "203.0.113." + i, api, 8080, 1));
        }
        two.report(served(6, "10.0.1.1", api, 8080, 1));
        world.pass(3);
        assertThat(world.edges())
                .hasSize(4)
                .contains("others>api:8080 USE 3/0/0 30/60", "web>api:8080 USE 1/0/0 10/20");
        assertThat(world.map().getGapsList()).extracting(Gap::getKind).containsExactly(Gap.Kind.FOLDED);
        assertThat(world.controller.stats().losses())
                .containsOnlyKeys(Gap.Kind.FOLDED)
                .containsValue(world.map().getGaps(0).getCount());
    }

    @Test
    void aCrowdOfAddressesPushesOutOnlyOlderAddresses() {
        start(new Controller.Settings(Duration.ofDays(1), List.of(), 4_000));
        two.report(served(1, "10.0.1.1", api, 8080, 1));
        for (int i = 2; i < 6_000; i++) {
            two.report(served(i, "198.18." + i / 250 + "." + i % 250, api, 8080, 1));
            world.pass(i % 10 == 0 ? 1 : 0);
        }
        world.pass(3);
        assertThat(world.controller.stats().halves()).isBetween(900, 1_002);
        assertThat(world.edges()).contains("web>api:8080 USE 1/0/0 10/20").noneMatch(e -> e.startsWith("198.18.0."));
        assertThat(world.map().getGapsList()).extracting(Gap::getKind).contains(Gap.Kind.FOLDED, Gap.Kind.DROPPED);
    }

    @Test
    void pastTheLimitOfAllAgentsEdgesOnlyTheLargestNodeIsRefused() {
        start(new Controller.Settings(Duration.ofDays(1), List.of(), 10));
        two.report(IntStream.rangeClosed(1, 100_001)
                .mapToObj(id -> served(id, "10.0.1.1", api, 8080, 1))
                .toArray(EdgeReport.Builder[]::new));
        assertThatThrownBy(two::report)
                .isInstanceOf(RequestRefused.class)
                .hasMessageContaining("100001 edges of node node2");
        one.report(served(1, "10.0.2.1", web, 80, 1));
        assertThat(world.edges()).contains("api>web:80 USE 1/0/0 10/20");
    }

    @Test
    void theMapLevelsOffAsOneOffWorkloadsComeAndGoAndKeepsEachLastUse() {
        start(new Controller.Settings(Duration.ofDays(1), List.of(), 500));
        one.report(served(1, "10.0.2.1", web, 80, 1));
        Instant webUsed = world.now;
        for (int job = 2; job < 1_200; job++) {
            Pod pod = world.pod("job" + job + "-1", "node1", "10.0.1.99");
            one.report(called(job, pod, "10.0.2.1", 8080, 1));
            world.inventory.remove(pod.uid(), world.now);
            world.pass(1);
        }
        assertThat(world.map().getEdgesCount()).isBetween(400, 520);
        assertThat(world.map().getGapsList()).isNotEmpty().allMatch(gap -> gap.getKind() == Gap.Kind.DROPPED);
        assertThat(Times.instant(world.idleness("web").getLastUsed())).isEqualTo(webUsed);
    }

    @Test
    void aSilentAgentsConnectionsStopShowingAsOpenAndARemovedNodeLeavesNoGap() {
        two.report(served(1, "10.0.1.1", api, 8080, 1).setOpen(1));
        two.disconnect();
        world.pass(45);
        assertThat(world.edges()).containsExactly("web>api:8080 USE 1/0/0 10/20");
        assertThat(world.map().getGapsList()).extracting(Gap::getNode).containsExactly("node2");
        world.inventory.remove("uid-node2", world.now);
        assertThat(world.map().getGapsList()).isEmpty();
    }

    @Test
    void aFilterSelectsAnEdgeByEitherEnd() {
        Pod db = world.pod("db-1", "node2", "10.0.2.3");
        two.report(served(1, "10.0.1.1", api, 8080, 1), served(2, "10.0.2.1", db, 5432, 1));
        assertThat(List.of(edgesOf("shop", "web"), edgesOf("", "api"), edgesOf("other", "")))
                .containsExactly(1, 2, 0);
    }

    private int edgesOf(String namespace, String workload) {
        Filter filter = Filter.newBuilder()
                .setNamespace(namespace)
                .setWorkload(workload)
                .build();
        return world.controller
                .mapQueries()
                .getMap(GetMapRequest.newBuilder().setFilter(filter).build())
                .getEdgesCount();
    }
}
