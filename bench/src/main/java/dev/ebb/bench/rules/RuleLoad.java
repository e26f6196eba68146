package dev.ebb.bench.rules;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import com.google.common.io.MoreFiles;
import dev.ebb.api.rule.Phase;
import dev.ebb.api.rule.Rule;
import dev.ebb.bench.players.ContainerRuntime;
import dev.ebb.bench.players.PodPlayer;
import dev.ebb.bench.players.WakerPlayer;
import dev.ebb.kube.ApiClient;
import dev.ebb.kube.ApiPaths;
import dev.ebb.kube.ApiTransport;
import dev.ebb.kube.Installation;
import dev.ebb.kube.Kind;
import dev.ebb.kube.KubeClients;
import dev.ebb.kube.ObjectWatch;
import dev.ebb.kube.json.Tree;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Run by bench/rules, with the controller's process id, the API server's audit log, and the numbers of rules to measure. */
public final class RuleLoad {
    private static final Duration REST = Duration.ofSeconds(60);
    private static final int WAKES = 10;

    /** Each has half of the namespaces. */
    private static final List<String> POLICIES = List.of("called", "scheduled");

    private final ApiClient api;
    private final ObjectWatch<Rule> rules;
    private final Path controller;
    private final Path auditLog;
    private final Map<String, CompletableFuture<Long>> scaledUp = new ConcurrentHashMap<>();
    private final ZonedDateTime opened = ZonedDateTime.now(ZoneOffset.UTC).minusMinutes(5);
    private int namespaces;
    private int called;

    private RuleLoad(KubernetesClient client, String pid, Path auditLog) {
        api = new ApiTransport(client, Duration.ofSeconds(60));
        rules = new ObjectWatch<>(client, Kind.RULE, Rule::read);
        controller = Path.of("/proc", pid);
        this.auditLog = auditLog;
    }

    public static void main(String[] arguments) throws IOException, GeneralSecurityException, InterruptedException {
        try (KubernetesClient client = KubeClients.client(null)) {
            RuleLoad load = new RuleLoad(client, arguments[0], Path.of(arguments[1]));
            String authorities = load.api
                    .get(new Installation(Installation.DEFAULT_NAMESPACE).authoritiesPath())
                    .text("data", "ca.crt");
            try (PodPlayer _ = new PodPlayer(client, load.api, ContainerRuntime.NONE, _ -> true, load::changed);
                    WakerPlayer wakers = new WakerPlayer(authorities)) {
                load.run(
                        wakers,
                        Stream.of(arguments).skip(2).map(Integer::valueOf).toList());
            }
        }
    }

    private void changed(String namespace, String deployment) {
        if (deployment.equals(PodPlayer.APP) && scaledUp.get(namespace) instanceof CompletableFuture<Long> awaited) {
            awaited.complete(System.nanoTime());
        }
    }

    private void run(WakerPlayer wakers, List<Integer> sizes) throws IOException, InterruptedException {
        for (String policy : POLICIES) {
            closeWindow(policy, opened.plusHours(6));
        }
        for (int size : sizes) {
            long start = System.nanoTime();
            grow(size);
            await("all sleep", () -> count(Phase.ASLEEP) == size - called);
            System.out.printf(
                    "%n%d rules, made and asleep in %d s%n", size, (System.nanoTime() - start) / 1_000_000_000);
            rest();
            System.out.println("  a call to its scale-up, at rest: " + wakes(wakers));
            await("they wake", () -> count(Phase.AWAKE) == called);
        }
        ZonedDateTime morning =
                ZonedDateTime.now(ZoneOffset.UTC).plusSeconds(90).truncatedTo(ChronoUnit.MINUTES);
        closeWindow("scheduled", morning);
        await("the schedule wakes them", () -> count(Phase.WAKING) > WAKES);
        String delays = wakes(wakers);
        System.out.printf(
                "  the same while %d wake for a schedule, of which %d were yet to: %s%n",
                namespaces / 2, namespaces / 2 + called - count(Phase.AWAKE), delays);
        await("all of those are awake", () -> count(Phase.AWAKE) == namespaces / 2 + called);
        System.out.printf(
                "  those were all awake after %d s%n",
                morning.until(ZonedDateTime.now(ZoneOffset.UTC), ChronoUnit.SECONDS));
    }

