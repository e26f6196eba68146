package dev.ebb.cli.views;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.kube.Kind;
import dev.ebb.v1.Edge;
import dev.ebb.v1.GetMapResponse;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.Test;

class MapViewsTest {
    private static Edge.Builder edge(String client, String server) {
        return Edge.newBuilder()
                .setClient(Kind.DEPLOYMENT.peer("shop", client))
                .setServer(Kind.DEPLOYMENT.peer("shop", server));
    }

    private static String print(BiConsumer<GetMapResponse, PrintWriter> view) {
        StringWriter text = new StringWriter();
        view.accept(
                GetMapResponse.newBuilder()
                        .addEdges(edge("web", "api"))
                        .addEdges(edge("old", "api").setClientGone(true))
                        .addEdges(edge("web", "old").setServerGone(true))
                        .build(),
                new PrintWriter(text));
        return text.toString();
    }

    @Test
    void workloadsThatHaveGoneAreCountedOrMarked() {
        assertThat(print((map, out) -> MapViews.currentMap(map, false, out)))
                .contains("shop/web", "--gone shows: 2")
                .doesNotContain("shop/old");
        assertThat(print((map, out) -> MapViews.map(map, false, out))
                        .lines()
                        .filter(line -> line.contains("shop/old (gone)")))
                .hasSize(2);
    }
}
