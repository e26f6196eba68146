package dev.ebb.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.MapDifference;
import com.google.common.collect.Maps;
import com.google.common.io.Resources;
import dev.ebb.harness.GeneratedFile;
import dev.ebb.kube.json.KubeJson;
import dev.ebb.kube.json.ManifestStream;
import dev.ebb.kube.json.Tree;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.StringReader;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CrdsTest {
    private static String yaml() {
        return Crds.ALL.stream()
                .map(each -> "---\n" + KubeJson.yaml(Crds.manifest(each)))
                .collect(Collectors.joining());
    }

    @Test
    void theChartHasWhatTheRecordsSay() throws IOException {
        GeneratedFile.assertCurrent(
                "charts/ebb/templates/crds.yaml",
                "{{- /* Made by scripts/generate from the records in api. Not in crds/, which helm upgrade leaves alone. */}}\n"
                        + yaml());
    }

    @Test
    void theReferenceHasEveryField() throws IOException {
        GeneratedFile.assertCurrent("docs/reference/fields.md", FieldReference.text());
    }

    /** An object that a release has stored must stay valid, and lose no field. */
    @Test
    void theyTakeAllThatTheReleasedOnesTook() throws IOException {
        Map<String, String> released = facts(Resources.toString(Resources.getResource("released-crds.yaml"), UTF_8));
        MapDifference<String, String> difference = Maps.difference(released, facts(yaml()));

        assertThat(released).hasSizeGreaterThan(500);
        assertThat(difference.entriesDiffering()).isEmpty();
        assertThat(difference.entriesOnlyOnLeft().keySet())
                .as("only numbers, which may now be quoted, have lost their type")
                .filteredOn(path -> !path.matches(
                        ".*/(min|max|delta|deltaPercent|limitRequestRatio)/(type|x-kubernetes-int-or-string)"))
                .isEmpty();
        Set<String> fields = released.keySet().stream().map(CrdsTest::field).collect(Collectors.toSet());
        assertThat(difference.entriesOnlyOnRight().keySet())
                .filteredOn(path -> fields.contains(field(path)))
                .as("new constraints on released fields")
                .filteredOn(
                        path -> !path.matches(
                                ".*/(min|max|delta|deltaPercent|limitRequestRatio)/(pattern|minimum|x-kubernetes-preserve-unknown-fields)|.*/format"))
                .isEmpty();
    }

    private static String field(String path) {
        return path.replaceFirst("(.*/properties/[^/]+).*", "$1");
    }

    /** Each value by its path, without the descriptions. The order of a list of words does not count. */
    private static Map<String, String> facts(String yaml) throws IOException {
        Map<String, String> facts = new TreeMap<>();
        ManifestStream.read(
                new BufferedReader(new StringReader(yaml)), crd -> add(crd, crd.text("metadata", "name"), facts));
        return facts;
    }

    private static void add(Tree node, String path, Map<String, String> facts) {
        switch (node.value()) {
            case List<?> items
            when items.stream().allMatch(String.class::isInstance) ->
                facts.put(path, new TreeSet<>(node.texts()).toString());
            case List<?> items ->
                IntStream.range(0, items.size())
                        .forEach(index -> add(new Tree(items.get(index)), path + "/" + index, facts));
            case String text -> facts.put(path, text.replaceFirst("^(\\d+)\\.0$", "$1"));
            default ->
                node.children().forEach((name, child) -> {
                    if (!name.equals("description")) {
                        add(child, path + "/" + name, facts);
                    }
                });
        }
    }
}
