package dev.ebb.browser;

import static dev.ebb.browser.Browser.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.harness.Lab;
import dev.ebb.harness.Run;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.firefox.FirefoxDriver;
import org.openqa.selenium.firefox.FirefoxOptions;
import org.openqa.selenium.firefox.GeckoDriverService;

/** Not part of the tests: it runs only when named. It leaves pictures in target/page, and prints timings. */
class PageTour {
    private static final Path PICTURES = Lab.ROOT.resolve("lab/tests/target/page");

    @AutoClose
    private final Browser browser = new Browser();

    @TempDir
    private Path folder;

    @Test
    void aWeekOfASmallCluster() throws IOException {
        Town town = new Town()
                .infrastructure()
                .shop("shop", _ -> true)
                .shop("staging", now -> hour(now) >= 8 && hour(now) < 18 && slot(now) % 5 != 0)
                .shop("preview-42", visitsUntil(Instant.now().minus(Duration.ofMinutes(192))))
                .workload("shop/reports")
                .calls("shop/api", "198.51.100.20", 443, _ -> true)
                .poller("monitoring/uptime", "staging/web", now -> now.getEpochSecond() % 3_600 < 30)
                .calls(Town.NODE_ADDRESS, "staging/web", 8080, _ -> true);
        try (Rig rig = new Rig(town, folder, Duration.ofHours(7 * 24 + 1))) {
            String why = "select=Deployment.apps/staging/web";
            shoot(rig, "", "map", ".sidebar", "applications");
            shoot(rig, "select=application:preview-42/shop&span=7d", "application", ".panel", "as YAML");
            shoot(rig, why + "&classes=USE,PROBE", "why", ".panel", "Not counted");
            shoot(rig, "tab=activity&span=7d", "activity", "main", "steps of");
            shoot(rig, "tab=recommendations&cpuPrice=0.03&memoryPrice=0.004", "recommendations", "main", "as YAML");
            browser.prefer("dark");
            shoot(rig, "select=Deployment.apps/shop/api%3EDeployment.apps/shop/db", "dark", ".panel", "5432");
            browser.prefer("light");
            browser.resize(420, 860);
            shoot(rig, "namespace=shop", "narrow", ".sidebar", "shop");
            shoot(rig, "tab=activity&" + why, "narrow-why", ".panel", "Not counted");
            browser.resize(1440, 900);
            shoot(rig, "namespace=nowhere", "empty", "main", "Nothing");
            shoot(rig, "", "map", ".sidebar", "applications");
            rig.stopServing();
            browser.awaitText(".banner", "Disconnected");
            browser.screenshot(PICTURES.resolve("disconnected.png"));
        }
    }

    @Test
    void sixtyPreviewsWithLongNames() throws IOException {
        Town town = new Town().infrastructure().shop("shop", _ -> true);
        List<String> branches = List.of("feature-checkout-redesign", "dependabot-npm-and-yarn-webpack", "fix-login");
        List<String> previews = IntStream.range(0, 60)
                .mapToObj(i -> "preview-" + branches.get(i % 3) + "-pr-" + (1200 + i))
                .toList();
        for (int i = 0; i < previews.size(); i++) {
            int visit = i % 24;
            int from = i % 4;
            town.shop(previews.get(i), now -> hour(now) == visit);
            if (i % 5 < 3) {
                town.sleeps.add(
                        previews.get(i),
                        i % 5 == 2,
                        now -> hour(now) > visit + 1 && now.getEpochSecond() / 86_400 % 5 >= from);
            }
        }
        try (Rig rig = new Rig(town, folder, Duration.ofHours(50))) {
            rig.rules.put(previews.get(2), "DryRun", Rulebook.awake(""));
            rig.rules.put(previews.get(5), "Enforce", Rulebook.awake(""));
            browser.resize(1280, 800);
            for (String theme : List.of("light", "dark")) {
                browser.prefer(theme);
                shootAt(
                        rig.usersUrl("tab=overview&cpuPrice=0.035&memoryPrice=0.005"),
                        "sixty-overview-" + theme,
                        "main",
                        "needs now");
                shoot(rig, "", "sixty-map-" + theme, ".sidebar", "applications");
            }
            shoot(rig, "tab=usage&cpuPrice=0.035&memoryPrice=0.005", "sixty-usage", "main", "in use");
            browser.prefer("light");
            shoot(rig, "tab=activity", "sixty-activity", "main", "steps of");
            for (String tab : List.of("overview", "map")) {
                inFirefox(rig.url("tab=" + tab), "sixty-firefox-" + tab);
            }
        }
    }

    /** Where it and geckodriver are on the PATH. */
    private static void inFirefox(String url, String name) throws IOException {
        if (Run.of("sh", "-c", "command -v geckodriver").status() != 0) {
            System.err.println("SKIPPED: the pictures from Firefox need geckodriver");
            return;
        }
        FirefoxDriver firefox = new FirefoxDriver(
                new GeckoDriverService.Builder()
                        .usingDriverExecutable(new File(Run.of("sh", "-c", "command -v geckodriver")
                                .output()
                                .strip()))
                        .build(),
                new FirefoxOptions().addArguments("-headless", "--width=1280", "--height=886"));
        try {
            firefox.get(url);
            eventually(() -> assertThat(
                            firefox.executeScript(
                                    "return !!(document.querySelector('#canvas')?._cyreg.cy.nodes().length || document.querySelector('.overview table'))"))
                    .isEqualTo(true));
            firefox.executeAsyncScript("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))");
            Files.write(PICTURES.resolve(name + ".png"), firefox.getScreenshotAs(OutputType.BYTES));
        } finally {
            firefox.quit();
        }
    }

