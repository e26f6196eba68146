package dev.ebb.browser;

import static dev.ebb.browser.Browser.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.harness.Lab;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

/** The page in Chromium, against a real controller. */
class PageIT {
    private static final String WEB = "Deployment.apps/shop/web";
    private static final String API = "Deployment.apps/shop/api";
    private static final String MARKUP = "<img src=x>";

    @TempDir
    private static Path folder;

    private static Browser browser;

    /** With over a day of history, in which the preview was visited for half an hour in every twelve. */
    private static Rig rig;

    @BeforeAll
    static void start() throws IOException {
        browser = new Browser();
        int[] beats = {0};
        Town town = new Town()
                .infrastructure()
                .shop("shop", _ -> true)
                .calls(Town.NODE_ADDRESS, "shop/web", 8080, _ -> ++beats[0] > 0)
                .shop("preview", _ -> beats[0] % 1_440 < 60)
                .poller("monitoring/uptime", "shop/web", _ -> beats[0] % 10 == 0 && beats[0] <= 3_120)
                .workload("shop/" + MARKUP);
        town.sleeps.add("deleted", false, _ -> beats[0] >= 120 && beats[0] < 1_320);
        rig = new Rig(town, folder, Duration.ofHours(26));
    }

    @AfterEach
    void nothingWentWrongInTheBrowser() {
        browser.open("about:blank");
        List<String> errors = browser.errors();
        rig.rules.clear();
        browser.resize(1440, 900);
        browser.prefer("light");
        assertThat(errors).isEmpty();
    }

    @AfterAll
    static void stop() {
        try (Browser _ = browser;
                Rig _ = rig) {}
    }

    private static void open(String query) {
        browser.open(rig.url(query));
        browser.awaitText("#connection", "Live");
    }

    @Test
    void theMapGroupsWorkloadsByApplicationWithTheirEntryPointsAndStates() {
        open("");

        eventually(() -> assertThat(browser.boxes().get("shop/shop"))
                .containsExactlyInAnyOrder("shop.example", "web", "api", "search", "db", "cache"));
        assertThat(browser.boxes().get("Shared")).contains(Town.INGRESS, Town.DNS);
        assertThat(browser.boxes().get("Callers")).containsExactly("203.0.113.7");
        assertThat(browser.caption(WEB)).isEqualTo("active now");
        assertThat(browser.caption("Deployment.apps/preview/db")).matches("idle 1h\\d+m");
        assertThat(browser.arrows())
                .contains(WEB + ">" + API, "application:shop/shop>Deployment.apps/kube-system/coredns");
        assertThat(browser.arrowsBehindCards()).isEmpty();
    }

    @Test
    void aClickOnAnArrowShowsItsEdges() {
        open("namespace=shop");
        eventually(() -> assertThat(browser.boxes().get("shop/shop")).contains("shop.example"));

        browser.clickOnMap(API + ">Deployment.apps/shop/db");

        browser.awaitText(".panel", "shop/api → shop/db", "Port 5432/TCP", "0 failed", "MiB");
        String before = browser.text(".panel dl").replaceAll("\\S+ ago", "");
        eventually(() ->
                assertThat(browser.text(".panel dl").replaceAll("\\S+ ago", "")).isNotEqualTo(before));
    }

    @Test
    void aClickOnAWorkloadSaysWhyItIsAwake() {
        open("namespace=shop");
        eventually(() -> assertThat(browser.boxes().get("shop/shop")).contains("shop.example"));

        browser.clickOnMap(WEB);

        browser.awaitText(
                "[aria-label='Why it is awake']", Town.INGRESS, "clockwork", "--ignore 'from=monitoring/uptime");
        browser.awaitText("[aria-label='Not counted']", Town.NODE, "probe");
    }

