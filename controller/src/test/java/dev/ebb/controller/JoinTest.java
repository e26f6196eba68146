package dev.ebb.controller;

import static dev.ebb.controller.World.called;
import static dev.ebb.controller.World.served;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.common.Cidr;
import dev.ebb.common.IgnoreRule;
import dev.ebb.inventory.Pod;
import dev.ebb.v1.EdgeReport;
import dev.ebb.v1.Protocol;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Two sides that know each other by other addresses, or not at all, make one edge. */
class JoinTest {
    private final World world = new World();
    private final Pod web = world.pod("web-1", "node1", "10.0.1.1");
    private final Pod api = world.pod("api-1", "node2", "10.0.2.1");
    private final World.FakeAgent one = world.agent("node1");
    private final World.FakeAgent two = world.agent("node2");

    private static EdgeReport.Builder at(String server, EdgeReport.Builder edge) {
        return edge.setServer(edge.getServer().toBuilder().setAddress(server));
    }

    private static EdgeReport.Builder from(String client, EdgeReport.Builder edge) {
        return edge.setClient(edge.getClient().toBuilder().setAddress(client));
    }

    /** An older connection with no listener at this pod's end. */
    private static EdgeReport.Builder inDoubt(Pod pod, int port, String far, int farPort) {
        return served(1, far, pod, port, 0)
                .setClientPort(farPort)
                .setOpen(1)
                .setBytesToServer(20)
                .setBytesToClient(10);
    }

    @Test
    void aDirectCallLeavesTheSameClientsNodePortCallsWhereTheyAre() {
        world.service("api", "10.96.0.1", "app", "api");
        one.report(called(1, web, "192.0.2.2", 30080, 6));
        two.report(served(1, "192.0.2.2", api, 8080, 6));
        one.report(called(2, web, "10.96.0.1", 80, 1));
        two.report(served(2, "10.0.1.1", api, 8080, 1));
        assertThat(world.edges()).containsExactly("web>api:8080 USE via api:80 7/0/0 70/140");

        two.report(served(1, "192.0.2.2", api, 8080, 8));
        assertThat(world.edges())
                .containsExactly("node2>api:8080 USE 2/0/0 20/40", "web>api:8080 USE via api:80 7/0/0 70/140");
    }

    @Test
    void aClientThatIsAheadOfItsServerTakesNothingFromANode() {
        world.service("api", "10.96.0.1", "app", "api");
        two.report(served(1, "192.0.2.2", api, 8080, 2), served(2, "10.0.1.1", api, 8080, 1));
        one.report(called(1, web, "10.96.0.1", 80, 50));

        assertThat(world.edges())
                .containsExactly("node2>api:8080 USE 2/0/0 20/40", "web>api:8080 USE via api:80 1/0/0 10/20");
    }

    @Test
    void aHiddenClientOfAServiceWithTwoWorkloadsIsSplitByWhatTheServersSaw() {
        Pod canary = world.pod("canary-1", "node2", "10.0.2.2");
        world.service("any", "10.96.0.3", "tier", "any");
        one.report(called(1, web, "192.0.2.2", 30080, 10));
        two.report(served(1, "192.0.2.2", api, 8080, 9));
        assertThat(world.edges())
                .containsExactly(
                        "web>any(Service):80 USE via any:80 1/0/0 10/20", "web>api:8080 USE via any:80 9/0/0 90/180");

        two.report(served(2, "192.0.2.2", canary, 8080, 1));
        assertThat(world.edges())
                .containsExactly(
                        "web>api:8080 USE via any:80 9/0/0 90/180", "web>canary:8080 USE via any:80 1/0/0 10/20");
    }

    @Test
    void anAddressThatIsPublishedLongAfterItsCallsMakesNoSecondEdge() {
        two.report(served(1, "10.0.1.77", api, 8080, 5));
        one.report(from("10.0.1.77", called(1, web, "10.0.2.1", 8080, 5)));
        world.pass(400);

        assertThat(world.edges()).containsExactly("web>api:8080 USE 5/0/0 50/100");
    }

    @Test
    void anUndeclaredAddressPassesToItsNextHolderAndIsNobodysOnceThatHasGone() {
        two.report(at("10.9.0.1", served(1, "10.0.1.1", api, 7000, 1)));
        one.report(called(1, web, "10.9.0.1", 7000, 1));
        world.pass(10);
        Pod db = world.pod("db-1", "node2", "10.0.2.2");
        one.report(called(1, web, "10.9.0.1", 7000, 3));
        two.report(at("10.9.0.1", served(2, "10.0.1.1", db, 7000, 2)));
        world.inventory.remove(db.uid(), world.now);
        world.pass(10);
        one.report(called(1, web, "10.9.0.1", 7000, 7));

        assertThat(world.edges())
                .containsExactly(
                        "web>10.9.0.1:7000 USE 4/0/0 40/80",
                        "web>api:7000 USE 1/0/0 10/20",
                        "web>db:7000 USE 2/0/0 20/40");
    }

