package dev.ebb.cli.views;

import static dev.ebb.common.Printable.printable;

import dev.ebb.common.Durations;
import dev.ebb.common.Times;
import dev.ebb.v1.Diagnosis;
import dev.ebb.v1.GetDiagnosesResponse;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;

/** Why rules and applications are awake, for people. */
public final class DiagnosisViews {
    private DiagnosisViews() {}

    public static void diagnoses(GetDiagnosesResponse answer, PrintWriter out) {
        for (int i = 0; i < answer.getDiagnosesCount(); i++) {
            if (i > 0) {
                out.println();
            }
            lines(answer.getDiagnoses(i)).forEach(line -> out.println(printable(line)));
        }
    }

    private static List<String> lines(Diagnosis diagnosis) {
        List<String> lines = new ArrayList<>();
        String window = Durations.text(Times.duration(diagnosis.getIdleAfter()));
        String state = switch (diagnosis.getState()) {
            case IN_USE -> "is in use";
            case MACHINES_ONLY -> "has had nobody but machines for " + window;
            case IDLE -> "has been idle for " + window;
            case ASLEEP -> "is asleep";
            case UNKNOWN, UNRECOGNIZED -> "shows no use, but was not covered for a whole " + window;
        };
        lines.add("The %s %s/%s %s."
                .formatted(
                        diagnosis.getHasRule() ? "rule" : "application",
                        diagnosis.getNamespace(),
                        diagnosis.getName(),
                        state));
        if (!diagnosis.getHasRule()) {
            lines.add("It has no rule, so nothing stops it. ebb recommend writes one, or says why not.");
        }
        for (Diagnosis.Obstacle obstacle : diagnosis.getObstaclesList()) {
            lines.add("");
            (obstacle.getReason() + ": " + obstacle.getEvidence()).lines().forEach(line -> lines.add("  " + line));
            if (!obstacle.getCure().isEmpty()) {
                lines.add("    Cure: " + obstacle.getCure() + (obstacle.getInPatch() ? "" : " (not in the patch)"));
            }
            if (!obstacle.getRisk().isEmpty()) {
                lines.add("    " + (obstacle.getCure().isEmpty() ? "" : "Risk: ") + obstacle.getRisk());
            }
        }
        if (!diagnosis.getPatchCommand().isEmpty()) {
            lines.addAll(List.of(
                    "",
                    diagnosis.getHasRule()
                            ? "One patch applies the cures:"
                            : "Once it has a rule, one patch applies the cures:",
                    "  " + diagnosis.getPatchCommand()));
        }
        return lines;
    }
}