    @Test
    void filtersChangeTheMapAndSurviveAReload() {
        open("");
        String probe = "Node//node1>" + WEB;
        eventually(() -> assertThat(browser.boxes()).containsKeys("shop/shop", "preview/shop"));
        assertThat(browser.arrows()).doesNotContain(probe).anyMatch(arrow -> arrow.contains("preview/db"));

        browser.click("#class-PROBE");
        browser.choose("since", "15m");
        eventually(() -> assertThat(browser.arrows()).contains(probe).noneMatch(arrow -> arrow.contains("preview/db")));
        browser.choose("namespace", "shop");
        browser.type("#search", "CACHE");
        browser.reload();

        assertThat(browser.url()).isEqualTo(rig.url("namespace=shop&search=CACHE&classes=USE,PROBE&since=15m"));
        eventually(() -> assertThat(browser.boxes()).containsOnlyKeys("shop/shop", "Callers", "Called"));
        assertThat(browser.arrows()).contains(probe);
        browser.back();
        eventually(() -> assertThat(browser.url()).isEqualTo(rig.url("namespace=shop&classes=USE,PROBE&since=15m")));
        browser.back();
        eventually(() -> assertThat(browser.boxes()).containsKeys("preview/shop", "shop/standalone"));
    }

    @Test
    void theTimelineShowsWhenEachApplicationWasUsed() {
        open("tab=activity&span=7d");

        String steps = "return [...document.querySelectorAll(arguments[0] + ' .head i')].map((run) => run.className)";
        eventually(() ->
                assertThat(browser.run(steps, "[aria-label='shop/shop']")).isEqualTo(List.of("UNOBSERVED", "USED")));
        assertThat(browser.run(steps, "[aria-label='preview/shop']").toString())
                .startsWith("[UNOBSERVED, USED, QUIET, USED, QUIET, USED");
    }

    @Test
    void aRecommendationHasItsRuleAndMoneyOnlyAtTheUsersPrices() {
        open("tab=recommendations");
        String preview = "[aria-label='preview/shop']";

        browser.awaitText("[aria-label='shop/shop']", "too busy");
        browser.click(preview + " .rule summary");
        browser.awaitText(preview, "recommended", "CPU hours freed", "kind: AutoStoppingRule", "idleAfter:");
        assertThat(browser.text(preview)).doesNotContain("estimate");

        browser.type("#cpuPrice", "0.05", Keys.ENTER);
        browser.awaitText(preview, "saved (estimate)", "kind: AutoStoppingRule");
        assertThat(browser.run(
                        "const box = (part) => document.querySelector(arguments[0] + part).getBoundingClientRect();"
                                + " return box(' .code button').left >= box(' .code pre').right",
                        preview))
                .as("the Copy button is beside its text")
                .isEqualTo(true);
        assertThat(browser.url()).endsWith("cpuPrice=0.05");
    }

    @Test
    void aRecommendedRuleIsMadeInOneClick() {
        String preview = "[aria-label='preview/shop']";
        browser.open(rig.usersUrl("tab=recommendations"));

        browser.click(preview + " [name=create]");
        browser.awaitText(preview, "It has the rule preview/shop");
        browser.click(preview + " p a");

        browser.awaitText(".rules " + preview, "no status", "dry run", "idle after", "rbac.actOnWorkloads", "cache");
        browser.click(preview + " [name=idle-after] [value='2h']");
        browser.awaitText(preview + " .standing", "idle after 2h");
        browser.click(preview + " [name=enforce]");
        browser.awaitText(preview + " .standing", "enforced");
    }

    @Test
    void aRulesButtonsSteerItAndARefusalIsShownAsText() {
        String preview = "[aria-label='preview/shop']";
        rig.rules.put("preview", "Enforce", Rulebook.asleepButForItsCache());
        rig.rules.put("shop", "Enforce", Rulebook.awake("add this:\nkind: NetworkPolicy"));
        browser.open(rig.usersUrl("tab=rules"));
        browser.awaitText(preview, "asleep for 3h", "63.2\nhours slept", "1.25\nCPUs free now");
        browser.awaitText(
                "[aria-label='shop/shop']", "Can't be stopped (NetworkPolicy): add this:", "kind: NetworkPolicy");

        browser.click("[aria-label='shop/shop'] [name=sleep]");
        browser.awaitText("[role=alert]", "<b>ada</b> cannot patch");

        browser.click(preview + " [name=wake]");
        browser.awaitText(preview, "awake for");
        browser.click(preview + " [name=keep-awake]");
        browser.awaitText(preview, "kept awake until");
    }

