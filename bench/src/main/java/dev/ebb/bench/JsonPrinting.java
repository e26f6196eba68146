package dev.ebb.bench;

import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.util.JsonFormat;
import com.google.protobuf.util.Timestamps;
import dev.ebb.common.ProtoJson;
import dev.ebb.v1.Edge;
import dev.ebb.v1.GetMapResponse;
import dev.ebb.v1.Protocol;

/** Prints the milliseconds that a new JVM takes to turn a map into JSON, with "ebb"'s printer or "protobuf"'s. */
final class JsonPrinting {
    private JsonPrinting() {}

    static void main(String[] args) throws InvalidProtocolBufferException {
        GetMapResponse map = map(new SyntheticCluster(Integer.parseInt(args[1])));
        long start = System.nanoTime();
        String json = args[0].equals("ebb") ? ProtoJson.indented(map) : byProtobuf(map);
        long nanos = System.nanoTime() - start;
        if (!json.equals(byProtobuf(map))) {
            throw new IllegalStateException("the two printers differ");
        }
        System.out.println(nanos / 1e6);
    }

    private static String byProtobuf(GetMapResponse map) throws InvalidProtocolBufferException {
        return JsonFormat.printer().alwaysPrintFieldsWithNoPresence().print(map);
    }

    private static GetMapResponse map(SyntheticCluster cluster) {
        GetMapResponse.Builder map = GetMapResponse.newBuilder();
        for (int pod = 0; pod < cluster.pods(); pod++) {
            for (int call = 0; call < SyntheticCluster.CALLS_PER_POD; call++) {
                map.addEdges(Edge.newBuilder()
                        .setClient(cluster.pod(pod).workload())
                        .setServer(cluster.pod(cluster.callee(pod, call)).workload())
                        .setPort(8080)
                        .setProtocol(Protocol.TCP)
                        .setConnections(pod)
                        .setBytesToServer(pod * 1_000L)
                        .setBytesToClient(pod * 9_000L)
                        .setFirstSeen(Timestamps.fromMillis(pod))
                        .setLastSeen(Timestamps.fromMillis(pod + call)));
            }
        }
        return map.build();
    }
}
