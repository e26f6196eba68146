package dev.ebb.waker.link;

import com.google.protobuf.CodedInputStream;
import dev.ebb.v1.WakerPlan;
import dev.ebb.waker.io.SocketSetup;
import dev.ebb.waker.plan.RoutePlan;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.util.Arrays;
import java.util.function.BooleanSupplier;
import javax.net.ssl.SSLSocket;

/** A connection from a controller that has shown its certificate: plans come in, and reports go out. */
public final class ControllerLink {
    private static final int MAX_MESSAGE_BYTES = 4 << 20;
    private static final int REPORT_MILLIS = 1000;

    private final Socket plain;
    private final SSLSocket secure;
    private final Mailbox mailbox;
    private volatile boolean awaitsSuccessor;

    ControllerLink(Socket plain, SSLSocket secure, Mailbox mailbox) {
        this.plain = plain;
        this.secure = secure;
        this.mailbox = mailbox;
    }

    /**
     * Reads plans until the link ends, which it always does with an exception.
     *
     * @param approve is asked once, when the first plan has proved to be for this namespace
     */
    void run(String namespace, BooleanSupplier approve) throws IOException {
        InputStream in = secure.getInputStream();
        byte[] last = null;
        while (true) {
            byte[] message = read(in);
            if (Arrays.equals(message, last)) {
                continue;
            }
            WakerPlan plan = WakerPlan.parseFrom(message);
            if (!plan.getNamespace().equals(namespace)) {
                throw new IOException("its plan is for the namespace '" + plan.getNamespace()
                        + "', and this waker is in '" + namespace + "'");
            }
            if (last == null) {
                if (!approve.getAsBoolean()) {
                    throw new IOException("its first plan came too late");
                }
                mailbox.replace(this);
                Thread.ofPlatform().name("waker-reports").daemon().start(this::report);
            }
            awaitsSuccessor = plan.getAwaitsSuccessor();
            mailbox.deliver(this, RoutePlan.of(plan));
            last = message;
        }
    }

    /** What its last plan says, for as long as it lasts. */
    boolean awaitsSuccessor() {
        return awaitsSuccessor && !plain.isClosed();
    }

    private static byte[] read(InputStream in) throws IOException {
        int first = in.read();
        if (first < 0) {
            throw new EOFException("the controller closed it");
        }
        int length = CodedInputStream.readRawVarint32(first, in);
        if (length < 0 || length > MAX_MESSAGE_BYTES) {
            throw new IOException(
                    "a plan of " + Integer.toUnsignedString(length) + " bytes is over the limit of 4 MiB");
        }
        byte[] message = new byte[length];
        if (in.readNBytes(message, 0, length) < length) {
            throw new EOFException("the controller closed it within a plan");
        }
        return message;
    }

    private void report() {
        try {
            OutputStream out = secure.getOutputStream();
            long sent = -1;
            while (mailbox.await(this, sent, REPORT_MILLIS) instanceof Mailbox.Issue issue) {
                issue.report().writeDelimitedTo(out);
                sent = issue.number();
            }
        } catch (IOException | InterruptedException _) {
            // The reading thread tells of the end.
        }
        close();
    }

    /** Closing the TLS socket could wait for a write that is stuck. */
    void close() {
        SocketSetup.close(plain);
    }
}
