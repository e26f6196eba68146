package dev.ebb.cli.views;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.cli.Replayed;
import dev.ebb.common.Peers;
import dev.ebb.v1.Edge;
import dev.ebb.v1.GetMapResponse;
import dev.ebb.v1.Peer;
import dev.ebb.v1.Protocol;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.Test;

class DiagramTest {
    private static final String ODD = "\"]; x -> y\n\\N <b>&amp;`#1;|%%{";

    private static String draw(String namespace, String name, BiConsumer<Diagram, PrintWriter> language) {
        Peer web = Peers.of("apps", "Deployment", namespace, name);
        GetMapResponse.Builder map = GetMapResponse.newBuilder().addWorkloads(Peers.of("", "Pod", namespace, "alone"));
        map.addEntryPointsBuilder()
                .setPeer(Peers.of("x", "Ingress", namespace, "door"))
                .addHosts("*." + name)
                .addWorkloads(web);
        map.addEdgesBuilder()
                .setClient(Peers.node("node1"))
                .setServer(web)
                .setPort(80)
                .setProtocol(Protocol.TCP)
                .setClass_(Edge.Class.PROBE);
        map.addGapsBuilder();
        StringWriter text = new StringWriter();
        language.accept(new Diagram(map.build()), new PrintWriter(text));
        return text.toString();
    }

    @Test
    void dotHasNamespacesEntryPointsQuietWorkloadsAndDashesWhatIsNotUse() {
        assertThat(draw("shop", "web", Diagram::dot)).isEqualTo("""
                digraph ebb {
                  rankdir=LR;
                  node [shape=box, style=rounded];
                  label="Incomplete, with 1 gap that the table lists";
                  n0 [label="node1 (Node)"];
                  subgraph cluster_n1 {
                    label="shop";
                    n1 [label="alone (Pod)"];
                    n2 [label="door (Ingress)"];
                    n3 [label="web (Deployment)"];
                  }
                  n2 -> n3 [label="*.web"];
                  n0 -> n3 [label="80/TCP PROBE", style=dashed];
                }
                """);
    }

    @Test
    void mermaidHasTheSame() {
        assertThat(draw("shop", "web", Diagram::mermaid)).isEqualTo("""
                flowchart LR
                  gaps>"Incomplete, with 1 gap that the table lists"]
                  n0("node1 (Node)")
                  subgraph cluster_n1["shop"]
                    n1("alone (Pod)")
                    n2("door (Ingress)")
                    n3("web (Deployment)")
                  end
                  n2 -->|"#42;.web"| n3
                  n0 -.->|"80/TCP PROBE"| n3
                """);
    }

    @Test
    void noNameLeavesItsLabelOrMeansAnythingInIt() {
        String dotLabel = "\"([\\w .,/()*:-]|&#\\d+;|\\\\\\\\)*\"";
        String mermaidLabel = "\"([\\p{Alnum} .,/()-]|#\\d+;)*\"";

        assertThat(draw(ODD, "w" + ODD, Diagram::dot).replaceAll(dotLabel, "L"))
                .isEqualTo(draw("shop", "web", Diagram::dot).replaceAll(dotLabel, "L"));
        assertThat(draw(ODD, "w" + ODD, Diagram::mermaid).replaceAll(mermaidLabel, "L"))
                .isEqualTo(draw("shop", "web", Diagram::mermaid).replaceAll(mermaidLabel, "L"));
    }

    @Test
    void aReplayIsDrawnTooAndAFormatOfAnotherCommandIsAWrongCall() {
        Path capture = Replayed.LAB.resolve("clusterip/node1.pcap.gz");

        assertThat(Replayed.of(capture, "-o", "mermaid").out())
                .startsWith("flowchart LR")
                .contains("-->");
        assertThat(Replayed.of(capture, "-o", "csv")).satisfies(run -> {
            assertThat(run.status()).isEqualTo(2);
            assertThat(run.err()).contains("--output csv is only for");
        });
    }
}
