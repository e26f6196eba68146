package dev.ebb.demo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.v1.Idleness;
import dev.ebb.v1.MapServiceGrpc;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class RecordedShowTest {
    @AutoClose
    private final ScratchDirectory scratch = new ScratchDirectory();

    @AutoClose
    private final Show show = new RecordedShow(scratch);

    @Test
    void theCaptureHoldsAllThatTheShopCounted() {
        TrafficTotals counted = TrafficTotals.of(
                show.advanceTo(Demo.DEFAULT_LENGTH.minusMillis(1)).edges());

        assertThat(new Recording().clusterFile()).contains("The shop made " + counted.text());
    }

    @Test
    void workloadsGoIdleSleepAndWakeWithTheScenesForAsLongAsItIsPlayed() {
        for (int round : List.of(0, 18, 288)) {
            assertThat(notActiveAt(round + 6)).containsExactly("reports IDLE");
            assertThat(notActiveAt(round + 11)).containsExactly("api IDLE", "db IDLE", "reports IDLE");
            assertThat(notActiveAt(round + 13)).containsExactly("api ASLEEP", "db ASLEEP", "reports IDLE");
            assertThat(notActiveAt(round + 16)).containsExactly("reports IDLE");
        }
    }

    @Test
    void theBoardFitsASmallTerminal() {
        List<String> lines = new Board(false).lines(show.advanceTo(Demo.DEFAULT_LENGTH.minusMillis(1)));

        assertThat(lines)
                .hasSizeLessThan(23)
                .allSatisfy(line -> assertThat(line).hasSizeLessThanOrEqualTo(80));
        assertThat(Scene.values())
                .allSatisfy(scene -> assertThat("999s  " + scene.caption).hasSizeLessThanOrEqualTo(80));
    }

    @Test
    void eachFrameGoesBackOverTheOneBefore() {
        var text = new StringWriter();
        Screen screen = new Animation(new PrintWriter(text), true);
        screen.show(show.advanceTo(Duration.ofSeconds(1)));
        long height = text.toString().chars().filter(c -> c == '\n').count();
        text.getBuffer().setLength(0);

        screen.show(show.advanceTo(Duration.ofSeconds(2)));

        assertThat(text.toString()).contains("\033[" + height + "A");
    }

    @Test
    void thePageIsToldWhatTheTerminalShows() {
        View view = show.advanceTo(Duration.ofSeconds(13));

        assertThat(MapServiceGrpc.newBlockingStub(show.site().api())
                        .getIdleness(View.IDLENESS)
                        .getWorkloadsList())
                .containsExactlyInAnyOrderElementsOf(view.workloads());
    }

    private List<String> notActiveAt(int seconds) {
        return show.advanceTo(Duration.ofSeconds(seconds)).workloads().stream()
                .filter(workload -> workload.getState() != Idleness.State.ACTIVE)
                .map(workload -> workload.getName() + " " + workload.getState())
                .toList();
    }
}
