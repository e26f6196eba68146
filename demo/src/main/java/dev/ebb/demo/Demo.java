package dev.ebb.demo;

import dev.ebb.bpf.ProbeFailure;
import dev.ebb.common.Durations;
import dev.ebb.page.PageServer;
import dev.ebb.testbed.Testbed;
import java.io.Console;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;

/** Shows the whole product on one machine: live where that is possible, and from a capture elsewhere. */
public final class Demo {
    /** Long enough for each scene. */
    public static final Duration DEFAULT_LENGTH = Duration.ofSeconds(18);

    private static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    private Demo() {}

    public static void run(Duration length, PrintWriter out, PrintWriter err, Pause pause) {
        try (ScratchDirectory scratch = new ScratchDirectory();
                Show show = open(scratch, err);
                PageServer page = PageServer.isBundled() ? new PageServer(ANY_PORT, show.site()) : null) {
            out.println(show.introduction());
            out.println(page == null ? "Note: " + PageServer.NOT_BUNDLED + "." : invitation(page, length));
            out.println("A workload is idle here after " + Durations.text(Scene.IDLE_AFTER) + " without use.");
            out.println();
            Screen screen = screen(out);
            // checkError() is true once the reader of a pipe has gone.
            DemoPace.play(
                    length,
                    limit -> out.checkError() || pause.await(limit),
                    elapsed -> screen.show(show.advanceTo(elapsed)));
            View last = show.settle();
            screen.finish(last);
            out.println();
            out.println(show.conclusion(last));
            out.flush();
        }
    }

    private static String invitation(PageServer page, Duration length) {
        boolean brief = length.equals(DEFAULT_LENGTH);
        return "The page is at " + page.url("after=" + Durations.text(Scene.IDLE_AFTER))
                + (brief ? " (--for 10m keeps it there)" : "");
    }

    private static Show open(ScratchDirectory scratch, PrintWriter err) {
        Optional<String> missing = Testbed.missing();
        if (missing.isPresent()) {
            err.println("ebb: the live demo needs " + missing.get() + ", so this replays a capture of it");
            return new RecordedShow(scratch);
        }
        try {
            return new LiveShow(scratch);
        } catch (ProbeFailure | IllegalStateException | UncheckedIOException e) {
            err.println("ebb: the live demo can't start, so this replays a capture of it: " + e.getMessage());
            return new RecordedShow(scratch);
        }
    }

    private static Screen screen(PrintWriter out) {
        boolean terminal = System.console() instanceof Console console
                && console.isTerminal()
                && !"dumb".equals(System.getenv("TERM"));
        return terminal
                ? new Animation(
                        out, System.getenv().getOrDefault("NO_COLOR", "").isEmpty())
                : new Narration(out);
    }
}
