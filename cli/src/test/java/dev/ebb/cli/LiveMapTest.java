package dev.ebb.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.v1.Edge;
import dev.ebb.v1.Idleness;
import dev.ebb.v1.MapServiceGrpc;
import dev.ebb.v1.WatchRequest;
import dev.ebb.v1.WatchResponse;
import dev.ebb.wire.Dialer;
import dev.ebb.wire.LiveMap;
import io.grpc.ManagedChannel;
import io.grpc.Server;
import io.grpc.Status;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.StreamObserver;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;

/** A consumer's copy, over a real socket, from a server whose streams the test writes. */
class LiveMapTest {
    private final BlockingQueue<StreamObserver<WatchResponse>> streams = new LinkedBlockingQueue<>();
    private final List<String> heard = new CopyOnWriteArrayList<>();

    private final LiveMap.Listener listener = new LiveMap.Listener() {
        @Override
        public void edgeChanged(Edge before, Edge after) {
            heard.add(after == null ? "-" + before.getPort() : (before == null ? "+" : "~") + after.getPort());
        }

        @Override
        public void workloadChanged(Idleness before, Idleness after) {
            heard.add(after.getState().name());
            throw new IllegalStateException("a listener's fault stops nothing");
        }
    };

    private static Edge edge(int port, int connections) {
        return Edge.newBuilder().setPort(port).setConnections(connections).build();
    }

    private static WatchResponse part(boolean first, boolean last, Edge... edges) {
        return WatchResponse.newBuilder()
                .setSnapshot(WatchResponse.Snapshot.newBuilder()
                        .setFirst(first)
                        .setLast(last)
                        .addAllEdges(List.of(edges))
                        .addWorkloads(Idleness.newBuilder().setName("web").setState(Idleness.State.IDLE)))
                .build();
    }

    @Test
    void aLostStreamMakesTimersUnknownAndTheNextSnapshotTellsOnlyWhatDiffers() throws Exception {
        Server server = NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                .addService(new MapServiceGrpc.MapServiceImplBase() {
                    @Override
                    public void watch(WatchRequest request, StreamObserver<WatchResponse> responses) {
                        streams.add(responses);
                    }
                })
                .build()
                .start();
        ManagedChannel channel =
                Dialer.PLAINTEXT.dial(new InetSocketAddress(InetAddress.getLoopbackAddress(), server.getPort()));
        try (LiveMap map = LiveMap.follow(channel, WatchRequest.getDefaultInstance(), listener)) {
            StreamObserver<WatchResponse> first = streams.take();
            first.onNext(part(true, true, edge(1, 1), edge(2, 1)));
            first.onNext(WatchResponse.newBuilder().setEdgeNew(edge(3, 1)).build());
            Run.until(() -> assertThat(heard).containsExactlyInAnyOrder("+1", "+2", "IDLE", "+3"));
            heard.clear();

            first.onError(Status.UNAUTHENTICATED.asException());
            StreamObserver<WatchResponse> cut = streams.take();
            cut.onNext(part(true, false, edge(9, 1)));
            cut.onCompleted();
            StreamObserver<WatchResponse> last = streams.take();
            assertThat(map.edges()).map(Edge::getPort).containsExactlyInAnyOrder(1, 2, 3);
            assertThat(map.workloads()).map(Idleness::getState).containsExactly(Idleness.State.UNKNOWN);

            last.onNext(part(true, false, edge(1, 1)));
            last.onNext(part(false, true, edge(3, 2), edge(4, 1)));
            Run.until(() -> assertThat(heard).containsExactlyInAnyOrder("-2", "~3", "+4"));
            assertThat(map.edges()).containsExactlyInAnyOrder(edge(1, 1), edge(3, 2), edge(4, 1));
            assertThat(map.workloads()).map(Idleness::getState).containsExactly(Idleness.State.IDLE);
        } finally {
            channel.shutdownNow();
            server.shutdownNow();
        }
    }
}
