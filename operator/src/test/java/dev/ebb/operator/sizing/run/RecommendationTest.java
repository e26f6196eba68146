package dev.ebb.operator.sizing.run;

import static dev.ebb.operator.sizing.run.SimulatedWorkload.MI;
import static dev.ebb.operator.sizing.run.SimulatedWorkload.tree;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.common.RequestAndLimit;
import dev.ebb.kube.resources.Bounds;
import dev.ebb.kube.resources.NamespaceLimits;
import dev.ebb.kube.resources.Resource;
import dev.ebb.operator.sizing.decide.AllowedSizes;
import dev.ebb.operator.sizing.decide.Goal;
import dev.ebb.operator.sizing.decide.Guardrails;
import dev.ebb.operator.sizing.decide.ScalerPolicy;
import dev.ebb.v1.ContainerSample;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RecommendationTest {
    private final SimulatedWorkload shop = new SimulatedWorkload();

    private String recommended() {
        shop.mode = "Preview";
        shop.step();
        assertThat(shop.done).isEmpty();
        return shop.recommended();
    }

    @Test
    void anHourOfUseCountsThoughItIsLostInADayOfQuiet() {
        shop.uses("1h", 400, 200, true).uses("2d", 2, 60, false);
        assertThat(recommended()).isEqualTo("400m/ 230Mi/512Mi");
        assertThat(shop.advice("cpu", "evidence")).contains("p80 400m in use and p94 2m overall");
    }

    @Test
    void workThatComesWithNoCallCountsToo() {
        shop.uses("2h", 20, 100, true).uses("22h", 400, 100, false);
        assertThat(recommended()).startsWith("460m/");
    }

    @ParameterizedTest
    @CsvSource({"Economy, 22m/ 330Mi/660Mi", "Balanced, 575m/ 345Mi/690Mi", "Safe, 1300m/ 390Mi/780Mi"})
    void eachGoalCoversItsShareOfAStartsCpuAndAllOfItsMemory(String goal, String expected) {
        shop.samples(
                "1m",
                ContainerSample.newBuilder()
                        .setCpuMillicores(2000)
                        .setMemoryBytes(300 * MI)
                        .setPeakMemoryBytes(300 * MI)
                        .setStarting(true),
                false);
        shop.uses("1d", 20, 100, true).policy = "cpu: {scalingGoal: %1$s}, memory: {scalingGoal: %1$s}".formatted(goal);
        assertThat(recommended()).isEqualTo(expected);
    }

    @Test
    void nothingIsRecommendedOnTooLittleHistory() {
        shop.uses("23h59m", 100, 100, true);
        assertThat(shop.step()).isEqualTo("TooLittleData");
        assertThat(shop.recommended()).isEqualTo("/ /");
        assertThat(shop.due).as("when its message is renewed").isEqualTo(shop.now.plusSeconds(600));
        assertThat(shop.uses("1m", 100, 100, true).step()).isEqualTo("RolledOut");
    }

    @Test
    void whatIsThereToBeCalledAndHardlyWasIsNotCut() {
        shop.services.add(tree("spec: {selector: {app: web}}"));
        shop.uses("2d", 2, 600, false);
        assertThat(recommended()).isEqualTo("1/ 690Mi/1380Mi");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            resource: {name: cpu}                               | / 115Mi/512Mi
            containerResource: {name: memory, container: main}  | 115m/ /
            containerResource: {name: cpu, container: other}    | 115m/ 115Mi/512Mi
            """)
    void whatAnAutoscalerScalesOnIsLeftAlone(String metric, String expected) {
        shop.autoscalers.add(
                tree("spec: {scaleTargetRef: {kind: Deployment, name: web}, metrics: [{%s}]}".formatted(metric)));
        shop.uses("1d", 100, 100, true);
        assertThat(recommended()).isEqualTo(expected);
    }

    @Test
    void guaranteedPodsStayGuaranteed() {
        shop.sized(1000, 1000, 200, 200).uses("1d", 100, 100, true);
        assertThat(recommended()).isEqualTo("/ 115Mi/115Mi");
        assertThat(shop.advice("cpu", "evidence")).contains("Guaranteed", "RequestsAndLimits");
        shop.policy = "cpu: {scalingPolicy: RequestsAndLimits}";
        assertThat(recommended()).isEqualTo("115m/115m 115Mi/115Mi");
    }

    @Test
    void burstablePodsStayBurstableAndBestEffortOnesAreOnlyAdvised() {
        shop.sized(50, 100, 200, 200).uses("1d", 100, 100, true);
        assertThat(recommended()).isEqualTo("/ 115Mi/115Mi");
        shop.sized(0, 0, 0, 0).mode = "Auto";
        assertThat(shop.step()).isEqualTo("QosClass");
        assertThat(shop.recommended()).isEqualTo("115m/ 115Mi/");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "cpu: {requests: {min: 0.5}}, memory: {limits: {limitRequestRatio: 2.5}}",
                "cpu: {requests: {min: '0.5'}}, memory: {limits: {limitRequestRatio: '2.5'}}"
            })
    void aNumberMeansTheSameQuotedOrNot(String policy) {
        shop.sized(1000, 0, 400, 400).uses("1d", 100, 100, true).policy = policy;
        assertThat(recommended()).isEqualTo("500m/ 115Mi/294400Ki");
    }

    @ParameterizedTest
    @CsvSource({"0, 1Gi", "100, 512Mi", "800, 920Mi", "1024, 1Gi"})
    void aMemoryLimitIsCutByTheKernelsPeakAndByHalfAtMost(long peak, String limit) {
        shop.samples(
                "1d",
                ContainerSample.newBuilder()
                        .setCpuMillicores(100)
                        .setMemoryBytes(100 * MI)
                        .setPeakMemoryBytes(peak * MI),
                true);
        assertThat(recommended()).isEqualTo("115m/ 115Mi/" + limit);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        command: [/jdk/bin/java, App.java]                                              | 1Gi
        args: [sh, -c, exec java -jar app.jar]                                          | 1Gi
        env: [{name: EXTRA, value: -XX:MaxRAMPercentage=75}]                            | 1Gi
        env: [{name: JAVA_TOOL_OPTIONS, valueFrom: {secretKeyRef: {name: a, key: b}}}]  | 1Gi
        env: [{name: GOMEMLIMIT, value: 900MiB}]                                        | 1Gi
        env: [{name: NODE_OPTIONS, value: --max-old-space-size=900}]                    | 1Gi
        env: [{name: CACHE, valueFrom: {resourceFieldRef: {resource: limits.memory}}}]  | 1Gi
        env: [{name: CORES, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}]     | 512Mi
        args: [serve, /srv/javascript, /srv/java/docs]                                  | 512Mi
        """)
    void theLimitOfAProgramThatSizesItsOwnMemoryIsNotCut(String container, String limit) {
        shop.uses("1d", 100, 100, true).container = container;
        assertThat(recommended()).isEqualTo("115m/ 115Mi/" + limit);
    }

    @ParameterizedTest
    @CsvSource({
        "150, 9, false, 115m/230m",
        "150, 30, false, 115m/230m",
        "150, 60, true, 115m/230m",
        "150, 60, false, 115m/500m"
    })
    void aCpuLimitThatThrottlesIsRaised(int periods, int throttled, boolean starting, String expected) {
        shop.sized(200, 400, 512, 1024).uses("1d", 100, 100, true).policy = "cpu: {scalingPolicy: RequestsAndLimits}";
        shop.profile.addThrottling(
                ContainerSample.newBuilder()
                        .setPeriods(periods)
                        .setThrottledPeriods(throttled)
                        .setStarting(starting)
                        .build(),
                400,
                shop.now);
        assertThat(recommended()).startsWith(expected + " ");
    }

    @Test
    void aLimitRangeBoundsIt() {
        shop.ranges.add(
                tree(
                        "spec: {limits: [{type: Container, min: {cpu: 200m}, max: {memory: 1Gi}, maxLimitRequestRatio: {memory: 2}}]}"));
        shop.uses("1d", 100, 700, true);
        assertThat(recommended()).isEqualTo("200m/ 805Mi/1Gi");
    }

    @Test
    void aRulesDefaultsFillOnlyWhatIsAbsent() {
        shop.defaults =
                "{interval: 1h, minReplicas: 3, replicas: {max: 9}, containerPolicy: {cpu: {requests: {min: 300m, max: 400m}}, memory: {requests: {min: 1Gi}}}}";
        shop.policy = "cpu: {requests: {min: 200m}}";
        shop.update = "minReplicas: 2";
        shop.uses("1d", 100, 100, true);
        assertThat(recommended()).isEqualTo("200m/ 1Gi/2Gi");
        assertThat(shop.policy())
                .extracting(ScalerPolicy::interval, ScalerPolicy::minReplicas, ScalerPolicy::replicas)
                .containsExactly(Duration.ofHours(1), 2, new Bounds(0, 9));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            cpu: {requests: {min: 2, max: 1}}                                       | | | [name=*].cpu.requests.min is above max
            memory: {limits: {min: 2Gi, max: 1Gi}}                                  | | | memory.limits.min is above max
            memory: {requests: {min: 2Gi}, limits: {max: 1Gi}}                      | | | memory.requests.min is above limits.max
            memory: {requests: {min: 1Gi}, limits: {max: 1Gi, limitRequestRatio: 2}}| | | memory.limits.limitRequestRatio
            memory: {requests: {max: 1Gi}, limits: {min: 4Gi, limitRequestRatio: 2}}| | | memory.limits.limitRequestRatio
            memory: {limits: {limitRequestRatio: 0.5}}                              | | | memory.limits.limitRequestRatio '0.5' is no number from 1 to 1000
            cpu: {requests: {metricThresholds: {deltaPercent: [5]}}}                | | | cpu.requests.metricThresholds.deltaPercent
            cpu: {requests: {max: lots}}                                            | | | cpu.requests.max 'lots'
            cpu: {requests: {max: 0}}                                               | | | cpu.requests.max is zero
            | minReplicas: 3 | replicas: {max: 2} | updatePolicy.minReplicas
            | | replicas: {min: 3, max: 2} | spec.replicas.min
            | | interval: 1s | spec.interval
            | evictionRequirements: [{resources: [cpu]}, {resources: [memory, cpu]}] | | evictionRequirements[1].resources
            """)
    void aContradictionIsRefusedByItsField(String policy, String update, String spec, String field) {
        shop.policy = Objects.requireNonNullElse(policy, "");
        shop.update = Objects.requireNonNullElse(update, "");
        shop.spec = Objects.requireNonNullElse(spec, "");
        assertThatThrownBy(shop::policy).hasMessageContaining(field);
    }

    private static long amount(Random random) {
        return 1 + (long) Math.pow(2, random.nextDouble(34));
    }

    private static Bounds range(Random random) {
        return new Bounds(
                random.nextBoolean() ? 1 : amount(random), random.nextBoolean() ? Bounds.MOST : amount(random));
    }

    @Test
    void noRecommendationAndNoStepTowardOneLeavesItsGuardrails() {
        int made = 0;
        for (int seed = 0; seed < 100_000; seed++) {
            Random random = new Random(seed * 7919L);
            double ratio = random.nextInt(3) == 0 ? 1 + random.nextInt(40) / 7.0 : 0;
            Supplier<Guardrails.Allowance> bounds = () -> new Guardrails.Allowance(
                    range(random),
                    random.nextBoolean() ? -1 : amount(random),
                    random.nextBoolean() ? -1 : random.nextInt(100));
            Guardrails rails = new Guardrails(Goal.BALANCED, random.nextBoolean(), bounds.get(), bounds.get(), ratio);
            NamespaceLimits.Allowed allowed = random.nextBoolean()
                    ? NamespaceLimits.Allowed.ALL
                    : new NamespaceLimits.Allowed(range(random), 1 + random.nextInt(50) / 9.0);
            boolean guaranteed = random.nextInt(4) == 0;
            long request = amount(random);
            RequestAndLimit current = new RequestAndLimit(
                    request, guaranteed ? request : random.nextBoolean() ? 0 : request + amount(random));
            AllowedSizes fit = new AllowedSizes(
                    seed % 2 == 0 ? Resource.CPU : Resource.MEMORY, rails, allowed, current, guaranteed);
            if (fit.conflict() != null) {
                continue;
            }
            made++;
            long needed = amount(random);
            RequestAndLimit need = new RequestAndLimit(needed, needed + amount(random));
            RequestAndLimit target = fit.target(need);
            for (RequestAndLimit size : List.of(target, fit.step(target, need))) {
                boolean moves = rails.limitsToo() && (current.limit() > 0 || ratio > 0);
                boolean within = rails.requests().range().has(size.request())
                        && allowed.range().has(size.request())
                        && (size.limit() == 0 || size.limit() >= size.request())
                        && size.limit() <= size.request() * allowed.maxRatio() + 1e-3
                        && (!guaranteed || size.limit() == size.request())
                        && (moves
                                ? rails.limits().range().has(size.limit())
                                        && allowed.range().has(size.limit())
                                        && (ratio == 0 || Math.abs(size.limit() - ratio * size.request()) <= 1)
                                : size.limit() == current.limit());
                assertThat(within)
                        .as(() -> size + " for " + need + " in " + fit)
                        .isTrue();
            }
            AllowedSizes again = new AllowedSizes(fit.resource(), rails, allowed, target, guaranteed);
            assertThat(again.allows(target))
                    .as("what was applied may stay, for seed %d", seed)
                    .isTrue();
        }
        assertThat(made).isGreaterThan(20_000);
    }
}