    @Test
    void theOverviewOpensWithWhatWasSavedAndOffersTheNextStepForWhatIsIdle() {
        String preview = ".overview [aria-label='preview']";
        browser.open(rig.usersUrl("tab=overview"));

        // Ten hours of 1.25 CPUs and 2.5 GiB, by a namespace that has gone.
        browser.awaitText("[aria-label=Saved]", "13 CPU h, 25 GiB h\nsaved", "10\nhours slept", "No prices");
        browser.type("#cpuPrice", "0.04", Keys.ENTER);
        browser.awaitText("[aria-label=Saved]", "0.50 USD\nsaved (estimate)");
        assertThat(browser.run("return document.querySelectorAll('.days li').length"))
                .isEqualTo(7L);
        browser.awaitText("[aria-label=Nodes]", "spot", "its pool has no other node");
        browser.awaitText(preview, "Make a rule");
        rig.rules.put("preview", "DryRun", Rulebook.awake(""));
        browser.click(preview + " [name=enforce]");
        browser.click(preview + " [name=sleep]");
        browser.awaitText(preview, "Asleep");
    }

    @Test
    void aRefusedRuleSaysWhyOnce() {
        rig.rules.put("preview", "Enforce", Rulebook.refused("another rule covers web"));
        open("tab=rules");

        browser.awaitText(".rules", "Refused (Conflict)");
        assertThat(browser.text(".rules")).containsOnlyOnce("another rule covers web");
    }

    @Test
    void aSearchLooksBeyondTheApplicationInFocusAndAWorkloadsFilterIsKeptToIt() {
        open("application=preview/shop&search=uptime");
        eventually(() -> assertThat(browser.boxes().values()).anyMatch(cards -> cards.contains("uptime")));

        open("workload=db&namespace=shop");
        eventually(() -> assertThat(browser.boxes().values().stream().flatMap(List::stream))
                .contains("db", "api")
                .doesNotContain("web", "cache"));
    }

    @Test
    void onlyCallersWithinTheWindowAreWhyItIsAwakeAndAShortHistoryFillsItsTimeline() throws IOException {
        AtomicBoolean early = new AtomicBoolean(true);
        Town town = new Town()
                .infrastructure()
                .shop("shop", _ -> true)
                .calls("198.51.100.9", "shop/web", 8080, _ -> early.getAndSet(false));
        try (Rig own = new Rig(town, folder, Duration.ofMinutes(20))) {
            browser.open(own.url("select=" + WEB));

            browser.awaitText("[aria-label='Who used it earlier']", "198.51.100.9");
            assertThat(browser.text("[aria-label='Why it is awake']"))
                    .contains(Town.INGRESS)
                    .doesNotContain("198.51.100.9");
            browser.awaitText("[aria-label=Activity] [aria-pressed=true]", "1h");
        }
    }

    @Test
    void inASmallWindowElevenPreviewsWithLongNamesCanBeReadAndToldApart() throws IOException {
        Town town = new Town().infrastructure();
        IntStream.range(0, 11)
                .forEach(i -> town.shop("feature-checkout-redesign-pr-12" + i + "-europe-west-staging", _ -> true));
        browser.resize(1280, 800);
        try (Rig own = new Rig(town, folder, Duration.ZERO)) {
            browser.open(own.url(""));

            eventually(() ->
                    assertThat(browser.boxes().get("Applications")).hasSize(11).doesNotHaveDuplicates());
            assertThat(((Number) browser.run(
                                    "return graph.zoom() * graph.nodes('.title')[0].numericStyle('font-size')"))
                            .doubleValue())
                    .isGreaterThan(10);
            assertThat(browser.arrowsBehindCards()).isEmpty();
            assertThat(
                            browser.run(
                                    "return [...document.querySelectorAll('.group b')].some((name) => name.scrollWidth > name.clientWidth)"))
                    .isEqualTo(false);
        }
    }

