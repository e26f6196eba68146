package dev.ebb.waker.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ebb.waker.plan.Escaping;
import dev.ebb.waker.plan.PlannedApplication;
import java.nio.ByteBuffer;

/** The HTTP responses that the waker gives itself. Each ends its connection. */
public final class HttpReplies {
    private static final String UNAVAILABLE = "503 Service Unavailable";
    private static final String TEXT = "Content-Type: text/plain; charset=utf-8\r\n";

    public static final byte[] OK = response("200 OK", "", "", true);

    private HttpReplies() {}

    static byte[] page(String html, String policy, int retrySeconds) {
        String fields = "Content-Type: text/html; charset=utf-8\r\nContent-Security-Policy: " + policy
                + "\r\nRetry-After: " + retrySeconds + "\r\n";
        return response(UNAVAILABLE, fields, html, true);
    }

    public static byte[] unavailable(RequestHead request, String why) {
        return response(UNAVAILABLE, TEXT + "Retry-After: 5\r\n", undelivered(why), !request.forbidsBody());
    }

    public static byte[] forcedDown(RequestHead request, PlannedApplication application) {
        String why = Escaping.line(application.name()) + " is down by its schedule until "
                + Escaping.line(application.downUntil());
        long seconds = Math.clamp(application.downForSeconds(), 1, Integer.MAX_VALUE);
        return response(
                UNAVAILABLE, TEXT + "Retry-After: " + seconds + "\r\n", undelivered(why), !request.forbidsBody());
    }

    public static byte[] timedOut(RequestHead request, String why) {
        return response("504 Gateway Timeout", TEXT, undelivered(why), !request.forbidsBody());
    }

    private static String undelivered(String why) {
        return "Ebb: " + why + ". This request was not delivered, so it is safe to send it again.\n";
    }

    private static byte[] response(String status, String fields, String text, boolean withBody) {
        byte[] body = text.getBytes(UTF_8);
        byte[] head = ("HTTP/1.1 " + status + "\r\n" + fields + "Content-Length: " + body.length
                        + "\r\nCache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\nConnection: close\r\n\r\n")
                .getBytes(UTF_8);
        return withBody
                ? ByteBuffer.allocate(head.length + body.length)
                        .put(head)
                        .put(body)
                        .array()
                : head;
    }
}
