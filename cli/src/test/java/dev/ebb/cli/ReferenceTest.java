package dev.ebb.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.SetMultimap;
import com.google.common.collect.TreeMultimap;
import dev.ebb.harness.GeneratedFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.comments.CommentLine;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import picocli.CommandLine.Model.CommandSpec;
import tools.jackson.databind.JsonNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** Makes the references of the commands and of the chart's values, and holds the docs to them. */
class ReferenceTest {
    private static final String MADE = "`scripts/generate` makes this page from ";

    private record Option(String usage, String meaning) {}

    @Test
    void theCommandsAreAsTheirHelpHasThem() throws IOException {
        StringBuilder page = new StringBuilder("# Commands and options\n\n" + MADE
                + "the code. `ebb COMMAND --help` shows the same for one command.\n\n| Command | Does |\n|---|---|\n");
        SetMultimap<Option, String> options = TreeMultimap.create(
                Comparator.comparing((Option each) -> each.usage.replaceFirst("^(-\\w, )?-+", ""))
                        .thenComparing(Option::meaning),
                Comparator.naturalOrder());
        Ebb.commandLine().getSubcommands().forEach((name, command) -> {
            CommandSpec spec = command.getCommandSpec();
            String arguments = spec.positionalParameters().stream()
                    .map(each -> " " + each.paramLabel() + (each.isMultiValue() ? "..." : ""))
                    .collect(Collectors.joining());
            page.append(row(
                    "`ebb " + name + arguments + "`",
                    String.join(" ", spec.usageMessage().description())));
            spec.options().stream()
                    .filter(each -> !each.hidden() && !each.usageHelp() && !each.versionHelp())
                    .forEach(each -> options.put(
                            new Option(
                                    String.join(", ", each.names())
                                            + (each.arity().max() == 0 ? "" : " " + each.paramLabel()),
                                    String.join(" ", each.description())),
                            name));
        });
        page.append("\n| Option | Commands | Meaning |\n|---|---|---|\n");
        options.asMap()
                .forEach((option, commands) -> page.append(row(
                        "`" + option.usage + "`", String.join(", ", commands), option.meaning.replace("*", "\\*"))));

        GeneratedFile.assertCurrent("docs/reference/commands.md", page.toString());
    }

    @Test
    void theChartsValuesAreAsItsCommentsHaveThem() throws IOException {
        String values = Files.readString(GeneratedFile.path("charts/ebb/values.yaml"));
        StringBuilder page = new StringBuilder("# The chart's values\n\n" + MADE
                + "`charts/ebb/values.yaml`.\n\n| Value | Default | Meaning |\n|---|---|---|\n");
        Node root = new Compose(LoadSettings.builder().setParseComments(true).build())
                .composeString(values)
                .orElseThrow();
        addValues(root, YAMLMapper.shared().readTree(values), "", page);

        GeneratedFile.assertCurrent("docs/reference/values.md", page.toString());
    }

    private static void addValues(Node node, JsonNode defaults, String path, StringBuilder page) {
        assertThat(node).as("%s needs a comment above it", path).isInstanceOf(MappingNode.class);
        for (NodeTuple each : ((MappingNode) node).getValue()) {
            String key = ((ScalarNode) each.getKeyNode()).getValue();
            String comment = each.getKeyNode().getBlockComments().stream()
                    .map(CommentLine::getValue)
                    .collect(Collectors.joining())
                    .strip();
            if (comment.isEmpty()) {
                addValues(each.getValueNode(), defaults.get(key), path + key + ".", page);
            } else {
                page.append(row("`" + path + key + "`", "`" + defaults.get(key) + "`", comment));
            }
        }
    }

    private static String row(String... cells) {
        return Stream.of(cells).map(cell -> cell.replace("|", "\\|")).collect(Collectors.joining(" | ", "| ", " |\n"));
    }

    @Test
    void everyLinkInTheManualLeadsSomewhere() throws IOException {
        List<Path> pages;
        try (Stream<Path> docs = Files.walk(GeneratedFile.path("docs"))) {
            pages = Stream.concat(docs, Stream.of("README.md", "CHANGELOG.md").map(GeneratedFile::path))
                    .filter(each -> each.toString().endsWith(".md"))
                    .toList();
        }
        List<String> broken = new ArrayList<>();
        for (Path page : pages) {
            for (Matcher link = Pattern.compile("]\\((?!https:)([^)#]*)#?([^)]*)\\)")
                            .matcher(Files.readString(page));
                    link.find(); ) {
                Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
                if (!Files.exists(target)
                        || (!link.group(2).isEmpty() && !anchors(target).contains(link.group(2)))) {
                    broken.add(page.getFileName() + ": " + link.group());
                }
            }
        }
        assertThat(pages).hasSizeGreaterThan(10);
        assertThat(broken).isEmpty();
    }

    private static List<String> anchors(Path page) throws IOException {
        return Files.readAllLines(page).stream()
                .filter(line -> line.matches("#+ .*"))
                .map(line -> line.replaceFirst("#+ ", "")
                        .toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\w -]", "")
                        .replace(' ', '-'))
                .toList();
    }
}
