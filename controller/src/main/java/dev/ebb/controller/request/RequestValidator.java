package dev.ebb.controller.request;

import com.google.protobuf.Duration;
import com.google.protobuf.util.Timestamps;
import dev.ebb.common.Durations;
import dev.ebb.common.Times;
import dev.ebb.controller.naming.Call;
import dev.ebb.kube.meta.LabelSelector;
import dev.ebb.v1.ContainerSample;
import dev.ebb.v1.EdgeReport;
import dev.ebb.v1.Heartbeat;
import dev.ebb.v1.Hello;
import dev.ebb.v1.Loss;
import dev.ebb.v1.Peer;
import dev.ebb.v1.PodReport;
import dev.ebb.v1.Protocol;
import dev.ebb.v1.ReportRequest;
import java.util.List;

/** Refuses what is malformed or too large, before any of it is applied. */
public final class RequestValidator {
    public static final java.time.Duration DEFAULT_IDLE_AFTER = java.time.Duration.ofMinutes(15);
    static final int MAX_TEXT = 1_024;
    static final int MAX_PODS = 5_000;
    static final int MAX_SAMPLES = 20_000;
    static final int MAX_LOSSES = 64;
    static final int MAX_FINGERPRINTS = 8;

    /** 64 petabytes on one edge: no true count comes near it. */
    private static final long MAX_COUNT = 1L << 56;

    private RequestValidator() {}

    public static void hello(Hello hello) {
        require(hello.getNode().matches("[\\p{Graph}]{1,253}"), "a node's name is 1 to 253 printable characters");
        require(hello.getRun().matches("[\\w-]{1,64}"), "a run is 1 to 64 letters, digits and dashes");
    }

    /** The calls of the report's edges, in their order. */
    public static List<Call> report(ReportRequest report) {
        require(!report.hasHello(), "only the first request has a hello");
        if (report.hasHeartbeat()) {
            heartbeat(report.getHeartbeat());
        }
        if (report.getSamplesCount() > MAX_SAMPLES) {
            throw new RequestRefused(
                    RequestRefused.Reason.TOO_MUCH, "a report has at most " + MAX_SAMPLES + " samples");
        }
        report.getSamplesList().forEach(RequestValidator::sample);
        return report.getEdgesList().stream().map(RequestValidator::edge).toList();
    }

    private static void sample(ContainerSample sample) {
        require(sample.getSpanMillis() > 0 && sample.getSpanMillis() <= 600_000, "a sample spans up to 10 minutes");
        require(
                sample.getCpuMillicores() >= 0 && sample.getMemoryBytes() >= 0 && sample.getMemoryBytes() < MAX_COUNT,
                "a sample is beyond belief");
    }

    private static Call edge(EdgeReport edge) {
        try {
            long counts = edge.getConnections()
                    | edge.getFailed()
                    | edge.getOpen()
                    | edge.getBytesToServer()
                    | edge.getBytesToClient();
            require(counts >= 0 && counts < MAX_COUNT, "a count is beyond belief");
            require(
                    edge.getFingerprintsCount() <= MAX_FINGERPRINTS,
                    "it has more than " + MAX_FINGERPRINTS + " fingerprints");
            age(edge.getFirstSeenAge());
            age(edge.getLastSeenAge());
            require(
                    Times.duration(edge.getFirstSeenAge()).compareTo(Times.duration(edge.getLastSeenAge())) >= 0,
                    "it was first seen after it was last seen");
            return edge.getSameName() ? Call.AS_BEFORE : call(edge);
        } catch (RequestRefused | IllegalArgumentException e) {
            throw new RequestRefused(
                    RequestRefused.Reason.MALFORMED,
                    "edge " + Long.toUnsignedString(edge.getId()) + ": " + e.getMessage());
        }
    }

    private static Call call(EdgeReport edge) {
        require(edge.getSide() == EdgeReport.Side.CLIENT || edge.getSide() == EdgeReport.Side.SERVER, "no side");
        require(edge.getProtocol() == Protocol.TCP || edge.getProtocol() == Protocol.UDP, "no known protocol");
        require(edge.getPort() >= 0 && edge.getPort() <= 65_535, "the port is above 65535");
        require(edge.getClientPort() >= 0 && edge.getClientPort() <= 65_535, "the client's port is above 65535");
        end(edge.getClient());
        end(edge.getServer());
        text(edge.getVia().getNamespace(), edge.getVia().getName());
        return Call.of(edge);
    }

    private static void end(EdgeReport.End end) {
        text(end.getAddress(), end.getPod(), end.getHostname());
        if (end.hasPeer()) {
            peer(end.getPeer());
        }
    }

    private static void heartbeat(Heartbeat heartbeat) {
        age(heartbeat.getCoveredFromAge());
        age(heartbeat.getCoveredToAge());
        age(heartbeat.getEchoAge());
        age(heartbeat.getForgottenAge());
        require(heartbeat.hasCoveredFromAge() == heartbeat.hasCoveredToAge(), "coverage has one end only");
        require(Timestamps.isValid(heartbeat.getEcho()), "the echo is no time");
        require((heartbeat.getRevision() | heartbeat.getForgottenRevision()) >= 0, "a revision is beyond belief");
        require(heartbeat.getLossesCount() <= MAX_LOSSES, "a heartbeat has at most " + MAX_LOSSES + " losses");
        for (Loss loss : heartbeat.getLossesList()) {
            age(loss.getFromAge());
            age(loss.getToAge());
            text(loss.getDetail());
        }
        if (heartbeat.getPods().getPodsCount() > MAX_PODS) {
            throw new RequestRefused(RequestRefused.Reason.TOO_MUCH, "a node has at most " + MAX_PODS + " pods");
        }
        for (PodReport pod : heartbeat.getPods().getPodsList()) {
            text(pod.getUid(), pod.getName(), pod.getUnseenBecause());
            peer(pod.getWorkload());
            age(pod.getReadyAge());
        }
    }

    /** The window of a request for idleness. */
    public static java.time.Duration window(boolean given, Duration window) {
        if (!given) {
            return DEFAULT_IDLE_AFTER;
        }
        require(
                isAge(window) && !Times.duration(window).isZero(),
                "idle_after must be above zero, and at most " + Durations.text(Durations.MAX));
        return Times.duration(window);
    }

    /** An empty one matches everything. */
    public static LabelSelector selector(String text) {
        text(text);
        try {
            return text.isEmpty() ? LabelSelector.ALL : LabelSelector.parse(text);
        } catch (IllegalArgumentException e) {
            throw new RequestRefused(RequestRefused.Reason.MALFORMED, String.valueOf(e.getMessage()));
        }
    }

    private static void peer(Peer peer) {
        require(!peer.getKind().isEmpty() && !peer.getName().isEmpty(), "a peer needs a kind and a name");
        text(peer.getGroup(), peer.getKind(), peer.getNamespace(), peer.getName());
    }

    public static void text(String... texts) {
        for (String text : texts) {
            require(text.length() <= MAX_TEXT, "a text is longer than " + MAX_TEXT + " characters");
        }
    }

    private static void age(Duration age) {
        require(isAge(age), "an age is negative, or above 100 years");
    }

    public static boolean isAge(Duration age) {
        return age.getSeconds() >= 0
                && age.getSeconds() <= Durations.MAX.toSeconds()
                && age.getNanos() >= 0
                && age.getNanos() < 1_000_000_000;
    }

    public static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new RequestRefused(RequestRefused.Reason.MALFORMED, otherwise);
        }
    }
}
