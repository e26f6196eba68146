package dev.ebb.bench.controller;

import com.google.common.util.concurrent.MoreExecutors;
import dev.ebb.common.Address;
import dev.ebb.common.Times;
import dev.ebb.inventory.Pod;
import dev.ebb.v1.ContainerSample;
import dev.ebb.v1.EdgeReport;
import dev.ebb.v1.Heartbeat;
import dev.ebb.v1.Hello;
import dev.ebb.v1.IngestServiceGrpc;
import dev.ebb.v1.PodReport;
import dev.ebb.v1.Protocol;
import dev.ebb.v1.ReportRequest;
import dev.ebb.v1.ReportResponse;
import io.grpc.ManagedChannel;
import io.grpc.Status;
import io.grpc.stub.StreamObserver;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One node's stream of reports, on a connection of its own. */
final class SimulatedAgent implements StreamObserver<ReportResponse> {
    private static final com.google.protobuf.Duration JUST_NOW = Times.proto(Duration.ZERO);

    private final Instant started = Instant.now();
    private final CompletableFuture<Void> failure = new CompletableFuture<>();
    private final String node;
    private final ManagedChannel channel;
    private final Heartbeat.Pods.Builder pods = Heartbeat.Pods.newBuilder();
    private final Map<Long, Totals> all = new HashMap<>();
    private final Set<Long> changed = new LinkedHashSet<>();
    private ReportRequest.Builder report = ReportRequest.newBuilder();
    private @Nullable StreamObserver<ReportRequest> requests;
    private boolean answered;
    private long revision;
    private int aborted;

    SimulatedAgent(String node, ManagedChannel channel) {
        this.node = node;
        this.channel = channel;
    }

    synchronized void vouch(Pod pod) {
        pods.addPods(
                PodReport.newBuilder().setUid(pod.uid()).setName(pod.name()).setWorkload(pod.workload()));
    }

    synchronized void sampled(Pod pod, int millicores, long memoryBytes, int seconds) {
        report.addSamples(ContainerSample.newBuilder()
                .setPod(pod.uid())
                .setContainer(SyntheticObjects.CONTAINER)
                .setSpanMillis(seconds * 1000)
                .setCpuMillicores(millicores)
                .setMemoryBytes(memoryBytes));
    }

    void called(long id, Pod client, Address service, long connections) {
        edge(
                id,
                connections,
                () -> name(EdgeReport.Side.CLIENT, 80).setClient(in(client)).setServer(at(service)));
    }

    void served(long id, Pod client, Pod server, long connections) {
        edge(
                id,
                connections,
                () -> name(EdgeReport.Side.SERVER, 8080)
                        .setClient(at(client.addresses().getFirst()))
                        .setServer(in(server)));
    }

    private static EdgeReport.Builder name(EdgeReport.Side side, int port) {
        return EdgeReport.newBuilder().setSide(side).setPort(port).setProtocol(Protocol.TCP);
    }

    private synchronized void edge(long id, long connections, Supplier<EdgeReport.Builder> name) {
        revision++;
        all.computeIfAbsent(id, _ -> new Totals(id, name)).connections = connections;
        if (answered) {
            changed.add(id);
        }
    }

    /** It changes in place, as this process shares its cores with the controller. */
    private static final class Totals {
        final long id;
        final Supplier<EdgeReport.Builder> name;
        long connections;

        Totals(long id, Supplier<EdgeReport.Builder> name) {
            this.id = id;
            this.name = name;
        }

        EdgeReport.Builder report(boolean named) {
            return (named ? name.get() : EdgeReport.newBuilder().setSameName(true))
                    .setId(id)
                    .setConnections(connections)
                    .addFingerprints((((id + 1) / 2) << 32) | connections)
                    .setBytesToServer(700 * connections)
                    .setBytesToClient(9_000 * connections)
                    .setFirstSeenAge(JUST_NOW)
                    .setLastSeenAge(JUST_NOW);
        }
    }

    private static EdgeReport.End.Builder at(Address address) {
        return EdgeReport.End.newBuilder().setAddress(address.toString());
    }

    private static EdgeReport.End.Builder in(Pod pod) {
        return at(pod.addresses().getFirst()).setPeer(pod.workload()).setPod(pod.uid());
    }

    void requireOpen() {
        failure.getNow(null);
    }

    /** How often the controller has ended its stream for want of a report. */
    synchronized int aborted() {
        return aborted;
    }

    synchronized boolean isAnswered() {
        return answered;
    }

    /** Like a real agent, it reports only once its hello is answered, and tries again if it is turned away. */
    synchronized void send() {
        requireOpen();
        if (requests == null) {
            requests = IngestServiceGrpc.newStub(channel)
                    .withExecutor(MoreExecutors.directExecutor())
                    .report(this);
            requests.onNext(ReportRequest.newBuilder()
                    .setHello(Hello.newBuilder().setNode(node).setRun("bench"))
                    .build());
        } else if (answered) {
            report(false);
        }
    }

    /** The first report has every edge. Like a real agent, it leaves out the names after that. */
    private void report(boolean first) {
        (first ? all.keySet() : changed)
                .forEach(id ->
                        report.addEdges(Objects.requireNonNull(all.get(id)).report(first)));
        changed.clear();
        if (first) {
            report.getHeartbeatBuilder().setPods(pods);
        }
        Instant now = Instant.now(); // on one machine, as good as an echo
        Heartbeat.Builder _ = report.getHeartbeatBuilder()
                .setRevision(revision)
                .setCoveredFromAge(Times.age(started, now))
                .setCoveredToAge(JUST_NOW)
                .setEcho(Times.proto(now));
        Objects.requireNonNull(requests).onNext(report.build());
        report = ReportRequest.newBuilder();
    }

    @Override
    public synchronized void onNext(ReportResponse response) {
        if (!answered) {
            answered = true;
            report(true);
        }
    }

    @Override
    public synchronized void onError(Throwable error) {
        Status.Code code = Status.fromThrowable(error).getCode();
        if (code == (answered ? Status.Code.ABORTED : Status.Code.RESOURCE_EXHAUSTED)) {
            aborted += answered ? 1 : 0;
            answered = false;
            requests = null;
        } else {
            failure.completeExceptionally(error);
        }
    }

    @Override
    public void onCompleted() {
        onError(new IllegalStateException("the controller ended the stream"));
    }
}
