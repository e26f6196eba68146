package dev.ebb.agent.uplink;

import com.google.common.util.concurrent.MoreExecutors;
import dev.ebb.agent.Agent;
import dev.ebb.agent.EncodedReport;
import dev.ebb.common.Throttle;
import dev.ebb.v1.ReportRequest;
import dev.ebb.v1.ReportResponse;
import dev.ebb.wire.Dialer;
import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.Status;
import io.grpc.stub.ClientCallStreamObserver;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ClientResponseObserver;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The stream to one controller replica, opened again whenever it breaks. It never blocks. */
final class Uplink implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Uplink.class);

    /** A controller answers every heartbeat, so a link that is silent for this long is dead. */
    private static final Duration SILENCE = Duration.ofSeconds(15);

    private static final int MAX_RETRY_MILLIS = 4_000;

    private final Agent agent;
    private final InetSocketAddress address;
    private final Dialer dialer;
    private final InstantSource clock;
    private final DeliveryStats deliveries;
    private final Throttle warnings = new Throttle(Duration.ofMinutes(1));
    private @Nullable Stream stream;
    private @Nullable Status failure;
    private long storedRevision = -1;
    private int retryMillis;
    private Instant retryAt = Instant.MIN;

    Uplink(Agent agent, InetSocketAddress address, Dialer dialer, InstantSource clock, DeliveryStats deliveries) {
        this.agent = agent;
        this.address = address;
        this.dialer = dialer;
        this.clock = clock;
        this.deliveries = deliveries;
    }

    /** Sends what has changed, and a heartbeat. */
    synchronized void step() {
        if (stream != null && stream.heardAt.plus(SILENCE).isBefore(clock.instant())) {
            fail(Status.DEADLINE_EXCEEDED.withDescription("no answer for " + SILENCE.toSeconds() + "s"));
        }
        if (stream != null) {
            stream.owed = true;
            stream.send();
        } else if (!clock.instant().isBefore(retryAt)) {
            deliveries.sent();
            try {
                stream = new Stream(dialer.dial(address));
                stream.open();
            } catch (RuntimeException e) {
                fail(Status.UNAVAILABLE.withDescription(e.getMessage()));
            }
        }
    }

    /** -1 until the controller has answered a heartbeat. */
    synchronized long storedRevision() {
        return storedRevision;
    }

    /** Why the last stream ended; null if none has, or one works now. */
    synchronized @Nullable Status failure() {
        return failure;
    }

    static String explain(Status status) {
        String reason = status.getDescription() == null ? status.getCode().name() : status.getDescription();
        return status.getCause() == null
                ? reason
                : reason + ": " + status.getCause().getMessage();
    }

    private void fail(Status status) {
        // A stream ends when its token expires, and the next has a new one.
        boolean routine = stream != null && stream.welcomed && status.getCode() == Status.Code.UNAUTHENTICATED;
        // With no stream, it is the hello that could not be sent.
        deliveries.missed(stream == null ? 1 : stream.unanswered.size(), status);
        close();
        failure = status;
        Instant now = clock.instant();
        retryAt = now.plusMillis(ThreadLocalRandom.current().nextInt(retryMillis + 1));
        retryMillis = Math.min(2 * retryMillis + 500, MAX_RETRY_MILLIS);
        if (!routine && warnings.allows(now)) {
            LOG.warn(
                    "can't report to the controller at {} ({}); totals are kept until it is back",
                    address,
                    explain(status));
        }
    }

    @Override
    public synchronized void close() {
        if (stream != null) {
            if (stream.welcomed) {
                deliveries.disconnected();
            }
            stream.feed.close();
            stream.channel.shutdownNow();
            stream = null;
        }
    }

    /** A channel lives as long as its stream, so that no dead connection or gRPC back-off outlasts it. */
    private final class Stream implements ClientResponseObserver<byte[], ReportResponse> {
        final ManagedChannel channel;
        final Agent.Feed feed = agent.feed();

        /** When each was sent. A controller answers in order. */
        final Queue<Instant> unanswered = new ArrayDeque<>();

        @Nullable
        ClientCallStreamObserver<byte[]> requests;

        Instant heardAt = clock.instant();
        boolean welcomed;
        boolean owed = true;

        Stream(ManagedChannel channel) {
            this.channel = channel;
        }

        void open() {
            unanswered.add(clock.instant());
            // No callback blocks, so spare them a thread.
            CallOptions options = CallOptions.DEFAULT.withExecutor(MoreExecutors.directExecutor());
            ClientCalls.asyncBidiStreamingCall(channel.newCall(ReportCall.METHOD, options), this)
                    .onNext(ReportRequest.newBuilder()
                            .setHello(agent.hello())
                            .build()
                            .toByteArray());
        }

        @Override
        public void beforeStart(ClientCallStreamObserver<byte[]> requests) {
            this.requests = requests;
            requests.setOnReadyHandler(this::send);
        }

        void send() {
            synchronized (Uplink.this) {
                while (isCurrent() && welcomed && owed && requests != null && requests.isReady()) {
                    EncodedReport report = feed.nextEncoded();
                    owed = !report.hasHeartbeat();
                    deliveries.sent();
                    unanswered.add(clock.instant());
                    requests.onNext(report.bytes());
                }
            }
        }

        @Override
        public void onNext(ReportResponse response) {
            synchronized (Uplink.this) {
                if (!isCurrent()) {
                    return;
                }
                heardAt = clock.instant();
                if (unanswered.poll() instanceof Instant sentAt) {
                    deliveries.answered(Duration.between(sentAt, heardAt));
                }
                feed.accept(response);
                if (welcomed) {
                    storedRevision = response.getStoredRevision();
                    failure = null;
                    warnings.reset();
                    retryMillis = 0;
                } else {
                    LOG.info("reporting to the controller at {}", address);
                    welcomed = true;
                    deliveries.connected();
                    send();
                }
            }
        }

        @Override
        public void onError(Throwable error) {
            synchronized (Uplink.this) {
                if (isCurrent()) {
                    fail(Status.fromThrowable(error));
                }
            }
        }

        @Override
        public void onCompleted() {
            onError(Status.UNAVAILABLE.withDescription("it ended the stream").asException());
        }

        private boolean isCurrent() {
            return equals(stream);
        }
    }
}
