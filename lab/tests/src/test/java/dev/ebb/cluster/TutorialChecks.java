package dev.ebb.cluster;

import static dev.ebb.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import dev.ebb.harness.Lab;
import dev.ebb.harness.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Types the commands of docs/tutorial.md, and looks for the words that it shows after each. */
abstract class TutorialChecks {
    private static final Pattern STEP = Pattern.compile("(?m)^\\$ ((?:.*\\\\\\n)*.*)\\n((?:(?!\\$ |```).*\\n)*)");

    /** Counts, sizes and ages differ from run to run. */
    private static final Pattern VARYING = Pattern.compile("[\\d.][^/]*");

    private final Lab lab;

    TutorialChecks(Lab lab) {
        this.lab = lab;
    }

    @Test
    @Tag("slow")
    void theTutorialGoesFromInstallToAMapASleepAndAWake() throws IOException {
        shell(
                        "helm uninstall ebb -n ebb-system --wait && kubectl -n ebb-system wait --for=delete pod --all --timeout=2m")
                .output();
        for (String node : List.of("node1", "node2")) {
            new Cluster(lab)
                    .onHost(node, "ctr -n k8s.io images tag localhost/busybox:lab docker.io/library/busybox:1.37");
        }
        List<MatchResult> steps = STEP.matcher(Files.readString(Lab.ROOT.resolve("docs/tutorial.md")))
                .results()
                .toList();
        assertThat(steps).hasSizeGreaterThan(10);

        for (MatchResult step : steps) {
            String command = step.group(1);
            Runnable check =
                    () -> assertThat(words(shell(command).output())).as(command).containsAll(words(step.group(2)));
            // A reader asks again until the answer has changed, but acts only once.
            if (command.matches("ebb .*|kubectl .* get .*")) {
                eventually(check::run);
            } else {
                check.run();
            }
        }
    }

    private static List<String> words(String text) {
        return Splitter.on(CharMatcher.whitespace())
                .omitEmptyStrings()
                .splitToStream(text)
                .filter(word -> !VARYING.matcher(word).matches())
                .toList();
    }

    private Run shell(String command) {
        String line = "cd \"$0\" && PATH=$0/dist/target/ebb/bin:$PATH REGISTRY=localhost && " + command;
        return Run.of(lab.on("outside", "bash", "-c", line, Lab.ROOT.toString()), "");
    }
}
