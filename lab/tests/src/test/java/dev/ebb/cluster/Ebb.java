package dev.ebb.cluster;

import static dev.ebb.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import com.google.protobuf.util.JsonFormat;
import dev.ebb.harness.Lab;
import dev.ebb.harness.Run;
import dev.ebb.v1.Edge;
import dev.ebb.v1.GetIdlenessResponse;
import dev.ebb.v1.GetMapResponse;
import dev.ebb.v1.Idleness;
import dev.ebb.v1.Peer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The tarball's {@code ebb}, run on the host "outside" with an admin's kubeconfig and the given options. */
record Ebb(Lab lab, List<String> options) {
    /** Long beside the agents' reports and a run of the command, and short enough to wait for. */
    static final String WINDOW = "15s";

    static final String COMMAND = Lab.ROOT.resolve("dist/target/ebb/bin/ebb").toString();

    GetMapResponse map(String namespace) {
        return ask(GetMapResponse.newBuilder(), "map", "-n", namespace).build();
    }

    /** The edges that lead to a peer of a namespace. */
    List<Edge> edgesTo(String namespace, String server) {
        return map(namespace).getEdgesList().stream()
                .filter(edge -> edge.getServer().getName().equals(server))
                .toList();
    }

    List<Edge> edgesFrom(String namespace, String client) {
        return map(namespace).getEdgesList().stream()
                .filter(edge -> edge.getClient().getName().equals(client))
                .toList();
    }

    /** The workloads of a namespace, by name. */
    Map<String, Idleness> idle(String namespace, String after) {
        return ask(GetIdlenessResponse.newBuilder(), "idle", "-n", namespace, "--after", after)
                .getWorkloadsList()
                .stream()
                .collect(Collectors.toMap(Idleness::getName, workload -> workload));
    }

    /** Waits until the workloads are all in a state at once, and returns that answer. */
    Map<String, Idleness> await(Idleness.State state, String namespace, String... workloads) {
        var answer = new HashMap<String, Idleness>();
        eventually(() -> {
            answer.putAll(idle(namespace, WINDOW));
            assertState(answer, state, workloads);
        });
        return answer;
    }

    static void assertState(Map<String, Idleness> answer, Idleness.State state, String... workloads) {
        assertThat(answer).containsKeys(workloads);
        for (String name : workloads) {
            assertThat(answer.get(name).getState()).as("%s", answer.get(name)).isEqualTo(state);
        }
    }

    /** Such as {@code Deployment/web -> StatefulSet/db:8080 USE via db:80}. */
    static String describe(Edge edge) {
        String via = edge.getViaList().stream()
                .map(service -> " via " + service.getName() + ":" + service.getPort())
                .collect(Collectors.joining());
        return "%s -> %s:%d %s%s"
                .formatted(name(edge.getClient()), name(edge.getServer()), edge.getPort(), edge.getClass_(), via);
    }

    /** {@link #describe}, and the number of connections: {@code ... x3}. */
    static String counted(Edge edge) {
        return describe(edge) + " x" + edge.getConnections();
    }

    static String name(Peer peer) {
        return peer.getKind() + "/" + peer.getName();
    }

    String run(String... arguments) {
        String[] all = Stream.concat(Stream.of(arguments), options.stream()).toArray(String[]::new);
        Run run = Run.of(lab.on("outside", COMMAND, all), "");
        assertThat(run.err()).as("what ebb said beside its answer").isEmpty();
        return run.output();
    }

    <B extends Message.Builder> B ask(B answer, String... arguments) {
        String json =
                run(Stream.concat(Stream.of(arguments), Stream.of("-o", "json")).toArray(String[]::new));
        try {
            JsonFormat.parser().merge(json, answer);
        } catch (InvalidProtocolBufferException e) {
            throw new IllegalStateException("not the documented JSON: " + json, e);
        }
        return answer;
    }
}
