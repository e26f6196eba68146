package dev.ebb.page;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Struct;
import com.google.protobuf.Value;
import com.google.protobuf.util.JsonFormat;
import dev.ebb.common.Durations;
import dev.ebb.common.Peers;
import dev.ebb.v1.Peer;
import dev.ebb.wire.Failure;
import io.grpc.Status;
import io.netty.channel.Channel;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns what a button sends into a call of the {@link Controls}, off the server's thread. */
final class ControlRequests {
    static final int MAX_AT_ONCE = 8;

    private static final Logger LOG = LoggerFactory.getLogger(ControlRequests.class);

    private final Controls controls;
    private final Semaphore room = new Semaphore(MAX_AT_ONCE);

    ControlRequests(Controls controls) {
        this.controls = controls;
    }

    /** Throws a status if it does not start. */
    void start(Channel browser, String verb, String json) {
        Runnable order;
        try {
            Struct.Builder body = Struct.newBuilder();
            JsonFormat.parser().merge(json, body);
            order = read(verb, body.build());
        } catch (InvalidProtocolBufferException | IllegalArgumentException e) {
            throw Status.INVALID_ARGUMENT.withDescription(e.getMessage()).asRuntimeException();
        }
        if (!room.tryAcquire()) {
            throw Status.RESOURCE_EXHAUSTED
                    .withDescription(MAX_AT_ONCE + " changes are under way: try again when one has ended")
                    .asRuntimeException();
        }
        Thread.startVirtualThread(() -> {
            Status outcome = run(order);
            if (outcome.isOk()) {
                PageReplies.send(browser, HttpResponseStatus.OK, PageReplies.JSON, "{}\n".getBytes(UTF_8));
            } else {
                PageReplies.fail(browser, outcome);
            }
        });
    }

    private Status run(Runnable order) {
        try {
            order.run();
            return Status.OK;
        } catch (IllegalArgumentException e) {
            return Status.INVALID_ARGUMENT.withDescription(e.getMessage());
        } catch (Failure e) {
            return Status.FAILED_PRECONDITION.withDescription(e.getMessage());
        } catch (RuntimeException e) {
            LOG.error("a change failed", e);
            return Status.INTERNAL.withDescription("see what ebb ui printed");
        } finally {
            room.release();
        }
    }

    private Runnable read(String verb, Struct body) {
        String namespace = text(body, "namespace");
        String name = text(body, "name");
        return switch (verb) {
            case "sleep" -> () -> controls.sleep(namespace, name);
            case "wake" -> () -> controls.wake(namespace, name);
            case "keep-awake" -> {
                Duration time = Durations.parse(text(body, "for"));
                yield () -> controls.keepAwake(namespace, name, time);
            }
            case "end-keep-awake" -> () -> controls.endKeepAwake(namespace, name);
            case "enforce" -> () -> controls.enforce(namespace, name);
            case "set-idle-after" -> {
                Duration idleAfter = Durations.parse(text(body, "idleAfter"));
                yield () -> controls.setIdleAfter(namespace, name, idleAfter);
            }
            case "create" -> {
                Duration idleAfter = Durations.parse(text(body, "idleAfter"));
                List<Peer> workloads = field(body, "workloads").getListValue().getValuesList().stream()
                        .map(Value::getStructValue)
                        .map(each -> Peers.of(text(each, "group"), text(each, "kind"), namespace, text(each, "name")))
                        .toList();
                yield () -> controls.create(
                        namespace,
                        name,
                        workloads,
                        idleAfter,
                        field(body, "ignoresClockwork").getBoolValue());
            }
            default ->
                throw Status.NOT_FOUND
                        .withDescription("there is no such control")
                        .asRuntimeException();
        };
    }

    private static Value field(Struct object, String name) {
        return object.getFieldsOrDefault(name, Value.getDefaultInstance());
    }

    private static String text(Struct object, String name) {
        if (!field(object, name).hasStringValue()) {
            throw new IllegalArgumentException("'" + name + "' must be a string");
        }
        return field(object, name).getStringValue();
    }
}
