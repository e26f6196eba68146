package dev.ebb.waker.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ebb.v1.WakerReport.Demand;
import dev.ebb.waker.plan.PlannedApplication;
import dev.ebb.waker.plan.RequestKind;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Locale;

/** A connection's first bytes, kept as they came, and read only as far as is needed to tell what the caller wants. */
public final class RequestHead {
    public static final int MAX_BYTES = 32 << 10;

    private static final int MAX_METHOD = 20;

    /** No less than a rule's health paths and agents may have. */
    private static final int MAX_KEPT = 512;

    private enum Part {
        METHOD,
        REQUEST_LINE,
        FIELDS,
        END
    }

    private byte[] bytes = new byte[0];
    private int length;
    private int lineStart;
    private Part part = Part.METHOD;

    private String method = "";
    private String path = "";
    private String agent = "";
    private boolean http;
    private boolean hasFetchMode;
    private boolean navigates;
    private boolean prefersHtml;
    private boolean unfitForPage;
    private boolean webSocket;

    public void add(ByteBuffer more) {
        int from = length;
        length += more.remaining();
        if (length > bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.max(length, Math.min(MAX_BYTES, bytes.length * 3 / 2)));
        }
        more.get(bytes, from, length - from);
        for (int at = from; at < Math.min(length, MAX_BYTES) && part != Part.END; at++) {
            scan(at);
        }
    }

    private void scan(int at) {
        int next = bytes[at] & 0xff;
        if (part == Part.METHOD) {
            if (next == ' ' && at > 0) {
                method = new String(bytes, 0, at, ISO_8859_1);
                part = Part.REQUEST_LINE;
            } else if (at == MAX_METHOD || !((next >= 'A' && next <= 'Z') || next == '-')) {
                part = Part.END;
            }
        } else if (next == '\n') {
            int end = at > lineStart && bytes[at - 1] == '\r' ? at - 1 : at;
            String line = new String(bytes, lineStart, end - lineStart, ISO_8859_1);
            lineStart = at + 1;
            if (part == Part.REQUEST_LINE) {
                readRequestLine(line);
            } else if (line.isEmpty()) {
                part = Part.END;
            } else {
                readField(line);
            }
        } else if (part == Part.REQUEST_LINE && next < ' ' && next != '\r') {
            part = Part.END;
        }
    }

    private void readRequestLine(String line) {
        String[] words = line.split(" ", 4);
        http = words.length == 3 && (words[2].equals("HTTP/1.1") || words[2].equals("HTTP/1.0"));
        part = http ? Part.FIELDS : Part.END;
        if (part == Part.FIELDS) {
            String target = words[1].split("\\?", 2)[0];
            int scheme = target.startsWith("/") ? -1 : target.indexOf("://");
            int slash = scheme < 0 ? 0 : target.indexOf('/', scheme + 3);
            path = slash < 0 ? "/" : kept(target.substring(slash));
        }
    }

    private void readField(String line) {
        int colon = line.indexOf(':');
        String value = line.substring(colon + 1).strip();
        switch (line.substring(0, Math.max(colon, 0)).toLowerCase(Locale.ROOT)) {
            case "user-agent" -> agent = kept(value);
            case "sec-fetch-mode" -> {
                hasFetchMode = true;
                navigates = value.equalsIgnoreCase("navigate");
            }
            case "accept" -> prefersHtml = favourite(value).equalsIgnoreCase("text/html");
            case "content-length" -> unfitForPage |= !value.equals("0");
            case "transfer-encoding" -> unfitForPage = true;
            case "upgrade" -> {
                unfitForPage |= !value.equalsIgnoreCase("h2c");
                webSocket = value.equalsIgnoreCase("websocket");
            }
            case "x-requested-with" -> unfitForPage |= value.equalsIgnoreCase("XMLHttpRequest");
            default -> {}
        }
    }

    /** The first of the media types with the highest weight. */
    private static String favourite(String accept) {
        String favourite = "";
        double highest = 0;
        for (String range : accept.split(",", -1)) {
            String[] parts = range.split(";", -1);
            double weight = 1;
            for (int i = 1; i < parts.length; i++) {
                String parameter = parts[i].strip();
                if (parameter.regionMatches(true, 0, "q=", 0, 2)) {
                    try {
                        weight = Double.parseDouble(parameter.substring(2));
                    } catch (NumberFormatException _) {
                        return "";
                    }
                }
            }
            if (weight > highest) {
                highest = weight;
                favourite = parts[0].strip();
            }
        }
        return favourite;
    }

    private static String kept(String text) {
        return text.substring(0, Math.min(text.length(), MAX_KEPT));
    }

    private boolean isRead() {
        return method.equals("GET") || method.equals("HEAD");
    }

    /** If {@code overdue}, it judges by what has come so far, and never says {@code UNKNOWN}. */
    public RequestKind intent(PlannedApplication application, boolean overdue) {
        boolean undecided = wantsMore() && !overdue;
        if (!http || !isRead()) {
            return undecided && mayBeRead() ? RequestKind.UNKNOWN : RequestKind.OTHER;
        }
        if (application.isHealthCheck(path, agent)) {
            return RequestKind.HEALTH_CHECK;
        }
        if (undecided) {
            return RequestKind.UNKNOWN;
        }
        if (webSocket && application.refusesWebSockets()) {
            return RequestKind.REFUSED_WEB_SOCKET;
        }
        return application.showsPage() && isNavigation() ? RequestKind.NAVIGATION : RequestKind.READ;
    }

    private boolean mayBeRead() {
        if (part != Part.METHOD) {
            return isRead();
        }
        String start = new String(bytes, 0, length, ISO_8859_1);
        return "GET".startsWith(start) || "HEAD".startsWith(start);
    }

    private boolean isNavigation() {
        // Browsers send no fetch mode to a plain-HTTP origin. Older Java clients prefer HTML unless told otherwise.
        boolean fromBrowser = hasFetchMode ? navigates : prefersHtml && !agent.startsWith("Java/");
        return part == Part.END && method.equals("GET") && fromBrowser && !unfitForPage;
    }

    public boolean wantsMore() {
        return part != Part.END && length < MAX_BYTES;
    }

    /** Whether it began with a whole HTTP/1 request line. */
    public boolean isHttp() {
        return http;
    }

    /** What it has asked for, as far as that has come and is HTTP/1. */
    public Demand.Builder request() {
        Demand.Builder request = Demand.newBuilder();
        return http
                ? request.setMethod(method).setPath(path).setUserAgent(agent).setWebSocket(webSocket)
                : request;
    }

    /** Whether it began with a TLS handshake. */
    public boolean isTls() {
        return length > 0 && bytes[0] == 0x16;
    }

    boolean forbidsBody() {
        return method.equals("HEAD");
    }

    public int length() {
        return length;
    }

    /** The memory that it takes. */
    public int capacity() {
        return bytes.length;
    }

    public ByteBuffer bytes() {
        return ByteBuffer.wrap(bytes, 0, length);
    }
}
