package dev.ebb.controller.cost;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import com.google.common.collect.ImmutableMap;
import dev.ebb.common.ResourceRequests;
import dev.ebb.controller.nodes.VolumeView;
import dev.ebb.controller.request.RequestRefused;
import dev.ebb.controller.totals.Amounts;
import dev.ebb.controller.totals.FolderArchive;
import dev.ebb.v1.Cost;
import dev.ebb.v1.Filter;
import dev.ebb.v1.GetCostsResponse;
import dev.ebb.v1.GetSavingsResponse;
import dev.ebb.v1.Period;
import dev.ebb.v1.Prices;
import dev.ebb.v1.Reservation;
import dev.ebb.v1.ResourceHours;
import dev.ebb.v1.Saved;
import dev.ebb.v1.WorkloadUsage;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each total here is worked out by hand in the comment beside it. */
class CostTest {
    private static final Prices PRICES = Prices.newBuilder()
            .setCpu(0.04)
            .setMemory(0.005)
            .setGpu(1)
            .setStorage(0.001)
            .build();

    private final Estate estate = new Estate();

    private static List<Double> money(Cost row) {
        return Stream.of(row.getAllocated(), row.getInUse(), row.getOversized(), row.getIdle())
                .map(ResourceHours::getCost)
                .toList();
    }

    @Test
    void workloadsAndUnallocatedCapacityAddUpToTheNodesPrice() {
        estate.prices = PRICES;
        estate.node("a", "main", "cpu: 8, memory: 32Gi, nvidia.com/gpu: 2", "");
        estate.pod("shop/web-1", "a", "cpu: 1, memory: 2Gi", "");
        estate.uses("shop/web-1", 250, 3);
        estate.pod("shop/unmeasured-1", "a", "cpu: 500m", "");
        estate.pod("shop/pending-1", "", "cpu: 100", "");
        estate.pod(
                "ml/train-1",
                "a",
                "cpu: 2, memory: 4Gi, nvidia.com/gpu: 1",
                "spec: {volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]}");
        estate.uses("ml/train-1", 10, 1);
        estate.idle.add(Estate.deployment("ml", "train"));
        estate.volumes.add(new VolumeView("pv1", "ml", "data", 100 * Amounts.GIB, List.of()));
        estate.volumes.add(new VolumeView("pv2", "shop", "old", 10 * Amounts.GIB, List.of()));
        estate.start();
        estate.passHours(10);

        GetCostsResponse answer = estate.report("workload").costs();

        assertThat(answer.getRowsList())
                .extracting(Cost::getName, CostTest::money)
                .containsExactly(
                        // 10 h of 2 x 0.04 + 4 x 0.005 + 1 + 100 x 0.001
                        tuple("ml/Deployment/train", List.of(12.0, 0.0, 0.0, 12.0)),
                        // It uses 0.25 x 0.04 + 3 x 0.005, which is above its request of memory, and leaves 0.75 x
                        // 0.04.
                        tuple("shop/Deployment/web", List.of(0.55, 0.25, 0.3, 0.0)),
                        tuple("shop/Deployment/unmeasured", List.of(0.2, 0.2, 0.0, 0.0)),
                        tuple("shop/PersistentVolumeClaim/old", List.of(0.1, 0.0, 0.0, 0.1)));
        // 10 h of 8 x 0.04 + 32 x 0.005 + 2, and of 4.5 x 0.04 + 25 x 0.005 + 1
        assertThat(answer.getNodes().getCost()).isEqualTo(24.8);
        assertThat(answer.getUnallocated().getCost()).isEqualTo(13.05);
        assertThat(answer.getBasis().getNotesList()).singleElement().asString().contains("estimate");
    }