    @Test
    void aDeletionThatIsComingIsShown() {
        rig.rules.put("preview", "Enforce", Rulebook.aboutToBeDeleted());
        open("tab=rules");

        browser.awaitText("[role=alert]", "The namespace preview will be deleted", "Any use cancels");
    }

    @Test
    void usageIsShownAgainstRequestsByWorkloadNamespaceAndPool() {
        open("tab=usage");
        browser.awaitText("[aria-label='shop/web']", "25m of 250m (10%)", "320.0 MiB of 512.0 MiB (63%)");
        open("tab=usage&by=namespace");
        browser.awaitText(".usage [aria-label='preview']", "5 pods running", "of 1.25");
        open("tab=usage&by=pool");
        browser.awaitText(".usage [aria-label='spot']", "pods running");
    }

    @Test
    void theControllersOwnPageHasCommandsInPlaceOfButtons() {
        rig.rules.put("preview", "Enforce", Rulebook.asleep());
        open("select=application:preview/shop");

        browser.click("[aria-label='Rule shop'] .commands summary");

        browser.awaitText("[aria-label='Rule shop']", "ebb wake preview/shop", "ebb keep-awake preview/shop --for 2h");
        assertThat(browser.run("return document.querySelectorAll('.controls').length"))
                .isEqualTo(0L);
    }

    @Test
    void textFromTheClusterAndTheAddressStaysText() {
        open("tab=activity&search=%3Cimg");
        browser.follow(MARKUP);

        browser.awaitText(".panel h2", "shop/" + MARKUP);
        assertThat(browser.run("return document.querySelectorAll('img[src=x]').length"))
                .isEqualTo(0L);
    }

    @Test
    void theThemeFollowsTheSystemUntilTheUserChooses() {
        String titles = "return graph.nodes('.title')[0].style('color')";
        String light = "rgb(24,32,48)";
        open("");
        eventually(() -> assertThat(browser.run(titles)).isEqualTo(light));

        browser.prefer("dark");
        eventually(() -> assertThat(browser.run(titles)).isEqualTo("rgb(229,233,240)"));
        browser.click("#theme");
        browser.reload();

        eventually(() -> assertThat(browser.run(titles)).isEqualTo(light));
        browser.click("#theme");
    }

    @Test
    void nothingSticksOutOfANarrowWindow() {
        browser.resize(380, 700);
        for (String tab : List.of("overview", "map", "activity", "recommendations", "rules", "usage")) {
            open("tab=" + tab + "&select=" + WEB);
            browser.awaitText(".panel", "shop/web");

            assertThat(browser.run("return [document.documentElement.scrollWidth, document.body.scrollHeight]"))
                    .isEqualTo(List.of(380L, 700L));
        }
    }

    @Test
    void anEmptyPageSaysWhy() throws IOException {
        open("namespace=nowhere");
        browser.awaitText("main", "Nothing is known in the namespace nowhere");
        open("search=nothing-has-this-name");
        browser.awaitText("main", "Nothing matches these filters");
        try (Rig empty = new Rig(new Town(), folder, Duration.ZERO)) {
            browser.open(empty.url(""));
            browser.awaitText("main", "Nothing has been observed yet");
        }
    }

    @Test
    void itFollowsAnApplicationToIdleAndToUnknownAndSaysWhenItIsCutOff() throws IOException {
        AtomicBoolean visited = new AtomicBoolean(true);
        try (Rig own = new Rig(new Town().infrastructure().shop("shop", _ -> visited.get()), folder, Duration.ZERO)) {
            browser.open(own.url(""));
            eventually(
                    () -> assertThat(browser.caption("application:shop/shop")).isEqualTo("active now"));

            visited.set(false);
            own.pass(Duration.ofMinutes(20));
            eventually(
                    () -> assertThat(browser.caption("application:shop/shop")).isEqualTo("idle 20m"));

            own.stopServing();
            browser.awaitText("[role=alert]", "Disconnected");
            String banner = browser.text("[role=alert]");
            browser.choose("after", "5m");
            browser.choose("namespace", "shop");
            browser.choose("after", "15m");
            assertThat(browser.text("[role=alert]")).isEqualTo(banner);
            own.silenceAgent();
            own.pass(Duration.ofMinutes(5));
            assertThat(browser.caption(WEB)).isEqualTo("idle 20m");

            own.serve();
            browser.awaitText("#connection", "Live");
            eventually(() -> assertThat(browser.caption(WEB)).isEqualTo("unknown"));
            browser.follow("1 recent gap");
            browser.awaitText(".panel", "unobserved on node1");
        }
    }

