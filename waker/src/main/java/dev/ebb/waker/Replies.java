package dev.ebb.waker;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;

/** The HTTP responses that the waker gives itself. Each ends its connection. */
final class Replies {
    private static final String UNAVAILABLE = "503 Service Unavailable";
    private static final String TEXT = "Content-Type: text/plain; charset=utf-8\r\n";

    static final byte[] OK = response("200 OK", "", "", true);

    private Replies() {}

    static byte[] page(String html, String policy, int retrySeconds) {
        String fields = "Content-Type: text/html; charset=utf-8\r\nContent-Security-Policy: " + policy
                + "\r\nRetry-After: " + retrySeconds + "\r\n";
        return response(UNAVAILABLE, fields, html, true);
    }

    static byte[] unavailable(Head request, String why) {
        return response(UNAVAILABLE, TEXT + "Retry-After: 5\r\n", undelivered(why), !request.forbidsBody());
    }

    static byte[] forcedDown(Head request, Application application) {
        String why =
                Text.line(application.name()) + " is down by its schedule until " + Text.line(application.downUntil());
        long seconds = Math.clamp(application.downForSeconds(), 1, Integer.MAX_VALUE);
        return response(
                UNAVAILABLE, TEXT + "Retry-After: " + seconds + "\r\n", undelivered(why), !request.forbidsBody());
    }

    static byte[] timedOut(Head request, String why) {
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