    @Test
    void aNodesOwnPriceIsSplitAsInOpenCostsExampleAndAFlagOverridesIt() {
        estate.prices = Prices.newBuilder().setCpu(30).setMemory(10).setGpu(30).build();
        estate.node(
                "a", "gpu", "cpu: 1, memory: 1Gi, amd.com/gpu: 1", "metadata: {labels: {ebb.dev/node-price: '35'}}");
        estate.pod("a/cpu-1", "a", "cpu: 1", "");
        estate.pod("b/memory-1", "a", "memory: 1Gi", "");
        estate.start();
        estate.passHours(1);

        GetCostsResponse answer = estate.report("namespace").costs();

        assertThat(answer.getRowsList())
                .map(row -> row.getAllocated().getCost())
                .containsExactly(15.0, 5.0);
        assertThat(List.of(answer.getUnallocated().getCost(), answer.getNodes().getCost()))
                .containsExactly(15.0, 35.0);
        GetCostsResponse overridden = estate.report(
                        "",
                        Filter.newBuilder().setNamespace("a").build(),
                        Period.getDefaultInstance(),
                        Prices.newBuilder().setCpu(2).build())
                .costs();
        assertThat(overridden.getTotal().getAllocated().getCost()).isEqualTo(2);
        assertThat(overridden.hasNodes() || overridden.hasUnallocated())
                .as("what a namespace's owner learns of nodes")
                .isFalse();
    }

    @Test
    void withNoPricesThereAreHoursAndNoMoneyAndAShortJobIsCountedExactly() {
        estate.node("a", "", "cpu: 8, memory: 32Gi", "");
        estate.start();
        estate.now = estate.now.plusSeconds(10);
        estate.pod("ci/job-1", "a", "cpu: 4", "");
        estate.now = estate.now.plusSeconds(9);
        estate.remove("ci/job-1");
        estate.passHours(1);

        GetCostsResponse answer = estate.report("namespace").costs();

        assertThat(answer.getTotal().getAllocated())
                .isEqualTo(ResourceHours.newBuilder().setCpuHours(0.01).build());
        assertThat(answer.getBasis().getNotes(0)).contains("No prices");
    }

