package dev.ebb.browser;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.Assumptions;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** The Chromium on the PATH, headless, and the page in it. */
public final class Browser implements AutoCloseable {
    private static final Logger SELENIUM = Logger.getLogger("org.openqa.selenium");

    /** The map is a canvas. Cytoscape leaves itself on its container, and knows what it drew. */
    private static final String GRAPH = "const graph = document.querySelector('#canvas')?._cyreg.cy;";

    private final ChromeDriver driver;

    /** Where there is none, the test is skipped loudly, or fails under {@code CI=true}. */
    public Browser() {
        SELENIUM.setLevel(Level.SEVERE);
        ChromeOptions options = new ChromeOptions()
                .setBinary(program("chromium"))
                .addArguments(
                        "--headless",
                        "--disable-gpu",
                        "--disable-quic",
                        "--disable-dev-shm-usage",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--no-proxy-server",
                        "--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox");
        }
        options.setAcceptInsecureCerts(true); // a controller's certificate names its Service, not 127.0.0.1
        options.setCapability("goog:loggingPrefs", Map.of(LogType.BROWSER, "ALL"));
        driver = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(program("chromedriver"))
                        .build(),
                options);
        resize(1440, 900);
        prefer("light");
    }

    private static File program(String name) {
        return Stream.of(System.getenv("PATH").split(File.pathSeparator))
                .map(folder -> new File(folder, name))
                .filter(File::canExecute)
                .findFirst()
                .orElseGet(() -> {
                    String reason = "the browser tests need " + name + " on the PATH";
                    assertThat(System.getenv("CI")).as(reason).isNotEqualTo("true");
                    System.err.println("SKIPPED: " + reason);
                    return Assumptions.abort(reason);
                });
    }

    /** Also waits out an element that is not there yet, or has just been replaced. */
    public static void eventually(ThrowingRunnable assertion) {
        Awaitility.await()
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(100))
                .atMost(Duration.ofSeconds(60))
                .ignoreExceptionsInstanceOf(WebDriverException.class)
                .untilAsserted(assertion);
    }

    public void open(String url) {
        driver.get(url);
    }

    public String url() {
        return driver.getCurrentUrl();
    }

    public void reload() {
        driver.navigate().refresh();
    }

    public void back() {
        driver.navigate().back();
    }

    public void resize(int width, int height) {
        driver.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
    }

    /** Sets the system's theme: light or dark. */
    public void prefer(String theme) {
        driver.executeCdpCommand(
                "Emulation.setEmulatedMedia",
                Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", theme))));
    }

    public Object run(String script, Object... arguments) {
        return driver.executeScript(GRAPH + script, arguments);
    }

    /** Waits until an element's visible text has all these parts. */
    public void awaitText(String selector, String... parts) {
        eventually(() -> assertThat(text(selector)).contains(parts));
    }

    public String text(String selector) {
        return driver.findElement(By.cssSelector(selector)).getText();
    }

    public void click(String selector) {
        eventually(() -> driver.findElement(By.cssSelector(selector)).click());
    }

    public void choose(String selectId, String option) {
        By path = By.xpath("//select[@id='%s']/option[.='%s']".formatted(selectId, option));
        eventually(() -> driver.findElement(path).click());
    }

    public void follow(String linkText) {
        eventually(() -> driver.findElement(By.linkText(linkText)).click());
    }

    public void type(String selector, CharSequence... keys) {
        eventually(() -> driver.findElement(By.cssSelector(selector)).sendKeys(keys));
    }

    /** Each box on the map by its title, with the titles of the cards that lie inside it. */
    @SuppressWarnings("unchecked")
    public Map<String, List<String>> boxes() {
        return (Map<String, List<String>>) run("""
                const title = (node) => graph.getElementById('title ' + node.id()).data('text');
                const inside = (box) => (card) => ['x', 'y'].every((axis, i) =>
                    Math.abs(card.position(axis) - box.position(axis)) < box.data(['width', 'height'][i]) / 2);
                const boxes = {};
                graph?.nodes('.box').forEach((box) => {
                  (boxes[title(box)] ??= []).push(...graph.nodes('.card').filter(inside(box)).map(title));
                });
                return boxes;""");
    }

    /** What the map says under the name of a card or a box, or nothing if that is not drawn. */
    public String caption(String id) {
        return (String) run("return graph?.getElementById('caption ' + arguments[0]).data('text') ?? ''", id);
    }

    /** Each arrow, as {@code FROM>TO}. */
    @SuppressWarnings("unchecked")
    public List<String> arrows() {
        return (List<String>) run("return graph?.edges().map((edge) => edge.id()) ?? []");
    }

    /** Each arrow that passes behind a card which is neither of its ends, as it is drawn. */
    @SuppressWarnings("unchecked")
    public List<String> arrowsBehindCards() {
        return (List<String>) run("""
                return graph.edges().not('.direct, :loop').toArray().flatMap((edge) => {
                  const points = [edge.sourceEndpoint(), ...(edge.segmentPoints() ?? []), edge.targetEndpoint()];
                  const crosses = ({ x1, x2, y1, y2 }) => points.slice(1).some((to, i) =>
                      Math.min(points[i].x, to.x) < x2 && Math.max(points[i].x, to.x) > x1
                          && Math.min(points[i].y, to.y) < y2 && Math.max(points[i].y, to.y) > y1);
                  return graph.nodes('.card').not(edge.connectedNodes()).toArray()
                      .filter((card) => crosses(card.boundingBox())).map((card) => edge.id() + ' behind ' + card.id());
                });""");
    }

    /** What a copy button has copied. */
    public String clipboard() {
        driver.executeCdpCommand(
                "Browser.grantPermissions",
                Map.of("permissions", List.of("clipboardReadWrite", "clipboardSanitizedWrite")));
        return (String) driver.executeAsyncScript("navigator.clipboard.readText().then(arguments[0])");
    }

    /** Clicks the middle of a card or an arrow, with the mouse. */
    public void clickOnMap(String id) {
        eventually(() -> {
            List<?> point = (List<?>) run("""
                    const element = graph.getElementById(arguments[0]);
                    const { x, y } = element.isNode() ? element.renderedPosition() : element.renderedMidpoint();
                    const { left, top } = graph.container().getBoundingClientRect();
                    return [left + x, top + y];""", id);
            new Actions(driver)
                    .moveToLocation(((Number) point.get(0)).intValue(), ((Number) point.get(1)).intValue())
                    .click()
                    .perform();
        });
    }

    /** What went wrong since the last call, as in a script or against the content security policy. */
    public List<String> errors() {
        return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
                .filter(entry -> entry.getLevel().intValue() >= Level.WARNING.intValue())
                .map(LogEntry::getMessage)
                .filter(message -> !message.matches("(?s)\\S+/api/\\S+ - Failed to load resource.*"))
                .toList();
    }

    /** The CPU time of the page's main thread since the last call, in milliseconds. Other load adds little to it. */
    public long cpuMillis() {
        long millis = 0;
        for (Object each : (List<?>)
                driver.executeCdpCommand("Performance.getMetrics", Map.of()).get("metrics")) {
            if (each instanceof Map<?, ?> metric && "TaskDuration".equals(metric.get("name"))) {
                millis = Math.round(((Number) metric.get("value")).doubleValue() * 1_000);
            }
        }
        driver.executeCdpCommand("Performance.disable", Map.of());
        driver.executeCdpCommand("Performance.enable", Map.of("timeDomain", "threadTicks"));
        return millis;
    }

    public void screenshot(Path file) {
        try {
            driver.executeAsyncScript("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))");
            Files.createDirectories(file.getParent());
            Files.write(file, driver.getScreenshotAs(OutputType.BYTES));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        driver.quit();
    }
}
