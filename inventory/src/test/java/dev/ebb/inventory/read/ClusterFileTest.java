package dev.ebb.inventory.read;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.io.Resources;
import dev.ebb.common.Address;
import dev.ebb.common.Peers;
import dev.ebb.inventory.Destination;
import dev.ebb.inventory.Inventory;
import dev.ebb.v1.Peer;
import dev.ebb.v1.Protocol;
import dev.ebb.wire.Failure;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

class ClusterFileTest {
    private static final Instant NOW = Instant.parse("2026-01-05T10:05:00Z");
    private static final Peer WEB = Peers.of("apps", "Deployment", "shop", "web");
    private static final String MARK = Character.toString(0xfeff);

    private final List<String> warnings = new ArrayList<>();

    @TempDir
    Path directory;

    private static String shop() throws IOException {
        return Resources.toString(Resources.getResource("shop.yaml"), UTF_8);
    }

    private Inventory read(Charset charset, String... texts) throws IOException {
        List<Path> files = new ArrayList<>();
        for (String text : texts) {
            files.add(Files.write(directory.resolve("file" + files.size()), text.getBytes(charset)));
        }
        return ClusterFile.read(files, warnings::add);
    }

    private Inventory read(String... texts) throws IOException {
        return read(UTF_8, texts);
    }