    @Test
    void savingsAreNetOfWakersAndDryRunStandsApart() {
        estate.prices = PRICES;
        estate.node("a", "main", "cpu: 8, memory: 32Gi", "");
        estate.node("b", "spot", "cpu: 8, memory: 32Gi", "metadata: {labels: {ebb.dev/cpu-price: '0.01'}}");
        estate.namespaces.putAll(
                Map.of("pr-1", Map.of("team", "shop"), "prod", Map.of("team", "shop"), "trial", Map.of("team", "ml")));
        estate.pod("prod/api-1", "a", "cpu: 1", "");
        estate.freed =
                pod -> pod.namespace().equals("prod") ? new ResourceRequests(0.5, -Amounts.GIB) : ResourceRequests.NONE;
        estate.start();
        estate.passHours(20);
        estate.sleep("pr-1", "spot", 2, 4);
        estate.pod("pr-1/ebb-waker-1", "a", "cpu: 10m, memory: 32Mi", "");
        estate.status(
                "trial",
                "wouldHaveSaved",
                saved -> saved.freeing(new ResourceRequests(1.01, 0)).begin(estate.now),
                "");
        estate.remove("b");
        estate.passHours(10);
        estate.deleteNamespace("pr-1");
        estate.passHours(10);

        GetSavingsResponse answer = estate.report("label:team").savings();

        Saved shop = answer.getRows(0);
        // Sleep: 10 h of 2 x 0.01, the price that its pool last had, + 4 x 0.005. Sizing: 40 h of 0.5 x 0.04 - 0.005.
        assertThat(Stream.of(shop.getSleep(), shop.getRightSizing(), shop.getWakers())
                        .map(ResourceHours::getCost))
                .containsExactly(0.4, 0.6, 0.005563);
        assertThat(List.of(shop.getHoursSlept(), shop.getCpuHours(), shop.getMemoryGibHours()))
                .containsExactly(10.0, 20 + 20 - 0.1, 40 - 40 - 0.3125);
        assertThat(answer.getTotal().getCost()).isCloseTo(0.4 + 0.6 - 0.0055625, within(1e-6));
        assertThat(answer.getRowsList())
                .extracting(
                        Saved::getName,
                        Saved::getDryRunHoursSlept,
                        row -> row.getDryRun().getCpuHours())
                .containsExactly(tuple("shop", 0.0, 0.0), tuple("ml", 20.0, 20.0));
        assertThat(estate.report("day").savings().getRowsList())
                .extracting(Saved::getName, Saved::getHoursSlept)
                .containsExactly(tuple("2026-01-05", 4.0), tuple("2026-01-06", 6.0));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void aMonthOfRestartsCrashesAndDeletedNamespacesAddsUpExactly(int seed) {
        Random random = new Random(seed);
        estate.node("a", "main", "cpu: 8, memory: 32Gi", "");
        estate.pod("prod/api-1", "a", "cpu: 1500m", "");
        estate.start();
        estate.start();
        long sleptSeconds = 0;
        long unobservedSeconds = 0;
        for (int day = 0; day < 30; day++) {
            String namespace = "pr-" + day / 2;
            estate.namespaces.put(namespace, Map.of("team", "shop"));
            Instant from = estate.now;
            estate.sleep(namespace, "main", 2, 4);
            for (int event = 0; event < 4; event++) {
                estate.pass(Duration.ofSeconds(1 + random.nextInt(5 * 3600)));
                // Whichever of them was leading, or last wrote the totals, is as likely to go.
                switch (random.nextInt(3)) {
                    case 0 -> estate.crash(random.nextInt(2));
                    case 1 -> estate.stop(random.nextInt(2));
                    default -> {
                        estate.stop(1);
                        estate.stop(0);
                        int gap = random.nextInt(1_800);
                        estate.pass(Duration.ofSeconds(gap));
                        unobservedSeconds += gap;
                        estate.start();
                    }
                }
                estate.pass(Duration.ofSeconds(random.nextInt(600)));
                estate.start();
            }
            sleptSeconds += from.until(estate.now).toSeconds();
            if (day % 2 == 0) {
                estate.wake(namespace);
            } else {
                estate.deleteNamespace(namespace);
            }
            estate.pass(estate.now.until(Estate.START.plus(Duration.ofDays(day + 1))));
        }
        GetSavingsResponse ofOne = estate.report("label:team").savings();
        estate.stop(1);
        estate.stop(0);
        estate.start();

        GetSavingsResponse saved = estate.report("label:team").savings();
        GetCostsResponse costs = estate.report("namespace").costs();

        // A rule's status rounds each sleep to a millionth of an hour.
        assertThat(saved.getRowsList()).map(Saved::getName).containsExactly("shop");
        assertThat(saved.getTotal().getHoursSlept()).isCloseTo(sleptSeconds / 3600.0, within(2e-5));
        assertThat(saved.getTotal().getMemoryGibHours()).isCloseTo(4 * sleptSeconds / 3600.0, within(8e-5));
        assertThat(saved.getTotal()).isEqualTo(ofOne.getTotal());
        long observed = 30 * 86_400 - unobservedSeconds;
        assertThat(costs.getBasis().getObserved().getSeconds()).isEqualTo(observed);
        assertThat(costs.getTotal().getAllocated().getCpuHours()).isCloseTo(1.5 * observed / 3600, within(2e-6));
    }

    @Test
    void totalsOutlastAnOutageOfTheirArchiveAndAreKeptForThirteenMonths(@TempDir Path folder) throws IOException {
        Path blocker = Files.writeString(folder.resolve("totals"), "not a folder");
        estate.archive = new FolderArchive(blocker);
        estate.start();
        estate.sleep("pr-1", "main", 1, 1);
        estate.passHours(3);
        estate.deleteNamespace("pr-1");
        estate.passHours(1);
        Files.delete(blocker);
        estate.stop(0);

        estate.now = Estate.START.plus(Duration.ofDays(399));
        estate.start();
        assertThat(estate.report("namespace").savings().getTotal().getHoursSlept())
                .isEqualTo(3);
        estate.passHours(25);
        assertThat(estate.report("namespace").savings().getRowsList()).isEmpty();
    }

    @Test
    void aDayWithTooManyWorkloadsOrLabelsLosesNamesAndNoHour() {
        Random random = new Random(1);
        estate.node("a", "main", "cpu: 8, memory: 32Gi", "");
        estate.namespaces.put("ci", Map.of("team", "build"));
        for (int i = 0; i < 3_100; i++) {
            String labels = IntStream.range(0, 10)
                    .mapToObj(n -> "l" + n + ": x" + new BigInteger(300, random).toString(32))
                    .collect(Collectors.joining(", "));
            estate.pod("ci/job" + i + "-1", "a", "cpu: " + (i == 7 ? 2 : 1), "metadata: {labels: {" + labels + "}}");
        }
        estate.start();
        estate.pass(Duration.ofMinutes(6));
        estate.stop(0);
        estate.start();

        assertThat(estate.report("label:team").costs().getRowsList())
                .extracting(Cost::getName, row -> row.getAllocated().getCpuHours())
                .containsExactly(tuple("build", 310.1));
        assertThat(estate.report("workload").costs().getRowsList())
                .hasSizeLessThan(3_000)
                .map(Cost::getName)
                .startsWith("ci/(others)", "ci/Deployment/job7");
    }

    @Test
    void theAnswersOfSeveralClustersAreAddedUpByName() {
        estate.start();
        estate.sleep("pr-1", "main", 1, 0);
        estate.passHours(2);
        GetSavingsResponse unpriced = estate.report("").savings();
        estate.sleep("pr-2", "main", 10, 0);
        estate.passHours(1);
        GetSavingsResponse priced = estate.report("", Filter.getDefaultInstance(), Period.getDefaultInstance(), PRICES)
                .savings();

        GetSavingsResponse sum = CostAnswers.sumSavings(ImmutableMap.of("one", unpriced, "two", priced), "namespace");

        assertThat(sum.getRowsList())
                .extracting(Saved::getName, Saved::getCpuHours, Saved::getCost)
                .containsExactly(tuple("pr-2", 10.0, 0.4), tuple("pr-1", 5.0, 0.12));
        assertThat(sum.getBasis().getNotesList()).contains("The money leaves out one, which has no prices.");
        GetSavingsResponse inEuros = priced.toBuilder()
                .setBasis(priced.getBasis().toBuilder().setCurrency("EUR"))
                .build();
        assertThatThrownBy(() -> CostAnswers.sumSavings(Map.of("one", priced, "two", inEuros), ""))
                .hasMessageContaining("EUR and USD");
    }

    @Test
    void usageRanksWholeWorkloadsAlsoWhileTheySleepOrArePending() {
        estate.node("a", "main", "cpu: 8, memory: 32Gi", "");
        for (int i = 0; i < 3; i++) {
            estate.pod("shop/three-" + i, "a", "cpu: 150m, memory: 1Gi", "");
            estate.uses("shop/three-" + i, 0, 0);
        }
        estate.pod("shop/one-1", "a", "cpu: 400m, memory: 1Gi", "");
        estate.pod("shop/hot-1", "a", "cpu: 100m, memory: 3Gi", "");
        estate.uses("shop/hot-1", 4_000, 0);
        estate.pod("shop/a-1", "a", "cpu: 1m", "");
        estate.pod("shop/b-1", "a", "cpu: 2m", "");
        estate.pod("shop/pending-1", "", "cpu: 100m", "");
        CostAccounting costs = estate.start();
        estate.sleep("shop", "main", 2, 4);
        estate.pass(Duration.ofMinutes(1));

        List<WorkloadUsage> rows = new UsageReport(
                        estate.inventory, estate.profiles, costs.asleep(), costs.prices(PRICES))
                .of(_ -> true, estate.now)
                .getWorkloadsList();

        assertThat(rows)
                .map(row -> row.getWorkload().getName())
                .containsExactly("web", "three", "one", "hot", "pending", "b", "a");
        Reservation sleeping = rows.getFirst().getReserved();
        assertThat(List.of(sleeping.getSleepingPods(), sleeping.getCpus(), sleeping.getHourlyCost()))
                .isEqualTo(List.of(2, 2.0, 0.1));
        assertThat(rows.get(4).getReserved().getPendingPods()).isEqualTo(1);
    }

    @ParameterizedTest
    @CsvSource({"yesterday,,like 2026-01-05", "2026-01-06,,after its end", "2020-01-01,2020-01-02,kept only from"})
    void aPeriodThatCantBeAnsweredIsRefused(String from, String to, String cause) {
        Period period =
                Period.newBuilder().setFrom(from).setTo(to == null ? "" : to).build();
        assertThatThrownBy(() -> estate.start().days(period, PRICES))
                .isInstanceOf(RequestRefused.class)
                .hasMessageContaining(cause);
    }
}
