package dev.ebb.cluster;

import static dev.ebb.cluster.Cluster.SYSTEM;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.harness.Lab;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;

/** A way to one particular controller, as a consumer with a token would take it. */
final class Replica implements AutoCloseable {
    private final Process forward;
    private final Ebb ebb;

    Replica(Cluster cluster, int index) {
        Path files = Lab.STATE.resolve("run/outside");
        cluster.onHost("outside", """
                cd %s
                kubectl -n ebb-system create token ebb-viewer --audience ebb >token
                kubectl -n ebb-system get configmap ebb-ca -o 'jsonpath={.data.ca\\.crt}' >ca.crt
                """.formatted(files));
        String listening;
        try {
            forward = cluster.lab()
                    .on("outside", "kubectl", "-n", SYSTEM, "port-forward", "ebb-controller-" + index, ":7447")
                    .start();
            listening = forward.inputReader().readLine();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        assertThat(listening).startsWith("Forwarding from 127.0.0.1:");
        ebb = new Ebb(
                cluster.lab(),
                List.of(
                        "--controller=" + listening.split(" ", -1)[2],
                        "--token-file=" + files.resolve("token"),
                        "--ca-file=" + files.resolve("ca.crt")));
    }

    Ebb ebb() {
        return ebb;
    }

    @Override
    public void close() {
        forward.descendants().forEach(ProcessHandle::destroy);
        forward.destroy();
    }
}
