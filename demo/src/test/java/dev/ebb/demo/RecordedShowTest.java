package dev.ebb.demo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.v1.Idleness;
import dev.ebb.v1.MapServiceGrpc;
import dev.ebb.v1.WatchRequest;
import dev.ebb.v1.WatchResponse;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.Iterator;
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
        TrafficTotals counted = TrafficTotals.of(show.advanceTo(show.longest()).edges());

        assertThat(new Recording().clusterFile()).contains("The shop made " + counted.text());
    }

    @Test
    void workloadsGoIdleAndWakeWithTheScenes() {
        assertThat(idleAt(3)).isEmpty();
        assertThat(idleAt(6)).containsExactly("reports");
        assertThat(idleAt(13)).containsExactly("api", "db", "reports");
        assertThat(idleAt(16)).containsExactly("reports");
    }

    @Test
    void theBoardFitsASmallTerminal() {
        List<String> lines = new Board(false).lines(show.advanceTo(show.longest()));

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
    void aNewViewEndsOpenStreamsAndIsWhatTheNextCallSees() {
        var map = MapServiceGrpc.newBlockingStub(show.site().api());
        Iterator<WatchResponse> stream = map.watch(WatchRequest.getDefaultInstance());
        stream.next();

        View latest = show.advanceTo(show.longest());

        assertThatThrownBy(() -> stream.forEachRemaining(_ -> {})).hasMessageStartingWith("CANCELLED");
        assertThat(map.getMap(View.MAP).getEdgesList()).containsExactlyInAnyOrderElementsOf(latest.edges());
    }

    private List<String> idleAt(int seconds) {
        return show.advanceTo(Duration.ofSeconds(seconds)).workloads().stream()
                .filter(workload -> workload.getState() == Idleness.State.IDLE)
                .map(Idleness::getName)
                .toList();
    }
}