    @Test
    void rulesInEachState() throws IOException {
        Town town = new Town().infrastructure();
        Instant last = Instant.now().minus(Duration.ofHours(1));
        List.of("shop", "staging").forEach(namespace -> town.shop(namespace, _ -> true));
        List.of("preview-41", "preview-42", "preview-43").forEach(namespace -> town.shop(namespace, last::isAfter));
        try (Rig rig = new Rig(town, folder, Duration.ofHours(2))) {
            rig.putToSleep("preview-42");
            rig.rules.put("preview-41", "Enforce", Rulebook.aboutToBeDeleted());
            rig.rules.put("staging", "DryRun", Rulebook.awake(""));
            rig.rules.put(
                    "shop",
                    "Enforce",
                    Rulebook.awake("it would cut the waker off. Add:\nkind: NetworkPolicy\nspec: {}"));
            for (String theme : List.of("light", "dark")) {
                browser.prefer(theme);
                shootAt(rig.usersUrl("tab=rules"), "rules-" + theme, "main", "hours slept");
                shootAt(rig.usersUrl("select=application:preview-42/shop"), "asleep-" + theme, ".panel", "hours slept");
            }
            shoot(rig, "tab=usage&by=namespace", "usage-namespaces", "main", "pods running");
            browser.prefer("light");
            shoot(rig, "tab=usage", "usage", "main", "in use");
            shootAt(rig.usersUrl("tab=recommendations"), "create", "main", "Create this rule");
            browser.resize(380, 860);
            shoot(rig, "tab=rules", "rules-narrow", "main", "hours slept");
        }
    }

    @Test
    void aThousandWorkloadsInTwoHundredApplications() throws IOException {
        Town town = new Town().infrastructure();
        Instant start = Instant.now().minus(Duration.ofMinutes(59));
        for (int i = 0; i < 200; i++) {
            Instant last = start.plus(Duration.ofMinutes(i % 3 == 0 ? 600 : i * 7 % 40));
            town.shop("preview-" + i, last::isAfter);
        }
        time(town, Duration.ofHours(1), "many", 200);
    }

    @Test
    void aThousandWorkloadsInOneApplication() throws IOException {
        Town town = new Town();
        Random random = new Random(1);
        for (int i = 0; i < 1_000; i++) {
            town.workload("mesh/service-" + i);
        }
        for (int i = 0; i < 5_000; i++) {
            town.calls("mesh/service-" + i / 5, "mesh/service-" + random.nextInt(1_000), 8080 + i % 5, _ -> true);
        }
        time(town, Duration.ZERO, "one", 1_000);
    }

    private void time(Town town, Duration history, String name, int cards) throws IOException {
        try (Rig rig = new Rig(town, folder, history)) {
            List<Object> millis = new ArrayList<>();
            List<Long> cpu = new ArrayList<>();
            for (int i = 0; i < 3; i++) {
                browser.open("about:blank");
                browser.cpuMillis();
                browser.open(rig.url(""));
                millis.add(browser.run("""
                        return new Promise((done) => (function look(cards) {
                          const drawn = document.querySelector('#canvas')?._cyreg.cy.nodes('.card').length >= cards;
                          const next = () => setTimeout(() => done(Math.round(performance.now())));
                          requestAnimationFrame(drawn ? next : () => look(cards));
                        })(arguments[0]));""", cards));
                cpu.add(browser.cpuMillis());
            }
            browser.run("return new Promise((done) => setTimeout(done, 10000))");
            long following = browser.cpuMillis();
            browser.screenshot(PICTURES.resolve("thousand-" + name + ".png"));
            System.out.printf(
                    "%s: drawn after %s ms, with %s ms of CPU; then %d ms of CPU in 10 s%n",
                    name, millis, cpu, following);
            assertThat(browser.errors()).isEmpty();
        }
    }

    private void shoot(Rig rig, String query, String name, String selector, String text) {
        shootAt(rig.url(query), name, selector, text);
    }

    private void shootAt(String url, String name, String selector, String text) {
        browser.open(url);
        browser.awaitText(selector, text);
        eventually(() -> assertThat(browser.text("body")).doesNotContain("Loading"));
        eventually(() ->
                assertThat(browser.run("return graph?.nodes().length ?? 1")).isNotEqualTo(0L));
        browser.screenshot(PICTURES.resolve(name + ".png"));
        assertThat(browser.errors()).isEmpty();
    }

    private static Predicate<Instant> visitsUntil(Instant last) {
        return now -> now.isBefore(last) && (slot(now) % 67 < 3 || now.isAfter(last.minusSeconds(2_400)));
    }

    private static int hour(Instant time) {
        return time.atZone(ZoneOffset.UTC).getHour();
    }

    private static long slot(Instant time) {
        return time.getEpochSecond() / 1_200;
    }
}