    @Test
    void anotherNodesLinkLocalAddressNamesNobody() {
        two.report(at("169.254.169.254", served(1, "10.0.2.9", api, 80, 1)));
        one.report(called(1, web, "169.254.169.254", 80, 1));

        assertThat(world.edges()).contains("web>169.254.169.254:80 USE 1/0/0 10/20");
    }

    @Test
    void aTransparentProxyIsStillUsedByTheCallerWhoseAddressItTakes() {
        two.report(served(1, "203.0.113.9", api, 443, 1), from("203.0.113.9", called(2, api, "10.0.1.1", 8080, 1)));
        one.report(served(1, "203.0.113.9", web, 8080, 1));

        assertThat(world.edges())
                .containsExactly("203.0.113.9>api:443 USE 1/0/0 10/20", "api>web:8080 USE 1/0/0 10/20");
    }

    @Test
    void aGatewayKeepsTheCallsThatNoPodHasMade() {
        one.report(called(1, web, "198.51.100.1", 443, 3).addFingerprints(77));
        two.report(served(1, "198.51.100.2", api, 8080, 5).addFingerprints(77).addFingerprints(78));

        assertThat(world.edges())
                .containsExactly("198.51.100.2>api:8080 USE 2/0/0 20/40", "web>api:8080 USE 3/0/0 30/60");
    }

    @Test
    void aDatagramsFingerprintAloneJoinsNothing() {
        one.report(called(1, web, "198.51.100.1", 443, 0)
                .setProtocol(Protocol.UDP)
                .setBytesToServer(9)
                .addFingerprints(77));
        two.report(served(1, "198.51.100.2", api, 443, 0)
                .setProtocol(Protocol.UDP)
                .setBytesToServer(9)
                .addFingerprints(77));

        assertThat(world.edges())
                .containsExactly("198.51.100.2>api:443 USE 0/0/0 9/0", "web>198.51.100.1:443 USE 0/0/0 9/0");
    }

    @Test
    void anEndInDoubtIsTurnedRoundByTheOtherEndsListenerAndWasThenNeverUsed() {
        one.report(inDoubt(web, 300, "10.0.2.1", 50_000));
        assertThat(world.edges()).containsExactly("api>web:300 USE 0/0/1 20/10");

        two.report(served(1, "10.0.1.1", api, 50_000, 0)
                .setOpen(1)
                .setBytesToServer(10)
                .setBytesToClient(20));
        assertThat(world.edges()).containsExactly("web>api:50000 USE 0/0/1 10/20");
        assertThat(world.idleness("web").hasLastUsed()).isFalse();
    }

    @ParameterizedTest
    @CsvSource({
        "TCP, 900, 2049, web>203.0.113.9:2049 USE 0/0/1 10/20",
        "TCP, 80, 40000, 203.0.113.9>web:80 USE 0/0/1 20/10",
        "TCP, 8080, 40000, 203.0.113.9>web:8080 USE 0/0/1 20/10",
        "UDP, 51820, 40000, 203.0.113.9>web:51820 USE 0/0/1 20/10",
        "UDP, 40000, 53, web>203.0.113.9:53 USE 0/0/1 10/20",
    })
    void withAnOutsidePeerWhatIsDeclaredDecidesAndThenWhatIsLikely(
            Protocol protocol, int port, int farPort, String edge) {
        one.report(inDoubt(web, port, "203.0.113.9", farPort).setProtocol(protocol));

        assertThat(world.edges()).containsExactly(edge);
    }

    @Test
    void ofTwoEndsInDoubtTheLowerPortServes() {
        one.report(inDoubt(web, 40_000, "10.0.2.1", 7777).setProtocol(Protocol.UDP));
        two.report(inDoubt(api, 7777, "10.0.1.1", 40_000)
                .setProtocol(Protocol.UDP)
                .setBytesToServer(10)
                .setBytesToClient(20));

        assertThat(world.edges()).containsExactly("web>api:7777 USE 0/0/1 10/20");
    }

    @Test
    void aHostnameNamesOnlyWhatNothingElseDoesAndCanBeIgnored() {
        World named =
                new World(new Controller.Settings(Duration.ofDays(1), List.of(IgnoreRule.parse("to=*.logs.example"))));
        Pod client = named.pod("web-1", "node1", "10.0.1.1");
        named.inventory.nameRange("office", Cidr.parse("10.8.0.0/24"));
        List<String> servers = List.of(
                "198.51.100.1 pay.example",
                "198.51.100.2 pay.example",
                "198.51.100.3 eu.logs.example",
                "10.8.0.1 wiki.example",
                "192.0.2.2 node.example");
        World.FakeAgent agent = named.agent("node1");
        for (String server : servers) {
            EdgeReport.Builder edge = called(1 + servers.indexOf(server), client, server.split(" ", -1)[0], 443, 1);
            agent.report(edge.setServer(edge.getServer().toBuilder().setHostname(server.split(" ", -1)[1])));
        }

        assertThat(named.edges())
                .containsExactly(
                        "web>eu.logs.example:443 IGNORED 1/0/0 10/20",
                        "web>node2:443 USE 1/0/0 10/20",
                        "web>office:443 USE 1/0/0 10/20",
                        "web>pay.example:443 USE 2/0/0 20/40");
    }
}
