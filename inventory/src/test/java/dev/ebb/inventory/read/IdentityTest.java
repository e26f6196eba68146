package dev.ebb.inventory.read;

import static dev.ebb.inventory.read.Cluster.at;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.common.Cidr;
import dev.ebb.common.Peers;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** Who held an address. */
class IdentityTest {
    private static final String IP = "10.0.0.1";
    private final Cluster cluster = new Cluster();

    private static String pod(String name, String metadata, String status) {
        return "{kind: Pod, metadata: {name: %1$s, uid: %1$s, %2$s}, status: {podIP: %3$s, %4$s}}"
                .formatted(name, metadata, IP, status);
    }

    private static String finished(String time) {
        return "phase: Succeeded, containerStatuses: [{state: {terminated: {finishedAt: @" + time + "}}}]";
    }

    private static String ownedBy(String apiVersion, String kind, String name) {
        return "ownerReferences: [{apiVersion: %s, kind: %s, name: %s}]".formatted(apiVersion, kind, name);
    }

    @Test
    void anAddressReusedAtOnceIsSplitByTimeHoweverLateTheWatchIs() {
        cluster.sees("00:01", pod("old", "", "startTime: @00:00"));
        cluster.sees("05:40", pod("new", "", "startTime: @05:00"));
        assertThat(cluster.holder(IP, "04:59")).isEqualTo("default/old");
        assertThat(cluster.holder(IP, "05:00")).isEqualTo("default/new");

        cluster.inventory.remove("old", at("06:00"));
        assertThat(cluster.holder(IP, "04:59")).isEqualTo("default/old");
        assertThat(cluster.holder(IP, "05:30")).isEqualTo("default/new");
    }

    @Test
    void aPodThatStartedEarlyGetsTheAddressOnlyOnceItsHolderHasEnded() {
        cluster.sees("09:00", pod("job", "", "startTime: @00:00, " + finished("05:00")));
        cluster.sees("09:00", pod("slow", "", "startTime: @03:00"));
        assertThat(cluster.holder(IP, "05:00.900")).isEqualTo("default/job");
        assertThat(cluster.holder(IP, "05:01")).isEqualTo("default/slow");
        assertThat(cluster.inventory.workloads()).map(Peers::text).containsExactly("default/slow");
    }

    @Test
    void aFinishedPodWithNoTimesLosesToARunningOneInEitherOrder() {
        String done = pod("done", "", "phase: Succeeded");
        String running = pod("running", "", "");
        for (String yaml : new String[] {done + "\n---\n" + running, running + "\n---\n" + done}) {
            assertThat(new Cluster().sees("09:00", yaml).holder(IP, "05:00")).isEqualTo("default/running");
        }
    }

    @Test
    void betweenTwoLivesTheNearerWinsAndFarFromBothNeither() {
        cluster.sees("09:00", pod("first", "", "startTime: @00:00, " + finished("01:00")));
        cluster.sees("09:00", pod("second", "", "startTime: @01:05, " + finished("02:00")));
        assertThat(cluster.holder(IP, "01:02")).isEqualTo("default/first");
        assertThat(cluster.holder(IP, "01:04")).isEqualTo("default/second");
        assertThat(cluster.holder(IP, "02:06")).isEqualTo(IP);
    }

    @Test
    void aPodKeepsItsPastWhenTheKubeletClearsItsAddress() {
        cluster.sees("00:01", pod("job", "", "startTime: @00:00"));
        cluster.sees(
                "02:00",
                pod("job", "", "startTime: @00:00, " + finished("01:00")).replace(IP, "''"));
        assertThat(cluster.holder(IP, "00:30")).isEqualTo("default/job");
    }

    @Test
    void aNodeWhoseClockIsBehindCannotTakeOverThePast() {
        cluster.sees("40:00", pod("job", "creationTimestamp: @30:00", "startTime: @10:00, " + finished("12:00")));
        assertThat(cluster.holder(IP, "11:00")).isEqualTo(IP);
        assertThat(cluster.holder(IP, "31:00")).isEqualTo("default/job");
        assertThat(cluster.holder(IP, "33:00")).isEqualTo(IP);
    }

    @Test
    void norCanAWholeClusterWhoseClocksAreBehind() {
        cluster.behind = Duration.ofSeconds(30);
        cluster.sees("02:40", pod("old", "creationTimestamp: @00:00", "startTime: @00:00, " + finished("02:00")));
        cluster.sees("02:45", pod("new", "creationTimestamp: @02:05", "").replace(IP, "''"));
        cluster.sees("02:50", pod("new", "creationTimestamp: @02:05", "startTime: @02:05"));

        assertThat(cluster.holder(IP, "02:29")).isEqualTo("default/old");
        assertThat(cluster.holder(IP, "02:35")).isEqualTo("default/new");
        assertThat(cluster.inventory.pod("new").life().from()).isEqualTo(at("02:35"));
    }

