package dev.ebb.controller.apps;

import static dev.ebb.controller.apps.Scene.VISITOR;
import static dev.ebb.controller.apps.Scene.deployment;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.common.Peers;
import dev.ebb.controller.apps.Scene.Use;
import dev.ebb.inventory.AppLabels;
import dev.ebb.inventory.PodRole;
import dev.ebb.v1.Application;
import dev.ebb.v1.GetApplicationsResponse;
import dev.ebb.v1.Peer;
import dev.ebb.v1.SharedWorkload;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class GroupingTest {
    private final Scene scene = new Scene();

    static IntStream seeds() {
        return IntStream.range(0, 20);
    }

    private List<String> shared() {
        return scene.list().getSharedList().stream()
                .map(each -> Peers.text(each.getWorkload()) + ": " + each.getReason())
                .toList();
    }

    @Test
    void anApplicationIsAnEntryPointAndAllThatItDependsOn() {
        Peer web = scene.add("shop/web");
        Peer dns = scene.run(deployment("kube-system/dns"), PodRole.DNS, Map.of());
        scene.add("shop/unused");
        scene.ingress("storefront", web);
        scene.call(VISITOR, web, scene.add("shop/api"), scene.add("shop/db"), dns);

        List<Application> applications = scene.list().getApplicationsList();

        assertThat(applications).map(Scene::text).containsExactly("shop/storefront: api db web", "shop/unused: unused");
        assertThat(applications).map(Application::getStandalone).containsExactly(false, true);
        assertThat(applications.getFirst().getEntryPointsList())
                .map(Peer::getName)
                .containsExactly("storefront");
        assertThat(applications.getFirst().getDependsOnList()).containsExactly(dns);
        assertThat(shared()).containsExactly("kube-system/dns: it is a DNS server");
    }

    @Test
    void infrastructureInTheSameNamespaceJoinsNothing() {
        Peer proxy = scene.run(deployment("all/edge"), PodRole.INGRESS, Map.of());
        Peer dns = scene.run(deployment("all/names"), PodRole.DNS, Map.of());
        scene.call(proxy, scene.add("all/blog"), dns);
        scene.call(proxy, scene.add("all/wiki"), dns);

        assertThat(scene.groups()).containsExactly("all/blog: blog", "all/wiki: wiki");
    }

    @Test
    void whatManyNamespacesCallIsSharedWithAllThatItDependsOn() {
        Peer pool = scene.add("data/pool");
        scene.call(scene.add("data/admin"), pool, scene.add("data/postgres"));
        scene.call(scene.add("a/one"), pool);
        scene.call(scene.add("b/two"), pool);
        assertThat(shared()).isEmpty();

        scene.call(scene.add("c/three"), pool);
        assertThat(shared())
                .containsExactly(
                        "data/pool: it is used from 3 other namespaces",
                        "data/postgres: a shared workload depends on it");
        assertThat(scene.groups()).contains("data/admin: admin");
    }

    @Test
    void beingProxiedMonitoredAndScrapedDoesNotMakeAWorkloadShared() {
        Peer web = scene.add("shop/web");
        Stream.of("a/traefik", "b/uptime-kuma", "c/prometheus", "kube-system/x", "d/poller")
                .forEach(caller -> scene.call(scene.add(caller), web));

        assertThat(scene.groups()).contains("shop/web: web");
    }

    @Test
    void anUnknownProxyIsSharedOnceItServesTwoCopies() {
        Peer front = scene.add("edge/front");
        scene.call(front, scene.add("a/web"));
        scene.call(front, scene.add("b/web"));

        assertThat(shared()).containsExactly("edge/front: it calls into 2 other namespaces");
    }

    @Test
    void labelsOverrideTheGroupingAndAWorkloadsOwnBeatItsPods() {
        Peer web = scene.add("shop/web");
        Peer poller = scene.run(deployment("shop/poller"), PodRole.NONE, Map.of(AppLabels.APPLICATION, "Tools_1"));
        Peer bus = scene.run(deployment("shop/bus"), PodRole.NONE, Map.of(AppLabels.SHARED, "true"));
        Peer own = scene.run(deployment("shop/proxy"), PodRole.INGRESS, Map.of(AppLabels.SHARED, "false"));
        Peer lone = scene.run(deployment("shop/lone"), PodRole.NONE, Map.of(AppLabels.APPLICATION, "other"));
        scene.inventory.putWorkload("lone", lone);
        scene.inventory.label("lone", new AppLabels("tools-1", "", "", ""));
        scene.call(poller, web, bus);
        scene.call(own, web);

        assertThat(scene.groups()).containsExactly("shop/tools-1: lone poller", "shop/web: proxy web");
        assertThat(shared()).containsExactly("shop/bus: it has the label ebb.dev/shared");
    }

    @Test
    void aWorkloadKeepsItsPodsLabelWhileItHasNoPod() {
        Peer job = scene.run(
                Peers.of("batch", "CronJob", "shop", "sync"), PodRole.NONE, Map.of(AppLabels.APPLICATION, "x"));
        scene.inventory.putWorkload("sync", job);
        assertThat(scene.groups()).containsExactly("shop/x: sync");

        scene.inventory.remove(Scene.uid(job), scene.now);
        assertThat(scene.groups()).containsExactly("shop/x: sync");
    }

    @Test
    void namesAreValidForARuleAndDistinct() {
        String longName = "a".repeat(70);
        scene.add("shop/" + longName);
        scene.run(Peers.of("apps", "StatefulSet", "shop", longName), PodRole.NONE, Map.of());
        scene.add("shop/\n$(é)");

        assertThat(scene.list().getApplicationsList())
                .map(Application::getName)
                .containsExactlyInAnyOrder("a".repeat(63), "a".repeat(61) + "-2", "application");
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void fortyPreviewsNeverMergeAndAreNamedAlikeInWhateverOrderTheirEdgesCome(int seed) {
        Random random = new Random(seed);
        Peer proxy = scene.add("edge/front");
        Peer dns = scene.add("infra/names");
        Peer db = scene.add("data/postgres");
        Peer collector = scene.add("monitoring/watcher");
        List<Use> uses = new ArrayList<>();
        for (int i = 0; i < 40; i++) {
            Peer web = scene.add("preview-" + i + "/web");
            Peer api = scene.add("preview-" + i + "/api");
            Peer cache = scene.add("preview-" + i + "/cache");
            uses.addAll(List.of(new Use(proxy, web), new Use(web, api), new Use(api, cache), new Use(api, db)));
            Stream.of(web, api, cache)
                    .forEach(each -> uses.addAll(List.of(new Use(each, dns), new Use(collector, each))));
        }
        Collections.shuffle(uses, random);
        for (Use use : uses) {
            scene.call(use.client(), use.server());
            if (random.nextInt(40) == 0) {
                assertThat(scene.list().getApplicationsList())
                        .allMatch(each -> each.getWorkloadsList().stream()
                                .allMatch(member -> member.getNamespace().equals(each.getNamespace())));
            }
        }

        assertThat(scene.groups())
                .containsExactlyInAnyOrderElementsOf(IntStream.range(0, 40)
                        .mapToObj(i -> "preview-" + i + "/web: api cache web")
                        .toList());
        assertThat(scene.list().getSharedList())
                .map(SharedWorkload::getWorkload)
                .containsExactlyInAnyOrder(proxy, dns, db, collector);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aNameOutlastsEveryMemberThatItStartedWith(int seed) {
        Random random = new Random(seed);
        List<Peer> members = new ArrayList<>(List.of(scene.add("shop/web"), scene.add("shop/api")));
        scene.call(members.get(0), members.get(1));
        for (int i = 0; i < 15; i++) {
            scene.passMinutes(6);
            Peer newcomer = scene.add("shop/" + (char) ('a' + random.nextInt(26)) + i);
            if (random.nextBoolean()) {
                scene.ingress("door" + i, newcomer);
            }
            scene.passMinutes(random.nextInt(3));
            members.forEach(
                    old -> scene.uses.add(random.nextBoolean() ? new Use(old, newcomer) : new Use(newcomer, old)));
            members.add(newcomer);
            assertThat(scene.groups()).singleElement().asString().startsWith("shop/web: ");
            if (random.nextInt(4) > 0) {
                scene.inventory.remove(Scene.uid(members.removeFirst()), scene.now);
            }
        }
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aGroupSplitsWhenAnEdgeExpiresAndTheEnteredPartKeepsTheName(int seed) {
        Random random = new Random(seed);
        List<Peer> tree = new ArrayList<>(List.of(scene.add("shop/w0")));
        scene.ingress("store", tree.getFirst());
        for (int i = 1; i < 12; i++) {
            tree.add(scene.add("shop/w" + i));
            scene.call(tree.get(random.nextInt(i)), tree.get(i));
        }
        List<Use> order = new ArrayList<>(scene.uses);
        Collections.shuffle(order, random);
        for (Use expired : order) {
            scene.passMinutes(6);
            List<String> before = scene.list().getApplicationsList().stream()
                    .map(Application::getId)
                    .toList();
            scene.uses.remove(expired);

            List<Application> after = scene.list().getApplicationsList();
            assertThat(after)
                    .map(Application::getId)
                    .hasSize(before.size() + 1)
                    .doesNotHaveDuplicates()
                    .containsAll(before);
            assertThat(after)
                    .noneMatch(
                            each -> each.getWorkloadsList().containsAll(List.of(expired.client(), expired.server())));
            assertThat(after)
                    .filteredOn(each -> each.getName().equals("store"))
                    .singleElement()
                    .matches(each -> each.getWorkloadsList().contains(tree.getFirst()));
        }
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aNamespacesAnswerIsTheSameWithoutAnythingThatItsViewerCannotSee(int seed) {
        Random random = new Random(seed);
        Scene visible = new Scene();
        Predicate<Peer> mine = peer -> peer.getNamespace().equals("n0");
        List<Peer> all = new ArrayList<>();
        for (int i = 0; i < 48; i++) {
            Peer workload = deployment("n" + i / 8 + "/w" + (i % 8 + (random.nextBoolean() ? 0 : 8 * i)));
            PodRole role = random.nextInt(6) == 0 ? PodRole.INGRESS : PodRole.NONE;
            all.add(scene.run(workload, role, Map.of()));
            if (mine.test(workload)) {
                visible.run(workload, role, Map.of());
            }
        }
        for (int i = 0; i < 150; i++) {
            Use use = new Use(all.get(random.nextInt(48)), all.get(random.nextInt(48)));
            scene.uses.add(use);
            if (mine.test(use.client()) || mine.test(use.server())) {
                visible.uses.add(use);
            }
        }

        GetApplicationsResponse answer = scene.applications.list(mine, Duration.ofMinutes(15));

        assertThat(answer).isEqualTo(visible.list());
        assertThat(Stream.concat(
                        answer.getApplicationsList().stream().flatMap(each -> each.getWorkloadsList().stream()),
                        answer.getSharedList().stream().map(SharedWorkload::getWorkload)))
                .containsExactlyInAnyOrderElementsOf(all.subList(0, 8));
    }

    @Test
    void aReleaseIsOneApplicationBeforeAnyCallAndTrafficJoinsTheRest() {
        scene.run(deployment("pr/front"), PodRole.NONE, Map.of("app.kubernetes.io/instance", "shop"));
        scene.run(deployment("pr/old"), PodRole.NONE, Map.of("heritage", "Helm", "release", "shop"));
        Peer api = scene.run(deployment("pr/api"), PodRole.NONE, Map.of("argocd.argoproj.io/instance", "shop"));
        scene.run(
                deployment("pr/blog"), PodRole.NONE, Map.of("app.kubernetes.io/instance", "other", "release", "shop"));
        Peer db = scene.add("pr/db");
        assertThat(scene.groups()).containsExactly("pr/blog: blog", "pr/db: db", "pr/shop: api front old");

        scene.call(api, db);
        assertThat(scene.groups()).containsExactly("pr/blog: blog", "pr/shop: api db front old");
    }

    @Test
    void helmsAndArgosAnnotationsNameARelease() {
        assertThat(AppLabels.of(Map.of("app.kubernetes.io/instance", "x"), Map.of("meta.helm.sh/release-name", "shop"))
                        .release())
                .isEqualTo("shop");
        assertThat(AppLabels.of(Map.of(), Map.of("argocd.argoproj.io/tracking-id", "shop:apps/Deployment:pr/api"))
                        .release())
                .isEqualTo("shop");
    }

    @Test
    void aSettledNameStaysWhenAnotherWorkloadCallsIt() {
        Peer web = scene.add("shop/web");
        Peer solo = scene.add("shop/solo");
        scene.passMinutes(10);

        scene.call(solo, web);

        assertThat(scene.groups()).containsExactly("shop/web: solo web");
    }
}