    private static void assertIsShop(Inventory inventory) {
        Destination target = inventory.target(Address.parse("10.96.0.20"), 80, Protocol.TCP, NOW);
        assertThat(target.peer()).isEqualTo(WEB);
        assertThat(target.port()).isEqualTo(8080);
        assertThat(inventory.holder(Address.parse("fd44:1::4"), NOW)).isEqualTo(WEB);
        assertThat(inventory.workloads()).containsExactly(WEB);
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"})
    void readsEachUnicodeEncodingByItsMark(Charset charset) throws IOException {
        for (String text : List.of(shop(), new YAMLMapper().readTree(shop()).toPrettyString())) {

            assertIsShop(read(charset, MARK + text.replace("\n", "\r\n")));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"windows-1252", "UTF-16LE", "UTF-16BE", "UTF-32LE"})
    void anEncodingThatNoMarkNamesIsRefused(Charset charset) {
        assertThatThrownBy(() -> read(charset, shop()))
                .isInstanceOf(Failure.class)
                .hasMessageContaining("is not text in UTF-8");
    }

    @Test
    void readsObjectsHoweverTheyWereJoined() throws IOException {
        YAMLMapper yaml = new YAMLMapper();
        JsonNode items = yaml.readTree(shop()).get("items");
        List<String> json = items.valueStream().map(JsonNode::toString).toList();
        List<String> documents = items.valueStream()
                .map(item -> yaml.writeValueAsString(item).replace("---\n", ""))
                .toList();

        assertIsShop(read(items.toString()));
        assertIsShop(read(String.join("\n", json)));
        assertIsShop(read(json.reversed().toArray(String[]::new)));
        assertIsShop(read("# saved today\n---\n" + String.join("---\n---\n", documents) + "---\n"));
        assertIsShop(read(String.join(MARK, documents)));
        assertIsShop(read(shop() + shop()));
    }

    @Test
    void theItemsOfATypedListTakeItsKind() throws IOException {
        Inventory inventory = read("""
                apiVersion: v1
                items: [{metadata: {name: lone}, status: {podIP: 10.0.0.1}}]
                kind: PodList
                """);
        assertThat(inventory.holder(Address.parse("10.0.0.1"), NOW)).isEqualTo(Peers.of("", "Pod", "default", "lone"));
    }

    @Test
    void followsAnchorsAndKeepsScalarsAsSpelled() throws IOException {
        Inventory inventory = read("""
                items:
                - kind: Pod
                  metadata: {name: 007, namespace: &ns shop, labels: &labels {version: 1.10}}
                  status: {podIP: 10.0.0.1}
                - kind: Service
                  metadata: {name: spy, namespace: *ns}
                  spec: {clusterIP: 10.96.0.1, ports: [{port: 80}], selector: {<<: *labels}}
                """);
        assertThat(inventory
                        .target(Address.parse("10.96.0.1"), 80, Protocol.TCP, NOW)
                        .peer())
                .isEqualTo(Peers.of("", "Pod", "shop", "007"));
    }

    @Test
    void readsAFileOfManyMegabytes() throws IOException {
        String note = "kind: ConfigMap\ndata: {note: '" + "x🚀".repeat(3000) + "'}\n---\n";
        assertIsShop(read(note.repeat(10) + "# " + "a comment\n# ".repeat(400_000) + "\n" + shop()));
    }

    @Test
    void anEmptyListIsAnEmptyCluster() throws IOException {
        assertThat(read("apiVersion: v1\nitems: []\nkind: List\n").workloads()).isEmpty();
    }

    @Test
    void podsTellTheAddressOfANodeThatWasNotSaved() throws IOException {
        Destination target = read(shop()).target(Address.parse("10.77.0.11"), 30080, Protocol.TCP, NOW);
        assertThat(target.peer()).isEqualTo(WEB);
    }

    @Test
    void aPodThatEndedInOneFileHasEndedWhateverTheirOrder() throws IOException {
        String running = "{kind: Pod, metadata: {name: job}, status: {podIP: 10.0.0.1}}";
        String ended = """
                kind: Pod
                metadata: {name: job}
                status:
                  phase: Succeeded
                  containerStatuses: [{state: {terminated: {finishedAt: "2026-01-05T10:01:00Z"}}}]
                """;
        for (Inventory inventory : List.of(read(running, ended), read(ended, running))) {
            assertThat(inventory.podAt(Address.parse("10.0.0.1"), NOW.minusSeconds(270)))
                    .isNotNull();
            assertThat(inventory.podAt(Address.parse("10.0.0.1"), NOW)).isNull();
        }
    }

    static Stream<Arguments> badFiles() {
        return Stream.of(
                Arguments.of("", "holds no Kubernetes objects"),
                Arguments.of("NAME  READY  STATUS\nweb   1/1    Running\n", "-o yaml"),
                Arguments.of("kind: Pod\nmetadata:\n  name: a\n b: c\n", "is not valid YAML at line 4"),
                Arguments.of("{\"items\": [\n{\"kind\": \"Pod\"", "at line 2: Unexpected end-of-input"),
                Arguments.of("ab\2\0\4\0", "is not text"),
                Arguments.of("metadata: {name: a}", "no kind"),
                Arguments.of("{kind: pod, metadata: {name: a}}", "write it as Pod"),
                Arguments.of("kind: Pod", "a Pod with no metadata.name"),
                Arguments.of("{kind: Pod, metadata: {name: a}, status: {podIP: 10.0.0}}", "Pod 'a': '10.0.0' is not"),
                Arguments.of("{kind: Pod, metadata: {name: a}, status: {startTime: noon}}", "startTime 'noon'"),
                Arguments.of("{kind: Service, metadata: {name: a}, spec: {ports: [{port: 70000}]}}", "port '70000'"),
                Arguments.of("{kind: Service, metadata: {name: \"a\\e\\n\"}, spec: {ports: 80}}", "is not a list"),
                Arguments.of("{\"kind\": \"Pod\" // a comment\n}", "comment"),
                Arguments.of("{\"kind\": NaN}", "NaN"),
                Arguments.of("{\"items\": [{\"kind\": \"Pod\"]}", "expected '}'"),
                Arguments.of("{\"kind\": +1}", "plus sign"),
                Arguments.of("{\"a\": " + "1".repeat(5000) + "}", "exceeds"),
                Arguments.of("a: *nowhere", "nowhere"),
                Arguments.of("a: " + "[".repeat(5000), "nesting depth"));
    }

    @ParameterizedTest
    @MethodSource("badFiles")
    void aBadFileGetsOneLineThatNamesItAndTheCause(String text, String cause) {
        assertThatThrownBy(() -> read(text))
                .isInstanceOf(Failure.class)
                .hasMessageContainingAll("file0", cause)
                .message()
                .doesNotContainPattern("\\p{Cntrl}|`|Feature|Source:|Exception");
    }

    @Test
    void aMissingFileAndADirectoryAreNamedAsSuch() {
        assertThatThrownBy(() -> ClusterFile.read(List.of(directory.resolve("absent")), _ -> {}))
                .hasMessageEndingWith("absent does not exist");
        assertThatThrownBy(() -> ClusterFile.read(List.of(directory), _ -> {}))
                .isInstanceOf(Failure.class)
                .hasMessageContaining("Is a directory");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "items:\n"})
    void whatFollowsAMergeKeyOverridesIt(String start) throws IOException {
        Inventory inventory = read(start + """
                - &base
                  kind: Pod
                  metadata: {name: gateway, namespace: shop}
                  status: {podIP: 10.0.0.1}
                - <<: *base
                  metadata: {name: web, namespace: shop}
                  status: {podIP: 10.0.0.2}
                """);

        assertThat(inventory.holder(Address.parse("10.0.0.1"), NOW).getName()).isEqualTo("gateway");
        assertThat(inventory.holder(Address.parse("10.0.0.2"), NOW).getName()).isEqualTo("web");
    }

    @ParameterizedTest
    @CsvSource({
        "'', Pods, Pod",
        "v1, Sevrice, Service",
        "apps/v1, Deploymant, Deployment",
        "v1, Deployment, Deployment",
        "extensions/v1beta1, Ingress, Ingress"
    })
    void aKindThatIsNearlyAKnownOneGetsOneWarning(String apiVersion, String kind, String meant) throws IOException {
        read("- {apiVersion: '%s', kind: %s, metadata: {name: a}}\n"
                .formatted(apiVersion, kind)
                .repeat(2));

        assertThat(warnings).singleElement().asString().contains("file0", "'" + kind + "'", "was " + meant + " of");
    }

    @ParameterizedTest
    @CsvSource({
        "v1, Secret",
        "'', Role",
        "v1, Endpoints",
        "serving.knative.dev/v1, Service",
        "jobset.x-k8s.io/v1, JobSet",
        "'', Deployment"
    })
    void otherKindsGetNone(String apiVersion, String kind) throws IOException {
        read("{apiVersion: '%s', kind: %s, metadata: {name: a}}".formatted(apiVersion, kind));

        assertThat(warnings).isEmpty();
    }
}
