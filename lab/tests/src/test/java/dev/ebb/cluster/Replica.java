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
    /** Where its token and its authority are. */
    static final Path FILES = Lab.STATE.resolve("run/outside");

    private final Process forward;
    private final String address;
    private final Ebb ebb;

    Replica(Cluster cluster, int index) {
        cluster.onHost("outside", """
                cd %s
                kubectl -n ebb-system create token ebb-viewer --audience ebb >token
                kubectl -n ebb-system get configmap ebb-ca -o 'jsonpath={.data.ca\\.crt}' >ca.crt
                """.formatted(FILES));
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
        address = listening.split(" ", -1)[2];
        ebb = new Ebb(
                cluster.lab(),
                List.of(
                        "--controller=" + address,
                        "--token-file=" + FILES.resolve("token"),
                        "--ca-file=" + FILES.resolve("ca.crt")));
    }

    String address() {
        return address;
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
