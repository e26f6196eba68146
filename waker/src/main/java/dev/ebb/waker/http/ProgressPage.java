package dev.ebb.waker.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ebb.v1.WakerPlan;
import dev.ebb.waker.plan.ApplicationPhase;
import dev.ebb.waker.plan.Escaping;
import dev.ebb.waker.plan.PlannedApplication;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.Objects;

/** The progress page. It asks for nothing but its own URL again, so the application sees one ordinary navigation. */
public final class ProgressPage {
    private static final int MAX_WORKLOADS = 200;
    private static final String STYLE = style();

    /** By the HTML standard, a refresh of a URL with a fragment only scrolls. */
    private static final String SCRIPT =
            "if(location.hash)setTimeout(()=>location.reload(),document.body.dataset.seconds*900)";

    private static final String POLICY = "default-src 'none'; style-src " + hash(STYLE) + "; script-src " + hash(SCRIPT)
            + "; img-src data:; base-uri 'none'; form-action 'none'";

    private ProgressPage() {}

    public static byte[] of(WakerPlan.Application application) {
        boolean trouble = false;
        StringBuilder rows = new StringBuilder();
        int count = 0;
        for (WakerPlan.Workload workload : application.getWorkloadsList()) {
            trouble |= !workload.getTrouble().isEmpty();
            if (count++ < MAX_WORKLOADS) {
                rows.append(row(workload));
            }
        }
        if (count > MAX_WORKLOADS) {
            rows.append("<li>and ").append(count - MAX_WORKLOADS).append(" more</li>\n");
        }
        String name = Escaping.html(application.getName());
        String title = trouble ? name + " is having trouble starting" : "Waking " + name;
        String lead = trouble
                ? "If this lasts, tell whoever runs it. This page keeps trying, and goes on once it is up."
                : "It was asleep because nobody was using it. This page goes on by itself once it is up.";
        String list = count == 0
                ? ""
                : "<ol aria-label=\"Workloads, in the order in which they start\">\n" + rows + "</ol>\n";
        return page(
                title, "<p role=\"" + (trouble ? "alert" : "status") + "\">" + lead + "</p>\n" + list, trouble ? 5 : 1);
    }

    public static byte[] forcedDown(PlannedApplication application) {
        return page(
                Escaping.html(application.name()) + " is down until " + Escaping.html(application.downUntil()),
                "<p role=\"status\">Its schedule keeps it down, and a visit doesn’t wake it. This page goes on by itself once"
                        + " it is back. To have it sooner, ask whoever runs it for <code>ebb keep-awake</code>.</p>\n",
                Math.clamp(application.downForSeconds(), 1, 30));
    }

    /** The title and the body are HTML. */
    private static byte[] page(String title, String body, int seconds) {
        // The empty icon keeps the browser from asking the application for one.
        String html = """
                <!doctype html>
                <html lang="en">
                <head>
                <meta charset="utf-8">
                <meta name="viewport" content="width=device-width, initial-scale=1">
                <meta name="robots" content="noindex">
                <link rel="icon" href="data:,">
                """
                + "<meta http-equiv=\"refresh\" content=\"" + seconds + "\">\n"
                + "<title>" + title + "</title>\n<style>" + STYLE + "</style>\n</head>\n"
                + "<body data-seconds=\"" + seconds + "\">\n<main>\n"
                + "<h1>" + title + "</h1>\n" + body
                + "<footer>Ebb stops idle applications, and starts them on demand.</footer>\n</main>\n"
                + "<script>" + SCRIPT + "</script>\n</body>\n</html>\n";
        return HttpReplies.page(html, POLICY, seconds);
    }

    private static String row(WakerPlan.Workload workload) {
        String count = workload.getReady() + " of " + workload.getWanted() + " ready";
        if (!workload.getTrouble().isEmpty()) {
            return row(workload, "trouble", "Can’t start: " + Escaping.html(workload.getTrouble()));
        }
        if (!workload.getStarted()) {
            return row(workload, "waiting", "Waiting its turn");
        }
        return workload.getReady() < workload.getWanted()
                ? row(workload, "starting", "Starting, " + count)
                : row(workload, "ready", "Ready");
    }

    private static String row(WakerPlan.Workload workload, String state, String html) {
        return "<li class=\"" + state + "\"><i aria-hidden=\"true\"></i><b>" + Escaping.html(workload.getName())
                + "</b> <span>" + html + "</span></li>\n";
    }

    private static String style() {
        try (InputStream in = Objects.requireNonNull(ProgressPage.class.getResourceAsStream("page.css"))) {
            // A browser hashes it with its line ends normalised.
            return new String(in.readAllBytes(), UTF_8).replace("\r", "");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String hash(String source) {
        try {
            byte[] digest = MessageDigest.getInstance("SHA-256").digest(source.getBytes(UTF_8));
            return "'sha256-" + Base64.getEncoder().encodeToString(digest) + "'";
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    public static byte[] response(PlannedApplication application) {
        return application.phase() == ApplicationPhase.FORCED
                ? forcedDown(application)
                : application.page(ProgressPage::of);
    }
}