    private void closeWindow(String policy, ZonedDateTime at) throws IOException {
        Map<String, String> window = Map.of(
                "sleep", "%tM %<tH * * *".formatted(opened), "wake", "%tM %<tH * * *".formatted(at), "timeZone", "UTC");
        api.apply(
                Kind.POLICY.path("", policy),
                "bench",
                Map.of(
                        "apiVersion",
                        ApiPaths.API_VERSION,
                        "kind",
                        Kind.POLICY.title,
                        "metadata",
                        Map.of("name", policy),
                        "spec",
                        Map.of(
                                "namespaces",
                                List.of(policy + "-*"),
                                "namespaceSelector",
                                Map.of("matchLabels", Map.of("filled", "true")),
                                "template",
                                Map.of(
                                        "selector",
                                        Map.of(),
                                        "idleAfter",
                                        "3h",
                                        "mode",
                                        "Enforce",
                                        "schedules",
                                        List.of(window)))));
    }

    private void grow(int size) throws IOException {
        for (; namespaces < size; namespaces++) {
            String name = POLICIES.get(namespaces % 2) + "-" + namespaces / 2;
            PodPlayer.addApplication(api, name);
            api.patch(Kind.NAMESPACE.path("", name), Map.of("metadata", Map.of("labels", Map.of("filled", "true"))));
        }
    }

    private long count(Phase phase) {
        return rules.stream().filter(rule -> rule.status().phase() == phase).count();
    }

    private void await(String what, BooleanSupplier done) throws InterruptedException {
        Instant limit = Instant.now().plus(Duration.ofMinutes(20));
        for (int round = 1; !done.getAsBoolean(); round++) {
            if (round % 300 == 0) {
                System.err.println("until " + what + ": "
                        + rules.stream()
                                .collect(Collectors.groupingBy(
                                        rule -> rule.status().phase() + " "
                                                + rule.status().reason(),
                                        Collectors.counting())));
            }
            if (Instant.now().isAfter(limit)) {
                throw new IllegalStateException("gave up waiting until " + what);
            }
            Thread.sleep(100);
        }
    }

    /** Once the last stop's notes have been written. */
    private void rest() throws IOException, InterruptedException {
        Thread.sleep(Duration.ofSeconds(20));
        long logged = Files.size(auditLog);
        Duration cpu = cpu();
        Thread.sleep(REST);
        long millicores = cpu().minus(cpu).toMillis() / REST.toSeconds();
        Multiset<String> requests = TreeMultiset.create();
        MoreFiles.asByteSource(auditLog).slice(logged, Long.MAX_VALUE).asCharSource(UTF_8).readLines().stream()
                .map(Tree::parse)
                .filter(event -> event.text("stage").equals("ResponseComplete"))
                .forEach(event -> requests.add(event.text("verb")
                        + (event.text("verb").equals("watch") ? "" : " " + event.text("objectRef", "resource"))));
        String resident = Files.readString(controller.resolve("status")).replaceFirst("(?s).*VmRSS:\\s*(\\d+).*", "$1");
        System.out.printf(
                "  at rest: %d millicores, %d MiB, and in %d s %d requests: %s%n",
                millicores, Long.parseLong(resident) / 1024, REST.toSeconds(), requests.size(), requests);
        // The day's totals are stored every five minutes, however many rules there are.
        if (requests.count("patch configmaps") > 1
                || requests.stream()
                        .anyMatch(each -> !each.matches("watch|get .*|list .*|patch (leases|configmaps)"))) {
            throw new IllegalStateException("it wrote at rest");
        }
    }

    private Duration cpu() {
        return ProcessHandle.of(Long.parseLong(controller.getFileName().toString()))
                .flatMap(process -> process.info().totalCpuDuration())
                .orElseThrow();
    }

    private String wakes(WakerPlayer wakers) throws IOException, InterruptedException {
        List<Long> millis = new ArrayList<>();
        for (int i = 0; i < WAKES; i++) {
            String namespace = "called-" + called++;
            CompletableFuture<Long> seen = scaledUp.computeIfAbsent(namespace, _ -> new CompletableFuture<>());
            long start = System.nanoTime();
            wakers.call(namespace);
            millis.add((seen.orTimeout(1, TimeUnit.MINUTES).join() - start) / 1_000_000);
            Thread.sleep(500);
        }
        Collections.sort(millis);
        return "median %d ms, slowest %d ms of %d".formatted(millis.get(WAKES / 2), millis.getLast(), WAKES);
    }
}
