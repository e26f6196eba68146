package dev.ebb.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Sends requests at seeded moments of a stop and the wake that follows, to a server that exits at once on SIGTERM. */
record Cycles(Sleeper app) {
    /** Somewhat longer than a stop takes. */
    private static final double STOP_SECONDS = 9;

    void run(int cycles) {
        String host = app.namespace() + ".test";
        app.deploy(app.web(2), Shared.ingress(host, "web"));
        Cluster.eventually(() -> app.curl(Sleeper.viaIngress(host, "/")));
        // So that the waker is there, and each cycle's time goes to the stop itself.
        assertThat(app.sleep().curl(app.nodePort())).contains("hello");
        String nodePort = app.nodePort();
        Random random = new Random(7);
        List<String> sent = new ArrayList<>();
        for (int cycle = 0; cycle < cycles; cycle++) {
            app.awaitRestored("web=2");
            StringBuilder script = new StringBuilder("pids=");
            double first = (cycle + random.nextDouble()) / cycles * STOP_SECONDS;
            for (int i = 0; i < 8; i++) {
                String path = "/cgi-bin/note?" + cycle + "." + i;
                String target = random.nextBoolean() ? Sleeper.viaIngress(host, path) : "'" + nodePort + path + "'";
                double moment = first + (i == 0 ? 0 : random.nextDouble() * (i < 4 ? 0.3 : 5));
                script.append("; (sleep %.3f; curl -fsS -m 100 -d body %s) & pids+=\" $!\"".formatted(moment, target));
                sent.add(cycle + "." + i + " body");
            }
            app.ask("sleep");
            String answers = app.cluster().onHost("outside", script + "; for pid in $pids; do wait $pid; done");
            assertThat(answers.lines())
                    .as("cycle %d", cycle)
                    .containsOnly("noted")
                    .hasSize(8);
        }
        assertThat(app.notes()).containsExactlyInAnyOrderElementsOf(sent);
    }
}