    @Test
    void aNodeWhoseClockIsAheadCannotPutOffAStartOrAnEnd() {
        String ready = "startTime: @50:00, conditions: [{type: Ready, status: 'True', lastTransitionTime: @50:01}]";
        cluster.sees("01:00", pod("job", "creationTimestamp: @00:58", ready));
        cluster.sees("03:00", pod("job", "creationTimestamp: @00:58", ready));
        assertThat(cluster.inventory.pod("job").readySince()).isEqualTo(at("01:00"));

        cluster.sees("04:00", pod("job", "creationTimestamp: @00:58", "startTime: @50:00, " + finished("53:00")));
        cluster.sees("09:00", pod("job", "creationTimestamp: @00:58", "startTime: @50:00, " + finished("53:00")));
        assertThat(cluster.holder(IP, "01:00")).isEqualTo("default/job");
        assertThat(cluster.holder(IP, "04:30")).isEqualTo(IP);
    }

    @Test
    void aRolloutsReplicaSetInventsNoDeployment() {
        cluster.sees(
                "00:00",
                "{kind: ReplicaSet, metadata: {name: web-7f, %s}}"
                        .formatted(ownedBy("argoproj.io/v1alpha1", "Rollout", "web")));
        cluster.sees("00:00", pod("web-7f-x", ownedBy("apps/v1", "ReplicaSet", "web-7f"), ""));
        assertThat(cluster.inventory.workloads()).containsExactly(Peers.of("argoproj.io", "Rollout", "default", "web"));
    }

    @Test
    void anOwnerThatCannotBeReadEndsTheChain() {
        cluster.sees("00:00", pod("web-7f-x", ownedBy("apps/v1", "ReplicaSet", "web-7f"), ""));
        assertThat(cluster.inventory.workloads()).containsExactly(Peers.of("apps", "ReplicaSet", "default", "web-7f"));
    }

    @Test
    void theControllerIsPreferredAmongOwners() {
        String owners = "ownerReferences: [{kind: Job, name: other}, {kind: StatefulSet, name: db, controller: true}]";
        assertThat(cluster.sees("00:00", pod("db-0", owners, "")).holder(IP, "01:00"))
                .isEqualTo("default/db");
    }

    @Test
    void ownersThatOwnEachOtherEndTheChain() {
        cluster.sees("00:00", "{kind: Job, metadata: {name: a, %s}}".formatted(ownedBy("batch/v1", "Job", "b")));
        cluster.sees("00:00", "{kind: Job, metadata: {name: b, %s}}".formatted(ownedBy("batch/v1", "Job", "a")));
        cluster.sees("00:00", pod("x", ownedBy("batch/v1", "Job", "a"), ""));
        assertThat(cluster.holder(IP, "01:00")).isEqualTo("default/b");
    }

    @Test
    void aStaticPodIsItsOwnWorkloadAndOutlivesItsMirror() {
        String mirror =
                pod("etcd", "annotations: {kubernetes.io/config.mirror: c0ffee}, " + ownedBy("v1", "Node", "n"), "");
        cluster.sees("00:00", mirror);
        cluster.inventory.remove("c0ffee", at("01:00"));
        cluster.sees("01:01", mirror);
        cluster.inventory.remove("anything else", at("59:00"));

        assertThat(cluster.inventory.pod("c0ffee").workload()).isEqualTo(Peers.of("", "Pod", "default", "etcd"));
        assertThat(cluster.holder(IP, "59:00")).isEqualTo("default/etcd");
    }

    @Test
    void aNodeHoldsItsOwnAddressesAndThoseOfItsBridgeAndTunnel() {
        cluster.sees("00:00", """
                kind: Node
                metadata: {name: n, annotations: {projectcalico.org/IPv4IPIPTunnelAddr: 192.168.9.64}}
                spec: {podCIDRs: [10.244.1.0/24, "fd44:1::/64"]}
                status: {addresses: [{type: InternalIP, address: 10.77.0.11}, {type: Hostname, address: n}]}
                """);
        assertThat(new String[] {"10.77.0.11", "10.244.1.0", "10.244.1.1", "fd44:1::1", "192.168.9.64"})
                .allSatisfy(
                        address -> assertThat(cluster.holder(address, "01:00")).isEqualTo("n (Node)"));
        assertThat(cluster.holder("10.244.1.2", "01:00")).isEqualTo("10.244.1.2");
    }

    @Test
    void theNarrowestRangeNamesWhatNothingElseHolds() {
        cluster.inventory.nameRange("everywhere", Cidr.parse("0.0.0.0/0"));
        cluster.inventory.nameRange("office", Cidr.parse("10.0.0.9/24"));
        cluster.sees("00:00", pod("web", "", ""));
        assertThat(cluster.holder(IP, "01:00")).isEqualTo("default/web");
        assertThat(cluster.holder("::ffff:10.0.0.255", "01:00")).isEqualTo("office (Range)");
        assertThat(cluster.holder("10.0.1.0", "01:00")).isEqualTo("everywhere (Range)");
        assertThat(cluster.holder("fd00::1", "01:00")).isEqualTo("fd00::1");
    }
}