    @Test
    void anApplicationThatIsPutToSleepIsDrawnSoAndKeepsItsRecommendation() throws IOException {
        AtomicBoolean visited = new AtomicBoolean(true);
        try (Rig own = new Rig(new Town().infrastructure().shop("shop", _ -> visited.get()), folder, Duration.ZERO)) {
            browser.open(own.url("select=application:shop/shop"));
            eventually(() -> assertThat(browser.caption(WEB)).isEqualTo("active now"));

            visited.set(false);
            own.putToSleep("shop");
            own.pass(Duration.ofMinutes(20));

            eventually(
                    () -> assertThat(browser.caption("application:shop/shop")).isEqualTo("asleep"));
            assertThat(browser.caption(WEB)).isEqualTo("asleep");
            assertThat(browser.text(".totals")).contains("5 asleep");
            browser.reload();
            browser.awaitText("[aria-label=Recommendation]", "The rule shop exists.");
            browser.awaitText("[aria-label='Entry points']", "shop.example");
        }
    }

    @Test
    void aThousandWorkloadsAreTilesThatOpen() throws IOException {
        Town town = new Town().infrastructure();
        for (int i = 0; i < 200; i++) {
            town.shop("preview-" + i, _ -> true);
        }
        try (Rig large = new Rig(town, folder, Duration.ZERO)) {
            browser.open(large.url(""));
            browser.awaitText(".totals", "1,002 active");
            eventually(() -> assertThat(browser.boxes().get("Applications")).hasSize(200));

            browser.click("button[name=fit]");
            browser.clickOnMap("application:preview-137/shop");

            eventually(() -> assertThat(browser.boxes()).containsOnlyKeys("preview-137/shop", "Shared"));
            assertThat(browser.boxes().get("preview-137/shop")).contains("web", "db");
        }
    }

    private static Served replayTheShop(String... options) throws IOException {
        Path fixtures = Lab.ROOT.resolve("test-fixtures");
        ProcessBuilder replay = new ProcessBuilder(
                Lab.ROOT.resolve("dist/target/ebb/bin/ebb").toString(),
                "replay",
                "--ui",
                fixtures.resolve("shop.pcap").toString(),
                "--cluster=" + fixtures.resolve("shop.yaml"));
        replay.command().addAll(List.of(options));
        return new Served(replay);
    }

    @Test
    void aCaptureOpensWithTheCommandsFilter() throws IOException {
        try (Served replay = replayTheShop("-n", "shop", "--workload", "db")) {
            browser.open(replay.address());

            eventually(() -> assertThat(browser.boxes().values().stream().flatMap(List::stream))
                    .contains("db", "api")
                    .doesNotContain("web", "gateway"));
        }
    }

    @Test
    void theTarballShowsACaptureButOnlyToWhoeverHasTheLink() throws IOException {
        try (Served replay = replayTheShop()) {
            browser.open(replay.address().replaceFirst("#.*", ""));
            browser.awaitText(".notice", "Open the whole address that ebb printed");

            browser.open(replay.address());

            browser.awaitText(".banner", "A packet capture");
            assertThat(browser.url()).doesNotContain("key");
            eventually(() -> assertThat(browser.boxes().values())
                    .anySatisfy(cards -> assertThat(cards).containsExactlyInAnyOrder("gateway", "web", "api", "db")));
            assertThat(browser.caption(API)).isEqualTo("unknown");

            browser.click("#tab-activity");
            var _ = browser.clipboard();
            browser.click("#link");
            browser.awaitText("#link", "Copied");
            try (Browser other = new Browser()) {
                other.open(browser.clipboard());
                other.awaitText(".activity", "steps of 1m");
            }
        }
    }
}
